use crate::base::Severity;
use crate::base::text::{Message, message};
use crate::listing::{Observation, Probed};
use crate::model::{Draft, Owner, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "deep-probe",
    title: "A server was not probed",
    reports: "Low: `probe` left a server out, or tried it and got no whole listing. In the second case the run has no verdict and exits with 2.",
    why: "Nothing is known of what that server tells an agent today.",
    fix: "see why it fails with `--show-stderr`, and name the variables that it needs with `--pass-env`",
    example: r#"{"command": "acme-mcp", "disabled": true}"#,
    mended: r#"{"command": "acme-mcp"}"#,
    cwe: 754,
    owasp: Owasp::Audit,
    levels: levels(Severity::Low, Severity::Low),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Workspace(check)],
};

fn check(_: &Context<'_>, workspace: &Workspace<'_>) -> Vec<Draft> {
    let owned = |seen: &Observation<'_>| {
        Some(draft(seen)?.owned_by(Owner::new(&seen.config.file, Some(seen.server.label(&seen.config.file)))))
    };
    workspace.observations.iter().filter_map(owned).collect()
}

fn draft(Observation { server, outcome, .. }: &Observation<'_>) -> Option<Draft> {
    let finding = |what: &'static str, cause: &Message| {
        Draft::new(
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
