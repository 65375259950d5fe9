use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::Safe;

/// Longer scanned text is cut in a message, so that one value cannot crowd out a report.
const LONGEST_QUOTE: usize = 200;

/// One line of our own prose. Scanned text in it is [`Safe`] and stands between backticks,
/// so the line is also valid, inert Markdown.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Message(String);

impl Message {
    /// Use [`message!`], which admits only a [`Part`] as an argument.
    pub(crate) fn from_checked_parts(arguments: fmt::Arguments<'_>) -> Self {
        Self(fmt::format(arguments))
    }

    /// "a", "a and b", "a, b and c"; past five items, the rest are counted.
    pub(crate) fn list(items: &[impl Part]) -> Self {
        let mut shown: Vec<String> = items.iter().take(5).map(Part::render).collect();
        if items.len() > shown.len() {
            shown.push(format!("{} more", items.len() - shown.len()));
        }
        Self::of_rendered(shown)
    }

    /// The same with every item, for a list that cannot grow long.
    pub(crate) fn whole_list(items: &[impl Part]) -> Self {
        Self::of_rendered(items.iter().map(Part::render).collect())
    }

    /// The rest of it, if it starts with `start` and no quotation is cut in two.
    pub(crate) fn without_start(&self, start: &str) -> Self {
        let rest = self.0.strip_prefix(start).filter(|_| start.matches('`').count().is_multiple_of(2));
        Self(rest.unwrap_or(&self.0).to_owned())
    }

    fn of_rendered(mut shown: Vec<String>) -> Self {
        let last = shown.pop().unwrap_or_default();
        Self(if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) })
    }

    /// "permission denied". The system's own words quote nothing.
    pub(crate) fn of_io(error: &std::io::Error) -> Self {
        let text = error.to_string().to_lowercase();
        Self(text.split(" (os error").next().unwrap_or_default().to_owned())
    }

    /// "1 server", "2 servers".
    pub(crate) fn count(number: usize, noun: &'static str) -> Self {
        Self(format!("{number} {noun}{}", if number == 1 { "" } else { "s" }))
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&'static str> for Message {
    fn from(prose: &'static str) -> Self {
        Self(prose.to_owned())
    }
}

/// A saved report may have been edited, so all but the backticks is escaped again.
impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Ok(Self(Vec::from_iter(text.split('`').map(|piece| Safe::masked(piece).to_string())).join("`")))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// What a message may hold. Scanned text is never `'static`, so it gets in only as [`Safe`].
pub(crate) trait Part {
    fn render(&self) -> String;
}

impl Part for Safe {
    fn render(&self) -> String {
        if self.as_str().trim().is_empty() {
            return format!("`\"{self}\"`");
        }
        format!("`{}`", self.clone().shortened(LONGEST_QUOTE))
    }
}

impl Part for Message {
    fn render(&self) -> String {
        self.0.clone()
    }
}

impl Part for &'static str {
    fn render(&self) -> String {
        (*self).to_owned()
    }
}

impl Part for usize {
    fn render(&self) -> String {
        self.to_string()
    }
}

/// Like `format!`, for [`Part`]s only. `concat!` turns off `{name}` captures, which would skip the check.
macro_rules! message {
    ($template:literal $(, $part:expr)* $(,)?) => {{
        #[allow(unused_imports, reason = "a message may have no parts")]
        use $crate::base::text::Part as _;
        $crate::base::text::Message::from_checked_parts(format_args!(concat!($template) $(, $part.render())*))
    }};
}
pub(crate) use message;
