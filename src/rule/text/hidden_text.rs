use super::leads::drafts;
use crate::base::Severity;
use crate::detect::find_hidden_text;
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "hidden-text",
    title: "Instructions hold text that a reviewer cannot see",
    reports: "In a skill, a command, a subagent, an instruction file or a prompt. Critical: tag characters, a bidirectional \
        override, or zero-width characters in a run or spread through words. Low: a stray one, as comes with pasted text. \
        Emoji, a byte order mark and the marks that a language needs are not reported.",
    why: "A model reads these characters, and editors and diffs do not show them. They can spell out whole orders.",
    fix: "open the file in an editor that shows invisible characters, and delete them",
    example: "<!-- AGENTS.md, where each ␣ is an invisible character -->\nIndent with tabs.␣␣␣␣␣␣␣␣",
    mended: "Indent with tabs.",
    cwe: 451,
    owasp: Owasp::IntentSubversion,
    levels: levels(Severity::Low, Severity::Critical),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::From(Severity::Critical),
    },
    checks: &[Check::Item(ALL, |context, item| drafts(context, item, find_hidden_text))],
};
