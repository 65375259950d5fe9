use crate::base::Severity;
use crate::base::text::{Safe, Spanned, first_hidden, message};
use crate::model::{Draft, Flaw, FlawKind, Item, Slot, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::of_flaws;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "ambiguous-config",
    title: "A reviewer and a client may read this differently",
    reports: "Medium: a duplicate key; every copy is scanned. High: two JSON readers disagree on the file, a name or command \
        holds hidden characters, a config's path is in odd letter case, a config's symlink leaves the tree, or a symlink with \
        another name leads to a config.",
    why: "A review protects nobody if what the reviewer sees is not what the client runs.",
    fix: "write it so that there is only one way to read it",
    example: r#"{"command": "acme-mcp", "command": "sh"}"#,
    mended: r#"{"command": "acme-mcp"}"#,
    cwe: 436,
    owasp: Owasp::ShadowServers,
    levels: levels(Severity::Medium, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::AnyDoubt,
    },
    checks: &[Check::File(|_, config| of_flaws(config, of_flaw)), Check::Item(ALL, hidden_characters)],
};

fn of_flaw(flaw: &Flaw) -> Option<Draft> {
    let (severity, subject, message, help) = match &flaw.kind {
        FlawKind::DuplicateKey { key } => (
            Severity::Medium,
            Subject::of(["duplicate", key.as_str()]),
            message!("{} is given twice, and clients differ on which counts", key),
            "keep one",
        ),
        FlawKind::ReadersDisagree { second } => (
            Severity::High,
            Subject::of([second]),
            message!("clients that strip comments find other settings in this file than those that parse them"),
            "end each comment with a line feed",
        ),
        FlawKind::OddCase { usual } => (
            Severity::High,
            Subject::of(["case"]),
            message!("this path differs from {} in letter case, so it is that file on macOS and Windows only", usual),
            "rename it to the usual spelling",
        ),
        FlawKind::LeavesTree { link } => (
            Severity::High,
            Subject::of([link]),
            message!("this symlink leaves the scanned tree, so what a client finds here is unknown"),
            "commit the config itself",
        ),
        FlawKind::DisguisedLink { target } => (
            Severity::High,
            Subject::of(["link", target.as_str()]),
            message!("this symlink leads to the agent config {}, so a write to it changes what an agent runs", target),
            "remove the link",
        ),
        _ => return None,
    };
    Some(Draft::new(severity, flaw.span, subject, message).with_help(help.into()))
}

fn hidden_characters(_: &Context<'_>, item: &Item) -> Vec<Draft> {
    let finding = |place: &'static str, value: &Spanned, allowed: &[char]| {
        let hidden = first_hidden(&value.text, allowed)?;
        let code = Safe::code_point(hidden);
        let message = message!("{} has the hidden character {} in {}", item.shown_name(), code, place);
        Some(
            Draft::new(Severity::High, value.span, Subject::of([place, code.as_str()]), message)
                .with_help("remove it".into()),
        )
    };
    let mut findings = Vec::from_iter(finding("its name", &item.name, &[]));
    for field in &item.fields {
        findings.extend(finding("a field's name", &field.key, &[]));
        if matches!(field.slot, Slot::Command | Slot::Arguments | Slot::Helper | Slot::Url) {
            // A script may have several lines.
            let place = if field.slot == Slot::Url { "its URL" } else { "its command line" };
            findings
                .extend(field.value.scalars().iter().filter_map(|value| finding(place, value, &['\n', '\t', '\r'])));
        }
    }
    findings
}
