//! What an edit lets a server reach that it could not, and what else of its launch it alters.

use std::collections::{BTreeSet, HashSet};

use super::Edit;
use crate::analysis::{Credential, Fact, Folder, Mode, Part, Profile};
use crate::base::secret::{is_placeholder, name_words};
use crate::base::text::{Digest, Safe, Span, path};
use crate::command::{Role, flatten};
use crate::model::Slot;

pub(crate) struct Widening {
    pub(crate) kind: WideningKind,
    /// The flags, folders, credentials or tools in question.
    pub(crate) what: Vec<Safe>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum WideningKind {
    RestrictionDropped,
    PermissionGranted,
    Folder,
    MountWritable,
    Credential,
    Approval,
    Tools,
    SwitchedOn,
}

/// A part of the launch that differs in a way that is no version bump and no change of access.
pub(crate) struct Alteration {
    pub(crate) part: Part,
    /// Of the part as it is now, with secrets as markers.
    pub(crate) digest: Digest,
    pub(crate) span: Span,
}

pub(crate) fn widenings(Edit { before, after }: &Edit<'_>) -> Vec<Widening> {
    let mut found = Vec::new();
    let mut add = |kind, what: &Safe, span| found.push(Widening { kind, what: vec![what.clone()], span });
    let has = |profile: &Profile<'_>, fact: &Fact<Mode>| {
        profile.modes.iter().any(|other| (&other.name, other.detail) == (&fact.name, fact.detail))
    };
    // `--read-only --read-only=false` keeps the flag and drops the restriction.
    let undoing = |fact: &Fact<Mode>| {
        after
            .modes
            .iter()
            .find(|other| other.name == fact.name && other.detail != Mode::Restricts && !has(before, other))
    };
    let dropped: Vec<_> = before
        .modes
        .iter()
        .filter(|fact| fact.detail == Mode::Restricts && (!has(after, fact) || undoing(fact).is_some()))
        .collect();
    for fact in &dropped {
        add(
            WideningKind::RestrictionDropped,
            &fact.shown,
            undoing(fact).map_or_else(|| anchor(after, before, fact.span), |now| now.span),
        );
    }
    for fact in after.modes.iter().filter(|fact| fact.detail == Mode::Grants && !has(before, fact)) {
        if !dropped.iter().any(|dropped| dropped.name == fact.name) {
            add(WideningKind::PermissionGranted, &fact.shown, fact.span);
        }
    }
    for fact in &after.folders {
        if let FolderChange::Wider(kind) = folder_change(before, after, &fact.detail) {
            add(kind, &fact.shown, fact.span);
        }
    }
    for fact in new_credentials(before, after) {
        add(WideningKind::Credential, &fact.shown, fact.span);
    }
    if let (Some(switch), None) = (before.item.off_switch(), after.item.off_switch()) {
        let span = after.item.fields_in(Slot::Switch).last().map_or(after.item.name.span, |field| field.value.span);
        add(WideningKind::SwitchedOn, &Safe::name(&switch.key.text), span);
    }
    let approved: HashSet<&str> = before.approvals.iter().map(|fact| fact.name.as_str()).collect();
    let approvals: Vec<_> = after
        .approvals
        .iter()
        .filter(|fact| !approved.contains("*") && !approved.contains(fact.name.as_str()))
        .collect();
    if let Some(first) = approvals.first() {
        found.push(Widening {
            kind: WideningKind::Approval,
            what: approvals.iter().map(|fact| fact.shown.clone()).collect(),
            span: first.span,
        });
    }
    found.extend(unfiltered_tools(before, after));
    found
}

fn unfiltered_tools(before: &Profile<'_>, after: &Profile<'_>) -> Option<Widening> {
    fn names<'p>(profile: &'p Profile<'_>, is_denied: bool) -> HashSet<&'p str> {
        profile.filters.iter().filter(|fact| fact.detail == is_denied).map(|fact| fact.name.as_str()).collect()
    }
    let (was_allowed, is_allowed, is_denied) = (names(before, false), names(after, false), names(after, true));
    let freed = before.filters.iter().filter(|fact| fact.detail && !is_denied.contains(fact.name.as_str()));
    let gained = after
        .filters
        .iter()
        .filter(|fact| !fact.detail && !was_allowed.is_empty() && !was_allowed.contains(fact.name.as_str()));
    let mut what: Vec<Safe> = freed.chain(gained).map(|fact| fact.shown.clone()).collect();
    if !was_allowed.is_empty()
        && is_allowed.is_empty()
        && after.item.fields_in(Slot::Filter).all(|field| !field.value.items().is_empty())
    {
        what = vec![Safe::own("*")];
    }
    let span = after.item.fields_in(Slot::Filter).next().map_or(after.item.name.span, |field| field.key.span);
    (!what.is_empty()).then_some(Widening { kind: WideningKind::Tools, what, span })
}

