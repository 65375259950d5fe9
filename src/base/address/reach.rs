use std::net::IpAddr;

use crate::base::text::reference;

/// Names that resolve only within a site, or to a container's own host.
const PRIVATE_SUFFIXES: [&str; 6] = [".local", ".svc", ".internal", ".lan", ".home.arpa", ".localdomain"];

/// How far away a host is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// This machine.
    Local,
    /// A private address, a one-word name or a name that no public resolver knows.
    Private,
    Public,
    /// A variable or a placeholder decides.
    Unknown,
}

/// `<your-host>`, `{tenant}.acme.example`, `[YOUR_HOST]` and `...` show what to put there.
fn is_sample(host: &str) -> bool {
    let is_between = |open: char, close: char| {
        let inner = host
            .split_once(open)
            .filter(|(before, _)| !before.ends_with('$'))
            .and_then(|(_, rest)| rest.split_once(close));
        inner.is_some_and(|(words, _)| !words.contains(':') && (open != '[' || !words.contains('.')))
    };
    is_between('<', '>')
        || is_between('[', ']')
        || (host.starts_with('{') && host.contains('}'))
        || host.starts_with("...")
}

impl Reach {
    /// Only a plain spelling is near: `0x7f.1` and `%6cocalhost` mean different things to different resolvers.
    pub(crate) fn of_written(host: &str) -> Self {
        let references = reference::find(host);
        let fixed_suffix = references.last().map(|last| &host[last.range.end..]);
        if fixed_suffix.is_some_and(|suffix| !suffix.contains('.')) || is_sample(host) {
            return Self::Unknown;
        }
        let host = host.strip_suffix('.').unwrap_or(host).to_ascii_lowercase();
        let unbracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(&host);
        if let Ok(address) = unbracketed.parse::<IpAddr>() {
            return Self::of_address(address.to_canonical());
        }
        let name = fixed_suffix.map_or(host.clone(), str::to_ascii_lowercase);
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte)) {
            Self::Public
        } else if name == "localhost" || name.ends_with(".localhost") || name == "host.docker.internal" {
            Self::Local
        } else if PRIVATE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
            || (!name.contains('.') && name.starts_with(|c: char| c.is_ascii_alphabetic()))
        {
            Self::Private
        } else {
            Self::Public
        }
    }

    fn of_address(address: IpAddr) -> Self {
        let is_private = match address {
            IpAddr::V4(v4) => {
                let is_carrier_grade = matches!(v4.octets(), [100, 64..=127, ..]);
                v4.is_private() || v4.is_link_local() || is_carrier_grade
            }
            IpAddr::V6(v6) => v6.is_unique_local() || v6.is_unicast_link_local(),
        };
        if address.is_loopback() || address.is_unspecified() {
            Self::Local
        } else if is_private {
            Self::Private
        } else {
            Self::Public
        }
    }
}
