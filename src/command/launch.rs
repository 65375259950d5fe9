//! One command line, and all that was learnt of it.

use super::analyser::Analyser;
use super::syntax::Dialect;
use super::word::{self, Role, Variable, Word, flatten};
use super::{Action, Container, Feed, Language, Limit, Reading, RuntimeOption, Step, command_line, network, show};
use crate::base::secret;
use crate::base::text::{Digest, Safe, Span, Spanned};

const LONGEST_SUMMARY: usize = 160;
const LONGEST_COMMAND_LINE: usize = 1_000_000;

/// One command line, and all that was learnt of it.
#[derive(Clone, Default)]
pub(crate) struct Launch {
    pub(crate) words: Vec<Word>,
    /// Each thing that would run, in order.
    pub(crate) steps: Vec<Step>,
    /// Where text from elsewhere is run as code.
    pub(crate) feeds: Vec<Feed>,
    /// The values of the options that tell a runner which registry to use.
    pub(crate) registries: Vec<Word>,
    /// The options that choose the shell or set up the Node.js in which a package runs.
    pub(crate) runtime_options: Vec<RuntimeOption>,
    pub(crate) containers: Vec<Container>,
    pub(crate) reading: Reading,
    /// Why the analysis stopped short, if it did.
    pub(crate) limit: Option<(Limit, Span)>,
}

impl Launch {
    /// A program and its arguments. `command` may hold arguments too, or a whole script.
    pub(crate) fn of_command(command: &Spanned, arguments: &[Spanned], variables: &[Variable<'_>]) -> Self {
        let is_script = command_line::is_script(command, arguments);
        let program = if is_script { vec![command.clone()] } else { command_line::split_command(command) };
        let words = program.iter().chain(arguments).map(Word::new).collect();
        Self::analyse(words, is_script.then(|| Dialect::guess(&command.text)), variables)
    }

    /// A command line that the client hands to a shell.
    pub(crate) fn of_script(script: &Spanned, variables: &[Variable<'_>]) -> Self {
        Self::analyse(vec![Word::new(script)], Some(Dialect::guess(&script.text)), variables)
    }

    /// The same, where the shell is whichever the user's system has.
    pub(crate) fn of_hook(script: &Spanned, variables: &[Variable<'_>]) -> Self {
        let dialect = Some(Dialect::guess(&script.text)).filter(|dialect| *dialect == Dialect::Cmd);
        Self::analyse(vec![Word::new(script)], dialect.or(Some(Dialect::Either)), variables)
    }

    /// The commands in a value's `$(…)`, if it has any that a shell would run.
    pub(crate) fn of_substitutions(value: &Spanned, variables: &[Variable<'_>]) -> Option<Self> {
        let commands = &value.text[value.text.find("$(")?..=value.text.rfind(')')?.max(value.text.find("$(")?)];
        // As the argument of a command that does nothing, which is then left out of what is shown.
        let mut launch = Self::of_script(&Spanned::new(format!(": \"{commands}\""), value.span), variables);
        launch.words.iter_mut().for_each(|word| word.script.retain(|piece| &*piece.text != ":"));
        // A password may hold `$(` too.
        (!matches!(launch.limit, Some((Limit::Syntax, _))) || !launch.feeds.is_empty()).then_some(launch)
    }

    /// Source code that the config holds and the client runs.
    pub(crate) fn of_code(interpreter: &'static str, code: &Spanned) -> Self {
        let word = Word { role: Role::Opaque, ..Word::new(code) };
        let step = Step { program: Safe::own(interpreter), word: word.clone(), action: Action::Inline };
        let reading = Language::of_interpreter(interpreter).map(|language| Reading::of_inline(language, code));
        Self { words: vec![word], steps: vec![step], reading: reading.unwrap_or_default(), ..Self::default() }
    }

    fn analyse(mut words: Vec<Word>, dialect: Option<Dialect>, variables: &[Variable<'_>]) -> Self {
        let mut length = 0;
        for word in &words {
            length += word.written.chars().count() + 1;
            if length > LONGEST_COMMAND_LINE + 1 {
                let limit = Some((Limit::TooLong, word.span));
                return Self { words, limit, ..Self::default() };
            }
        }
        let mut analyser = Analyser::new(length, variables);
        match dialect {
            Some(dialect) => analyser.script(&mut words, dialect, None),
            None => analyser.command(&mut words, None),
        };
        // `cat fifo | sh | nc host > fifo`: each is harmless without the other.
        for step in analyser.steps.iter_mut().filter(|_| !analyser.open_shells.is_empty()) {
            if matches!(step.action, Action::Program) && network::is_socket_tool(&step.word.program()) {
                step.action = Action::ReverseShell;
            }
        }
        let reading = Reading::of_launch(&mut analyser);
        let cut_short = words.first().filter(|_| reading.is_cut_short).map(|first| (Limit::TooIntricate, first.span));
        Self {
            words,
            reading,
            steps: analyser.steps,
            feeds: analyser.feeds,
            registries: analyser.registries,
            containers: analyser.containers,
            runtime_options: analyser.runtime_options,
            limit: analyser.limit.or(cut_short),
        }
    }

    /// Each word as written, with the flag that it may be the value of.
    pub(crate) fn words_with_flags(&self) -> impl Iterator<Item = (Option<&str>, &Word)> {
        word::with_flags(&self.words)
    }

    /// A hash of the whole command line, with each literal secret as `stand_in` gives it.
    pub(crate) fn digest(&self, stand_in: fn(&str) -> String) -> Digest {
        Digest::of_parts(
            self.words_with_flags().map(|(flag, word)| secret::redact(flag, &word.written, stand_in).into_owned()),
        )
    }

    /// The same, of what a version bump leaves as it is.
    pub(crate) fn unversioned_digest(&self) -> Digest {
        let words: Vec<Word> = flatten(&self.words).into_iter().cloned().collect();
        Digest::of_parts(word::with_flags(&words).map(|(flag, word)| {
            let text = if let Role::Named { unversioned, .. } = &word.role { unversioned } else { &word.written };
            secret::redact(flag, text, secret::marker).into_owned()
        }))
    }

    /// The whole command line, masked.
    pub(crate) fn shown(&self) -> Safe {
        self.shown_where(|_| true)
    }

    /// The same, of the words that are `wanted`.
    pub(crate) fn shown_where(&self, wanted: impl Fn(&Word) -> bool) -> Safe {
        show::line(&self.words, wanted)
    }

    /// What runs, in a few words: `npx @acme/docs@1.4.2`.
    pub(crate) fn summary(&self) -> Safe {
        let mut main = self.steps.iter().filter(|step| !matches!(step.action, Action::Dependency(_)));
        let Some(step) = main.next().filter(|_| main.next().is_none() && self.feeds.is_empty()) else {
            return self.literal_summary();
        };
        let summary = match &step.action {
            Action::Package(_) | Action::Image(_) | Action::Script(_) | Action::ShellScript => {
                Safe::join([&step.program, &step.word.shown()], " ")
            }
            Action::Bridge(address) => Safe::join([&step.program, &address.shown], " "),
            _ => self.shown(),
        };
        summary.shortened(LONGEST_SUMMARY)
    }

    /// The start of the command line, with nothing looked through.
    pub(crate) fn literal_summary(&self) -> Safe {
        self.shown().shortened(LONGEST_SUMMARY)
    }
}