pub(crate) fn alterations(Edit { before, after }: &Edit<'_>) -> Vec<Alteration> {
    let parts: BTreeSet<&Part> = before.rest.keys().chain(after.rest.keys()).collect();
    let mut found = Vec::new();
    for part in parts {
        let [old, new] = [before, after].map(|profile| profile.rest.get(part).map_or(&[][..], Vec::as_slice));
        let texts = |items: &[(String, Span)]| Digest::of_parts(items.iter().map(|(text, _)| text));
        let is_filled_in = || matches!(part, Part::Field(path) if new.is_empty() && crate::base::secret::is_credential_name(path) && old.iter().all(|(text, _)| is_placeholder(text)));
        if texts(old) != texts(new) && !is_filled_in() {
            let first_difference = old.iter().zip(new).take_while(|(a, b)| a.0 == b.0).count();
            let span = new.get(first_difference).or(new.last()).map_or(after.item.name.span, |&(_, span)| span);
            found.push(Alteration { part: part.clone(), digest: texts(new), span });
        }
    }
    let moved =
        after.folders.iter().find(|fact| matches!(folder_change(before, after, &fact.detail), FolderChange::Other));
    // With no folder at all, a server falls back on a default that may be wider.
    let arguments =
        |profile: &Profile<'_>| profile.folders.iter().filter(|fact| fact.detail.mounted_at.is_none()).count();
    let emptied = before.folders.first().filter(|_| arguments(before) > 0 && arguments(after) == 0);
    let span = moved.map(|fact| fact.span).or_else(|| emptied.map(|fact| anchor(after, before, fact.span)));
    if let (Some(span), false) = (span, found.iter().any(|found| found.part == Part::CommandLine)) {
        found.push(Alteration {
            part: Part::CommandLine,
            digest: Digest::of_parts(after.folders.iter().map(|fact| &fact.name)),
            span,
        });
    }
    found
}

/// Where to point for something that stood at `gone` in the base: the same field, else the server.
fn anchor(after: &Profile<'_>, before: &Profile<'_>, gone: Span) -> Span {
    let old = before
        .item
        .fields
        .iter()
        .find(|field| field.value.span.start <= gone.start && gone.end <= field.value.span.end);
    let new = old.and_then(|old| after.item.fields.iter().find(|field| field.path == old.path));
    new.map_or(after.item.name.span, |field| field.value.items().last().map_or(field.value.span, |last| last.span))
}

enum FolderChange {
    /// The same, or narrower.
    Within,
    Wider(WideningKind),
    Other,
}

fn folder_change(before: &Profile<'_>, after: &Profile<'_>, folder: &Folder) -> FolderChange {
    let is_mount = folder.mounted_at.is_some();
    let alike = |profile: &'_ Profile<'_>| {
        profile.folders.iter().filter(|fact| fact.detail.mounted_at.is_some() == is_mount).count()
    };
    let old = || before.folders.iter().map(|fact| &fact.detail).filter(|old| old.mounted_at.is_some() == is_mount);
    let holders: Vec<&Folder> = old().filter(|old| old.path.holds(&folder.path)).collect();
    if holders.is_empty() {
        let is_wider = is_mount
            || old().any(|old| folder.path.holds(&old.path))
            || (!folder.follows_flag && alike(after) > alike(before));
        return if is_wider { FolderChange::Wider(WideningKind::Folder) } else { FolderChange::Other };
    }
    if folder.is_writable && !holders.iter().any(|old| old.is_writable) {
        return FolderChange::Wider(WideningKind::MountWritable);
    }
    // A mount at a new place can cover the container's own code.
    let runs_from_it = || {
        let mut words = after
            .item
            .facts
            .launches
            .iter()
            .flat_map(|launch| flatten(&launch.words))
            .filter(|word| word.role != Role::Mount);
        folder.mounted_at.as_ref().is_some_and(|target| {
            words.any(|word| path::within(target, &word.text).is_some_and(|rest| rest.contains('.')))
        })
    };
    // So can a narrower one at the same place, if a file is started from there.
    let is_same_place =
        |old: &&Folder| old.mounted_at == folder.mounted_at && (folder.path.holds(&old.path) || !runs_from_it());
    if holders.iter().any(is_same_place) { FolderChange::Within } else { FolderChange::Other }
}

/// Services whose credentials most developers have in their environment, each with the words that stand for it.
const COMMON_SERVICES: [&[&str]; 12] = [
    &["aws", "amazon", "bedrock", "s3"],
    &["github", "gh"],
    &["gitlab"],
    &["npm"],
    &["pypi", "twine"],
    &["openai"],
    &["anthropic", "claude"],
    &["azure"],
    &["google", "gcp", "gemini"],
    &["slack"],
    &["stripe"],
    &["ssh"],
];

/// Whether `variable` names a service that nothing else in the entry does.
fn is_for_another_service(variable: &str, slot: &str, server: &Profile<'_>) -> bool {
    let (words, context) =
        (name_words(variable), format!("{slot} {} {}", server.item.name.text, server.item.runs()).to_lowercase());
    let mut named =
        COMMON_SERVICES.iter().filter(|names| names.iter().any(|name| words.iter().any(|word| word == name)));
    named.any(|names| !names.iter().any(|name| context.contains(name)))
}

/// A literal that gives way to a reference is the fix for a leak, and no new credential.
fn new_credentials<'p>(before: &Profile<'_>, after: &'p Profile<'_>) -> Vec<&'p Fact<Credential>> {
    let (mut slots, mut literal_slots, mut sources) = (HashSet::new(), HashSet::new(), HashSet::new());
    for fact in &before.credentials {
        slots.insert(fact.name.as_str());
        match &fact.detail {
            Credential::Literal => literal_slots.insert(fact.name.as_str()),
            Credential::From(source) => sources.insert(source.as_str()),
        };
    }
    let mut new = Vec::new();
    let mut reported = HashSet::new();
    for fact in &after.credentials {
        let is_new = match &fact.detail {
            Credential::Literal => !slots.contains(fact.name.as_str()),
            Credential::From(source) => {
                !sources.contains(source.as_str())
                    && (!literal_slots.contains(fact.name.as_str())
                        || is_for_another_service(source, &fact.name, after))
            }
        };
        if is_new && reported.insert(&fact.shown) {
            new.push(fact);
        }
    }
    new
}
