//! Reads an editor's tasks.

use std::collections::HashSet;

use super::hook;
use crate::base::secret::mask_key;
use crate::base::text::listed;
use crate::clients::Trigger;
use crate::model::Item;
use crate::source::document::{Member, Node, Value};

/// The tasks that run when the folder opens, and those that they depend on.
pub(super) fn automatic(root: &Node) -> Vec<Item> {
    let lists = root.all("tasks").flat_map(|tasks| std::iter::once(tasks).chain(tasks.all("tasks")));
    // Zed's file is a bare list.
    let tasks: Vec<&Node> = lists.chain([root]).flat_map(Node::items).collect();
    let runs_in_worktree =
        |task: &Node| task.all("hooks").flat_map(Node::items).any(|hook| hook.as_str() == Some("create_worktree"));
    let runs_on_open = |task: &Node| {
        let mut when = task.all("runOptions").flat_map(|options| options.all("runOn"));
        when.any(|when| when.as_str().is_some_and(|when| when.eq_ignore_ascii_case("folderOpen")))
    };
    let name = |task: &Node| {
        task.text("label").or_else(|| task.text("taskName")).or_else(|| task.text("script")).map(|name| name.text)
    };
    let mut by_name = std::collections::HashMap::<_, Vec<&Node>>::new();
    tasks.iter().for_each(|task| by_name.entry(name(task)).or_default().push(task));
    let mut pending: Vec<&Node> =
        tasks.iter().copied().filter(|task| runs_on_open(task) || runs_in_worktree(task)).collect();
    let (mut seen, mut items) = (HashSet::new(), Vec::new());
    while let Some(task) = pending.pop() {
        if seen.insert(task.span) {
            let needed = task.all("dependsOn").flat_map(Node::scalars);
            pending.extend(needed.filter_map(|name| by_name.remove(&Some(name.text))).flatten());
            let label =
                name(task).map_or("tasks".to_owned(), |name| format!("tasks.{}", mask_key(&name).shortened(60)));
            let trigger = if runs_in_worktree(task) { Trigger::WorktreeCreated } else { Trigger::FolderOpen };
            items.extend(hook::one(trigger, &label, &with_defaults(task, root)));
        }
    }
    items
}

/// A task takes from the top of its file the command, options and variants by system that it does not give itself.
fn with_defaults(task: &Node, root: &Node) -> Node {
    let has_command = task.get("command").is_some() || task.get("script").is_some();
    let is_inherited = |member: &&Member| match &*member.key.text {
        "options" => true,
        key if listed(&["windows", "linux", "osx"], key) => !has_command || member.value.get("command").is_none(),
        key => listed(&["command", "args"], key) && !has_command && task.get(key).is_none(),
    };
    let tops = std::iter::once(root).chain(root.all("tasks"));
    let inherited = tops.flat_map(Node::members).filter(is_inherited).take(16).map(|member| match &*member.key.text {
        // Under a name of its own, so that it is not taken for a key that the task repeats.
        "options" if task.get("options").is_some() => {
            Member { key: crate::base::text::Spanned::new("inherited", member.key.span), value: member.value.clone() }
        }
        _ => member.clone(),
    });
    let inherited = inherited.filter(|member| task.get(&member.key.text).is_none());
    Node { value: Value::Map(task.members().iter().cloned().chain(inherited).collect()), span: task.span }
}
