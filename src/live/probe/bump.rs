//! Decides which servers of an unreviewed branch may be launched: those that differ by an exact version alone.

use crate::base::text::Digest;
use crate::command::{Action, Launch, Step};
use crate::model::{Config, Inventory, Item, Slot};

#[derive(PartialEq)]
pub(super) enum Standing {
    /// It starts as on the protected branch.
    Same,
    Bumped,
    /// It is new, or something beside a version differs.
    Unreviewed,
}

pub(super) fn standing(protected: &Inventory, config: &Config, server: &Item) -> Standing {
    let old = protected.config(&config.file.path).and_then(|file| file.servers().find(|old| old.key() == server.key()));
    let Some(old) = old.filter(|old| surroundings(old) == surroundings(server)) else { return Standing::Unreviewed };
    match (old.facts.launches.as_slice(), server.facts.launches.as_slice()) {
        _ if old.entry_digest() == server.entry_digest() || old.fingerprint() == server.fingerprint() => Standing::Same,
        ([before], [after]) if before.unversioned_digest() == after.unversioned_digest() && is_bump(before, after) => {
            Standing::Bumped
        }
        _ => Standing::Unreviewed,
    }
}

/// A hash of all that decides what it does, but for its command line.
fn surroundings(server: &Item) -> Digest {
    let fields = server.fields.iter().filter(|field| !matches!(field.slot, Slot::Command | Slot::Arguments));
    let values = fields.map(|field| Digest::of_parts([field.path.as_bytes(), field.value.digest().as_ref()]));
    let scripts = server.facts.scripts.iter().map(|(_, content)| *content);
    Digest::of_parts(values.chain(scripts).chain(server.facts.code.parts.iter().map(|part| part.unit.content)))
}

/// Whether writing the new versions into the old command gives the new one, letter for letter.
fn is_bump(before: &Launch, after: &Launch) -> bool {
    let mut words: Vec<String> = before.words.iter().map(|word| word.written.to_string()).collect();
    for (old, new) in before.steps.iter().zip(&after.steps).filter(|(old, new)| old.word.text != new.word.text) {
        if !is_exact(new) {
            return false;
        }
        words.iter_mut().for_each(|word| *word = word.replace(&*old.word.text, &new.word.text));
    }
    words.iter().map(String::as_str).eq(after.words.iter().map(|word| &*word.written))
}

fn is_exact(step: &Step) -> bool {
    let is_plain = step.word.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"@/:._+=[],-".contains(&byte));
    is_plain
        && match &step.action {
            Action::Package(package) | Action::Dependency(package) => package.release().is_some(),
            Action::Image(image) => {
                image.has_digest
                    || image
                        .tag
                        .as_ref()
                        .is_some_and(|tag| tag.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()))
            }
            _ => false,
        }
}
