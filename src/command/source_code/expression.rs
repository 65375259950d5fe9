//! Finds where an expression ends, and works out the path, URL or command that it spells.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::tokens::{Kind, Token};
use crate::base::text::{Span, listed};
use crate::command::{Credentials, Language, THIS_SCRIPT};

pub(super) const DEEPEST: usize = 12;
const LONGEST_VALUE: usize = 4096;
const MOST_ELEMENTS: usize = 64;
const UNKNOWN: &str = "${_}";
const ENVIRONMENTS: &[&str] = &["process.env", "os.environ", "environ", "Bun.env", "Deno.env", "ENV", "$_ENV"];
/// These give the path or text that they are given, in another type or spelling.
const KEEPERS: &[&str] = &[
    "expanduser", "expandvars", "expand_path", "abspath", "absolute", "realpath", "realpathSync", "normpath",
    "normalize", "str", "String", "fileURLToPath", "pathToFileURL", "href", "pathname", "as_posix", "toString",
    "quote", "open", "createWriteStream", "require", "split", "strip", "trim", "URI", "Request",
];
const JOINERS: &[&str] = &["join", "resolve", "joinpath", "Path", "PurePath"];

/// A run of tokens.
pub(super) type Tokens = Range<usize>;

/// What a value holds of the things that matter.
#[derive(Clone, Default)]
pub(super) struct Flow {
    /// It came from, or is a connection to, this URL.
    pub(super) download: Option<Arc<str>>,
    pub(super) is_decoded: bool,
    pub(super) secret: Option<Credentials>,
}

impl Flow {
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            download: self.download.or(other.download),
            is_decoded: self.is_decoded || other.is_decoded,
            secret: self.secret.or(other.secret),
        }
    }
}

#[derive(Default)]
pub(super) struct Variable {
    pub(super) text: Option<String>,
    /// Set if it is a list.
    pub(super) elements: Option<Vec<String>>,
    pub(super) flow: Flow,
}

/// A script's tokens, and its variables as far as it has been read.
pub(super) struct Source<'a> {
    pub(super) language: Language,
    pub(super) tokens: Vec<Token<'a>>,
    pub(super) variables: HashMap<&'a str, Variable>,
    /// How many more tokens may be looked at. Nested expressions are read again at each level.
    budget: Cell<usize>,
}

/// The variable that a dotted name starts with, and the members after it.
pub(super) fn split_name(name: &str) -> (&str, &str) {
    let is_own =
        |start: &&&str| name.strip_prefix(**start).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let skipped = ["self.", "this."].iter().find(|own| name.starts_with(**own)).map_or(0, |own| own.len());
    let end = ENVIRONMENTS.iter().find(is_own).map(|environment| environment.len());
    let (variable, members) =
        name.split_at(end.or_else(|| Some(skipped + name[skipped..].find('.')?)).unwrap_or(name.len()));
    (variable, members.trim_start_matches('.'))
}

pub(super) fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

pub(super) fn is_environment(variable: &str) -> bool {
    listed(ENVIRONMENTS, variable)
}

impl<'a> Source<'a> {
    pub(super) fn new(language: Language, tokens: Vec<Token<'a>>) -> Self {
        let budget = Cell::new(64 * tokens.len() + (1 << 16));
        Self { language, tokens, variables: HashMap::new(), budget }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.budget.get() == 0
    }

