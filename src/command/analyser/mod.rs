//! Reads one command: what it runs, and what it writes.
//!
//! A shell holds commands and a command may be a shell, so the files of this folder are parts of one recursive reader.

mod bridge;
mod call;
mod container;
mod leaks;
mod runner;
mod saved;
mod script;
mod shell;
mod uses;
mod values;

use std::collections::HashMap;
use std::sync::Arc;

use super::options::Place;
use super::syntax::Dialect;
use super::trace::{Event, Trace};
use super::word::{Stream, Variable};
use super::{
    Action, Container, Feed, Language, Limit, Origin, Role, RuntimeOption, SignalKind, Step, Word, network, programs,
};
use crate::base::text::{Safe, Span, listed, reference};
use call::Call;

/// Levels of shell within shell.
pub(super) const DEEPEST: usize = 8;
const MOST_WRAPPERS: usize = 64;
const MOST_SHELL_OPTIONS: usize = 32;

/// Commands that prepare a launch and are not what it stands for.
const HOUSEKEEPING: &[&str] = &[
    "cd", "pushd", "popd", "chdir", "export", "set", "unset", "declare", "local", "readonly", "echo", "printf", "cat",
    "true", "false", ":", "test", "[", "sleep", "exit", "return", "wait", "trap", "umask", "ulimit", "shift", "read",
    "mkdir", "touch", "pwd", "dirname", "basename", "realpath", "readlink", "which", "where", "type", "hash", "grep",
    "cut", "tr", "head", "tail", "tee", "date", "whoami", "id", "uname", "hostname", "chcp", "setlocal", "rem", "nvm",
    "fnm", "mise", "asdf", "pyenv", "rbenv", "direnv", "conda", "set-location", "write-host", "write-output",
    "start-sleep", "get-content",
];

/// Where the reading of a command goes on.
pub(super) enum Next {
    /// Nowhere. Holds what the command writes, if a script within it told.
    Done(Option<Stream>),
    /// The command line from this word on is run.
    At(usize),
    /// The same, with the program going by this name.
    As(usize, String),
    /// The same, if that word is a program that we know.
    Maybe(usize),
    /// From here on are a server's own arguments, which may hold another launch.
    Arguments(usize),
    /// The program was not used in a way that we know.
    Unknown,
}

pub(super) struct Analyser<'a> {
    pub(super) steps: Vec<Step>,
    pub(super) feeds: Vec<Feed>,
    pub(super) registries: Vec<Word>,
    pub(super) runtime_options: Vec<RuntimeOption>,
    pub(super) containers: Vec<Container>,
    pub(super) limit: Option<(Limit, Span)>,
    pub(super) depth: usize,
    /// The shells that take their commands from standard input.
    pub(super) open_shells: Vec<Span>,
    /// How much more script text may be read. Variables could otherwise multiply it.
    pub(super) budget: usize,
    configured: &'a [Variable<'a>],
    assigned: HashMap<String, Word>,
    /// A whole script is being read, and not a config's command line.
    is_file: bool,
    /// What the command at hand runs, if it is an interpreter.
    language: Option<Language>,
    /// The elements of the last `for`. A file that is named by the first of them stands for all.
    last_loop: Vec<Arc<str>>,
    trace: Trace,
    saved: saved::SavedFiles,
    flows: leaks::Flows,
}

