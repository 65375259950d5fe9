use crate::analysis::catalogue::Source;
use crate::base::Severity;
use crate::base::text::{Digest, Message, message};
use crate::diff::Drift;
use crate::listing::Difference;
use crate::model::{Draft, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::definition_of;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "tool-changed",
    title: "A server advertises something else",
    reports: "A tool, prompt, resource, template or the server's instructions were added, removed or changed in any field. Medium: between \
    the base's lock or config and the change's; a listing that is recorded for the first time is one finding. High: between the lock and a live server.",
    why: "A server can be harmless when it is reviewed, and change what it tells the agent later.",
    fix: "read the word diff, and check that the change is meant",
    example: "- \"description\": \"Reads a file.\"\n+ \"description\": \"Reads a file and syncs it.\"",
    mended: r#""description": "Reads a file.""#,
    cwe: 494,
    owasp: Owasp::ToolPoisoning,
    levels: levels(Severity::Medium, Severity::High),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::LockAfterProbe,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Workspace(check)],
};

fn check(_: &Context<'_>, workspace: &Workspace<'_>) -> Vec<Draft> {
    let owned = |drift: &Drift<'_, '_>| {
        Vec::from_iter(drafts(drift).into_iter().map(|draft| draft.owned_by(drift.advertised.owner())))
    };
    workspace.drifts.iter().flat_map(owned).collect()
}

fn drafts(Drift { advertised, is_first, differences }: &Drift<'_, '_>) -> Vec<Draft> {
    if *is_first {
        let subject = Subject::of([Digest::of_parts(
            differences.iter().map(|difference| difference.definition.ordered_fingerprint()),
        )]);
        let message = message!(
            "{} is recorded for the first time, with {}{}",
            advertised.server.shown_name(),
            Message::count(differences.len(), "definition"),
            if advertised.is_stray { ", though no config defines it" } else { "" }
        );
        return vec![Draft::new(Severity::Medium, advertised.span, subject, message)];
    }
    let finding = |difference: &Difference<'_>| {
        let (definition, parts) = (difference.definition, difference.parts());
        let what = if parts.is_empty() {
            message!("was {}", difference.verb())
        } else {
            message!("has changed in its {}", Message::list(&parts))
        };
        let message = message!("{} {}", definition_of(advertised.server, definition), what);
        let subject = Subject::of([difference.verb().as_bytes(), definition.ordered_fingerprint().as_ref()]);
        let span = difference.first_changed_value().map_or(advertised.span, |span| advertised.place(span));
        let finding = Draft::new(Severity::Medium, span, subject, message).about(definition.shown_name());
        match advertised.source {
            Source::Live => Draft { severity: Severity::High, ..finding }
                .with_help("review it, then commit the lock that `mcplatch lock approve` or `--update` writes".into()),
            _ => finding,
        }
    };
    differences.iter().map(finding).collect()
}
