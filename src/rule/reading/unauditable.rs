use crate::base::Severity;
use crate::base::text::message;
use crate::model::{Draft, Field, Flaw, FlawKind, Item, ItemKind, Slot, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::of_flaws;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "unauditable",
    title: "What runs is not in the config",
    reports: "Low: a server with neither a command nor a URL, a config that is a program (`crushrc`), a bundle, a binary or an \
        archive in a skill, a further marketplace of plugins, and a submodule at a client's path, again whenever it moves. \
        Medium: a Git LFS pointer or a dangling symlink at a client's path, and instructions that are fetched from a URL.",
    why: "No rule could judge it, so the absence of findings says nothing.",
    fix: "review it where it is defined",
    example: r#"{"source": "extension", "settings": {}}"#,
    mended: r#"{"command": "acme-mcp"}"#,
    cwe: 829,
    owasp: Owasp::Audit,
    levels: levels(Severity::Low, Severity::Medium),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[
        Check::Item(SERVERS, of_server),
        Check::Item(|kind| kind == ItemKind::Marketplace, of_marketplace),
        Check::File(|_, config| of_flaws(config, of_flaw)),
    ],
};

fn of_server(_: &Context<'_>, server: &Item) -> Vec<Draft> {
    let finding = || {
        let message = message!("{} has neither a command nor a URL", server.shown_name());
        Draft::new(Severity::Low, server.name.span, Subject::of(["entry"]), message)
    };
    Vec::from_iter((server.facts.launches.is_empty() && server.facts.urls.is_empty()).then(finding))
}

fn of_marketplace(_: &Context<'_>, entry: &Item) -> Vec<Draft> {
    let finding = || {
        let message = message!(
            "{} adds a source of plugins, whose servers and hooks are not in this repository",
            entry.shown_name()
        );
        // Ids that users have stored were made from the values in their strictest masking.
        let values = entry.fields.iter().map(|field| Field { slot: Slot::Other, ..field.clone() }.shown().to_string());
        let subject =
            Subject { exact: entry.entry_digest(), ..Subject::of(values.chain([entry.name.text.to_string()])) };
        Draft::new(Severity::Low, entry.name.span, subject, message)
    };
    Vec::from_iter(entry.facts.plugin.as_ref().is_some_and(|plugin| plugin.is_source).then(finding))
}

fn of_flaw(flaw: &Flaw) -> Option<Draft> {
    use Severity::{Low, Medium};
    let (severity, subject, message) = match &flaw.kind {
        FlawKind::Program { content } => (
            Low,
            Subject::of([content]),
            message!("this config is a shell script, all of which runs when the client starts"),
        ),
        // The commit stays out of the id, so that an ignore outlives the next one.
        FlawKind::Submodule { commit } => (
            Low,
            Subject { exact: *commit, ..Subject::of(["submodule"]) },
            message!("this is another repository, and a client reads its configs from here"),
        ),
        FlawKind::LfsPointer { content } => (
            Medium,
            Subject::of([content]),
            message!("this is a pointer of Git LFS, and the file that a client gets in its place was not read"),
        ),
        FlawKind::DanglingFolder { target } => (
            Medium,
            Subject::of(["folder", target.as_str()]),
            message!(
                "this symlink leads to {}, which the tree does not hold, and a client loads whatever comes to be there",
                target
            ),
        ),
        FlawKind::RemoteText { url } => (
            Medium,
            Subject::of(["text", url.as_str()]),
            message!("the agent takes instructions from {}, which can change at any time", url),
        ),
        FlawKind::Bundle { content } => {
            (Low, Subject::of([content]), message!("this bundle holds a server and its code, and was not opened"))
        }
        FlawKind::BundledBinary { name, content } => {
            (Low, Subject::of([content]), message!("{} can hold a program, and was not opened", name))
        }
        FlawKind::OpaqueTarget { target } => (
            Low,
            Subject::of(["target", target.as_str()]),
            message!("the servers are in {}, which was not opened", target),
        ),
        _ => return None,
    };
    Some(Draft::new(severity, flaw.span, subject, message))
}
