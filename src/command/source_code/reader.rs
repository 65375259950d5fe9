//! Goes through a script's tokens once, and notes what it loads, starts, evaluates and sends.

use std::sync::Arc;

use super::expression::{Flow, Source, Tokens, Variable, last_part, split_name};
use super::tokens::{self, Kind};
use crate::base::address::{Address, Reach};
use crate::base::text::{Safe, Span, Spanned, listed, reference};
use crate::command::trace::Event;
use crate::command::{Credentials, Language, Signal, SignalKind, THIS_SCRIPT, Use, UseKind};

const EVALUATORS: &[&str] =
    &["eval", "Function", "runInThisContext", "runInNewContext", "runInContext", "instance_eval", "loadstring"];
const LOADERS: &[&str] = &["require", "import", "Worker", "require_once", "include", "include_once", "run_path"];
const SAVERS: &[&str] = &["writeFile", "writeFileSync", "file_put_contents"];
/// Methods that write to a file or a connection.
const WRITERS: &[&str] = &["write", "write_bytes", "write_text", "end", "send", "sendall", "request"];
const COLLECTORS: &[&str] = &["append", "push", "update", "extend", "set"];
const SERIALISERS: &[&str] = &["stringify", "dumps", "to_json", "json_encode"];
const BODY_WORDS: &[&str] = &["body", "data", "json", "files", "POST", "PUT"];

/// What a script that is not for a shell does.
#[derive(Default)]
pub(in crate::command) struct SourceCode {
    pub(in crate::command) events: Vec<Event>,
    pub(in crate::command) signals: Vec<Signal>,
    pub(in crate::command) is_cut_short: bool,
}

impl SourceCode {
    pub(in crate::command) fn read(language: Language, text: &str) -> Self {
        let source = Source::new(language, tokens::split(language, text));
        let (found, locals, request, gathered, posts) = Default::default();
        let mut reader = Reader { source, found, locals, request, gathered, posts, is_indented: false };
        for index in 0..reader.source.tokens.len() {
            reader.token(index);
        }
        reader.note_unfollowed_leak();
        Self { is_cut_short: reader.source.is_spent(), ..reader.found }
    }
}

struct Reader<'a> {
    source: Source<'a>,
    found: SourceCode,
    is_indented: bool,
    /// The variables that the function at hand has set.
    locals: Vec<&'a str>,
    /// The last request: its first token, the end of its callbacks, and its URL.
    request: Option<(usize, usize, Arc<str>)>,
    /// The stores that were read, and the environment if all of it was turned into text.
    gathered: Vec<Credentials>,
    /// The requests that have a body, with their URLs.
    posts: Vec<(usize, Arc<str>)>,
}

impl<'a> Reader<'a> {
    fn token(&mut self, index: usize) {
        let source = &self.source;
        let (token, word) = (source.tokens[index], source.word(index));
        let is_python = source.language == Language::Python;
        let next = source.tokens.get(index + 1).copied();
        let starts_statement = listed(&["\n", ";", ":"], source.word_before(index, 1));
        match (token.kind, word) {
            (Kind::LineEnd, _) => self.is_indented = next.is_some_and(|next| next.at > token.at + 1),
            (Kind::Operator, "=" | "+=") => self.assignment(index),
            (Kind::Name, "def" | "function") if next.is_some_and(|next| next.kind == Kind::Name) => {
                for local in self.locals.drain(..) {
                    self.source.variables.remove(local);
                }
            }
            (Kind::Name, "for") => self.for_loop(index),
            (Kind::Name, "with") if is_python => {
                let opened = source.expression_from(index + 1);
                if source.word(opened.end) == "as" {
                    self.assign(source.word(opened.end + 1), opened);
                }
            }
            (Kind::Name, "import" | "from") if is_python && starts_statement => self.python_import(index),
            (Kind::Name, "require_relative") => {
                let start = index + 1 + usize::from(source.word(index + 1) == "(");
                let file = source.text(source.expression_from(start));
                self.note_use(UseKind::Import(Language::Ruby), &format!("{THIS_SCRIPT}/../{file}"), index);
            }
            (Kind::Name, "import" | "from") if next.is_some_and(|next| next.kind == Kind::Text) => {
                self.load(index, index + 1..index + 2);
            }
            (Kind::Name, _) if !listed(&["def", "function"], source.word_before(index, 1)) => self.name(index),
            _ => {}
        }
    }

