//! The subjects whose hashes were first made from a finding's English message.
//!
//! A subject enters a finding's id, and users have stored those ids in their policies. So the text here is a stored
//! format and no longer a message: it must stay as it is, however the rules come to word or mask their findings.

use crate::analysis::Part;
use crate::base::secret::mask_key;
use crate::base::text::{Digest, Safe};
use crate::diff::WideningKind;
use crate::model::{Admits, Grant, Item, Subject};

pub(super) enum StoredSubject<'a> {
    BlanketApproval { item: &'a Item, grant: &'a Grant },
    FurtherApprovals { item: &'a Item, grants: &'a [&'a Grant] },
    LiftedDenials { item: &'a Item, names: &'a [Safe] },
    Widening { kind: WideningKind, what: &'a [Safe] },
    Alteration { part: &'a Part, digest: Digest },
}

impl From<StoredSubject<'_>> for Subject {
    fn from(subject: StoredSubject<'_>) -> Self {
        match subject {
            StoredSubject::BlanketApproval { item, grant } => Self::of([blanket_approval(item, grant)]),
            StoredSubject::FurtherApprovals { item, grants } => {
                let grants = list(&Vec::from_iter(grants.iter().map(|grant| grant.stored_key.clone())));
                Self::of([format!("{} now also approves {grants}", quoted(&item.shown_name()))])
            }
            StoredSubject::LiftedDenials { item, names } => {
                Self::of([format!("{} no longer switches off {}", quoted(&item.shown_name()), list(names))])
            }
            StoredSubject::Widening { kind, what } => {
                Self::of(std::iter::once(widening(kind, &list(what)).as_str()).chain(what.iter().map(Safe::as_str)))
            }
            StoredSubject::Alteration { part, digest } => {
                let part = match part {
                    Part::CommandLine => "the command line".to_owned(),
                    Part::Helper => "the helper command".to_owned(),
                    Part::Field(path) => quoted(&mask_key(path)),
                };
                Self::of([part.as_bytes(), digest.as_ref()])
            }
        }
    }
}

fn blanket_approval(item: &Item, grant: &Grant) -> String {
    let name = item.shown_name();
    // The first release knew only these two as total.
    let was_total = |value: &Safe| matches!(value.as_str(), "bypassPermissions" | "danger-full-access");
    let effect = match grant.admits {
        Admits::Everything if grant.shown_value.as_ref().is_some_and(was_total) => {
            "lets the agent do anything on this machine unchecked"
        }
        _ => "is a blanket approval",
    };
    if name.as_str().ends_with(grant.stored_key.as_str()) {
        format!("{} {effect}", quoted(&Safe::join(std::iter::once(&name).chain(&grant.shown_value), " = ")))
    } else {
        format!(
            "{} in {} {effect}",
            quoted(&Safe::join(std::iter::once(&grant.stored_key).chain(&grant.shown_value), " = ")),
            quoted(&name)
        )
    }
}

fn widening(kind: WideningKind, what: &str) -> String {
    match kind {
        WideningKind::RestrictionDropped => format!("is no longer held back by {what}"),
        WideningKind::PermissionGranted => format!("now has {what}"),
        WideningKind::Folder => format!("can now reach {what}"),
        WideningKind::MountWritable => format!("can now write to {what}"),
        WideningKind::Credential => format!("gets a new credential through {what}"),
        WideningKind::Approval => format!("now acts without asking, by {what}"),
        WideningKind::Tools => format!("now also offers the tools {what}"),
        WideningKind::SwitchedOn => format!("was switched off by {what}, and is now on"),
    }
}

fn quoted(text: &Safe) -> String {
    if text.as_str().trim().is_empty() { format!("`\"{text}\"`") } else { format!("`{}`", text.clone().shortened(200)) }
}

fn list(texts: &[Safe]) -> String {
    let mut parts: Vec<String> = texts.iter().take(5).map(quoted).collect();
    parts.extend((texts.len() > 5).then(|| format!("{} more", texts.len() - 5)));
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}
