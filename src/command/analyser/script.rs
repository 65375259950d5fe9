//! Follows a parsed script: reads each command, and carries what one writes to those that get it.

use std::ops::Range;
use std::sync::Arc;

use super::{Analyser, DEEPEST, values};
use crate::base::text::{Safe, Span, listed, path, reference};
use crate::command::command_line::OPERATORS;
use crate::command::credentials::Carried;
use crate::command::syntax::{self, Command, Dialect, Piece, Script, Token};
use crate::command::word::Stream;
use crate::command::{Action, Credentials, Limit, Origin, Role, Signal, Word, network, programs};

const MOST_ELEMENTS: usize = 64;

/// Several words joined into the one line that a shell gets.
struct Line {
    text: String,
    dialect: Dialect,
    /// Where each word starts, and the config value that it came from. Empty for a file, whose offsets are its own.
    starts: Vec<(usize, Span)>,
    /// What came from a reference's default or a variable's value, in order.
    concealed: Vec<Range<usize>>,
}

impl Line {
    fn join(words: &[Word], dialect: Dialect) -> Self {
        let mut line = Self { text: String::new(), dialect, starts: Vec::new(), concealed: Vec::new() };
        for (index, word) in words.iter().enumerate() {
            let start = line.text.len();
            let source = if word.substituted.is_empty() { &word.written } else { &word.text };
            let source = if matches!(dialect, Dialect::Posix | Dialect::Either) {
                source.replace("\\\r\n", "").replace("\\\n", "")
            } else {
                source.to_string()
            };
            let (text, defaults) = reference::with_defaults(&source);
            let is_spaced_path = words.len() > 1 && path::is_explicit(&text);
            match dialect {
                Dialect::Posix if index > 0 && !listed(OPERATORS, &text) && !text.starts_with("$(") => {
                    line.text.push_str(&shlex::try_quote(&text).unwrap_or_default());
                }
                Dialect::Cmd if text.contains(' ') && (index > 0 || is_spaced_path) => {
                    line.text.extend(["\"", &text.replace('"', ""), "\""])
                }
                // cmd drops the quotes around a whole command line.
                Dialect::Cmd if words.len() == 1 && is_quoted_line(&text) => {
                    line.text.extend([" ", &text[1..text.len() - 1]])
                }
                _ => line.text.push_str(&text),
            }
            if word.is_concealed || (!defaults.is_empty() && line.text[start..] != *text) {
                line.concealed.push(start..line.text.len());
            } else {
                line.concealed.extend(defaults.into_iter().map(|default| start + default.start..start + default.end));
            }
            line.starts.push((start, word.span));
            line.text.push(' ');
        }
        line
    }

    fn owner(&self, offset: usize) -> usize {
        self.starts.partition_point(|&(start, _)| start <= offset).saturating_sub(1)
    }

    fn word(&self, text: &str, at: usize, role: Role) -> Word {
        let own = || Span::new(at, self.text.floor_char_boundary(at + text.len()));
        Word::plain(text.into(), self.starts.get(self.owner(at)).map_or_else(own, |&(_, span)| span), role)
    }

    fn conceals(&self, range: &Range<usize>) -> bool {
        let next = self.concealed.partition_point(|concealed| concealed.end <= range.start);
        self.concealed.get(next).is_some_and(|concealed| concealed.start < range.end)
    }
}

fn is_quoted_line(text: &str) -> bool {
    let inner = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    inner.is_some_and(|inner| !path::is_explicit(inner) || inner.contains(['&', '|']))
}

/// The words of a script, each with its offset in the line.
type PlacedWords = Vec<(usize, Word)>;

