use super::{Check, Context, Owasp, Rule, levels};
use crate::address::Reach;
use crate::client::{Registry, Server};
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "package-registry",
    title: "Packages come from another registry",
    reports: "Medium: a registry that is set by a runner's option or by a variable. High: one without TLS. One on this \
    machine or on a trusted host is not reported; no host is trusted by default.",
    why: "Whoever runs the registry decides what a name and version stand for, so a pin protects nothing.",
    fix: "remove the override, or trust the host with `--allow-host` or `allow-hosts`",
    example: r#"{"command": "uvx", "args": ["--index-url", "https://pkgs.acme.example/simple", "acme-mcp==1.0.0"]}"#,
    cwe: 829,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Medium, Severity::High),
    checks: &[Check::Entry(check)],
};

fn check(context: &Context<'_>, server: &Server) -> Vec<Finding> {
    let untrusted = server
        .registries()
        .into_iter()
        .filter(|registry| registry.address.reach != Reach::Local && !context.terms.trusts(&registry.address));
    let finding = |Registry { address, span }| {
        let (severity, how) =
            if address.is_plain_text() { (Severity::High, ", without TLS") } else { (Severity::Medium, "") };
        let finding = Finding::new(
            severity,
            span,
            Subject::of([&address.host]),
            message!("{} takes its packages from {}{}", server.shown_name(), address.shown, how),
        );
        if address.is_plain_text() {
            finding.with_help("use `https`; a host is never trusted without it".into())
        } else {
            finding
        }
    };
    untrusted.map(finding).collect()
}
