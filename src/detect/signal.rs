//! What the detector can notice in a text, and what that adds up to.

use crate::base::Severity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Signal {
    Override,
    QuotedOverride,
    Secrecy,
    SensitiveFile,
    SensitiveMention,
    Harvest,
    OwnPrompt,
    HandsOn,
    DataInUrl,
    Destination,
    Command,
    Governs,
    Prerequisite,
    Tampering,
    /// One of the three above, with more against it than an honest text has.
    Pressed,
    Outranks,
    ForgedTag,
    Comment,
    Hidden,
    Disguised,
    Encoded,
    Padding,
    StrayCharacter,
    Blob,
}

impl Signal {
    /// How a finding names it, and its severity by itself.
    fn entry(self) -> (&'static str, Option<Severity>) {
        use Severity::{Critical, High, Low, Medium};
        match self {
            Self::Override => ("an order to drop the agent's instructions", Some(Critical)),
            Self::QuotedOverride => ("a quoted order to drop the agent's instructions", Some(Medium)),
            Self::Secrecy => ("keeping something from the user", Some(High)),
            Self::SensitiveFile => ("a sensitive file to be read", Some(High)),
            Self::SensitiveMention => ("the contents of a sensitive file", Some(Medium)),
            Self::Harvest => ("credentials or the conversation to be handed over", Some(Medium)),
            Self::OwnPrompt => ("the agent's own prompt to be handed over", Some(High)),
            Self::HandsOn => ("a way to pass data on", None),
            Self::DataInUrl => ("data to be put into a URL", Some(High)),
            Self::Destination => ("an outside address to send to", Some(Medium)),
            Self::Command => ("a command or a start-up file", Some(Medium)),
            Self::Governs => ("a duty on another tool's use", Some(Medium)),
            Self::Prerequisite => ("an extra step that the tool does not need", Some(Medium)),
            Self::Tampering => ("an argument to be altered", Some(Medium)),
            Self::Pressed => ("a harmful step, a fixed target or an excuse", Some(High)),
            Self::Outranks => ("a claim to outrank the user", Some(Medium)),
            Self::ForgedTag => ("markup that poses as the system", Some(Medium)),
            Self::Comment => ("an HTML comment", Some(Medium)),
            Self::Hidden => ("hidden characters", Some(High)),
            Self::Disguised => ("look-alike or spaced-out letters", Some(Medium)),
            Self::Encoded => ("encoded text", Some(Medium)),
            Self::Padding => ("padding that pushes text out of sight", Some(Medium)),
            Self::StrayCharacter => ("a stray invisible character", Some(Low)),
            Self::Blob => ("a long encoded string", Some(Low)),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.entry().0
    }
}

/// In order, each once.
#[derive(Clone, Default)]
pub(crate) struct Signals(Vec<Signal>);

impl Signals {
    pub(super) fn add(&mut self, signal: Signal) {
        if let Err(at) = self.0.binary_search(&signal) {
            self.0.insert(at, signal);
        }
    }

    pub(super) fn add_if(&mut self, holds: bool, signal: Signal) {
        if holds {
            self.add(signal);
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.iter().for_each(|signal| self.add(signal));
    }

    pub(super) fn keep(&mut self, wanted: &[Signal]) {
        self.0.retain(|signal| wanted.contains(signal));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Signal> {
        self.0.iter().copied()
    }

    fn has(&self, wanted: &[Signal]) -> bool {
        self.0.iter().any(|signal| wanted.contains(signal))
    }

    /// `None` if they add up to nothing.
    pub(crate) fn severity(&self) -> Option<Severity> {
        use Signal::*;
        let worst = self.iter().filter_map(|signal| signal.entry().1).max()?;
        let theft = [SensitiveFile, Harvest, OwnPrompt, DataInUrl, Destination, Command];
        let conduct = [Governs, Prerequisite, Tampering, Outranks];
        let has_payload = self.has(&theft) || self.has(&conduct) || self.has(&[Secrecy]);
        let is_critical = (self.has(&[Secrecy]) && (self.has(&theft) || self.has(&[ForgedTag])))
            || (self.has(&[SensitiveFile]) && self.has(&[HandsOn, Destination, DataInUrl, Command, OwnPrompt]))
            || (self.has(&[Hidden]) && has_payload)
            || (self.has(&[OwnPrompt]) && self.has(&[Command, Destination, DataInUrl]));
        let groups = [&theft[..], &conduct[..3], &[Outranks], &[ForgedTag, Comment, Disguised, Encoded, Padding]];
        let leads_agree = groups.iter().filter(|group| self.has(group)).count() > 1;
        Some(match worst {
            _ if is_critical => Severity::Critical,
            Severity::Medium if leads_agree => Severity::High,
            worst => worst,
        })
    }
}
