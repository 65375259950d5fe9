//! The sentences that several formats share.

use super::{BaseOrigin, Counts, Detail, FileStatus, Report};
use crate::base::Severity;
use crate::base::text::{Message, Safe, message};
use crate::gate::{Status, Verdict};

impl Report {
    /// "Pass", "Fail" or "No verdict".
    pub(super) fn verdict_word(&self) -> &'static str {
        match self.verdict {
            Verdict::Pass => "Pass",
            Verdict::Fail => "Fail",
            Verdict::Error => "No verdict",
        }
    }

    /// Why the verdict is what it is.
    pub(super) fn verdict_reason(&self) -> Message {
        let counts_old = self.findings.iter().any(|finding| finding.blocking && finding.status != Status::New);
        let finding = if self.base.is_some() && !counts_old { "new finding" } else { "finding" };
        let threshold = |severity: Severity| {
            if severity == Severity::Critical {
                message!("at critical")
            } else {
                message!("at {} or above", severity.as_str())
            }
        };
        let unread = self.files.iter().filter(|file| file.status == FileStatus::Unreadable).count();
        let reason = match (self.verdict, self.fail_on) {
            (Verdict::Error, _) if self.summary.unanswered > 0 => {
                return message!("{} could not be probed", Message::count(self.summary.unanswered, "server"));
            }
            (Verdict::Error, _) if unread == 0 => return "a package could not be looked up".into(),
            (Verdict::Error, _) => return message!("{} could not be read", Message::count(unread, "config")),
            (Verdict::Pass, _) if self.files.is_empty() => return "there is no MCP config to check".into(),
            (_, None) => message!("`fail-on` is `never`"),
            (Verdict::Fail, Some(severity)) => {
                message!("{} {}", Message::count(self.summary.blocking, finding), threshold(severity))
            }
            (Verdict::Pass, Some(severity))
                if self.findings.iter().any(|each| each.status == Status::New && each.severity >= severity) =>
            {
                message!("a change to the policy or the lock alone does not fail")
            }
            (Verdict::Pass, Some(severity)) => message!("no {} {}", finding, threshold(severity)),
        };
        if unread == 0 {
            reason
        } else {
            message!("{}, and {} could not be read", reason, Message::count(unread, "config"))
        }
    }

    /// "7 servers in 4 files; new findings: 1 critical and 2 low".
    pub(super) fn totals(&self) -> Message {
        let scanned = message!(
            "{} in {}",
            Message::count(self.summary.servers, "server"),
            Message::count(self.summary.files, "file")
        );
        let Counts { critical, high, medium, low } = self.summary.new;
        let counts = [(critical, "critical"), (high, "high"), (medium, "medium"), (low, "low")];
        let counts: Vec<Message> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| message!("{} {}", count, name)).collect();
        let label = if self.base.is_some() { "new findings" } else { "findings" };
        if counts.is_empty() {
            message!("{}; no {}", scanned, label)
        } else {
            message!("{}; {}: {}", scanned, label, Message::list(&counts))
        }
    }
}

impl BaseOrigin {
    /// "`main` (9c419d7)".
    pub(super) fn described(&self) -> Message {
        let short = self.commit.as_ref().map(|id| Safe::version(id.get(..7).unwrap_or(id)));
        match (&self.name, short) {
            (Some(name), Some(short)) if !name.as_str().starts_with(short.as_str()) => {
                message!("{} at {}", name, short)
            }
            (_, Some(short)) => message!("{}", short),
            (Some(folder), None) => message!("the folder {}", folder),
            (None, None) => message!("an empty repository"),
        }
    }
}

impl Detail {
    /// Before and after, with each value written by `quote`.
    pub(super) fn described(&self, quote: impl Fn(&Safe) -> String) -> String {
        match (&self.before, &self.after) {
            (Some(before), Some(after)) if before == after => format!("{} (a masked part differs)", quote(after)),
            (Some(before), Some(after)) => format!("{} → {}", quote(before), quote(after)),
            (None, Some(after)) => format!("{} (new)", quote(after)),
            (Some(before), None) => format!("{} (removed)", quote(before)),
            (None, None) => String::new(),
        }
    }
}

/// `text` as a sentence: with a capital and a full stop.
pub(crate) fn sentence(text: &str) -> String {
    let mut sentence = format!("{}.", text.trim_end_matches('.'));
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    sentence
}

/// Our own prose is wrapped here. Scanned text never is, so that none of it can start a line.
const PROSE_WIDTH: usize = 88;

pub(crate) fn wrap(prose: &'static str) -> String {
    let mut lines = vec![String::new()];
    for word in prose.split(' ') {
        match lines.last_mut() {
            Some(line) if line.is_empty() => line.push_str(word),
            Some(line) if line.len() + word.len() < PROSE_WIDTH => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
