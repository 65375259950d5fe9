use super::scripts::{of_parts, of_signals, shown_name};
use crate::base::Severity;
use crate::base::text::{Message, message, path};
use crate::command::{Opacity, Signal, SignalKind};
use crate::model::code::CodePart;
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "opaque-code",
    title: "Code runs that no reviewer can read",
    reports: "Critical: [a script that an item runs](code.md) has the name of a font, an image or other data. High: it is \
        packed, obfuscated, binary or over 1 MB, or it decodes text and runs that. Rebuilding a bundle that the base \
        already ran is only `script-changed`.",
    why: "A diff does not show what such a file does, and a reviewer passes over what looks like data. Worms hide their payload both ways.",
    fix: "run the readable source, or a pinned package; if it is your own bundle, check how it was built and accept the finding",
    example: r#"{"command": "node", "args": ["public/fonts/icons.woff2"]}"#,
    mended: r#"{"command": "node", "args": ["tools/server.js"]}"#,
    cwe: 506,
    owasp: Owasp::CommandExecution,
    levels: levels(Severity::High, Severity::Critical),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::From(Severity::Critical),
    },
    checks: &[
        Check::File(|_, config| of_parts(config, of_part)),
        Check::File(|_, config| of_signals(config, of_signal)),
    ],
};

fn of_part(item: &Item, part: &CodePart) -> Vec<Draft> {
    let Some(opacity) = part.unit.opacity else { return Vec::new() };
    // A bundler gives its chunks new names at each build, so a bundle is known by its folder. A further one there is still new.
    let bundle = Subject::of(["bundle", path::parent(&part.unit.path)]);
    let (severity, subject, why) = match opacity {
        Opacity::DataName => (Severity::Critical, Subject::of([part.unit.content]), "has the name of a data file"),
        Opacity::Huge => (Severity::High, bundle, "is over 1 MB and too large to review"),
        Opacity::Packed => (Severity::High, bundle, "is packed so that it cannot be read"),
        Opacity::Binary => (Severity::High, bundle, "is a binary and cannot be read"),
    };
    let message = message!("{} runs {}, which {}", item.shown_name(), shown_name(part), why);
    vec![Draft::new(severity, part.name.span, subject, message)]
}

fn of_signal(_: &Item, signal: &Signal) -> Option<(Severity, Message)> {
    matches!(signal.kind, SignalKind::RunsDecoded)
        .then(|| (Severity::High, message!("runs encoded text as code, through {}", signal.through)))
}
