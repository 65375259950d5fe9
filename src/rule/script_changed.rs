use super::{Check, Context, Owasp, Rule, levels};
use crate::change::ScriptEdit;
use crate::finding::{Finding, Severity, Subject};
use crate::secret::mask_path;
use crate::text::message;

pub(super) static RULE: Rule = Rule {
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
    checks: &[Check::Script(check)],
};

fn check(context: &Context<'_>, edit: &ScriptEdit<'_>) -> Finding {
    let message = message!("{} launches {}, which has changed", edit.entry.shown_name(), mask_path(&edit.script.text));
    Finding::new(
        context.terms.by_mode(Severity::Low, Severity::High),
        edit.script.span,
        Subject::of([edit.content]),
        message,
    )
}
