//! Lets a rule judge the scripts that a config's items run.

use std::collections::HashSet;

use crate::base::Severity;
use crate::base::secret;
use crate::base::text::{Digest, Message, Safe, message};
use crate::command::{Signal, SignalKind};
use crate::model::code::CodePart;
use crate::model::{Config, Draft, Item, ItemKind, Owner, Subject};

/// Whether the item sets up a machine that is thrown away afterwards, and holds none of the user's own files.
pub(super) fn is_on_throwaway_machine(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Hook(trigger) if trigger.is_throwaway())
}

/// What `judge` makes of each unit of code. One that several hooks of a file share is judged once, so that
/// adding another hook does not make an old finding new.
pub(super) fn of_parts(config: &Config, judge: impl Fn(&Item, &CodePart) -> Vec<Draft>) -> Vec<Draft> {
    let mut seen = HashSet::new();
    let mut drafts = Vec::new();
    for item in &config.items {
        let owner = || Owner::new(&config.file, Some(item.label(&config.file)));
        let group = (item.is_server().then_some(item.number), is_on_throwaway_machine(item));
        for part in item.facts.code.parts.iter().filter(|part| part.unit.opacity.is_some() || part.unit.file.is_some())
        {
            let fresh = judge(item, part).into_iter().filter(|draft| {
                seen.insert((group, &part.name.text, draft.elsewhere.as_ref().map(|_| draft.span), draft.subject.exact))
            });
            drafts.extend(fresh.map(|draft| draft.owned_by(owner())));
        }
    }
    drafts
}

/// One finding within the script for each signal to which `judge` gives a severity and the words for what is done.
pub(super) fn of_signals(config: &Config, judge: fn(&Item, &Signal) -> Option<(Severity, Message)>) -> Vec<Draft> {
    of_parts(config, |item, part| {
        let finding = |signal: &Signal| {
            let (severity, deed) = judge(item, signal)?;
            let message = message!("{} runs {}, which {}", item.shown_name(), shown_name(part), deed);
            let draft = Draft::new(severity, signal.span, subject(signal), message).in_file(part.unit.file.as_ref()?);
            Some(draft.related_to(&config.file, part.name.span, "started here".into()))
        };
        part.unit.reading.signals.iter().filter_map(finding).collect()
    })
}

pub(super) fn shown_name(part: &CodePart) -> Safe {
    secret::mask_path(&part.name.text)
}

/// An edit elsewhere in the script leaves the finding as it was, and so does a new version in its URL.
fn subject(signal: &Signal) -> Subject {
    let words: Vec<String> = signal.about.split_whitespace().map(without_versions).collect();
    let digest = |stand_in: fn(&str) -> String| {
        let flags =
            std::iter::once(None).chain(words.iter().map(|word| word.starts_with('-').then_some(word.as_str())));
        Digest::of_parts(flags.zip(&words).map(|(flag, word)| secret::redact(flag, word, stand_in).into_owned()))
    };
    let what = if let SignalKind::Leak { what, .. } = signal.kind { what.name() } else { "" };
    Subject { exact: Digest::of_parts([digest(str::to_owned).as_ref(), what.as_bytes()]), public: digest(secret::hint) }
}

/// Only the path loses its numbers: in a host they say whose it is.
fn without_versions(word: &str) -> String {
    let has_version = |part: &str| {
        part.as_bytes().windows(3).any(|run| run[0].is_ascii_digit() && run[1] == b'.' && run[2].is_ascii_digit())
    };
    let parts = word.split('/').enumerate().map(|(index, part)| {
        if index > 2 && has_version(part) { part.replace(|c: char| c.is_ascii_digit(), "") } else { part.to_owned() }
    });
    parts.collect::<Vec<_>>().join("/")
}
