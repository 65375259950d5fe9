//! URLs: their parts as written, and where they lead.

mod endpoints;
mod parts;
mod reach;
mod trust;

pub(crate) use endpoints::{MOST_ENDPOINTS, find_endpoints};
pub(crate) use parts::{UrlParts, find_urls};
pub(crate) use reach::Reach;
pub(crate) use trust::HostPattern;

use crate::base::text::{MASK, Safe, listed, reference, replace_ranges};

/// Stands in for a reference while a URL is parsed.
const FILLER: &str = "variable";

/// Where a URL leads.
#[derive(Clone)]
pub(crate) struct Address {
    /// In lower case; empty if the URL does not show one.
    scheme: String,
    /// In lower case, without a trailing dot.
    pub(crate) host: String,
    pub(crate) reach: Reach,
    /// The URL cannot be read, or two parsers would connect to different hosts.
    pub(crate) is_doubtful: bool,
    /// A reader may take another name for its host: one before an `@`, or one that an escape or a tab breaks up.
    pub(crate) is_misleading: bool,
    pub(crate) shown: Safe,
}

impl Address {
    /// Reads a URL as Node.js and as Python do, with each reference at its default.
    pub(crate) fn read(written: &str) -> Self {
        let (text, defaults) = reference::with_defaults(written);
        // Both parsers drop these wherever they stand.
        let has_breaks = text.trim().contains(['\t', '\r', '\n']);
        let text = text.trim().replace(['\t', '\r', '\n'], "");
        let mut address = match UrlParts::split(&text) {
            Some(parts) => Self::of_parts(&text, &parts),
            None => Self::without_scheme(&text),
        };
        address.is_misleading |= has_breaks || address.is_doubtful;
        if !defaults.is_empty() {
            address.shown =
                Safe::masked(&UrlParts::split(written).map_or_else(|| show_references(written), |parts| parts.shown()));
        }
        address
    }

    pub(crate) fn is_plain_text(&self) -> bool {
        listed(&["http", "ws", "git", "ftp"], &self.scheme)
    }

    pub(crate) fn is_websocket(&self) -> bool {
        listed(&["ws", "wss"], &self.scheme)
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        listed(&["https", "wss", "ssh"], &self.scheme)
    }

    /// The part of the host that one owner registers: `acme.co.uk`, `acme.vercel.app`.
    pub(crate) fn site(&self) -> &str {
        let is_name = self.reach == Reach::Public && self.ip().is_none();
        psl::domain_str(&self.host).filter(|_| is_name).unwrap_or(&self.host)
    }

    /// The host, if it is an address in any spelling that a browser takes.
    pub(crate) fn ip(&self) -> Option<std::net::IpAddr> {
        match url::Host::parse(&self.host).ok()? {
            url::Host::Ipv4(address) => Some(address.into()),
            url::Host::Ipv6(address) => Some(std::net::IpAddr::from(address).to_canonical()),
            url::Host::Domain(_) => None,
        }
    }

    fn of_parts(text: &str, parts: &UrlParts<'_>) -> Self {
        let scheme = parts.scheme.to_ascii_lowercase();
        let host = parts.host.to_lowercase().trim_end_matches('.').to_owned();
        let shown = Safe::masked(&parts.shown());
        if listed(&["unix", "pipe", "file", "stdio"], &scheme) {
            return Self { scheme, host, reach: Reach::Local, is_doubtful: false, is_misleading: false, shown };
        }
        let user = parts.userinfo.clone().map_or("", |userinfo| text[userinfo].split(':').next().unwrap_or_default());
        let is_misleading =
            (user.contains('.') && reference::whole(user).is_none()) || host.contains('%') || !host.is_ascii();
        let as_written =
            Self { reach: Reach::of_written(parts.host), scheme, host, is_doubtful: false, is_misleading, shown };
        if !parts.is_web() || as_written.reach == Reach::Unknown {
            return as_written;
        }
        // A sample's `localhost:<port>`.
        let text =
            &parts.port.filter(|port| is_placeholder(port)).map_or(text.to_owned(), |port| text.replacen(port, "1", 1));
        let browser_host = url::Url::parse(&filled(text)).ok().and_then(|url| url.host().map(|host| host.to_owned()));
        match browser_host {
            Some(host) if url::Host::parse(&filled(parts.host)).is_ok_and(|written| written == host) => as_written,
            Some(host) => {
                let host = host.to_string();
                let is_in_password = parts.userinfo.is_some() && parts::is_one_word(&host);
                let shown =
                    Safe::masked(&format!("{}://{}/…", as_written.scheme, if is_in_password { MASK } else { &host }));
                let host = if is_in_password { as_written.host.clone() } else { host };
                Self { host, reach: Reach::Public, is_doubtful: true, shown, ..as_written }
            }
            None => Self { is_doubtful: true, ..as_written },
        }
    }

