use crate::base::Severity;
use crate::base::address::MOST_ENDPOINTS;
use crate::base::text::{Digest, Safe, Span, message};
use crate::command::Limit;
use crate::listing::Inspection;
use crate::model::{Draft, Flaw, FlawKind, Item, Owner, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::{command_subject, definition_of, of_flaws};

pub(in crate::rule) static RULE: Rule = Rule {
    id: "detector-error",
    title: "An entry could not be judged in full",
    reports: "High: a command line, the code that it runs or a listing is past a limit, a command is a script that does not parse, or a rule failed on the entry.",
    why: "Padding and nesting are ways to push a payload out of a scanner's sight.",
    fix: "simplify the command, or move it into a script file",
    example: r#"{"command": "sh", "args": ["-c", "if true; then"]}"#,
    mended: r#"{"command": "sh", "args": ["tools/start.sh"]}"#,
    cwe: 754,
    owasp: Owasp::Audit,
    levels: levels(Severity::High, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: true,
        mend: Mend::ByHand,
        probe_refuses: Refuses::From(Severity::High),
    },
    checks: &[
        Check::Item(ALL, of_limits),
        Check::Item(ALL, of_code),
        Check::Item(SERVERS, of_endpoints),
        Check::File(|_, config| of_flaws(config, of_flaw)),
        Check::Text(of_listing),
    ],
};

fn of_limits(_: &Context<'_>, server: &Item) -> Vec<Draft> {
    let stopped = server.facts.commands().filter_map(|launch| Some((launch, launch.limit?)));
    stopped
        .map(|(launch, (limit, span))| {
            let cause = match limit {
                Limit::TooLong => "its command line has more than 1,000,000 characters",
                Limit::TooDeep => "it nests more than 8 shells or 64 wrappers",
                Limit::TooIntricate => "its script is too intricate to follow",
                Limit::Syntax => "its shell script does not parse",
            };
            Draft::new(
                Severity::High,
                span,
                command_subject(server, launch),
                message!("{} was not judged in full: {}", server.shown_name(), cause),
            )
        })
        .collect()
}

fn of_code(_: &Context<'_>, item: &Item) -> Vec<Draft> {
    Vec::from_iter(item.facts.code.limit.map(|(limit, span)| {
        let message = message!("{} was not judged in full: {}", item.shown_name(), limit.cause());
        Draft::new(Severity::High, span, Subject::of(["code", &(limit as u8).to_string()]), message)
            .with_help("review the scripts that it runs by hand".into())
    }))
}

fn of_endpoints(_: &Context<'_>, server: &Item) -> Vec<Draft> {
    let finding = server.facts.endpoints.get(MOST_ENDPOINTS).map(|endpoint| {
        let message = message!("{} was not judged in full: it names more than 2,000 hosts", server.shown_name());
        Draft::new(Severity::High, endpoint.span, Subject::of([server.fingerprint()]), message)
    });
    Vec::from_iter(finding)
}

fn of_flaw(flaw: &Flaw) -> Option<Draft> {
    if matches!(flaw.kind, FlawKind::TooManyCommands) {
        let message = message!("this runs more than 1,000 commands when it is loaded, and not all were judged");
        return Some(
            Draft::new(Severity::High, flaw.span, Subject::of(["commands"]), message)
                .with_help("move them into a script".into()),
        );
    }
    if matches!(flaw.kind, FlawKind::TooManyImports) {
        let message = message!("this imports more than 500 files, and not all were judged");
        return Some(
            Draft::new(Severity::High, flaw.span, Subject::of(["imports"]), message)
                .with_help("import fewer files".into()),
        );
    }
    let FlawKind::TooManyCopies { entry } = flaw.kind else { return None };
    let message = message!("`command` and `args` are repeated in more than 16 pairings, and not all were judged");
    Some(Draft::new(Severity::High, flaw.span, Subject::of([entry]), message).with_help("keep one of each".into()))
}

fn of_listing(
    _: &Context<'_>,
    &Text { advertised, inspection: &Inspection { definition, cut, .. } }: &Text<'_>,
) -> Vec<Draft> {
    Vec::from_iter(cut.map(|(span, limit)| {
        let message = message!("{} was not judged in full: {}", definition_of(advertised.server, definition), limit);
        let finding =
            Draft::new(Severity::High, advertised.place(span), Subject::of([definition.fingerprint()]), message);
        finding.about(definition.shown_name()).with_help("treat the server as unreviewed".into())
    }))
}

/// The subject is the whole file, so that an entry which keeps failing does not hide an edit.
pub(in crate::rule) fn of_failed_rule(rule: &Rule, owner: &Owner) -> Draft {
    let span = owner.item.as_ref().map_or(Span::at(0), |item| item.name.span);
    let subject = Subject { exact: Digest::of_content(owner.file.text.as_bytes()), ..Subject::of([rule.id]) };
    Draft::new(Severity::High, span, subject, message!("the rule {} failed here", Safe::own(rule.id)))
        .with_help("this is a bug in mcplatch; please report it".into())
}
