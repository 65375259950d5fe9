//! Every place on the network that an argument or a variable's value names.

use std::collections::HashSet;
use std::net::SocketAddr;

use super::{Address, Reach};
use crate::base::text::{Safe, strip_prefix_any_case};

/// A value is searched until it has given one more than this.
pub(crate) const MOST_ENDPOINTS: usize = 2000;
/// How far past its host a URL within text is read. The bound keeps the search linear.
const LOOKAHEAD: usize = 512;

/// Reads `value` in each way that a program might: as text, as one URL, without line breaks, and as JSON.
pub(crate) fn find_endpoints(value: &str) -> Vec<Address> {
    let mut search = Search::default();
    if !value.contains([':', '\\']) {
        return search.found;
    }
    search.value(value);
    let json = value
        .find(['{', '[', '"'])
        .filter(|_| value.contains('\\'))
        .and_then(|at| serde_json::from_str(&value[at..]).ok());
    let mut pending: Vec<&serde_json::Value> = json.iter().collect();
    while let Some(node) = pending.pop() {
        node.as_str().inspect(|text| search.value(text));
        pending.extend(
            node.as_array().into_iter().flatten().chain(node.as_object().into_iter().flat_map(|map| map.values())),
        );
    }
    search.found
}

#[derive(Default)]
struct Search {
    found: Vec<Address>,
    seen: HashSet<(String, String, bool)>,
}

impl Search {
    fn value(&mut self, text: &str) {
        self.within(text);
        self.bare_addresses(text);
        // Node.js drops these from a URL, but between two words they are only white space.
        let joined = text.replace(['\t', '\r', '\n'], "");
        for start in url_starts(&joined).take(MOST_ENDPOINTS).filter(|&start| opens_value(&joined[..start])) {
            let rest = &joined[start..];
            let quote = joined[..start].chars().next_back().filter(|c| *c == '"');
            self.whole(quote.and_then(|quote| rest.split(quote).next()).unwrap_or(rest));
        }
    }

    /// A space or a quote before an `@` is part of the user's name here, and not the URL's end.
    fn whole(&mut self, url: &str) {
        let authority = &url[..authority_end(url)];
        let parsed = url::Url::parse(authority).ok();
        let is_list = authority.contains([',', ';', '|']) && !authority.contains('@');
        if let Some(parsed) = parsed.filter(|_| !is_list) {
            let address = Address::read(authority);
            let host = parsed.host_str().unwrap_or_default();
            self.add(if address.is_doubtful {
                Address::read(&format!("{}://{host}", parsed.scheme()))
            } else {
                address
            });
        }
    }

    fn within(&mut self, text: &str) {
        for start in url_starts(text) {
            if self.found.len() > MOST_ENDPOINTS {
                return;
            }
            let rest = &text[start..];
            let host_end = authority_end(rest);
            let url = rest[..rest.floor_char_boundary(host_end + LOOKAHEAD)]
                .split(|c: char| c.is_whitespace() || "\"'`".contains(c))
                .next()
                .unwrap_or_default();
            let next = url_starts(url).nth(1).filter(|&next| url[..next].ends_with([',', ';', '|']));
            let url = url[..next.unwrap_or(url.len())].trim_end_matches([',', ';', '|', ')', '\\']);
            self.add(Address::read(&url.replace("\\/", "/")));
        }
    }

    /// `203.0.113.9:4444`. A database on the local network is written so too, and is left out.
    fn bare_addresses(&mut self, text: &str) {
        let words = text.split(|c: char| c.is_whitespace() || "=,;\"'()".contains(c));
        for word in words.filter(|word| word.contains(':')) {
            let word = ["tcp://", "udp://", "tcp:", "udp:"]
                .iter()
                .find_map(|scheme| strip_prefix_any_case(word, scheme))
                .unwrap_or(word);
            let word = word.split('/').next().and_then(|word| word.rsplit('@').next()).unwrap_or(word);
            let Some((host, _)) = word.rsplit_once(':').filter(|_| word.parse::<SocketAddr>().is_ok()) else {
                continue;
            };
            if Reach::of_written(host) == Reach::Public && self.found.len() <= MOST_ENDPOINTS {
                let (scheme, host, shown) = (String::new(), host.to_owned(), Safe::name(word));
                self.add(Address {
                    scheme,
                    host,
                    reach: Reach::Public,
                    is_doubtful: false,
                    is_misleading: false,
                    shown,
                });
            }
        }
    }

    fn add(&mut self, address: Address) {
        // `http://localhost:*` parses nowhere, so it leads nowhere.
        let is_elsewhere = !address.host.is_empty() && !matches!(address.reach, Reach::Local | Reach::Unknown);
        if is_elsewhere && self.seen.insert((address.scheme.clone(), address.host.clone(), address.is_doubtful)) {
            self.found.push(address);
        }
    }
}

/// Where `http:`, `https:`, `ws:` or `wss:` stands before a slash of either kind.
fn url_starts(text: &str) -> impl Iterator<Item = usize> {
    let colons = text.match_indices(':').map(|(at, _)| at).filter(|&at| text[at + 1..].starts_with(['/', '\\']));
    colons.filter_map(|colon| {
        let ends_here = |scheme: &&str| {
            colon
                .checked_sub(scheme.len())
                .and_then(|start| text.get(start..colon))
                .is_some_and(|written| written.eq_ignore_ascii_case(scheme))
        };
        let scheme = ["https", "http", "wss", "ws"].into_iter().find(ends_here)?;
        // `windows:/x` and `news://x` have none.
        let is_inside_word = scheme.starts_with('w') && text[..colon - scheme.len()].ends_with(char::is_alphanumeric);
        (!is_inside_word).then_some(colon - scheme.len())
    })
}

fn authority_end(url: &str) -> usize {
    let rest = url.split_once(':').map_or(url, |(_, rest)| rest).trim_start_matches(['/', '\\']);
    url.len() - rest.len() + rest.find(['/', '\\', '?', '#']).unwrap_or(rest.len())
}

/// Whether what follows is a value of its own: after `--flag=`, `name @`, `git+` or a JSON string's quote.
fn opens_value(before: &str) -> bool {
    let before = before.trim_end_matches(' ');
    before.is_empty() || before.ends_with(['=', '@', '+', '"'])
}
