use std::cmp::Reverse;

use super::unapproved_server::unapproved_parts;
use crate::base::Severity;
use crate::base::text::message;
use crate::diff::{Change, Delta, Kinship, Replacement, replacements};
use crate::model::{Draft, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "server-replaced",
    title: "A server's name now stands for something else",
    reports: "High: an existing name now stands for another package, image, host, script or program, or for a further one; \
        or a plugin or a marketplace comes from another owner or host. \
        Medium (strict: high): the new one is a script of the repository, a package that the base's `package.json` or `pyproject.toml` \
        lists, a host of the same site, another tag of the same URL, or a helper such as `ls` in a shell string. \
        Medium: the policy's `approved` list names it. A new runner, version or folder for the same one is not reported.",
    why: "Clients remember an approval by the server's name, so everyone who approved the old one gets the new one without being asked.",
    fix: "if the change is meant, give the server a new name, so that each client asks again",
    example: "- \"args\": [\"-y\", \"@acme/docs-mcp@1.4.2\"]\n+ \"args\": [\"-y\", \"@acme-labs/docs-mcp@1.4.2\"]",
    mended: r#""labs-docs": {"command": "npx", "args": ["-y", "@acme-labs/docs-mcp@1.4.2"]}"#,
    cwe: 345,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Medium, Severity::High),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Change(SERVERS, check), Check::Change(PLUGINS, super::plugin_source::moved)],
};

fn check(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::Changed(edit) = &change.delta else { return Vec::new() };
    let (server, unapproved) = (edit.after.item, unapproved_parts(context, edit.after.item));
    let is_approved = |new: &Replacement| unapproved.as_ref().is_some_and(|parts| !parts.contains(&new.span));
    let severity = |new: &Replacement| match new.kinship {
        _ if is_approved(new) => Severity::Medium,
        Kinship::Stranger => Severity::High,
        _ => context.terms.by_mode(Severity::Medium, Severity::High),
    };
    // A harmless helper must not stand in for a stranger that comes after it.
    let all = replacements(edit.before.item, server);
    let worst = all
        .iter()
        .min_by_key(|new| (Reverse(severity(new)), new.kinship != Kinship::Stranger, new.kinship == Kinship::Helper));
    let finding = worst.map(|new| {
        let name = server.shown_name();
        let what = match &new.before {
            Some(before) => message!("{} now stands for the {} {}, and was {}", name, new.noun, new.after, before),
            None => message!("{} now also stands for the {} {}", name, new.noun, new.after),
        };
        let draft = |message| Draft::new(severity(new), new.span, Subject::of([new.noun, &new.name]), message);
        match relief(new.kinship, is_approved(new)).filter(|_| severity(new) < Severity::High) {
            Some((remark, help)) => draft(message!("{}; {}", what, remark)).with_help(help.into()),
            None => draft(what),
        }
    });
    Vec::from_iter(finding)
}

/// Why it need not stop the merge, and what is left for the reviewer to do.
fn relief(kinship: Kinship, is_approved: bool) -> Option<(&'static str, &'static str)> {
    Some(match kinship {
        _ if is_approved => ("the policy approves the new one", "check that the change is meant"),
        Kinship::Stranger => return None,
        Kinship::ScriptOfTheRepository => {
            ("the new one is in the repository", "read the script, as code that runs on every teammate's machine")
        }
        Kinship::DeclaredPackage => ("the project already depends on the new one", "check that the change is meant"),
        Kinship::SameSite => ("both are of one site", "check that the same people run both hosts"),
        Kinship::Helper => ("it only assists the command", "check what it is given"),
        Kinship::OtherTag => ("only the tag differs", "read what changed between the two versions"),
    })
}
