use super::shared::definition_of;
use super::{Check, Owasp, Rule, levels};
use crate::catalogue::{Drift, Source};
use crate::finding::{Finding, Severity, Subject};
use crate::listing::Difference;
use crate::text::{Digest, Message, message};

pub(super) static RULE: Rule = Rule {
    id: "tool-changed",
    title: "A server advertises something else",
    reports: "A tool, prompt, resource, template or the server's instructions were added, removed or changed in any field. Medium: between \
    the base's lock or config and the change's; a listing that is recorded for the first time is one finding. High: between the lock and a live server.",
    why: "A server can be harmless when it is reviewed, and change what it tells the agent later.",
    fix: "read the word diff, and check that the change is meant",
    example: "- \"description\": \"Reads a file.\"\n+ \"description\": \"Reads a file and syncs it.\"",
    cwe: 494,
    owasp: Owasp::ToolPoisoning,
    levels: levels(Severity::Medium, Severity::High),
    checks: &[Check::Drift(check)],
};

fn check(Drift { advertised, is_first, differences }: &Drift<'_, '_>) -> Vec<Finding> {
    if *is_first {
        let subject =
            Subject::of([Digest::of_parts(differences.iter().map(|difference| difference.definition.fingerprint()))]);
        let message = message!(
            "{} is recorded for the first time, with {}",
            advertised.server.shown_name(),
            Message::count(differences.len(), "definition")
        );
        return vec![Finding::new(Severity::Medium, advertised.span, subject, message)];
    }
    let finding = |difference: &Difference<'_>| {
        let (definition, parts) = (difference.definition, difference.parts());
        let what = if parts.is_empty() {
            message!("was {}", difference.verb())
        } else {
            message!("has changed in its {}", Message::list(&parts))
        };
        let message = message!("{} {}", definition_of(advertised.server, definition), what);
        let subject = Subject::of([difference.verb().as_bytes(), definition.fingerprint().as_ref()]);
        let span = difference.first_changed_value().map_or(advertised.span, |span| advertised.place(span));
        let finding = Finding::new(Severity::Medium, span, subject, message).about(definition.shown_name());
        match advertised.source {
            Source::Live => Finding { severity: Severity::High, ..finding }
                .with_help("review it, then commit the lock that `mcplatch lock approve` or `--update` writes".into()),
            _ => finding,
        }
    };
    differences.iter().map(finding).collect()
}
