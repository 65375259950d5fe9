use crate::base::Severity;
use crate::base::text::message;
use crate::diff::{Change, Delta, replacement};
use crate::model::{Draft, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "server-replaced",
    title: "A server's name now stands for something else",
    reports: "High: an existing name now stands for another package, image, host, script or program, or for a further one. \
        A new runner, version or folder for the same one is not reported.",
    why: "Clients remember an approval by the server's name, so everyone who approved the old one gets the new one without being asked.",
    fix: "if the change is meant, give the server a new name, so that each client asks again",
    example: "- \"args\": [\"-y\", \"@acme/docs-mcp@1.4.2\"]\n+ \"args\": [\"-y\", \"@acme-labs/docs-mcp@1.4.2\"]",
    cwe: 345,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::High, Severity::High),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        restates_change: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Change(SERVERS, check)],
};

fn check(_: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::Changed(edit) = &change.delta else { return Vec::new() };
    let finding = replacement(edit.before.item, edit.after.item).map(|new| {
        let name = edit.after.item.shown_name();
        let message = match &new.before {
            Some(before) => message!("{} now stands for the {} {}, and was {}", name, new.noun, new.after, before),
            None => message!("{} now also stands for the {} {}", name, new.noun, new.after),
        };
        Draft::new(Severity::High, new.span, Subject::of([new.noun, &new.name]), message)
    });
    Vec::from_iter(finding)
}
