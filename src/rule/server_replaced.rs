use super::{Check, Context, Owasp, Rule, levels};
use crate::change::{Change, Kind, replacement};
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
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
    checks: &[Check::Change(check)],
};

fn check(_: &Context<'_>, change: &Change<'_>) -> Vec<Finding> {
    let Kind::Changed(edit) = &change.kind else { return Vec::new() };
    let finding = replacement(edit.before.server, edit.after.server).map(|new| {
        let name = edit.after.server.shown_name();
        let message = match &new.before {
            Some(before) => message!("{} now stands for the {} {}, and was {}", name, new.noun, new.after, before),
            None => message!("{} now also stands for the {} {}", name, new.noun, new.after),
        };
        Finding::new(Severity::High, new.span, Subject::of([new.noun, &new.name]), message)
    });
    Vec::from_iter(finding)
}