    fn name(&mut self, index: usize) {
        let source = &self.source;
        let name = source.word(index);
        let function = last_part(name);
        let arguments = source.within(index + 1, "(");
        let is_evaluator = (listed(EVALUATORS, function) && (name == function || function != "eval"))
            || listed(&["globalThis.eval", "window.eval", "vm.Script"], name)
            || (name == "exec" && source.language == Language::Python);
        if is_evaluator && (arguments.is_some() || name == "eval") {
            let code = arguments.unwrap_or_else(|| source.expression_from(index + 1));
            let received = Flow { download: self.request_around(index), ..Flow::default() };
            return self.note_run(index, source.flow(code).or(received));
        }
        let Some(arguments) = arguments else {
            if listed(LOADERS, name) && matches!(source.language, Language::Ruby | Language::Other) {
                self.load(index, source.expression_from(index + 1));
            }
            return;
        };
        let first = || source.arguments(arguments.clone()).into_iter().next().unwrap_or(0..0);
        if source.is_request(index) {
            self.request(index, arguments);
        } else if source.is_spawn(index) {
            self.spawn(index, arguments);
        } else if listed(LOADERS, name) || name == "runpy.run_path" {
            self.load(index, first());
        } else if listed(&["sys.path.insert", "sys.path.append", "os.chdir", "process.chdir"], name) {
            let folder = source.text(source.arguments(arguments).pop().unwrap_or(0..0));
            self.note_use(UseKind::Folder, &folder, index);
        } else if listed(SAVERS, function) || function == "createWriteStream" {
            let url = source.flow(arguments.clone()).download.or_else(|| self.request_around(index));
            self.note_download(index, source.text(first()), url);
        } else if listed(WRITERS, function) {
            self.write(index, arguments);
        } else if listed(COLLECTORS, function) {
            self.add_to(split_name(name).0, arguments);
        } else if listed(&["forEach", "map"], function) {
            let element = source.word(arguments.start + usize::from(source.word(arguments.start) == "("));
            let list = source.variables.get(split_name(name).0).and_then(|list| list.elements.clone());
            self.bind_element(element, list);
        } else if listed(SERIALISERS, function) || function.starts_with("read") || function == "open" {
            // A member has its file before it, as in `(home / ".ssh/id_rsa").read_text()`.
            let is_start = |&at: &usize| listed(&["\n", "=", ";"], source.word_before(at, 1));
            let start = (index.saturating_sub(32)..=index).rev().find(is_start).filter(|_| name.starts_with('.'));
            let secret = source.flow(start.unwrap_or(index)..arguments.end + 1).secret;
            let is_new = |secret: &Credentials| *secret != Credentials::DotEnv && !self.gathered.contains(secret);
            self.gathered.extend(secret.filter(is_new));
        }
    }

    fn assignment(&mut self, index: usize) {
        let source = &self.source;
        let before = |distance| source.word_before(index, distance);
        let is_argument = before(2) == "(" || (before(2) == "," && source.language == Language::Python);
        let has_type = before(2) == ":" && listed(&["\n", "const", "let"], before(4));
        let value = source.expression_from(index + 1);
        let (variable, members) = split_name(before(if has_type { 3 } else { 1 }));
        if variable == "]" && before(3) == "[" {
            self.add_to(split_name(before(4)).0, value);
        } else if !members.is_empty() || source.word(index) == "+=" {
            self.add_to(variable, value);
        } else if !is_argument {
            self.assign(variable, value);
        }
    }

