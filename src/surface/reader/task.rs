//! Reads an editor's tasks.

use std::collections::HashSet;

use super::hook;
use crate::base::secret::mask_key;
use crate::clients::Trigger;
use crate::model::Item;
use crate::source::document::Node;

/// The tasks that run when the folder opens, and those that they depend on.
pub(super) fn automatic(root: &Node) -> Vec<Item> {
    let lists = root.all("tasks").flat_map(|tasks| std::iter::once(tasks).chain(tasks.all("tasks")));
    let tasks: Vec<&Node> = lists.flat_map(Node::items).collect();
    let runs_on_open = |task: &Node| {
        let mut when = task.all("runOptions").flat_map(|options| options.all("runOn"));
        when.any(|when| when.as_str().is_some_and(|when| when.eq_ignore_ascii_case("folderOpen")))
    };
    let name = |task: &Node| {
        task.text("label").or_else(|| task.text("taskName")).or_else(|| task.text("script")).map(|name| name.text)
    };
    let mut by_name = std::collections::HashMap::<_, Vec<&Node>>::new();
    tasks.iter().for_each(|task| by_name.entry(name(task)).or_default().push(task));
    let mut pending: Vec<&Node> = tasks.iter().copied().filter(|task| runs_on_open(task)).collect();
    let (mut seen, mut items) = (HashSet::new(), Vec::new());
    while let Some(task) = pending.pop() {
        if seen.insert(task.span) {
            let needed = task.all("dependsOn").flat_map(Node::scalars);
            pending.extend(needed.filter_map(|name| by_name.remove(&Some(name.text))).flatten());
            let label =
                name(task).map_or("tasks".to_owned(), |name| format!("tasks.{}", mask_key(&name).shortened(60)));
            items.extend(hook::one(Trigger::FolderOpen, &label, task));
        }
    }
    items
}
