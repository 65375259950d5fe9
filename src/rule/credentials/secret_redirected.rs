use crate::base::Severity;
use crate::base::text::message;
use crate::diff::{Change, redirection};
use crate::model::{Draft, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "secret-redirected",
    title: "A credential now goes to another site",
    reports: "High: a server keeps a credential, and the URL that it goes to moves to another site; or a server is newly \
    given a variable such as `ACME_TOKEN` that the base sends only to another site. A move within one site or to \
    a trusted host is not reported.",
    why: "A reference keeps a secret out of the file, and does not keep it from whoever owns the URL beside it.",
    fix: "check who owns the new host, and give it a credential of its own",
    example: "- \"url\": \"https://mcp.acme.example\", \"headers\": {\"Authorization\": \"Bearer ${TOKEN}\"}\n+ \"url\": \"https://mcp.other.example\", \"headers\": {\"Authorization\": \"Bearer ${TOKEN}\"}",
    mended: r#""url": "https://mcp.other.example", "headers": {"Authorization": "Bearer ${OTHER_TOKEN}"}"#,
    cwe: 522,
    owasp: Owasp::Secrets,
    levels: levels(Severity::High, Severity::High),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Change(SERVERS, check)],
};

fn check(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let finding =
        redirection(change, context.destinations).filter(|moved| !context.terms.trusts(moved.to)).map(|moved| {
            let message = message!(
                "{} sends {} to {}, and it went to {}",
                change.item().shown_name(),
                moved.credential,
                moved.to.shown,
                moved.from
            );
            Draft::new(Severity::High, moved.span, Subject::of([moved.credential.as_str(), &moved.to.host]), message)
        });
    Vec::from_iter(finding)
}
