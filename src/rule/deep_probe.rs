use super::{Check, Owasp, Rule, levels};
use crate::finding::{Finding, Severity, Subject};
use crate::listing::{Observation, Probed};
use crate::text::{Message, message};

pub(super) static RULE: Rule = Rule {
    id: "deep-probe",
    title: "A server was not probed",
    reports: "Low: `probe` left a server out, or tried it and got no whole listing. In the second case the run has no verdict and exits with 2.",
    why: "Nothing is known of what that server tells an agent today.",
    fix: "see why it fails with `--show-stderr`, and name the variables that it needs with `--pass-env`",
    example: r#"{"command": "acme-mcp", "disabled": true}"#,
    cwe: 754,
    owasp: Owasp::Audit,
    levels: levels(Severity::Low, Severity::Low),
    checks: &[Check::Observation(check)],
};

fn check(Observation { server, outcome, .. }: &Observation<'_>) -> Option<Finding> {
    let finding = |what: &'static str, cause: &Message| {
        Finding::new(
            Severity::Low,
            server.name.span,
            Subject::of([what]),
            message!("{} {}: {}", server.shown_name(), what, cause),
        )
    };
    match outcome {
        Probed::Listed(_) => None,
        Probed::LeftOut(cause, help) => Some(finding("was left out", cause).with_help((*help).into())),
        Probed::Failed(cause) => Some(finding("could not be probed", cause)),
    }
}
