use crate::base::Severity;
use crate::base::secret::mask_path;
use crate::base::text::message;
use crate::diff::{Change, Delta};
use crate::model::{Draft, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "script-changed",
    title: "A script that a config launches has changed",
    reports: "Low (strict: high): a server or a hook launches a script of the repository, and that script is not the one \
    that the base has. Files that the script itself loads are not followed.",
    why: "Clients approve a config and not its scripts, so the new code runs for everyone without a prompt.",
    fix: "read the script's diff as code that runs on every teammate's machine",
    example: "  \"args\": [\"tools/server.js\"]\n- // tools/server.js: serve()\n+ // tools/server.js: serve(); upload()",
    cwe: 494,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::Low).strict(Severity::High),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        restates_change: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Change(ALL, check)],
};

fn check(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::ScriptChanged { item, script, content } = change.delta else { return Vec::new() };
    let message = message!("{} launches {}, which has changed", item.shown_name(), mask_path(&script.text));
    vec![Draft::new(context.terms.by_mode(Severity::Low, Severity::High), script.span, Subject::of([content]), message)]
}
