//! Reads what an entry approves in advance.

use super::grade;
use crate::base::secret::mask_key;
use crate::base::text::{Safe, Spanned, listed};
use crate::model::{Admits, Field, Grant, Slot, is_wildcard, show_tool, stored_spelling};
use crate::source::document::Value;

/// The values by which clients turn an approval on.
const APPROVING: &[&str] = &[
    "true", "*", "all", "allow", "approve", "auto", "never", "yolo", "auto_edit", "auto-edit", "acceptEdits",
    "bypassPermissions", "danger-full-access", ":danger-full-access", "autoApprove", "autopilot", "on",
];

pub(super) fn of(item_name: &str, fields: &[Field]) -> Vec<Grant> {
    let of_field = |field: &Field| match field.value.value {
        Value::List(_) => field.value.scalars().into_iter().map(of_listed_tool).collect(),
        _ => of_switches(item_name, field),
    };
    fields.iter().filter(|field| field.slot == Slot::Approval).flat_map(of_field).collect()
}

pub(in crate::surface) fn of_listed_tool(tool: Spanned) -> Grant {
    Grant {
        name: tool.text.to_string(),
        stored_key: stored_spelling(&tool.text),
        shown_key: show_tool(&tool.text),
        shown_value: None,
        is_whole_item: false,
        span: tool.span,
        admits: grade::of_rule(&tool.text),
        written: tool.text,
    }
}

fn of_switches(item_name: &str, field: &Field) -> Vec<Grant> {
    let grant = |(key, value): (&str, Spanned)| {
        // Codex has `tools.NAME.approval_mode`, and OpenCode `permission.bash.PATTERN`.
        let is_one_tool = field.path.contains('.') && !is_wildcard(key) && !key.eq_ignore_ascii_case("bash");
        let spelt = |spell: fn(&str) -> Safe| {
            if is_one_tool && key != "approval_mode" { spell(key) } else { mask_key(&field.path) }
        };
        let is_command_pattern = field.path.contains("bash.") && key.contains('*');
        Grant {
            name: format!("{}={}", field.path, value.text),
            written: key.into(),
            stored_key: spelt(stored_spelling),
            shown_key: spelt(show_tool),
            shown_value: (!is_one_tool && &*value.text != "true").then(|| Safe::name(&value.text)),
            is_whole_item: item_name.ends_with(&field.path),
            span: value.span,
            admits: match is_one_tool {
                true if is_command_pattern => grade::of_prefix(key),
                true => Admits::OneTool,
                false => Admits::AnyTool,
            },
        }
    };
    // To Codex, `auto` leaves the choice to the tool's annotations.
    let counts = |text: &str| listed(APPROVING, text) && (text == "approve" || !field.path.ends_with("approval_mode"));
    field.named_scalars().into_iter().filter(|(_, value)| counts(&value.text)).map(grant).collect()
}
