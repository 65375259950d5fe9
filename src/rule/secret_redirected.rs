use super::{Check, Context, Owasp, Rule, levels};
use crate::change::{Change, redirection};
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "secret-redirected",
    title: "A credential now goes to another site",
    reports: "High: a server keeps a credential, and the URL that it goes to moves to another site; or a server is newly \
    given a variable such as `ACME_TOKEN` that the base sends only to another site. A move within one site or to \
    a trusted host is not reported.",
    why: "A reference keeps a secret out of the file, and does not keep it from whoever owns the URL beside it.",
    fix: "check who owns the new host, and give it a credential of its own",
    example: "- \"url\": \"https://mcp.acme.example\", \"headers\": {\"Authorization\": \"Bearer ${TOKEN}\"}\n+ \"url\": \"https://mcp.other.example\", \"headers\": {\"Authorization\": \"Bearer ${TOKEN}\"}",
    cwe: 522,
    owasp: Owasp::Secrets,
    levels: levels(Severity::High, Severity::High),
    checks: &[Check::Change(check)],
};

fn check(context: &Context<'_>, change: &Change<'_>) -> Vec<Finding> {
    let finding =
        redirection(change, context.destinations).filter(|moved| !context.terms.trusts(moved.to)).map(|moved| {
            let message = message!(
                "{} sends {} to {}, and it went to {}",
                change.server().shown_name(),
                moved.credential,
                moved.to.shown,
                moved.from
            );
            Finding::new(Severity::High, moved.span, Subject::of([moved.credential.as_str(), &moved.to.host]), message)
        });
    Vec::from_iter(finding)
}
