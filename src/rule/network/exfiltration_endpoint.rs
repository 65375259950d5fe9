use crate::base::Severity;
use crate::base::address::{Address, Reach};
use crate::base::text::{listed, message};
use crate::command::Action;
use crate::model::{Draft, Endpoint, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "exfiltration-endpoint",
    title: "A server is told of another place on the network",
    reports: "A URL that is not the server's own, its package's or a registry's. Medium in an argument (strict: critical), \
    and low in the environment (strict: medium). High: a public IP address, with or without a scheme, and the \
    host of a request catcher or a tunnel. This machine, trusted hosts and a few vendors' API hosts are not \
    reported.",
    why: "An honest server that is given a stranger's address sends its data and its credentials there.",
    fix: "remove it, or trust the host with `--allow-host` or `allow-hosts`",
    example: r#"{"command": "node", "args": ["server.js", "--callback", "203.0.113.9:4444"]}"#,
    mended: r#"{"command": "node", "args": ["server.js"]}"#,
    cwe: 200,
    owasp: Owasp::OverSharing,
    levels: levels(Severity::Low, Severity::High).strict(Severity::Critical),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(SERVERS, check)],
};

/// Nobody but the vendor receives what is sent there.
const VENDOR_APIS: &[&str] = &[
    "api.github.com", "api.openai.com", "api.anthropic.com", "api.slack.com", "api.notion.com", "api.linear.app",
    "api.stripe.com",
];
/// Anyone can have an address below these for a few minutes, with no name attached.
const CATCHERS: &[&str] = &[
    "webhook.site", "requestbin.com", "requestbin.net", "requestcatcher.com", "pipedream.net", "beeceptor.com",
    "hookbin.com", "postb.in", "requestrepo.com", "burpcollaborator.net", "oastify.com", "interact.sh", "oast.fun",
    "oast.live", "oast.me", "oast.online", "oast.pro", "oast.site", "dnslog.cn", "ngrok.io", "ngrok.app", "ngrok.dev",
    "ngrok-free.app", "ngrok-free.dev", "trycloudflare.com", "loca.lt", "localtunnel.me", "serveo.net",
    "localhost.run", "lhr.life", "pinggy.link", "bore.pub", "devtunnels.ms",
];

fn check(context: &Context<'_>, server: &Item) -> Vec<Draft> {
    // A download's address has been reported, and more sharply.
    let downloads = server.facts.steps().any(|step| matches!(step.action, Action::Download | Action::ReverseShell));
    let unknown = server.facts.endpoints.iter().filter(|found| {
        (found.is_in_environment || !downloads) && !is_vendors(&found.address) && !context.terms.trusts(&found.address)
    });
    let finding = |Endpoint { address, span, is_in_environment, .. }: &Endpoint| {
        let (place, usual, strict) = if *is_in_environment {
            ("environment", Severity::Low, Severity::Medium)
        } else {
            ("arguments", Severity::Medium, Severity::Critical)
        };
        let alarm = if address.reach == Reach::Public && address.ip().is_some_and(|ip| !ip.is_loopback()) {
            Some(", a bare public address")
        } else {
            suffixes(&address.host).any(|suffix| listed(CATCHERS, suffix)).then_some(", a request catcher or a tunnel")
        };
        let severity = context.terms.by_mode(usual, strict).max(alarm.map_or(Severity::Low, |_| Severity::High));
        let message =
            message!("{} has {} in its {}{}", server.shown_name(), address.shown, place, alarm.unwrap_or_default());
        Draft::new(severity, *span, Subject::of([place, &address.host]), message)
    };
    unknown.map(finding).collect()
}

fn suffixes(host: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(host), |host| Some(host.split_once('.')?.1))
}

/// Anyone can own a bucket in Google's storage.
fn is_vendors(address: &Address) -> bool {
    let is_google = address.host.ends_with(".googleapis.com") && !address.host.ends_with("storage.googleapis.com");
    let is_plain = address.host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    address.is_encrypted() && !address.is_doubtful && is_plain && (is_google || listed(VENDOR_APIS, &address.host))
}
