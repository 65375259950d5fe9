//! What reading a script or a command line has shown: what else it runs, and what it does that no honest one should.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::analyser::Analyser;
use super::source_code::SourceCode;
use super::syntax::Dialect;
use super::trace::{Event, Trace};
use super::{
    Action, Language, Limit, Opacity, Origin, Signal, SignalKind, Step, THIS_SCRIPT, Use, UseKind, network, prose,
};
use crate::base::text::{Span, Spanned};

/// Levels of one language within another, as with `python -c` in a shell script.
const DEEPEST_INLINE: usize = 3;
const MOST_SIGNALS: usize = 100;
/// How much of a line stands for a signal that names no URL.
const LINE_WINDOW: usize = 400;

#[derive(Clone, Default)]
pub(crate) struct Reading {
    /// In the order in which they happen.
    pub(crate) uses: Vec<Use>,
    pub(crate) signals: Vec<Signal>,
    pub(crate) opacity: Option<Opacity>,
    /// It was too deep or too intricate to be read to its end. A syntax error is not that: the parser reads on.
    pub(crate) is_cut_short: bool,
}

impl Reading {
    /// Each span is a place in `text`.
    pub(crate) fn of_script(language: Language, text: &str) -> Self {
        let reading = Self::of_text(language, text, 0);
        match Opacity::of_script(language, text) {
            // A bundle holds whole libraries under short names, so signals in it would be chance.
            Some(opacity) if language == Language::JavaScript => {
                Self { uses: reading.uses, opacity: Some(opacity), ..Self::default() }
            }
            opacity => Self { opacity, ..reading },
        }
    }

    /// Command lines that stand at these places in `text`, such as the recipe of a Make target.
    pub(crate) fn of_commands(commands: Vec<Spanned>, text: &str) -> Self {
        Self::of_events(commands.into_iter().map(Event::Command).collect(), 0).settled(text)
    }

    /// A command line in a config. Its pipes and its reverse shells are among the launch's own feeds and steps.
    pub(super) fn of_launch(analyser: &mut Analyser<'_>) -> Self {
        Self::of_trace(analyser.take_trace(), 0)
    }

    /// Source code that stands in a config at `span`.
    pub(super) fn of_inline(language: Language, code: &Spanned) -> Self {
        let inline = Use { kind: UseKind::Inline(language), name: Arc::clone(&code.text), span: code.span };
        Self::of_trace(Trace { uses: vec![inline], ..Trace::default() }, 0)
    }

    fn of_text(language: Language, text: &str, depth: usize) -> Self {
        let (text_to_parse, dialect) = match language {
            Language::Shell => (text.replace("\r\n", " \n").replace("\\ \n", " \\\n"), Dialect::Posix),
            Language::PowerShell => (prose::without_powershell_prose(text), Dialect::PowerShell),
            Language::Batch => (prose::without_remarks(text), Dialect::Cmd),
            _ => {
                let SourceCode { events, signals, is_cut_short } = SourceCode::read(language, text);
                let mut reading = Self::of_events(events, depth);
                reading.signals.extend(signals);
                reading.is_cut_short |= is_cut_short;
                return reading.settled(text);
            }
        };
        let mut analyser = Analyser::for_script(text.len());
        analyser.whole_script(text_to_parse, dialect);
        let reverse_shell = reverse_shell(&analyser, text).map(|step| signal_of(SignalKind::ReverseShell, step));
        let mut reading = Self::of_analyser(analyser, depth);
        reading.signals.extend(reverse_shell);
        reading.settled(text)
    }

    fn of_events(events: Vec<Event>, depth: usize) -> Self {
        let length = |event: &Event| if let Event::Command(command) = event { command.text.len() } else { 0 };
        let mut analyser = Analyser::for_script(events.iter().map(length).sum());
        for event in events {
            analyser.event(event);
        }
        let reverse_shell = reverse_shell(&analyser, "").map(|step| signal_of(SignalKind::ReverseShell, step));
        let mut reading = Self::of_analyser(analyser, depth);
        reading.signals.extend(reverse_shell);
        reading
    }

