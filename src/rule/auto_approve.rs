use super::{Check, Context, Owasp, Rule, levels};
use crate::client::{Grant, Server, SettingKind};
use crate::finding::{Finding, Severity, Subject};
use crate::text::{Message, Safe, message};

pub(super) static RULE: Rule = Rule {
    id: "auto-approve",
    title: "Tools run without a prompt",
    reports: "Medium: a wildcard, `trust: true`, `enableAllProjectMcpServers` and any other blanket approval. Low: a list \
    of named tools. High: Claude Code's `bypassPermissions` and Codex's `danger-full-access`.",
    why: "The prompt is the last place where a person can stop what an injected instruction asks for, and a committed \
    setting removes it for everyone.",
    fix: "approve only named, read-only tools, and leave the rest to each user's own settings",
    example: r#"{"command": "acme-mcp", "autoApprove": ["*"]}"#,
    cwe: 862,
    owasp: Owasp::Authentication,
    levels: levels(Severity::Low, Severity::High),
    checks: &[Check::Entry(check)],
};

fn check(context: &Context<'_>, entry: &Server) -> Vec<Finding> {
    let (blanket, named): (Vec<Grant>, Vec<Grant>) = entry.grants().into_iter().partition(|grant| grant.is_blanket);
    let name = entry.shown_name();
    let of_blanket = |grant: &Grant| {
        let (severity, effect) = match context.setting {
            Some(SettingKind::Approval { is_total: true }) => {
                (Severity::High, "lets the agent do anything on this machine unchecked")
            }
            _ => (Severity::Medium, "is a blanket approval"),
        };
        let message = match grant.shown.as_str().split(" = ").next().filter(|key| name.as_str().ends_with(key)) {
            Some(key) => {
                message!("{} {}", Safe::join([&name, &Safe::harmless(&grant.shown.as_str()[key.len()..])], ""), effect)
            }
            None => message!("{} in {} {}", grant.shown, name, effect),
        };
        Finding::new(severity, grant.span, Subject::of([message.as_str()]), message)
    };
    // A longer list is `access-widened`, and a shorter one is no news.
    let of_list = named.first().map(|first| {
        let tools: Vec<Safe> = named.iter().map(|grant| grant.shown.clone()).collect();
        let subject = Subject::of(context.setting.map(|_| &*entry.name.text));
        Finding::new(
            Severity::Low,
            first.span,
            subject,
            message!("{} approves {} in advance", name, Message::list(&tools)),
        )
        .with_help("check that none of them writes, sends or runs anything".into())
    });
    blanket.iter().map(of_blanket).chain(of_list).collect()
}
