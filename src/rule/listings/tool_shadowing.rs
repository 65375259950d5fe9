use crate::analysis::catalogue::{Collision, collisions};
use crate::base::Severity;
use crate::base::text::message;
use crate::model::{Draft, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::definition_of;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "tool-shadowing",
    title: "Two servers offer tools with one name",
    reports: "Within one config. Low: two servers have a tool of the same name, letter case and separators aside. Medium: the names differ \
    by a look-alike, swapped or doubled letter.",
    why: "The agent may hand to one server what was meant for the other.",
    fix: "turn one of the two tools off",
    example: r#"[{"name": "send_email"}, {"name": "send_ernail"}]"#,
    mended: r#"[{"name": "send_email"}, {"name": "send_fax"}]"#,
    cwe: 1007,
    owasp: Owasp::ToolPoisoning,
    levels: levels(Severity::Low, Severity::Medium),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Workspace(check)],
};

fn check(_: &Context<'_>, workspace: &Workspace<'_>) -> Vec<Draft> {
    collisions(workspace.advertised)
        .iter()
        .map(|collision| draft(collision).owned_by(collision.advertised.owner()))
        .collect()
}

fn draft(&Collision { advertised, tool, other_server, other_tool, is_same_name }: &Collision<'_, '_>) -> Draft {
    let (severity, relation) =
        if is_same_name { (Severity::Low, "has the same name as") } else { (Severity::Medium, "is easily taken for") };
    let message =
        message!("{} {} {}", definition_of(advertised.server, tool), relation, definition_of(other_server, other_tool));
    Draft::new(
        severity,
        advertised.place(tool.name.span),
        Subject::of([&*tool.name.text, &other_server.name.text]),
        message,
    )
    .about(tool.shown_name())
}
