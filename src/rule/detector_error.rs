use super::shared::{command_subject, definition_of};
use super::{Check, Context, Owasp, Rule, levels};
use crate::address::MOST_ENDPOINTS;
use crate::catalogue::Advertised;
use crate::client::{Config, Flaw, FlawKind, Server};
use crate::finding::{Finding, Severity, Subject};
use crate::launch::Limit;
use crate::listing::Inspection;
use crate::text::{Digest, Safe, Span, message};

pub(super) static RULE: Rule = Rule {
    id: "detector-error",
    title: "An entry could not be judged in full",
    reports: "High: a command line or a listing is past a limit, a command is a script that does not parse, or a rule failed on the entry.",
    why: "Padding and nesting are ways to push a payload out of a scanner's sight.",
    fix: "simplify the command, or move it into a script file",
    example: r#"{"command": "sh", "args": ["-c", "if true; then"]}"#,
    cwe: 754,
    owasp: Owasp::Audit,
    levels: levels(Severity::High, Severity::High),
    checks: &[
        Check::Entry(of_limits),
        Check::Server(of_endpoints),
        Check::Flaw(of_flaw),
        Check::Inspection(of_listing),
    ],
};

fn of_limits(_: &Context<'_>, server: &Server) -> Vec<Finding> {
    let stopped = server.commands().filter_map(|launch| Some((launch, launch.limit?)));
    stopped
        .map(|(launch, (limit, span))| {
            let cause = match limit {
                Limit::TooLong => "its command line has more than 1,000,000 characters",
                Limit::TooDeep => "it nests more than 8 shells or 64 wrappers",
                Limit::TooIntricate => "its script is too intricate to follow",
                Limit::Syntax => "its shell script does not parse",
            };
            Finding::new(
                Severity::High,
                span,
                command_subject(server, launch),
                message!("{} was not judged in full: {}", server.shown_name(), cause),
            )
        })
        .collect()
}

fn of_endpoints(_: &Context<'_>, server: &Server) -> Vec<Finding> {
    let finding = server.endpoints().get(MOST_ENDPOINTS).map(|endpoint| {
        let message = message!("{} was not judged in full: it names more than 2,000 hosts", server.shown_name());
        Finding::new(Severity::High, endpoint.span, Subject::of([server.fingerprint()]), message)
    });
    Vec::from_iter(finding)
}

fn of_flaw(flaw: &Flaw) -> Option<Finding> {
    let FlawKind::TooManyCopies { entry } = flaw.kind else { return None };
    let message = message!("`command` and `args` are repeated in more than 16 pairings, and not all were judged");
    Some(Finding::new(Severity::High, flaw.span, Subject::of([entry]), message).with_help("keep one of each".into()))
}

fn of_listing(advertised: &Advertised<'_>, &Inspection { definition, cut, .. }: &Inspection<'_>) -> Vec<Finding> {
    Vec::from_iter(cut.map(|(span, limit)| {
        let message = message!("{} was not judged in full: {}", definition_of(advertised.server, definition), limit);
        let finding =
            Finding::new(Severity::High, advertised.place(span), Subject::of([definition.fingerprint()]), message);
        finding.about(definition.shown_name()).with_help("treat the server as unreviewed".into())
    }))
}

/// The subject is the whole file, so that an entry which keeps failing does not hide an edit.
pub(super) fn of_failed_rule(rule: &Rule, config: &Config, span: Span) -> Finding {
    let subject = Subject { exact: Digest::of_content(config.text.as_bytes()), ..Subject::of([rule.id]) };
    Finding::new(Severity::High, span, subject, message!("the rule {} failed here", Safe::harmless(rule.id)))
        .with_help("this is a bug in mcplatch; please report it".into())
}
