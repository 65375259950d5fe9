//! Hosts that the user trusts.

use super::Address;

/// A name, an IPv4 address, or `*.` and the name above the trusted ones. In lower case.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct HostPattern(String);

impl HostPattern {
    /// The error does not repeat `text`, which may be a URL with a credential in it.
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        let pattern = text.strip_suffix('.').unwrap_or(text).to_ascii_lowercase();
        let name = pattern.strip_prefix("*.").unwrap_or(&pattern);
        let is_label = |label: &str| {
            !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let is_shared = || {
            !name.contains('.') || name.ends_with(|c: char| c.is_ascii_digit()) || psl::suffix_str(name) == Some(name)
        };
        if !name.is_ascii() {
            Err("write a name that is not ASCII in its `xn--` form")
        } else if !name.split('.').all(is_label) {
            Err("give a host alone, with no scheme, port or path, and `*.` only at its start")
        } else if name.len() < pattern.len() && is_shared() {
            Err("a wildcard there would trust hosts that anyone can register")
        } else {
            Ok(Self(pattern))
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether `host`, which may be another pattern, is among those that this one stands for.
    pub(crate) fn covers(&self, host: &str) -> bool {
        self.0.strip_prefix('*').map_or(self.0 == host, |suffix| host.len() > suffix.len() && host.ends_with(suffix))
    }

    /// Only over TLS, and only where every parser finds that very host.
    pub(crate) fn trusts(&self, address: &Address) -> bool {
        let is_spelt_out = address.host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
        let is_bare_ip = address.scheme.is_empty() && address.ip().is_some();
        (address.is_encrypted() || is_bare_ip) && is_spelt_out && !address.is_doubtful && self.covers(&address.host)
    }
}