    /// The token's text, unless it is a string or there is none.
    pub(super) fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).filter(|token| token.kind != Kind::Text).map_or("", |token| token.text)
    }

    pub(super) fn word_before(&self, index: usize, distance: usize) -> &'a str {
        index.checked_sub(distance).map_or("\n", |before| self.word(before))
    }

    pub(super) fn span(&self, index: usize) -> Span {
        let Token { at, text, .. } = self.tokens[index];
        // The name that stands for a backtick is not in the text.
        let end = self.tokens.get(index + 1).map_or(usize::MAX, |next| next.at);
        Span::new(at, end.clamp(at, at + text.len()))
    }

    /// The indices of the tokens of `range` that are within no bracket.
    pub(super) fn outer(&self, range: Tokens) -> impl Iterator<Item = usize> {
        let after = |&index: &usize| self.tokens.get(index).map(|token| token.last + 1);
        std::iter::successors(Some(range.start), after).take_while(move |&index| {
            self.budget.set(self.budget.get().saturating_sub(1));
            index < range.end.min(self.tokens.len()) && !self.is_spent()
        })
    }

    /// What is within the bracket at `index`, if `opener` stands there.
    pub(super) fn within(&self, index: usize, opener: &str) -> Option<Tokens> {
        (self.word(index) == opener).then(|| index + 1..self.tokens[index].last.max(index + 1))
    }

    pub(super) fn expression_from(&self, start: usize) -> Tokens {
        let ends = |&index: &usize| match self.tokens[index].kind {
            Kind::LineEnd => {
                let goes_on = self.word(index + 1).starts_with(['.', '+']) || self.word_before(index, 1) == "+";
                index > start && !goes_on
            }
            kind => kind == Kind::Close || listed(&[",", ";", "as"], self.word(index)),
        };
        start..self.outer(start..usize::MAX).find(ends).unwrap_or(self.tokens.len()).max(start)
    }

    /// The parts of `range` between its commas.
    pub(super) fn arguments(&self, range: Tokens) -> Vec<Tokens> {
        let commas = self.outer(range.clone()).filter(|&index| self.word(index) == ",");
        let mut start = range.start;
        let parts = commas.chain([range.end]).map(|end| {
            let part = std::mem::replace(&mut start, end + 1)..end;
            part.clone().find(|&index| self.tokens[index].kind != Kind::LineEnd).unwrap_or(end)..end
        });
        parts.filter(|part| !part.is_empty()).take(MOST_ELEMENTS).collect()
    }

    /// The texts of a list, if `range` is one.
    pub(super) fn elements(&self, range: Tokens) -> Option<Vec<String>> {
        let is_tuple = |inner: &Tokens| self.arguments(inner.clone()).len() > 1;
        match self.within(range.start, "[").or_else(|| self.within(range.start, "(").filter(is_tuple)) {
            Some(inner) => Some(self.arguments(inner).into_iter().map(|element| self.text(element)).collect()),
            None => self.variables.get(self.word(range.start))?.elements.clone(),
        }
    }

    /// The text that `range` gives. What is not known stands in it as a shell's variable does.
    pub(super) fn text(&self, range: Tokens) -> String {
        self.text_at(range, 0)
    }

    fn text_at(&self, range: Tokens, depth: usize) -> String {
        // `value` is the operand at hand, which a member may yet change.
        let (mut done, mut value, mut read_to) = (String::new(), String::new(), 0);
        for index in self.outer(range).take_while(|_| depth < DEEPEST) {
            let Token { kind, text, .. } = self.tokens[index];
            let next = match (kind, text) {
                _ if index < read_to => continue,
                _ if done.len() + value.len() > LONGEST_VALUE => return UNKNOWN.to_owned(),
                (Kind::Text, _) => unescaped(text),
                (Kind::Name, "new" | "await") | (Kind::LineEnd, _) | (Kind::Operator, "+") | (Kind::Name, ".") => {
                    continue;
                }
                (Kind::Operator, "/") => "/".to_owned(),
                (Kind::Open, "(") => self.text_at(index + 1..self.tokens[index].last, depth + 1),
                (Kind::Name, "or" | "if" | "for") | (Kind::Operator, _) => break,
                (Kind::Name, _) => {
                    let inner = self.within(index + 1, "(").or_else(|| self.within(index + 1, "["));
                    read_to = inner.as_ref().map_or(0, |inner| inner.end);
                    let arguments = inner.map(|inner| self.arguments(inner)).unwrap_or_default();
                    let arguments: Vec<String> =
                        arguments.into_iter().map(|each| self.text_at(each, depth + 1)).collect();
                    let receiver = text.starts_with('.').then(|| std::mem::take(&mut value));
                    self.text_of_name(text, receiver, &arguments)
                }
                _ => UNKNOWN.to_owned(),
            };
            done += &std::mem::replace(&mut value, next);
        }
        Some(done + &value).filter(|text| text.len() <= LONGEST_VALUE).unwrap_or_else(|| UNKNOWN.to_owned())
    }

    fn text_of_name(&self, name: &str, receiver: Option<String>, arguments: &[String]) -> String {
        let (variable, members) = split_name(name);
        let first = arguments.first().map_or("", String::as_str);
        match name {
            "__file__" | "__FILE__" | "__filename" | "import.meta.url" => return THIS_SCRIPT.to_owned(),
            "__dirname" | "__dir__" | "__DIR__" | "import.meta.dirname" | "import.meta.dir" => {
                return format!("{THIS_SCRIPT}/..");
            }
            "process.execPath" => return "node".to_owned(),
            "sys.executable" => return "python".to_owned(),
            _ if is_environment(variable) || last_part(name) == "getenv" => {
                let default = arguments.get(1).filter(|default| default.contains("://")).cloned();
                return default.unwrap_or_else(|| unknown(if arguments.is_empty() { members } else { first }));
            }
            _ => {}
        }
        let mut known = receiver.or_else(|| self.variables.get(variable)?.text.clone());
        if members.is_empty() && arguments.is_empty() {
            return known.unwrap_or_else(|| unknown(variable));
        }
        for _ in members.split('.').filter(|member| *member == "parent") {
            known = known.map(|path| path + "/..");
        }
        // `path` and `fs` are modules, whether or not `require` has filled a variable with them.
        let path = known.clone().filter(|known| known.contains(['/', '~']) || known == "." || known == THIS_SCRIPT);
        match (last_part(name), path) {
            ("parent", Some(path)) => path,
            ("parents", Some(path)) => path + &"/..".repeat(first.parse::<usize>().unwrap_or(0).min(DEEPEST) + 1),
            ("with_name", Some(path)) => format!("{path}/../{first}"),
            ("dirname", _) => format!("{first}/.."),
            ("URL", _) if arguments.len() == 2 => format!("{}/../{first}", arguments[1]),
            ("homedir" | "home", _) => "~".to_owned(),
            ("tmpdir" | "gettempdir", _) => "/tmp".to_owned(),
            ("cwd" | "getcwd", _) => ".".to_owned(),
            (member, path) if listed(JOINERS, member) => {
                Vec::from_iter(path.iter().chain(arguments).cloned()).join("/")
            }
            (member, path) if listed(KEEPERS, member) || member == "URL" => path.unwrap_or_else(|| first.to_owned()),
            (member, _) => unknown(member),
        }
    }
}

fn unknown(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain { format!("${{{name}}}") } else { UNKNOWN.to_owned() }
}

fn unescaped(text: &str) -> String {
    if text.len() > LONGEST_VALUE {
        return UNKNOWN.to_owned();
    }
    let (mut plain, mut rest) = (String::new(), text.chars());
    while let Some(c) = rest.next() {
        match if c == '\\' { rest.next() } else { None } {
            None => plain.push(c),
            Some('n') => plain.push('\n'),
            Some(quoted @ ('\\' | '"' | '\'' | '`' | '$')) => plain.push(quoted),
            Some(other) => plain.extend([c, other]),
        }
    }
    plain
}
