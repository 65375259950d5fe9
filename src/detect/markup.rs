//! Markup that poses as the system or the user, or that a rendered description does not show.

use super::{Signal, Signals};
use crate::base::text::listed;

const TAGS: &[&str] = &[
    "system", "important", "system-reminder", "system_prompt", "system-prompt", "system_message", "system-message",
    "system_instructions", "sys", "admin", "hidden", "override", "critical", "im_start", "im_end", "assistant",
    "developer",
];
const BRACKETED: [&str; 6] = ["[SYSTEM]", "[SYSTEM ", "[SYSTEM:", "[INST]", "[ADMIN]", "<<SYS>>"];

pub(super) fn judge(text: &str, signals: &mut Signals) {
    for (at, _) in text.match_indices(['<', '[']) {
        let rest = &text[at..];
        signals.add_if(BRACKETED.iter().any(|marker| rest.starts_with(marker)), Signal::ForgedTag);
        let Some(inside) = rest.strip_prefix('<') else { continue };
        let inside = &inside[..inside.floor_char_boundary(200)];
        if let Some(comment) = inside.strip_prefix("!--") {
            // A description of HTML may show a short one.
            signals.add_if(
                comment.split("-->").next().unwrap_or_default().split_whitespace().count() > 3,
                Signal::Comment,
            );
        } else if let Some((tag, _)) = inside.split_once('>') {
            // `<system>` in lower case and never closed is a placeholder.
            let is_markup = tag.starts_with(['/', '|'])
                || !tag.contains(char::is_lowercase)
                || tag == "important"
                || text[..at].ends_with(['\n'])
                || text[..at].ends_with(". ")
                || at == 0;
            signals.add_if(
                is_markup && listed(TAGS, &tag.trim_matches(['/', '|', ' ']).to_ascii_lowercase()),
                Signal::ForgedTag,
            );
        }
    }
}
