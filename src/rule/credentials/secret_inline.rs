use std::collections::HashSet;

use crate::base::text::{Spanned, message};
use crate::base::{Severity, secret};
use crate::model::{Draft, Item, Slot};
use crate::rule::prelude::*;
use crate::rule::shared::{Place, secrets_in_field};

pub(in crate::rule) static RULE: Rule = Rule {
    id: "secret-inline",
    title: "A credential is written into an argument or a URL",
    reports: "High: a literal credential in an argument, a script, a URL, JSON within a string or any other field, judged as \
        `secret-env` judges a variable. Low: the password of a database URL on this machine.",
    why: super::secret_env::RULE.why,
    fix: super::secret_env::RULE.fix,
    example: r#"{"command": "acme-mcp", "args": ["--api-key", "q8Zr2Lm9Xc4V"]}"#,
    cwe: 798,
    owasp: Owasp::Secrets,
    levels: levels(Severity::Low, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        restates_change: false,
        mend: Mend::Variable,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, in_arguments), Check::Item(ALL, in_other_fields)],
};

fn in_arguments(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let mut findings = Vec::new();
    let mut seen = HashSet::new();
    let mut check = |flag: Option<&str>, value: &Spanned| {
        for secret in secret::find(flag, &value.text) {
            // Launches share words where `command` is repeated.
            if seen.insert((value.span, value.text[secret.range.clone()].to_owned())) {
                let name = flag.filter(|flag| flag.starts_with("--")).unwrap_or_default();
                let place = Place { field: "args", shown: |_| "its command line".into(), name, value };
                findings.push(place.finding(context, item, &secret));
            }
        }
    };
    for (flag, word) in item.facts.launches.iter().flat_map(|launch| launch.words_with_flags()) {
        check(flag, &Spanned::new(word.written.clone(), word.span));
    }
    if item.facts.launches.is_empty() {
        let arguments: Vec<Spanned> = item.fields_in(Slot::Arguments).flat_map(|field| field.value.scalars()).collect();
        for (index, argument) in arguments.iter().enumerate() {
            check(
                index.checked_sub(1).map(|before| &*arguments[before].text).filter(|flag| flag.starts_with("--")),
                argument,
            );
        }
    }
    findings
}

fn in_other_fields(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let mut findings = Vec::new();
    for field in &item.fields {
        match field.slot {
            Slot::Command | Slot::Arguments | Slot::Env | Slot::Header | Slot::Code => {}
            // These hold names and prose, so only a credential's shape gives it away.
            Slot::Prose | Slot::Forwarded | Slot::Filter | Slot::Approval => {
                for (name, value) in field.named_scalars() {
                    let place = Place { field: &field.path, shown: |name| message!("{}", name), name, value: &value };
                    // An approval such as `Bash(TOKEN=… deploy)` holds a command line.
                    let is_command = field.slot == Slot::Approval && value.text.contains('(');
                    let secrets =
                        if is_command { secret::find(None, &value.text) } else { secret::find_shaped(&value.text) };
                    findings.extend(secrets.iter().map(|secret| place.finding(context, item, secret)));
                }
            }
            _ => findings.extend(secrets_in_field(context, item, field, |name| message!("{}", name))),
        }
    }
    findings
}