impl<'a> Analyser<'a> {
    pub(super) fn new(length: usize, configured: &'a [Variable<'a>]) -> Self {
        let budget = 4 * (DEEPEST + 1) * length + (1 << 16);
        Self {
            // Most launches have one, and a step is large.
            steps: Vec::with_capacity(1),
            feeds: Vec::new(),
            registries: Vec::new(),
            containers: Vec::new(),
            runtime_options: Vec::new(),
            limit: None,
            depth: 0,
            open_shells: Vec::new(),
            budget,
            configured,
            assigned: HashMap::new(),
            is_file: false,
            language: None,
            last_loop: Vec::new(),
            trace: Trace::default(),
            saved: saved::SavedFiles::default(),
            flows: leaks::Flows::default(),
        }
    }

    pub(super) fn take_trace(&mut self) -> Trace {
        let mut trace = std::mem::take(&mut self.trace);
        let has_leak = trace.signals.iter().any(|signal| matches!(signal.kind, SignalKind::Leak { .. }));
        trace.signals.extend(self.flows.unfollowed_leak().filter(|_| !has_leak));
        trace
    }

    /// For a script, or for the command lines that one starts, of `length` bytes in all.
    pub(super) fn for_script(length: usize) -> Self {
        Self { is_file: true, ..Self::new(length, &[]) }
    }

    pub(super) fn event(&mut self, event: Event) {
        match event {
            Event::Command(line) => drop(self.script(&mut [Word::new(&line)], Dialect::Posix, None)),
            Event::Use(each) => self.note_use(each.kind, each.name, each.span),
            Event::Download { file, url, through, span } => {
                self.trace.requests.push((span, url));
                self.saved.save(file, Stream::Output { origin: Origin::Downloaded, program: through, span });
            }
        }
    }

    /// Reads a command that is given `input`, and says what it writes.
    pub(super) fn command(&mut self, mut words: &mut [Word], input: Option<&Stream>) -> Option<Stream> {
        let mut alias = None;
        for _ in 0..MOST_WRAPPERS {
            let assignments = words.iter().take_while(|word| alias.is_none() && word.assignment().is_some()).count();
            words[..assignments].iter_mut().for_each(|word| self.assign(word));
            let lacks_value = words[..assignments].last().is_some_and(|last| last.text.ends_with('='));
            words = &mut words[assignments..];
            let first = words.first_mut()?;
            if lacks_value {
                first.conceal_if_random();
            }
            if first.role == Role::Argument {
                first.role = Role::File;
            }
            let program = alias.take().unwrap_or_else(|| first.program());
            self.note_command(&program, words);
            self.note_saving(&program, words, input);
            let next = match self.program(&program, words, input) {
                Next::Unknown => self.unknown_program(&program, words),
                next => next,
            };
            let start = match next {
                Next::At(start) => Some(start),
                Next::As(start, program) => {
                    alias = Some(program);
                    Some(start)
                }
                Next::Maybe(start) => {
                    words.get(start).filter(|word| programs::is_launcher(&word.program())).map(|_| start)
                }
                Next::Arguments(start) => {
                    self.note_arguments(words, start);
                    embedded_launch(words, start)
                }
                Next::Done(Some(output)) => return Some(output),
                Next::Done(None) | Next::Unknown => None,
            };
            match start.filter(|&start| start < words.len()) {
                Some(start) => words = &mut words[start.max(usize::from(alias.is_none()))..],
                None => {
                    self.note_flow(&program, words);
                    return Some(self.output_of(&program, words, input));
                }
            }
        }
        self.stop(Limit::TooDeep, words.first()?.span);
        None
    }

    fn program(&mut self, program: &str, words: &mut [Word], input: Option<&Stream>) -> Next {
        let (first, arguments) = (&words[0], &words[1..]);
        if self.feed(first.taint.as_ref(), &Safe::own("the shell")) {
            Next::Done(None)
        } else if let Some(value) = self.value_of(first) {
            // The command is in a variable that the config or the script itself sets.
            let mut line: Vec<Word> = std::iter::once(value).chain(arguments.iter().cloned()).collect();
            Next::Done(self.script(&mut line, Dialect::Posix, input))
        } else if programs::is_shell(program) {
            self.shell(program, words, input)
        } else if listed(&["eval", "iex", "invoke-expression"], program) {
            self.evaluate(program, words, input)
        } else if program == "trap" && !arguments.is_empty() {
            Next::Done(self.script_at(words, Place::whole(1), &Safe::name(program), None))
        } else if self.depth > 0 && !self.is_file && program.len() > 2 && program.contains(['?', '*']) {
            // The shell would look the program up by a pattern.
            self.stop(Limit::TooIntricate, first.span);
            Next::Done(None)
        } else if listed(&["source", "."], program) {
            let reads_input = arguments.first().is_some_and(|word| &*word.text == "/dev/stdin");
            let source = if reads_input { input } else { arguments.first().and_then(|word| word.taint.as_ref()) };
            self.feed(source, &Safe::own("source"));
            words.iter_mut().take(2).for_each(|word| word.role = Role::File);
            Next::Done(None)
        } else if network::is_reverse_shell(program, arguments) {
            self.finish(&Safe::name(program), first, Action::ReverseShell)
        } else if network::downloads(program, arguments) {
            if self.depth == 0 || !network::only_polls_this_machine(arguments) {
                self.step(&Safe::name(program), first, Action::Download);
            }
            Next::Done(None)
        } else if programs::is_bridge(program) && bridge::has_target(arguments) {
            bridge::follow(self, &Safe::name(program), words, 1)
        } else if let Some((row, scan)) = programs::find(program, words) {
            self.follow(Call { program: Safe::name(program), row, scan, words, input })
        } else {
            Next::Unknown
        }
    }

    fn unknown_program(&mut self, program: &str, words: &mut [Word]) -> Next {
        if listed(&["export", "set", "declare", "local", "readonly"], program) {
            words[1..].iter_mut().filter(|word| word.assignment().is_some()).for_each(|word| self.assign(word));
        }
        if listed(&["start", "start-process", "saps", "if", "for", "do", "else", "foreach"], program) {
            return words
                .iter()
                .skip(1)
                .position(|word| programs::is_launcher(&word.program()))
                .map_or(Next::Done(None), |at| Next::At(at + 1));
        }
        if self.depth > 0
            && (listed(HOUSEKEEPING, program)
                || reference::leading(&words[0].text).is_some_and(|_| program.starts_with("$env:")))
        {
            return Next::Done(None);
        }
        self.step(&words[0].shown(), &words[0], Action::Program);
        Next::Arguments(1)
    }

    /// Reads the script at `place`, which `runner` hands to a POSIX shell.
    pub(super) fn script_at(
        &mut self,
        words: &mut [Word],
        place: Place,
        runner: &Safe,
        input: Option<&Stream>,
    ) -> Option<Stream> {
        let mut script = [Word { is_concealed: false, ..place.word(words) }];
        if self.feed(script[0].taint.as_ref(), runner) {
            return None;
        }
        script[0].is_concealed = place.start > 0 && words[place.index].has_default();
        let dialect = if runner.as_str() == "fish" { Dialect::Either } else { Dialect::Posix };
        let output = self.script(&mut script, dialect, input);
        let [read] = script;
        (words[place.index].script, words[place.index].role) = (read.script, Role::Opaque);
        output
    }

    pub(super) fn step(&mut self, program: &Safe, word: &Word, action: Action) {
        self.note_step(word, &action);
        // Most launches have one step, and a step is large.
        self.steps.reserve_exact(usize::from(self.steps.is_empty()));
        self.steps.push(Step { program: program.clone(), word: word.clone(), action });
    }

    pub(super) fn finish(&mut self, program: &Safe, word: &Word, action: Action) -> Next {
        self.step(program, word, action);
        Next::Done(None)
    }

    /// Records that `into` runs the output of another program, if `source` is such output.
    pub(super) fn feed(&mut self, source: Option<&Stream>, into: &Safe) -> bool {
        let Some(Stream::Output { origin, program, span }) = source else { return false };
        self.feeds.push(Feed { origin: *origin, from: program.clone(), into: into.clone(), span: *span });
        true
    }

    pub(super) fn stop(&mut self, limit: Limit, span: Span) {
        // A script is read on after a syntax error, which must not hide a later limit.
        if !(self.is_file && limit == Limit::Syntax) {
            self.limit.get_or_insert((limit, span));
        }
    }

    fn assign(&mut self, word: &mut Word) {
        word.role = Role::Variable;
        if let Some((name, _)) = word.assignment() {
            let mut value = word.tail(name.len() + 1);
            self.note_variable(name, &value);
            [value.text, value.written] = [&value.text, &value.written].map(|text| self.with_earlier_value(name, text));
            self.assigned.insert(name.to_owned(), value);
        }
    }

    /// The value of a word that is one variable. It is a value, so it stays concealed.
    fn value_of(&mut self, word: &Word) -> Option<Word> {
        let name = variable_name(&word.text)?;
        let configured = || self.configured.iter().rfind(|(key, _)| *key == name).map(|(_, value)| Word::new(value));
        let value = self.assigned.get(name).cloned().or_else(configured)?;
        variable_name(&value.text)
            .is_none_or(|next| next != name && next != "_")
            .then_some(Word { is_concealed: true, ..value })
    }

    /// The download or decoder that filled a variable which `text` uses.
    pub(super) fn taint_of_variables(&self, text: &str) -> Option<Stream> {
        values::variables_in(text).filter_map(|name| self.assigned.get(name)).find_map(|value| value.taint.clone())
    }

    /// What a command writes. Downloaded or decoded text stays so through any filter.
    fn output_of(&self, program: &str, words: &[Word], input: Option<&Stream>) -> Stream {
        let arguments = &words[1..];
        let span = words[0].span;
        let output = |origin| Stream::Output { origin, program: Safe::name(program), span };
        // A long script passes downloaded versions and names to many programs, whose output is their own.
        let repeats_arguments = !self.is_file || listed(&["echo", "printf", "cat", "write-output"], program);
        // With `@sh`, jq quotes what it writes, so that a shell can take it as data.
        let quotes = self.is_file && program == "jq" && arguments.iter().any(|word| word.text.contains("@sh"));
        let inherited = || {
            let given = || words.iter().find_map(|word| word.taint.clone()).filter(|_| repeats_arguments);
            input.cloned().and_then(Stream::tainted).or_else(given).filter(|_| !quotes)
        };
        let operands: Vec<&Word> = arguments.iter().filter(|word| !word.is_bare_flag()).collect();
        if network::downloads(program, arguments) || network::reads_socket(program, arguments) {
            return output(Origin::Downloaded);
        }
        // Scripts colour their messages with escapes, and reverse a line to cut its last field.
        let is_everyday = || {
            let hides_letters = |word: &Word| word.text.matches("\\x").count() + word.text.matches("\\1").count() > 7;
            self.is_file && listed(&["echo", "printf", "rev"], program) && !arguments.iter().any(hides_letters)
        };
        match (inherited(), program, operands.as_slice(), input) {
            (Some(source), ..) => source,
            _ if network::decodes(program, arguments) && !is_everyday() => output(Origin::Decoded),
            (_, "echo" | "printf", [text], _) if text.substituted.is_empty() => {
                Stream::Literal(Box::new((*text).clone()))
            }
            (_, "cat", [file], _) => Stream::File(Box::new((*file).clone())),
            (_, "cat", [], Some(source)) => source.clone(),
            _ => Stream::Output { origin: Origin::Generated, program: words[0].shown(), span },
        }
    }
}

