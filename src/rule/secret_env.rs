use super::shared::secrets_in_field;
use super::{Check, Rule};
use crate::client::{Config, Server, Slot};
use crate::finding::Finding;
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "secret-env",
    title: "A credential is written into a server's environment",
    reports: "High: a literal credential in `env`, known by the variable's name or by its shape, also as a reference's default. \
        Low: the password of a database URL on this machine. References, placeholders, paths, numbers and booleans are not reported.",
    why: "Everyone who can read the repository, now or later, has the credential, and so has every agent that opens the file.",
    fix: "rotate the credential, and put a reference to a variable in its place",
    example: r#"{"command": "acme-mcp", "env": {"API_TOKEN": "q8Zr2Lm9Xc4V"}}"#,
    cwe: 798,
    checks: &[Check::Server(check)],
};

fn check(config: &Config, server: &Server) -> Vec<Finding> {
    let variables = server.fields_in(Slot::Env);
    variables
        .flat_map(|field| secrets_in_field(config, server, field, |name| message!("the variable {}", name)))
        .collect()
}
