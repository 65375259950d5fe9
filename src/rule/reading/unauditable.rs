use crate::base::Severity;
use crate::base::text::message;
use crate::model::{Draft, Flaw, FlawKind, Item, ItemKind, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::of_flaws;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "unauditable",
    title: "What runs is not in the config",
    reports: "Low: a server with neither a command nor a URL, a config that is a program (`crushrc`), a submodule at a \
        client's path, a manifest that points to a bundle, and a further marketplace of plugins.",
    why: "No rule could judge it, so the absence of findings says nothing.",
    fix: "review it where it is defined",
    example: r#"{"source": "extension", "settings": {}}"#,
    cwe: 829,
    owasp: Owasp::Audit,
    levels: levels(Severity::Low, Severity::Low),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        restates_change: false,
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
        let values = entry.fields.iter().map(|field| field.shown().to_string());
        let subject =
            Subject { exact: entry.entry_digest(), ..Subject::of(values.chain([entry.name.text.to_string()])) };
        Draft::new(Severity::Low, entry.name.span, subject, message)
    };
    vec![finding()]
}

fn of_flaw(flaw: &Flaw) -> Option<Draft> {
    let (subject, message) = match &flaw.kind {
        FlawKind::Program { content } => (
            Subject::of([content]),
            message!("this config is a shell script, all of which runs when the client starts"),
        ),
        FlawKind::Submodule => (
            Subject::of(["submodule"]),
            message!("this is another repository, and a client reads its configs from here"),
        ),
        FlawKind::OpaqueTarget { target } => {
            (Subject::of(["target", target.as_str()]), message!("the servers are in {}, which was not opened", target))
        }
        _ => return None,
    };
    Some(Draft::new(Severity::Low, flaw.span, subject, message))
}
