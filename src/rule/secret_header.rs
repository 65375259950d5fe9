use super::shared::secrets_in_field;
use super::{Check, Context, Owasp, Rule, levels, secret_env};
use crate::client::{Server, Slot};
use crate::finding::{Finding, Severity};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "secret-header",
    title: "A credential is written into a header",
    reports: "High: a literal credential in `headers`, judged as `secret-env` judges a variable.",
    why: secret_env::RULE.why,
    fix: secret_env::RULE.fix,
    example: r#"{"url": "https://mcp.acme.example", "headers": {"Authorization": "Bearer q8Zr2Lm9Xc4V"}}"#,
    cwe: 798,
    owasp: Owasp::Secrets,
    levels: levels(Severity::Low, Severity::High),
    checks: &[Check::Entry(check)],
};

fn check(&Context { config, .. }: &Context<'_>, server: &Server) -> Vec<Finding> {
    let headers = server.fields_in(Slot::Header);
    headers.flat_map(|field| secrets_in_field(config, server, field, |name| message!("the header {}", name))).collect()
}