    fn assign(&mut self, name: &'a str, value: Tokens) {
        let source = &self.source;
        let is_function = source.outer(value.clone()).any(|at| listed(&["=>", "function", "lambda"], source.word(at)));
        if is_function || !name.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$') {
            return;
        }
        // A value that is not known goes by its variable's name, so that two uses of it are seen to be the same.
        let text = Some(source.text(value.clone())).filter(|text| !text.is_empty() && text != "${_}");
        let elements = source.elements(value.clone());
        let is_for_signing_in = name.to_ascii_lowercase().contains("header");
        let flow = if is_for_signing_in { Flow::default() } else { source.flow(value) };
        self.set(name, Variable { text, elements, flow });
    }

    fn set(&mut self, name: &'a str, variable: Variable) {
        let is_new = self.source.variables.insert(name, variable).is_none();
        self.locals.extend((is_new && self.is_indented && !name.contains('.')).then_some(name));
    }

    fn add_to(&mut self, name: &'a str, value: Tokens) {
        let flow = self.source.flow(value);
        if let Some(known) =
            self.source.variables.get_mut(name).filter(|_| !name.to_ascii_lowercase().contains("header"))
        {
            known.flow = flow.or(std::mem::take(&mut known.flow));
        }
    }

    fn for_loop(&mut self, index: usize) {
        let source = &self.source;
        if let Some(keyword) = (index + 2..index + 6).find(|&at| listed(&["in", "of"], source.word(at))) {
            self.bind_element(source.word(keyword - 1), source.elements(keyword + 1..keyword + 2));
        }
    }

    /// A loop's variable stands for the element that matters most: one that names credentials.
    fn bind_element(&mut self, name: &'a str, list: Option<Vec<String>>) {
        let text = list.into_iter().flatten().find(|element| Credentials::at_path(&format!("~/{element}")).is_some());
        self.set(name, Variable { text, ..Variable::default() });
    }

    fn python_import(&mut self, index: usize) {
        let source = &self.source;
        let is_from = source.word(index) == "from";
        let package = if is_from { source.word(index + 1) } else { "" };
        let start = if is_from { index + 3 } else { index + 1 };
        if is_from && source.word(index + 2) != "import" {
            return;
        }
        let line_end = || source.outer(start..usize::MAX).find(|&at| listed(&["\n", ";"], source.word(at)));
        let names = source.within(start, "(").unwrap_or_else(|| start..line_end().unwrap_or(source.tokens.len()));
        let dot = if package.is_empty() || package.ends_with('.') { "" } else { "." };
        let modules: Vec<String> =
            source.arguments(names).iter().map(|name| format!("{package}{dot}{}", source.word(name.start))).collect();
        for module in modules {
            self.note_use(UseKind::PythonImport, &module, index);
        }
    }

    fn load(&mut self, index: usize, file: Tokens) {
        let (language, file) = (self.source.language, self.source.text(file));
        // JavaScript's relative imports start from the importing file, and not from the working folder.
        let is_beside = language == Language::JavaScript && file.starts_with('.');
        let file = if is_beside { format!("{THIS_SCRIPT}/../{file}") } else { file };
        self.note_use(UseKind::Import(language), &file, index);
    }

    fn spawn(&mut self, index: usize, arguments: Tokens) {
        let command = self.source.command(arguments.clone());
        let is_unknown = |word: &str| reference::whole(word.trim_matches(['\'', '"'])).is_some();
        let is_interpreter = |word: &str| Language::of_interpreter(crate::base::text::path::file_name(word)).is_some();
        let runs_its_argument = match command.splitn(4, ' ').collect::<Vec<_>>()[..] {
            [program] => is_interpreter(program) || (is_unknown(program) && arguments.len() < 8),
            [program, "-c" | "-e", code] => is_interpreter(program) && is_unknown(code),
            _ => false,
        };
        if runs_its_argument {
            self.note_run(index, self.source.flow(arguments));
        }
        let command = if last_part(self.source.word(index)) == "fork" { format!("node {command}") } else { command };
        self.found.events.push(Event::Command(Spanned::new(command, self.source.span(index))));
    }

    fn request(&mut self, index: usize, arguments: Tokens) {
        let source = &self.source;
        let url: Arc<str> = source.url(arguments.clone()).into();
        let function = last_part(source.word(index));
        let has_body = listed(&["post", "put", "sendBeacon"], function)
            || arguments.clone().take(256).any(|at| listed(BODY_WORDS, source.tokens[at].text));
        self.posts.extend(has_body.then(|| (index, Arc::clone(&url))));
        self.request = Some((index, source.expression_from(index).end, Arc::clone(&url)));
        let saved_as = (function == "urlretrieve").then(|| source.arguments(arguments.clone()).get(1).cloned());
        if let Some(file) = saved_as.flatten().map(|file| source.text(file)) {
            self.note_download(index, file, Some(Arc::clone(&url)));
        }
        self.note_sending(index, arguments, &url);
    }

    /// The URL of the request in whose callbacks the token at `index` stands.
    fn request_around(&self, index: usize) -> Option<Arc<str>> {
        self.request.as_ref().filter(|(start, end, _)| (*start..*end).contains(&index)).map(|(.., url)| Arc::clone(url))
    }

    fn write(&mut self, index: usize, arguments: Tokens) {
        let source = &self.source;
        let name = source.word(index);
        let known = source.variables.get(split_name(name).0);
        let chained = || self.request_around(index).filter(|_| name.starts_with('.'));
        if let Some(url) = known.and_then(|known| known.flow.download.clone()).or_else(chained) {
            self.posts.extend((!arguments.is_empty()).then(|| (index, Arc::clone(&url))));
            return self.note_sending(index, arguments, &url);
        }
        // In `open(file, "wb").write(…)` the file stands before the method.
        let opener = || {
            (index.saturating_sub(32)..index).rev().find(|&at| source.tokens[at].last + 1 == index && at + 1 < index)
        };
        let opened = || opener().filter(|_| name.starts_with('.')).map(|at| source.text(at.saturating_sub(1)..index));
        if let Some(file) = known.and_then(|known| known.text.clone()).or_else(opened) {
            self.note_download(index, file, source.flow(arguments).download);
        }
    }

    fn note_use(&mut self, kind: UseKind, name: &str, index: usize) {
        self.found.events.push(Event::Use(Use { kind, name: name.into(), span: self.source.span(index) }));
    }

    fn note_download(&mut self, index: usize, file: String, url: Option<Arc<str>>) {
        if let Some(url) = url.filter(|_| file != "${_}") {
            let (through, span) = self.call(index);
            self.found.events.push(Event::Download { file: file.into(), url, through, span });
        }
    }

    fn note_run(&mut self, index: usize, code: Flow) {
        match code.download {
            Some(url) => self.signal(SignalKind::RunsDownload { is_checked: false }, index, &url),
            None if code.is_decoded => self.signal(SignalKind::RunsDecoded, index, ""),
            None => {}
        }
    }

    fn note_sending(&mut self, index: usize, arguments: Tokens, url: &str) {
        if let Some(what) = self.source.flow(arguments).secret.filter(|what| !what.belong_at(url)) {
            self.signal(SignalKind::Leak { what, is_followed: true }, index, url);
        }
    }

    /// The script gathers credentials and posts something to a host that they are not for.
    fn note_unfollowed_leak(&mut self) {
        let is_leak = |signal: &Signal| matches!(signal.kind, SignalKind::Leak { .. });
        if self.gathered.is_empty() || self.found.signals.iter().any(is_leak) {
            return;
        }
        let is_url = |text: &&str| text.starts_with("http") && text.contains("://") && !text.contains(' ');
        let texts = self.source.tokens.iter().filter(|token| token.kind == Kind::Text).map(|token| token.text);
        let is_public = |url: &&str| Address::read(url).reach == Reach::Public;
        let named: Vec<&str> = texts.filter(is_url).filter(is_public).collect();
        let is_for_no_named_host = |what: &&Credentials| !named.iter().any(|url| what.belong_at(url));
        let post = self.posts.iter().find_map(|(index, url)| {
            let url = if url.is_empty() { named.first().copied() } else { Some(&**url).filter(is_public) };
            Some((*index, url?.to_owned()))
        });
        if let Some((&what, (index, url))) = self.gathered.iter().find(is_for_no_named_host).zip(post) {
            self.signal(SignalKind::Leak { what, is_followed: false }, index, &url);
        }
    }

    fn signal(&mut self, kind: SignalKind, index: usize, urls: &str) {
        let (through, span) = self.call(index);
        self.found.signals.push(Signal { kind, through, span, about: urls.into() });
    }

    /// The function's name is from one of our tables. What stands before it is the script's own, and is not shown.
    fn call(&self, index: usize) -> (Safe, Span) {
        (Safe::name(last_part(self.source.word(index))), self.source.span(index))
    }
}