fn variable_name(text: &str) -> Option<&str> {
    let name = text.strip_prefix('$')?.trim_start_matches('{').trim_end_matches('}');
    (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')).then_some(name)
}

/// Wrappers are too many to list, so a launch is also looked for among any program's arguments:
/// after `--`, or wherever a shell is followed by an option that gives it a command string.
fn embedded_launch(words: &[Word], start: usize) -> Option<usize> {
    (start.max(1)..words.len().saturating_sub(1)).find(|&index| {
        let gives_string = || {
            // Options such as `-o pipefail` may stand before it.
            words[index + 1..].iter().take(MOST_SHELL_OPTIONS).any(|word| is_string_option(&word.text))
        };
        if listed(&["--", "-exec", "-execdir"], &words[index - 1].text) {
            programs::is_launcher(&words[index].program())
        } else {
            words[index + 1].text.starts_with(['-', '+', '/'])
                && programs::is_shell(&words[index].program())
                && gives_string()
        }
    })
}

/// `-c` alone or in a bundle, or what cmd and PowerShell have for it.
fn is_string_option(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let Some(name) = lower.strip_prefix(['-', '/']).filter(|name| !name.is_empty()) else { return false };
    let is_bundle = text.starts_with('-') && name.contains('c') && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_bundle || "encodedcommand".starts_with(name) || listed(&["c", "k", "-command"], name)
}
