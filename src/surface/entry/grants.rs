//! Reads what an entry approves in advance.

use crate::base::secret::mask_key;
use crate::base::text::{Safe, Spanned, listed};
use crate::model::{Admits, Field, Grant, Slot, is_wildcard, show_tool};
use crate::source::document::Value;

/// The values by which clients turn an approval on.
const APPROVING: &[&str] = &[
    "true", "*", "all", "allow", "approve", "auto", "never", "yolo", "auto_edit", "auto-edit", "acceptEdits",
    "bypassPermissions", "danger-full-access",
];

pub(super) fn of(item_name: &str, fields: &[Field]) -> Vec<Grant> {
    let of_field = |field: &Field| match field.value.value {
        Value::List(_) => field.value.scalars().into_iter().map(of_listed_tool).collect(),
        _ => of_switches(item_name, field),
    };
    fields.iter().filter(|field| field.slot == Slot::Approval).flat_map(of_field).collect()
}

fn of_listed_tool(tool: Spanned) -> Grant {
    Grant {
        name: tool.text.to_string(),
        shown_key: show_tool(&tool.text),
        shown_value: None,
        is_whole_item: false,
        span: tool.span,
        admits: if is_wildcard(&tool.text) { Admits::AnyTool } else { Admits::OneTool },
    }
}

fn of_switches(item_name: &str, field: &Field) -> Vec<Grant> {
    let grant = |(key, value): (&str, Spanned)| {
        // Codex has `tools.NAME.approval_mode`, and OpenCode `permission.bash.PATTERN`.
        let is_one_tool = field.path.contains('.') && !is_wildcard(key) && !key.eq_ignore_ascii_case("bash");
        Grant {
            name: format!("{}={}", field.path, value.text),
            shown_key: if is_one_tool && key != "approval_mode" { show_tool(key) } else { mask_key(&field.path) },
            shown_value: (!is_one_tool && &*value.text != "true").then(|| Safe::name(&value.text)),
            is_whole_item: item_name.ends_with(&field.path),
            span: value.span,
            admits: if is_one_tool { Admits::OneTool } else { Admits::AnyTool },
        }
    };
    // To Codex, `auto` leaves the choice to the tool's annotations.
    let counts = |text: &str| listed(APPROVING, text) && (text == "approve" || !field.path.ends_with("approval_mode"));
    field.named_scalars().into_iter().filter(|(_, value)| counts(&value.text)).map(grant).collect()
}
