use super::shared::definition_of;
use super::{Check, Owasp, Rule, levels};
use crate::catalogue::Collision;
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "tool-shadowing",
    title: "Two servers offer tools with one name",
    reports: "Within one config. Low: two servers have a tool of the same name, letter case and separators aside. Medium: the names differ \
    by a look-alike, swapped or doubled letter.",
    why: "The agent may hand to one server what was meant for the other.",
    fix: "turn one of the two tools off",
    example: r#"[{"name": "send_email"}, {"name": "send_ernail"}]"#,
    cwe: 1007,
    owasp: Owasp::ToolPoisoning,
    levels: levels(Severity::Low, Severity::Medium),
    checks: &[Check::Collision(check)],
};

fn check(&Collision { advertised, tool, other_server, other_tool, is_same_name }: &Collision<'_, '_>) -> Finding {
    let (severity, relation) =
        if is_same_name { (Severity::Low, "has the same name as") } else { (Severity::Medium, "is easily taken for") };
    let message =
        message!("{} {} {}", definition_of(advertised.server, tool), relation, definition_of(other_server, other_tool));
    Finding::new(
        severity,
        advertised.place(tool.name.span),
        Subject::of([&*tool.name.text, &other_server.name.text]),
        message,
    )
    .about(tool.shown_name())
}
