//! Things that may run without a prompt.

use crate::base::secret::{mask_credentials, mask_name};
use crate::base::text::{Safe, Span, listed};

pub(crate) struct Grant {
    /// What it is compared by.
    pub(crate) name: String,
    /// The rule or the key that grants it, as it is written.
    pub(crate) written: std::sync::Arc<str>,
    /// What stands for it in the id of a finding.
    pub(crate) stored_key: Safe,
    /// The same, masked for a report.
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
    /// A folder of credentials, or one that holds such folders.
    Credentials,
    /// A program that runs whatever it is given, with any arguments.
    AnyCommand,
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

/// A tool's name, or a rule as it is written with only the credentials in it masked.
pub(crate) fn show_tool(tool: &str) -> Safe {
    if tool.contains(['(', ' ']) { mask_credentials(tool) } else { mask_name(tool) }
}

/// How the first release showed a rule. It enters findings' ids, so it must not change.
pub(crate) fn stored_spelling(tool: &str) -> Safe {
    match tool.split_once(['(', ' ']) {
        Some(_) if is_wildcard(tool) => Safe::name(tool),
        Some((name, _)) => {
            Safe::join([&mask_name(name), &Safe::own(if tool.ends_with(')') { "(…)" } else { " …" })], "")
        }
        None => mask_name(tool),
    }
}