impl Analyser<'_> {
    /// Reads `words` as one script, and leaves on each the words that it turned out to hold.
    pub(in crate::command) fn script(
        &mut self,
        words: &mut [Word],
        dialect: Dialect,
        input: Option<&Stream>,
    ) -> Option<Stream> {
        let span = words.first()?.span;
        words.iter_mut().for_each(|word| word.role = Role::Opaque);
        let line = Line::join(words, dialect);
        let Some(budget) = self.budget.checked_sub(line.text.len()).filter(|_| self.depth < DEEPEST) else {
            self.stop(if self.depth < DEEPEST { Limit::TooIntricate } else { Limit::TooDeep }, span);
            return None;
        };
        self.budget = budget;
        let (script, limit) = syntax::parse(dialect, &line.text, DEEPEST - self.depth - 1);
        if let Some(limit) = limit {
            self.stop(limit, span);
        }
        let mut pieces = Vec::new();
        let output = self.items(script, &line, input, &mut pieces);
        // What did not parse may have been cut anywhere, so none of it is shown.
        for (at, piece) in pieces.into_iter().filter(|_| limit.is_none()) {
            words[line.owner(at)].script.push(piece);
        }
        output
    }

    /// Reads the text of a script file.
    pub(in crate::command) fn whole_script(&mut self, text: String, dialect: Dialect) {
        let line = Line { text, dialect, starts: Vec::new(), concealed: Vec::new() };
        let (script, limit) = syntax::parse(dialect, &line.text, DEEPEST - 1);
        self.items(script, &line, None, &mut Vec::new());
        if let Some(limit) = limit {
            self.stop(limit, Span::at(0));
        }
    }

    fn items(
        &mut self,
        script: Script,
        line: &Line,
        input: Option<&Stream>,
        pieces: &mut PlacedWords,
    ) -> Option<Stream> {
        self.depth += 1;
        // For each open group: what it reads, and the worst that it has written.
        let mut groups = vec![(input.cloned(), None)];
        let (mut piped, mut last): (Option<Stream>, Option<Stream>) = (None, None);
        // The same for credentials: what the script reads, and for each open group what it has written.
        let (outer_input, mut piped_secret, mut written) = (self.flows.input, None, vec![None]);
        // Where the variable and the list of a `for` start among the pieces.
        let mut loop_head = None;
        for item in script {
            let Some((group_input, group_output)) = groups.last_mut() else { break };
            match item {
                Piece::Command(command) if command.words.is_empty() && command.redirects.is_empty() => {}
                Piece::Command(command) => {
                    self.keep_written(&mut written);
                    let input = piped.take().or_else(|| group_input.clone());
                    self.flows.input = piped_secret.take().or(outer_input);
                    last = self.simple_command(command, line, input, pieces);
                    *group_output = group_output.take().and_then(Stream::tainted).or_else(|| last.clone());
                }
                Piece::Pipe(at) => {
                    piped = last.take();
                    piped_secret = self.flows.output.take();
                    pieces.push((at, line.word("|", at, Role::Syntax)));
                }
                Piece::Syntax(text, at) => {
                    match text {
                        "for" => loop_head = Some(pieces.len() + 1),
                        "do" => {
                            self.note_loop(loop_head.take().and_then(|start| pieces.get(start..)).unwrap_or_default())
                        }
                        _ => {}
                    }
                    pieces.push((at, line.word(text, at, Role::Syntax)));
                }
                Piece::Other(token) => pieces.push(self.token(token, line)),
                Piece::Open => {
                    let input = piped.take().or_else(|| group_input.clone());
                    groups.push((input, None));
                    self.keep_written(&mut written);
                    written.push(None);
                }
                Piece::Close => {
                    self.flows.output = written.pop().flatten().or(self.flows.output);
                    last = groups.pop().and_then(|(_, output)| output);
                    if let Some((_, outer_output)) = groups.last_mut() {
                        *outer_output = outer_output.take().and_then(Stream::tainted).or_else(|| last.clone());
                    }
                }
            }
        }
        self.depth -= 1;
        (self.flows.input, self.flows.output) = (outer_input, written.pop().flatten().or(self.flows.output));
        groups.pop().and_then(|(_, output)| output)
    }

    /// A loop's variable has one value here, so it gets the element that names credentials, or else the first.
    fn note_loop(&mut self, head: &[(usize, Word)]) {
        let mut words = head.iter().map(|(_, word)| word).filter(|word| word.role != Role::Syntax);
        let Some(name) = words.next() else { return };
        let values: Vec<Arc<str>> = words.take(MOST_ELEMENTS).map(|word| self.value(word)).collect();
        let secret = values.iter().find(|value| Credentials::at_path(&format!("~/{value}")).is_some());
        let stand_in = Word::plain(format!("${{{}}}", name.text).into(), name.span, Role::Argument);
        self.assigned.insert(name.text.to_string(), Word { value: secret.or(values.first()).cloned(), ..stand_in });
        self.last_loop = values;
    }

    /// What the last command wrote was not piped, so it is part of what its group writes.
    fn keep_written(&mut self, groups: &mut [Option<Carried>]) {
        if let Some(group) = groups.last_mut() {
            *group = group.or(self.flows.output.take());
        }
        self.flows.output = None;
    }

    fn simple_command(
        &mut self,
        command: Command,
        line: &Line,
        mut input: Option<Stream>,
        pieces: &mut PlacedWords,
    ) -> Option<Stream> {
        let (offsets, mut words): (Vec<usize>, Vec<Word>) =
            command.words.into_iter().map(|token| self.token(token, line)).unzip();
        let mut redirects = Vec::new();
        let mut outputs = Vec::new();
        for redirect in command.redirects {
            let (at, mut target) = self.token(redirect.target, line);
            if network::is_socket_path(&target.text) {
                self.step(&Safe::own("/dev/tcp"), &target, Action::ReverseShell);
            }
            if redirect.operator.starts_with("<<") {
                target.role = Role::Opaque;
                self.flows.input = target.carried;
                input = target.taint.clone().or_else(|| Some(Stream::Literal(Box::new(target.clone()))));
            } else if redirect.operator == "<" {
                input = target.taint.clone().or_else(|| Some(Stream::File(Box::new(target.clone()))));
                self.flows.input = target.carried.or_else(|| self.flows.in_file(&self.value(&target)));
            } else if listed(&[">", ">>", ">|", "&>"], redirect.operator) {
                outputs.push((self.value(&target), target.span));
            }
            redirects.extend([(at, line.word(redirect.operator, at, Role::Syntax)), (at, target)]);
        }
        // PowerShell's `$name = command` and a bare value run no program of their own.
        let is_powershell = line.dialect == Dialect::PowerShell;
        let assigned = if is_powershell { powershell_assignment(&words) } else { 0 };
        let output = match &mut words[assigned..] {
            [value]
                if is_powershell
                    && !is_called(&line.text[..offsets[assigned]])
                    && is_powershell_value(value, &line.text[offsets[assigned]..]) =>
            {
                value.taint.clone()
            }
            run => self.command(run, input.as_ref()),
        };
        if let (true, Some(name)) = (assigned > 0, words.first()) {
            let assignment = format!("{}=", name.text.trim_start_matches('$').split('=').next().unwrap_or_default());
            let taint = output.clone().and_then(Stream::tainted).or_else(|| name.taint.clone());
            let carried = self.flows.output.take();
            let value = match &words[assigned..] {
                [value] => Some(format!("{assignment}{}", self.value(value)).into()),
                run => {
                    self.printed_path(&Vec::from_iter(run), offsets[0]).map(|path| (assignment.clone() + &path).into())
                }
            };
            let word = Word { taint, value, carried, ..line.word(&assignment, offsets[0], Role::Argument) };
            self.command(&mut [word], None);
        }
        for (file, span) in outputs {
            self.note_redirect(file, span, output.as_ref());
        }
        pieces.extend(offsets.into_iter().zip(words).chain(redirects));
        output
    }

    /// The last command wrote `output` to `file`.
    fn note_redirect(&mut self, file: Arc<str>, span: Span, output: Option<&Stream>) {
        if let Some(carried) = self.flows.output.filter(|_| network::is_socket_path(&file)) {
            self.trace.signals.push(Signal::of_leak(carried.what, true, Safe::own("/dev/tcp"), span));
        } else if let Some(carried) = self.flows.output.filter(|_| !file.starts_with("/dev/")) {
            self.flows.files.insert(Arc::clone(&file), carried);
        }
        if let Some(source) = output.cloned().and_then(Stream::tainted) {
            self.saved.save(file, source);
        }
    }

    fn token(&mut self, token: Token, line: &Line) -> (usize, Word) {
        let at = token.range.start;
        let mut word = line.word(&token.text, at, Role::Argument);
        // In `--password x&y` and `?a=1&b`, what looks like the next command is the rest of a value.
        let before = line.text[..at].strip_suffix(['&', ';', '|']).filter(|before| !before.ends_with([' ', '&', '|']));
        word.is_concealed =
            line.conceals(&token.range) || (before.is_some() && !programs::is_launcher(&word.program()));
        word.taint = self.taint_of_variables(&token.text);
        word.carried = values::variables_in(&token.text).find_map(|name| self.assigned.get(name)?.carried);
        let mut printed = Vec::new();
        for substitution in token.substitutions {
            let mut inner = vec![(at, line.word(substitution.opener, at, Role::Syntax))];
            let output = self.items(substitution.script, line, None, &mut inner);
            word.carried = word.carried.or(self.flows.output.take());
            printed.push(self.printed_path(&Vec::from_iter(inner.iter().map(|(_, word)| word)), at));
            let saved = |output: &Stream| match output {
                Stream::File(file) => self.saved.source_of(&self.value(file)).cloned(),
                _ => None,
            };
            word.taint = word.taint.or(output.as_ref().and_then(saved).filter(|_| self.is_file));
            word.taint = word.taint.or(output.and_then(Stream::tainted));
            word.substituted.extend(inner.into_iter().map(|(_, piece)| piece).chain([line.word(
                ")",
                at,
                Role::Syntax,
            )]));
            word.written = line.text.get(token.range.clone()).unwrap_or_default().into();
        }
        word.value = self.filled_in(&token.text, &printed);
        // Scripts put a downloaded version or reply into paths and messages, and that does not make those code.
        if self.is_file && line.dialect != Dialect::PowerShell && !values::is_one_value(&word) {
            word.taint = None;
        }
        if line.dialect == Dialect::PowerShell {
            self.note_dotnet_call(&mut word);
        }
        (at, word)
    }

    fn note_dotnet_call(&mut self, word: &mut Word) {
        let text = word.text.to_ascii_lowercase();
        let called = |methods: &[&str]| methods.iter().any(|method| text.contains(method));
        let (origin, program) = if called(&[".downloadstring", ".downloadfile", ".downloaddata"]) {
            (Origin::Downloaded, Safe::own("WebClient"))
        } else if called(&["::frombase64string"]) {
            (Origin::Decoded, Safe::own("FromBase64String"))
        } else {
            return;
        };
        if origin == Origin::Downloaded {
            self.step(&program, word, Action::Download);
        }
        word.taint = Some(Stream::Output { origin, program, span: word.span });
    }
}

/// How many words `$name =` or `$name=value` takes at the start of a PowerShell command.
fn powershell_assignment(words: &[Word]) -> usize {
    match words {
        [name, equals, ..] if name.text.starts_with('$') && &*equals.text == "=" => 2,
        [name, ..] if name.text.starts_with('$') && name.text.contains('=') => 1,
        _ => 0,
    }
}

fn is_powershell_value(word: &Word, written: &str) -> bool {
    let runs_text = word.text.to_ascii_lowercase().contains("scriptblock]::create");
    !runs_text && written.starts_with(['$', '(', '[', '\'', '"'])
}

/// Whether `before` ends in PowerShell's operator that runs a value.
fn is_called(before: &str) -> bool {
    before.trim_end_matches([' ', '\t']).strip_suffix('&').is_some_and(|rest| !rest.ends_with('&'))
}
