use super::shared::secrets_in_field;
use super::{Check, Rule, secret_env};
use crate::client::{Config, Server, Slot};
use crate::finding::Finding;
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "secret-header",
    title: "A credential is written into a header",
    reports: "High: a literal credential in `headers`, judged as `secret-env` judges a variable.",
    why: secret_env::RULE.why,
    fix: secret_env::RULE.fix,
    example: r#"{"url": "https://mcp.acme.example", "headers": {"Authorization": "Bearer q8Zr2Lm9Xc4V"}}"#,
    cwe: 798,
    checks: &[Check::Server(check)],
};

fn check(config: &Config, server: &Server) -> Vec<Finding> {
    let headers = server.fields_in(Slot::Header);
    headers.flat_map(|field| secrets_in_field(config, server, field, |name| message!("the header {}", name))).collect()
}