    fn without_scheme(text: &str) -> Self {
        if let Ok(url) = url::Url::parse(text)
            && let (true, Some(host)) = (url.is_special(), url.host_str())
        {
            // `http:host`, which only a browser's parser takes.
            return Self { is_doubtful: true, ..Self::read(&format!("{}://{host}/", url.scheme())) };
        }
        let guessed = format!("unknown://{text}");
        let host = UrlParts::split(&guessed).map_or("", |parts| parts.host);
        let reach = Some(Reach::of_written(host)).filter(|reach| *reach == Reach::Local).unwrap_or(Reach::Unknown);
        let shown = Safe::masked(&show_references(text));
        Self {
            scheme: String::new(),
            host: host.to_lowercase(),
            reach,
            is_doubtful: false,
            is_misleading: false,
            shown,
        }
    }
}

fn is_placeholder(port: &str) -> bool {
    port.bytes().all(|byte| byte.is_ascii_alphabetic() || b"<>{}_-".contains(&byte))
        && port.to_ascii_lowercase().contains("port")
}

/// `text` with each reference replaced by something that parses where it stands.
fn filled(text: &str) -> String {
    let fillers = reference::find(text).into_iter().map(|reference| {
        let is_port = text[..reference.range.start].ends_with(':');
        (reference.range, if is_port { "1" } else { FILLER })
    });
    replace_ranges(text, fillers)
}

/// The references in `text` without their defaults; all else is masked.
pub(crate) fn show_references(text: &str) -> String {
    show_around_references(text, |_| MASK.to_owned())
}

/// The references in `text` without their defaults, and each stretch between them as `literal` shows it.
pub(crate) fn show_around_references(text: &str, literal: impl Fn(&str) -> String) -> String {
    let mut shown = String::new();
    let mut done = 0;
    for reference in reference::find(text) {
        if done < reference.range.start {
            shown.push_str(&literal(&text[done..reference.range.start]));
        }
        let kept_until = reference.default.as_ref().map_or(reference.tail.start, |default| default.start);
        shown.push_str(&text[reference.range.start..kept_until]);
        if kept_until < reference.tail.end {
            shown.push_str(MASK);
        }
        shown.push_str(&text[reference.tail.end.max(kept_until)..reference.range.end]);
        done = reference.range.end;
    }
    if done < text.len() {
        shown.push_str(&literal(&text[done..]));
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reach_follows_the_host_that_a_client_would_contact() {
        for (url, reach) in [
            ("http://localhost:3000/mcp", Reach::Local),
            ("HTTP://LOCALHOST./", Reach::Local),
            ("http://[::ffff:127.0.0.1]:1/", Reach::Local),
            ("http://localhost:${PORT}/mcp", Reach::Local),
            ("unix:///tmp/mcp.sock", Reach::Local),
            ("${URL:-http://127.0.0.1:1}", Reach::Local),
            ("http://192.168.1.20/", Reach::Private),
            ("http://db:8080/", Reach::Private),
            ("http://mcp.default.svc:8000/", Reach::Private),
            ("https://${HOST}:${PORT}/mcp", Reach::Unknown),
            ("${URL}", Reach::Unknown),
            ("https://${TEAM}.acme.example/", Reach::Public),
            ("http://localhost@a.example/", Reach::Public),
            ("http://localhost y@a.example/", Reach::Public),
            ("http://localhost\t.a.example/", Reach::Public),
            ("http://127.0.0.1.a.example/", Reach::Public),
            ("http://2130706433/", Reach::Public),
            ("http://%6cocalhost/", Reach::Public),
            ("http:\\\\a.example", Reach::Public),
        ] {
            let address = Address::read(url);
            assert_eq!((address.reach, address.is_doubtful), (reach, false), "{url}");
        }
    }

    #[test]
    fn a_host_that_depends_on_the_parser_is_doubtful_and_never_local() {
        for url in ["http://a.example\\@localhost/", "http://localhost\\@a.example/", "http://[x", "http:a.example"] {
            let address = Address::read(url);
            assert!(address.is_doubtful && address.reach != Reach::Local, "{url}");
        }
    }

    #[test]
    fn only_scheme_host_and_port_are_shown() {
        for (url, shown) in [
            ("https://u:pw@a.example:8443/key?k=v", "https://a.example:8443/…"),
            ("https://a.example/", "https://a.example"),
            ("postgres://u:p/w#x@db.example/app", "postgres://db.example/…"),
            ("https://u:p/w@a.example/", "https://a.example"),
            ("postgres://u:p@w/x@db.example/app", "postgres://db.example/…"),
            ("https://u:p@w#x@a.example/", "https://***/…"),
            ("https://${HOST:-pw}:${PORT}/x", "https://${HOST:-***}:${PORT}/…"),
            ("redis://user:pw", "redis://***"),
        ] {
            assert_eq!(Address::read(url).shown.as_str(), shown);
        }
    }
}
