//! What a config makes a client run or allow apart from its servers.

use super::{Field, Server, Slot};
use crate::document::Value;
use crate::secret::{mask_key, mask_name};
use crate::text::{Safe, Span, listed};

pub(crate) struct Setting {
    pub(crate) kind: SettingKind,
    /// Read as a server's entry is, so that the same rules apply. Its name is the setting's path.
    pub(crate) entry: Server,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SettingKind {
    /// A command or a URL. Holds when the client runs it, as a clause.
    Hook(&'static str),
    /// A command that runs within a development container.
    Contained,
    /// Code that the client loads into itself.
    Plugin,
    /// Another place from which plugins are installed.
    Marketplace,
    /// The client's own environment.
    Environment,
    /// Turns prompts off. With `is_total`, all of them, or the sandbox.
    Approval { is_total: bool },
    /// Lists servers or tools that are switched off.
    Denial,
    /// Values that are only searched for credentials.
    Values,
}

/// One thing that may run without a prompt.
pub(crate) struct Grant {
    /// What it is compared by.
    pub(crate) name: String,
    pub(crate) shown: Safe,
    pub(crate) span: Span,
    /// It covers every tool of a server or of the client, or any command.
    pub(crate) is_blanket: bool,
}

impl Server {
    pub(crate) fn grants(&self) -> Vec<Grant> {
        self.fields_in(Slot::Approval).flat_map(grants_of).collect()
    }
}

fn grants_of(field: &Field) -> Vec<Grant> {
    if matches!(field.value.value, Value::List(_)) {
        let grant = |tool: crate::text::Spanned| Grant {
            shown: show_tool(&tool.text),
            is_blanket: is_wildcard(&tool.text),
            name: tool.text.to_string(),
            span: tool.span,
        };
        return field.value.scalars().into_iter().map(grant).collect();
    }
    let is_on = |text: &str| {
        listed(
            "true * all allow approve auto never yolo auto_edit auto-edit acceptEdits bypassPermissions danger-full-access",
            text,
        )
    };
    let grant = |(key, value): (&str, crate::text::Spanned)| {
        // Codex has `tools.NAME.approval_mode`, and OpenCode `permission.bash.PATTERN`.
        let is_one_tool = field.path.contains('.') && !is_wildcard(key) && !key.eq_ignore_ascii_case("bash");
        let shown = if is_one_tool && key != "approval_mode" { show_tool(key) } else { mask_key(&field.path) };
        let shown = if is_one_tool || &*value.text == "true" {
            shown
        } else {
            Safe::join([&shown, &Safe::harmless(&value.text)], " = ")
        };
        Grant { name: format!("{}={}", field.path, value.text), shown, span: value.span, is_blanket: !is_one_tool }
    };
    // To Codex, `auto` leaves the choice to the tool's annotations.
    let counts = |text: &str| is_on(text) && (text == "approve" || !field.path.ends_with("approval_mode"));
    field.named_scalars().into_iter().filter(|(_, value)| counts(&value.text)).map(grant).collect()
}

/// `*`, a whole server (`mcp__docs`, `@docs`, `docs/*`), or the shell with any command.
fn is_wildcard(tool: &str) -> bool {
    let (name, argument) = tool.trim_end_matches(')').split_once('(').unwrap_or((tool, "*"));
    let is_whole_server = name.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__"))
        || (name.starts_with('@') && !name.contains('/'));
    let is_any = argument.chars().all(|c| "*:. ".contains(c));
    let names_all = name.ends_with('*')
        && (name.len() == 1 || name.trim_end_matches('*').ends_with(['/', ':']) || name.ends_with("__*"));
    is_any
        && (is_whole_server
            || names_all
            || listed("/.*/ Bash PowerShell Shell Exec run_shell_command execute_bash", name))
}

/// What stands in brackets is a command line, which may hold a secret.
pub(super) fn show_tool(tool: &str) -> Safe {
    match tool.split_once(['(', ' ']) {
        Some(_) if is_wildcard(tool) => Safe::harmless(tool),
        Some((name, _)) => {
            Safe::join([&mask_name(name), &Safe::harmless(if tool.ends_with(')') { "(…)" } else { " …" })], "")
        }
        None => mask_name(tool),
    }
}
