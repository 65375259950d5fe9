//! Finds the values at a path in a document.

use crate::base::secret::mask_key;
use crate::base::text::{Spanned, path};
use crate::source::document::{Member, Node};

/// Where VS Code's settings can be embedded.
pub(super) const SETTINGS_PARENTS: [&[&str]; 5] =
    [&[], &["settings"], &["customizations"], &["customizations", "vscode"], &["customizations", "vscode", "settings"]];

/// Each value at `path`, through duplicate keys too, with its path as a report names it.
pub(in crate::surface) fn select(root: &Node, path: &str) -> Vec<(String, Member)> {
    // A client has many keys, and a file has few of them.
    let first = path.split('/').next().filter(|first| !matches!(*first, "" | "*"));
    if first.is_some_and(|first| !root.members().iter().any(|member| path::fits(first, &member.key.text))) {
        return Vec::new();
    }
    let mut reached = vec![(String::new(), Member { key: Spanned::new("", root.span), value: root.clone() })];
    for step in path.split_terminator('/') {
        let below = |(label, parent): &(String, Member)| -> Vec<(String, Member)> {
            let members = parent.value.members().iter().filter(|member| path::fits(step, &member.key.text));
            let named = |member: &Member| {
                (
                    format!("{label}.{}", mask_key(&member.key.text).shortened(60)).trim_start_matches('.').to_owned(),
                    member.clone(),
                )
            };
            let items = parent.value.items().iter().filter(|_| step == "*");
            let listed = |item: &Node| {
                (label.clone(), Member { key: Spanned::new(parent.key.text.clone(), item.span), value: item.clone() })
            };
            members.map(named).chain(items.map(listed)).collect()
        };
        reached = reached.iter().flat_map(below).collect();
    }
    reached
}
