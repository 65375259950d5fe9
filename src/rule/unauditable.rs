use super::{Check, Context, Owasp, Rule, levels};
use crate::client::{Flaw, FlawKind, Server, SettingKind};
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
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
    checks: &[Check::Server(of_server), Check::Entry(of_marketplace), Check::Flaw(of_flaw)],
};

fn of_server(_: &Context<'_>, server: &Server) -> Vec<Finding> {
    let finding = || {
        let message = message!("{} has neither a command nor a URL", server.shown_name());
        Finding::new(Severity::Low, server.name.span, Subject::of(["entry"]), message)
    };
    Vec::from_iter((server.launches.is_empty() && server.urls.is_empty()).then(finding))
}

fn of_marketplace(context: &Context<'_>, entry: &Server) -> Vec<Finding> {
    let finding = || {
        let message = message!(
            "{} adds a source of plugins, whose servers and hooks are not in this repository",
            entry.shown_name()
        );
        let values = entry.fields.iter().map(|field| field.shown().to_string());
        let subject =
            Subject { exact: entry.entry_digest(), ..Subject::of(values.chain([entry.name.text.to_string()])) };
        Finding::new(Severity::Low, entry.name.span, subject, message)
    };
    Vec::from_iter((context.setting == Some(SettingKind::Marketplace)).then(finding))
}

fn of_flaw(flaw: &Flaw) -> Option<Finding> {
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
    Some(Finding::new(Severity::Low, flaw.span, subject, message))
}
