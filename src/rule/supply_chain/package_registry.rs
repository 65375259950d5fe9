use crate::base::Severity;
use crate::base::address::Reach;
use crate::base::text::message;
use crate::model::{Draft, Item, Registry, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "package-registry",
    title: "Packages come from another registry",
    reports: "Medium: a registry that is set by a runner's option, by a variable, or by a file such as `.npmrc` or `uv.toml` that a runner reads. High: one without TLS. One on this \
    machine or on a trusted host is not reported; no host is trusted by default.",
    why: "Whoever runs the registry decides what a name and version stand for, so a pin protects nothing.",
    fix: "remove the override, or trust the host with `--allow-host` or `allow-hosts`",
    example: r#"{"command": "uvx", "args": ["--index-url", "https://pkgs.acme.example/simple", "acme-mcp==1.0.0"]}"#,
    mended: r#"{"command": "uvx", "args": ["acme-mcp==1.0.0"]}"#,
    cwe: 829,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Medium, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::From(Severity::High),
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let untrusted = item
        .facts
        .registries
        .iter()
        .filter(|registry| registry.address.reach != Reach::Local && !context.terms.trusts(&registry.address));
    let finding = |Registry { address, span }: &Registry| {
        let (severity, how) =
            if address.is_plain_text() { (Severity::High, ", without TLS") } else { (Severity::Medium, "") };
        let finding = Draft::new(
            severity,
            *span,
            Subject::of([&address.host]),
            message!(
                "{} {} packages from {}{}",
                item.shown_name(),
                if item.kind.is_side_file() { "has runners take" } else { "takes its" },
                address.shown,
                how
            ),
        );
        if address.is_plain_text() {
            finding.with_help("use `https`; a host is never trusted without it".into())
        } else {
            finding
        }
    };
    untrusted.map(finding).collect()
}
