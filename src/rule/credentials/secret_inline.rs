use std::collections::HashSet;

use crate::base::text::{Span, Spanned, message};
use crate::base::{Severity, secret};
use crate::model::{Config, Draft, Item, Owner, Slot};
use crate::rule::prelude::*;
use crate::rule::shared::{Place, secrets_in_field};

pub(in crate::rule) static RULE: Rule = Rule {
    id: "secret-inline",
    title: "A credential is written into an argument or a URL",
    reports: "High: a literal credential in an argument, a script, a URL, JSON within a string or any other field, judged as \
        `secret-env` judges a variable. In a skill or an instruction file, only a token of a known shape. Low: the password of a database URL on this machine.",
    why: super::secret_env::RULE.why,
    fix: super::secret_env::RULE.fix,
    example: r#"{"command": "acme-mcp", "args": ["--api-key", "q8Zr2Lm9Xc4V"]}"#,
    mended: r#"{"command": "acme-mcp", "args": ["--api-key", "${API_KEY}"]}"#,
    cwe: 798,
    owasp: Owasp::Secrets,
    levels: levels(Severity::Low, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::Variable,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, in_arguments), Check::Item(ALL, in_other_fields), Check::File(in_texts)],
};

/// One finding is enough to stop the change, and each is compared with every field of its file.
const MOST_IN_TEXT: usize = 100;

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
            Slot::Prose | Slot::Label | Slot::Forwarded | Slot::Filter | Slot::Approval => {
                // VS Code's approvals have the command line for their key.
                if field.slot == Slot::Approval && field.key.text.contains(' ') {
                    let place = Place {
                        field: "approval",
                        shown: |_| "an approved command".into(),
                        name: "",
                        value: &field.key,
                    };
                    findings.extend(
                        secret::find(None, &field.key.text).iter().map(|secret| place.finding(context, item, secret)),
                    );
                }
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

fn in_texts(context: &Context<'_>, config: &Config) -> Vec<Draft> {
    // Front matter is both text and fields, and a credential in a field has been reported.
    let is_in_field = |place: Span| {
        let words = config
            .items
            .iter()
            .flat_map(|item| item.facts.commands())
            .flat_map(|launch| &launch.words)
            .map(|word| word.span);
        let mut spans = config.items.iter().flat_map(|item| &item.fields).map(|field| field.value.span).chain(words);
        spans.any(|span| span.start <= place.start && place.end <= span.end)
    };
    let mut findings = Vec::new();
    for (item, text) in config.items.iter().flat_map(|item| item.facts.texts.iter().map(move |text| (item, text))) {
        for secret in secret::find_shaped(&text.text.text).into_iter().take(MOST_IN_TEXT) {
            let span = text.place(&secret.range);
            if text.file.is_some() || !is_in_field(span) {
                let place = Place { field: "text", shown: |_| "its text".into(), name: "", value: &text.text };
                let draft = Draft { span, elsewhere: text.file.clone(), ..place.finding(context, item, &secret) };
                let draft =
                    draft.with_help("rotate it, since git keeps it, and name only the variable that holds it".into());
                findings.push(draft.owned_by(Owner::new(&config.file, Some(item.label(&config.file)))));
            }
        }
    }
    findings
}
