//! Things that may run without a prompt.

use crate::base::secret::mask_name;
use crate::base::text::{Safe, Span, listed};

pub(crate) struct Grant {
    /// What it is compared by.
    pub(crate) name: String,
    /// The tool or the key that grants it, masked.
    pub(crate) shown_key: Safe,
    /// The key's value, where the key alone does not say what is granted.
    pub(crate) shown_value: Option<Safe>,
    /// Whether the key is the item's own, as with `sandbox_mode`, and not one within the item.
    pub(crate) is_whole_item: bool,
    pub(crate) span: Span,
    pub(crate) admits: Admits,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Admits {
    OneTool,
    /// Every tool of a server or of the client, or any command.
    AnyTool,
    /// Everything, with no prompt and no sandbox.
    Everything,
}

impl Grant {
    pub(crate) fn shown(&self) -> Safe {
        Safe::join(std::iter::once(&self.shown_key).chain(&self.shown_value), " = ")
    }
}

/// `*`, a whole server (`mcp__docs`, `@docs`, `docs/*`), or the shell with any command.
pub(crate) fn is_wildcard(tool: &str) -> bool {
    let (name, argument) = tool.trim_end_matches(')').split_once('(').unwrap_or((tool, "*"));
    let is_whole_server = name.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__"))
        || (name.starts_with('@') && !name.contains('/'));
    let is_any = argument.chars().all(|c| "*:. ".contains(c));
    let names_all = name.ends_with('*')
        && (name.len() == 1 || name.trim_end_matches('*').ends_with(['/', ':']) || name.ends_with("__*"));
    is_any
        && (is_whole_server
            || names_all
            || listed(&["/.*/", "Bash", "PowerShell", "Shell", "Exec", "run_shell_command", "execute_bash"], name))
}

/// What stands in brackets is a command line, which may hold a secret.
pub(crate) fn show_tool(tool: &str) -> Safe {
    match tool.split_once(['(', ' ']) {
        Some(_) if is_wildcard(tool) => Safe::name(tool),
        Some((name, _)) => {
            Safe::join([&mask_name(name), &Safe::own(if tool.ends_with(')') { "(…)" } else { " …" })], "")
        }
        None => mask_name(tool),
    }
}
