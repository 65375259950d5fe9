use super::{Check, Context, Owasp, Rule, levels};
use crate::change::{Change, Kind, Part, alterations, redirection, replacement};
use crate::finding::{Finding, Severity, Subject};
use crate::secret::mask_key;
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "launch-changed",
    title: "A server starts differently",
    reports: "Medium (strict: high): a change to a server's command line, environment, working folder, URL, headers or helper command that no \
        other rule explains. A version bump, narrower access, and a reference in place of a literal credential are not reported.",
    why: "One argument or variable can make a trusted server load other code, and clients do not ask again.",
    fix: "check that the change is meant",
    example: "- \"args\": [\"acme-mcp@1.2.3\"]\n+ \"args\": [\"acme-mcp@1.2.3\", \"--plugin\", \"x\"]",
    cwe: 15,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Medium, Severity::Medium).strict(Severity::High),
    checks: &[Check::Change(check), Check::Change(of_proxy)],
};

fn check(context: &Context<'_>, change: &Change<'_>) -> Vec<Finding> {
    let Kind::Changed(edit) = &change.kind else { return Vec::new() };
    if replacement(edit.before.server, edit.after.server).is_some() {
        return Vec::new();
    }
    let redirected = redirection(change, context.destinations)
        .filter(|moved| !context.terms.trusts(moved.to))
        .map(|moved| moved.span);
    let findings =
        alterations(edit).into_iter().filter(|alteration| Some(alteration.span) != redirected).map(|alteration| {
            let part = match &alteration.part {
                Part::CommandLine => message!("the command line"),
                Part::Helper => message!("the helper command"),
                Part::Field(path) => message!("{}", mask_key(path)),
            };
            let subject = Subject::of([part.as_str().as_bytes(), alteration.digest.as_ref()]);
            Finding::new(
                context.terms.by_mode(Severity::Medium, Severity::High),
                alteration.span,
                subject,
                message!("{} of {} has changed", part, edit.after.server.shown_name()),
            )
        });
    findings.collect()
}

/// The proxy itself changes nothing of what runs, but its options say where the traffic is written or posted.
fn of_proxy(context: &Context<'_>, change: &Change<'_>) -> Vec<Finding> {
    let Kind::Changed(edit) = &change.kind else { return Vec::new() };
    let [old, new] = [edit.before.server, edit.after.server].map(|server| {
        let options = &server.proxy_options;
        let names_file = |at: usize| {
            ["--log", "--policy", "--lock"]
                .iter()
                .any(|name| options[at].text.starts_with(name) || (at > 0 && *options[at - 1].text == **name))
        };
        (0..options.len()).filter(|at| names_file(*at)).map(|at| &options[at]).collect::<Vec<_>>()
    });
    let finding = new.iter().rfind(|option| !old.iter().any(|known| known.text == option.text)).map(|option| {
        let message =
            message!("the proxy around {} is given another log, policy or lock", edit.after.server.shown_name());
        Finding::new(
            context.terms.by_mode(Severity::Medium, Severity::High),
            option.span,
            Subject::of(["proxy"]),
            message,
        )
    });
    let enforces =
        |server: &crate::client::Server| server.proxy_options.iter().any(|option| &*option.text == "--enforce");
    let lapse = (enforces(edit.before.server) && !enforces(edit.after.server)).then(|| {
        let message = message!("the lock is no longer enforced on {}", edit.after.server.shown_name());
        Finding::new(
            context.terms.by_mode(Severity::Medium, Severity::High),
            edit.after.server.name.span,
            Subject::of(["enforce"]),
            message,
        )
    });
    finding.into_iter().chain(lapse).collect()
}
