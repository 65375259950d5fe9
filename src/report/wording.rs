//! The sentences that several formats share.

use std::collections::HashSet;

use super::outline::{Group, Outline};
use super::{BaseOrigin, Counts, FileStatus, Finding, ItemType, Report};
use crate::base::Severity;
use crate::base::text::{Message, Safe, message};
use crate::gate::{Status, Verdict};

/// How many further places one line names.
const MOST_RELATED: usize = 3;

impl Report {
    /// "Pass", "Fail" or "No verdict".
    pub(super) fn verdict_word(&self) -> &'static str {
        match self.verdict {
            Verdict::Pass => "Pass",
            Verdict::Fail => "Fail",
            Verdict::Error => "No verdict",
        }
    }
}

impl Outline<'_> {
    /// Why the verdict is what it is.
    pub(super) fn verdict_reason(&self) -> Message {
        let report = self.report;
        let counts_old = report.findings.iter().any(|finding| finding.blocking && finding.status != Status::New);
        let finding = if report.base.is_some() && !counts_old { "new finding" } else { "finding" };
        let threshold = |severity: Severity| {
            if severity == Severity::Critical {
                message!("at critical")
            } else {
                message!("at {} or above", severity.as_str())
            }
        };
        let unread = report.files.iter().filter(|file| file.status == FileStatus::Unreadable).count();
        let reason = match (report.verdict, report.fail_on) {
            (Verdict::Error, _) if report.summary.unanswered > 0 => {
                return message!("{} could not be probed", Message::count(report.summary.unanswered, "server"));
            }
            (Verdict::Error, _) if unread == 0 => return "a package could not be looked up".into(),
            (Verdict::Error, _) => return message!("{} could not be read", Message::count(unread, "config")),
            (Verdict::Pass, _) if report.files.is_empty() && report.base.is_none() => {
                return "there is nothing to check".into();
            }
            (_, None) => message!("`fail-on` is `never`"),
            (Verdict::Fail, Some(severity)) => {
                message!(
                    "{} {}",
                    Message::count(self.things(report.summary.blocking, |each| each.blocking), finding),
                    threshold(severity)
                )
            }
            (Verdict::Pass, _) if let Some(reason) = self.report.pass_by_review() => reason,
            (Verdict::Pass, Some(severity))
                if report.findings.iter().any(|each| each.status == Status::New && each.severity >= severity) =>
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

    /// What a pass still asks of its reader: "2 findings to look at".
    pub(super) fn attention(&self) -> Option<Message> {
        let Counts { critical, high, medium, .. } = self.report.summary.new;
        let is_counted = |finding: &Finding| finding.status == Status::New && finding.severity > Severity::Low;
        let accepted = self.accepted.len();
        let open = self.things(critical + high + medium, is_counted).saturating_sub(accepted);
        let parts =
            [(open, "to look at"), (accepted, "accepted by a review")].into_iter().filter(|(count, _)| *count > 0);
        let parts: Vec<Message> =
            parts.map(|(count, what)| message!("{} {}", Message::count(count, "finding"), what)).collect();
        (!parts.is_empty() && self.report.verdict == Verdict::Pass).then(|| Message::list(&parts))
    }

    /// "2 changes since `main` at `9c419d7`". `None` with no base.
    pub(super) fn extent(&self) -> Option<Message> {
        let (report, base) = (self.report, self.report.base.as_ref()?.described());
        Some(match self.rows.len() + self.definitions.len() + report.moves().count() {
            0 if report.has_news() || !report.fixed.is_empty() => message!("compared with {}", base),
            0 => message!("nothing that agents load has changed since {}", base),
            count => message!("{} since {}", Message::count(count, "change"), base),
        })
    }

    /// "7 servers and 2 hooks in 4 files; new findings: 1 critical and 2 low".
    pub(super) fn totals(&self) -> Message {
        let (summary, others) = (&self.report.summary, self.other_items());
        let servers = (summary.servers > 0 || others.is_empty()).then_some((ItemType::Server, summary.servers));
        let items: Vec<Message> = servers.into_iter().chain(others).map(|(kind, count)| kind.counted(count)).collect();
        let scanned = message!("{} in {}", Message::whole_list(&items), Message::count(summary.files, "file"));
        let Counts { critical, high, medium, low } = summary.new;
        let counts =
            [(critical, Severity::Critical), (high, Severity::High), (medium, Severity::Medium), (low, Severity::Low)];
        let count = |(total, severity): (usize, Severity)| {
            let things = self.things(total, |finding| finding.status == Status::New && finding.severity == severity);
            (things > 0).then(|| message!("{} {}", things, severity.as_str()))
        };
        let counts: Vec<Message> = counts.into_iter().filter_map(count).collect();
        let label = if self.report.base.is_some() { "new findings" } else { "findings" };
        if counts.is_empty() {
            message!("{}; no {}", scanned, label)
        } else {
            message!("{}; {}: {}", scanned, label, Message::list(&counts))
        }
    }

    /// All that follows the verdict's word on the last line of a log.
    pub(super) fn conclusion(&self) -> Message {
        let attention = self.attention().map(|attention| message!(", but {}", attention)).unwrap_or_default();
        message!("{}{} ({})", self.verdict_reason(), attention, self.totals())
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

/// The advice that a page has given, so that it says nothing twice.
#[derive(Default)]
pub(super) struct Advised {
    reasons: HashSet<&'static str>,
    last_fix: Option<Message>,
}

impl Advised {
    /// Why a finding matters and what to do, unless the page has just said so.
    pub(super) fn news_of(&mut self, group: &Group<'_>) -> (Option<&'static str>, Option<Message>) {
        let (why, fix) = (Some(group.first.why).filter(|why| self.reasons.insert(why)), group.fix());
        let is_repeated = self.last_fix.replace(fix.clone()).is_some_and(|last| last == fix);
        (why, (why.is_some() || !is_repeated).then_some(fix))
    }
}

impl Finding {
    /// What was found, with the further places, for a format that has one place and one text for a finding.
    pub(super) fn with_related(&self) -> String {
        let places = self
            .related
            .iter()
            .take(MOST_RELATED)
            .map(|related| format!("{}: {}", related.note, related.location.shown()));
        let places: Vec<String> = places.collect();
        if places.is_empty() { self.message.to_string() } else { format!("{} ({})", self.message, places.join("; ")) }
    }
}

/// What ends a list that lacks `count` of its things.
pub(super) fn left_out(count: usize) -> Option<String> {
    (count > 0).then(|| format!("…and {count} more, which a scan with `--all` lists."))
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
