//! Finds the values at a path in a document.

use crate::base::secret::mask_key;
use crate::base::text::Spanned;
use crate::source::document::{Member, Node};

/// Where VS Code's settings can be embedded.
pub(super) const SETTINGS_PARENTS: [&[&str]; 5] =
    [&[], &["settings"], &["customizations"], &["customizations", "vscode"], &["customizations", "vscode", "settings"]];

/// Each value at `path`, through duplicate keys too, with its path as a report names it.
pub(super) fn select(root: &Node, path: &str) -> Vec<(String, Member)> {
    let mut reached = vec![(String::new(), Member { key: Spanned::new("", root.span), value: root.clone() })];
    for step in path.split_terminator('/') {
        let below = |(label, parent): &(String, Member)| -> Vec<(String, Member)> {
            let members = parent.value.members().iter().filter(|member| step == "*" || &*member.key.text == step);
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
