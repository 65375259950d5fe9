use crate::analysis::Part;
use crate::base::Severity;
use crate::base::secret::mask_key;
use crate::base::text::{Safe, Span, message};
use crate::diff::{Change, Delta, alterations, redirection, replacements};
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;
use crate::rule::stored_subject::StoredSubject;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "launch-changed",
    title: "A server starts differently",
    reports: "Medium (strict: high): a change to a server's command line, environment, working folder, URL, headers or helper command that no \
        other rule explains. A version bump, narrower access, and a reference in place of a literal credential are not reported.",
    why: "One argument or variable can make a trusted server load other code, and clients do not ask again.",
    fix: "check that the change is meant",
    example: "- \"args\": [\"acme-mcp@1.2.3\"]\n+ \"args\": [\"acme-mcp@1.2.3\", \"--plugin\", \"x\"]",
    mended: r#""args": ["acme-mcp@1.2.4"]"#,
    cwe: 15,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Medium, Severity::Medium).strict(Severity::High),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Change(SERVERS, check), Check::Change(SERVERS, of_proxy)],
};

fn check(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::Changed(edit) = &change.delta else { return Vec::new() };
    if !replacements(edit.before.item, edit.after.item).is_empty() {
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
            let subject = StoredSubject::Alteration { part: &alteration.part, digest: alteration.digest }.into();
            Draft::new(
                context.terms.by_mode(Severity::Medium, Severity::High),
                alteration.span,
                subject,
                message!("{} of {} has changed", part, edit.after.item.shown_name()),
            )
        });
    findings.collect()
}

/// The proxy itself changes nothing of what runs, but its options say what it enforces, and where the traffic is written or posted.
fn of_proxy(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::Changed(edit) = &change.delta else { return Vec::new() };
    let (before, after) = (edit.before.item, edit.after.item);
    // A first proxy has to be told its names.
    let names: &[&str] = if before.facts.proxy_words.is_empty() { &[] } else { &["--client-id", "--server-name"] };
    let differs = |option: &&str| {
        let [old, new] = [before, after].map(|server| proxy_option(server, option).map(|(value, _)| value));
        // A new `--enforce` and a dropped `--log` loosen nothing.
        old != new && if *option == "--enforce" { new.is_none() } else { new.is_some() || *option != "--log" }
    };
    let finding = |option: &str| {
        let (verb, span) =
            proxy_option(after, option).map_or(("no longer has", after.name.span), |(_, span)| ("has a new", span));
        let message = message!("the proxy around {} {} {}", after.shown_name(), verb, Safe::name(option));
        Draft::new(context.terms.by_mode(Severity::Medium, Severity::High), span, Subject::of([option]), message)
    };
    ["--enforce", "--log", "--policy", "--lock"].iter().chain(names).copied().filter(differs).map(finding).collect()
}

/// Its value, which is empty for a flag, and where that stands.
fn proxy_option<'a>(server: &'a Item, option: &str) -> Option<(&'a str, Span)> {
    let words = &server.facts.proxy_words;
    let at = words.iter().rposition(|word| word.text.split('=').next() == Some(option))?;
    Some(match (words[at].text.split_once('='), words.get(at + 1)) {
        (Some((_, value)), _) => (value, words[at].span),
        (None, Some(value)) if option != "--enforce" => (&value.text, value.span),
        _ => ("", words[at].span),
    })
}