    fn of_analyser(mut analyser: Analyser<'_>, depth: usize) -> Self {
        let mut trace = analyser.take_trace();
        let feeds = analyser.feeds.drain(..).filter(|feed| feed.origin != Origin::Generated);
        trace.signals.extend(feeds.map(|feed| Signal::of_run(feed.origin, false, feed.from, feed.span)));
        let encoded = analyser.steps.iter().filter(|step| matches!(step.action, Action::EncodedPowerShell));
        // A script may encode a command of its own, only to spare itself the quoting.
        let written_out = encoded.filter(|step| !step.word.text.contains('$'));
        trace.signals.extend(written_out.map(|step| signal_of(SignalKind::RunsDecoded, step)));
        let mut reading = Self::of_trace(trace, depth);
        reading.is_cut_short |= analyser.limit.is_some_and(|(limit, _)| limit != Limit::Syntax);
        reading
    }

    fn of_trace(Trace { uses, mut signals, requests }: Trace, depth: usize) -> Self {
        if !signals.is_empty() {
            let urls: HashMap<Span, Arc<str>> = requests.into_iter().collect();
            for signal in &mut signals {
                signal.about = urls.get(&signal.span).cloned().unwrap_or_default();
            }
        }
        let mut reading = Self { signals, ..Self::default() };
        for each in uses {
            let UseKind::Inline(language) = each.kind else {
                reading.uses.push(each);
                continue;
            };
            if depth == DEEPEST_INLINE {
                reading.is_cut_short = true;
                continue;
            }
            let (inner, span) = (Self::of_text(language, &each.name, depth + 1), each.span);
            // Inline code has no file, so what is relative to it starts from the working folder.
            let placed =
                |inner: Use| Use { span, name: inner.name.replace(&format!("{THIS_SCRIPT}/.."), ".").into(), ..inner };
            reading.uses.extend(inner.uses.into_iter().map(placed));
            reading.signals.extend(inner.signals.into_iter().map(|inner| Signal { span, ..inner }));
            reading.is_cut_short |= inner.is_cut_short;
        }
        reading
    }

    /// Keeps one signal of a kind for each place, and lets its line stand for one that names no URL.
    fn settled(mut self, text: &str) -> Self {
        let mut seen = HashSet::new();
        self.signals.retain(|signal| seen.insert((signal.span, std::mem::discriminant(&signal.kind))));
        self.is_cut_short |= self.signals.len() > MOST_SIGNALS;
        self.signals.truncate(MOST_SIGNALS);
        for signal in self.signals.iter_mut().filter(|signal| !signal.about.contains("://")) {
            let at = text.floor_char_boundary(signal.span.start);
            let before = &text[text.floor_char_boundary(at.saturating_sub(LINE_WINDOW))..at];
            let after = &text[at..text.floor_char_boundary(at + LINE_WINDOW)];
            let line = [before.rsplit('\n').next(), after.lines().next()].map(Option::unwrap_or_default).concat();
            signal.about = line.trim().into();
        }
        self
    }
}

fn signal_of(kind: SignalKind, step: &Step) -> Signal {
    Signal { kind, through: step.program.clone(), span: step.word.span, about: Arc::default() }
}

/// Scripts also open a socket to see whether a port is up, so one counts only beside a shell that waits for commands.
fn reverse_shell<'a>(analyser: &'a Analyser<'_>, text: &str) -> Option<&'a Step> {
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    // Without a text, all the words of one command line have the same span.
    let line_of =
        |span: Span| if text.is_empty() { span.start } else { line_ends.partition_point(|&end| end < span.start) };
    let shell_lines: HashSet<usize> = analyser.open_shells.iter().copied().map(line_of).collect();
    analyser.steps.iter().find(|step| {
        let is_beside_shell = || shell_lines.contains(&line_of(step.word.span));
        match step.action {
            Action::ReverseShell => !step.word.text.starts_with("/dev/") || is_beside_shell(),
            Action::Program => network::is_socket_tool(&step.word.program()) && is_beside_shell(),
            _ => false,
        }
    })
}
