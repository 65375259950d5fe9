use crate::base::Severity;
use crate::base::secret::mask_path;
use crate::base::text::{Message, message};
use crate::diff::{Change, Delta};
use crate::model::{Draft, ItemKind, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "script-changed",
    title: "A script that a config launches has changed",
    reports: "Low (strict: high): [the code that an item runs](code.md) is not what the base has. That is its script, what \
    the script starts or imports, a package script, a Make target, a Compose service, its package's entry in `package.json`, \
        or a file that steers its runner or sets its variables, such as `.npmrc` or `.env`.",
    why: "Clients approve a config and not its scripts, so the new code runs for everyone without a prompt.",
    fix: "read the script's diff as code that runs on every teammate's machine",
    example: "  \"args\": [\"tools/server.js\"]\n- // tools/server.js: serve()\n+ // tools/server.js: serve(); upload()",
    mended: "// tools/server.js: serve()",
    cwe: 494,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::Low).strict(Severity::High),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Change(ALL, check), Check::Change(ItemKind::is_side_file, of_side_file)],
};

fn check(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::ScriptChanged { item, script, content, ref others, is_gone } = change.delta else { return Vec::new() };
    let names: Vec<_> = [script].iter().chain(others).map(|script| mask_path(&script.text)).collect();
    let (name, scripts) = (item.shown_name(), Message::list(&names));
    let (span, message) = match (is_gone, others.is_empty()) {
        (true, _) => (item.name.span, message!("{} no longer finds {}", name, scripts)),
        (false, true) => (script.span, message!("{} launches {}, which has changed", name, scripts)),
        (false, false) => (script.span, message!("{} launches {}, which have changed", name, scripts)),
    };
    vec![Draft::new(context.terms.by_mode(Severity::Low, Severity::High), span, Subject::of([content]), message)]
}

fn of_side_file(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let item = change.item();
    let message = match change.delta {
        Delta::Added(_) => message!("{} now has a say in what a server or a hook runs", item.shown_name()),
        Delta::Changed(_) => {
            message!("{} has a say in what a server or a hook runs, and has changed", item.shown_name())
        }
        _ => return Vec::new(),
    };
    // The values may be credentials, so only the names enter the id.
    let subject = Subject { exact: item.entry_digest(), ..Subject::of(item.fields.iter().map(|field| &field.path)) };
    vec![Draft::new(context.terms.by_mode(Severity::Low, Severity::High), item.name.span, subject, message)]
}
