//! Notes the files, package scripts, targets and services that each command may run.

use std::sync::Arc;

use super::{Analyser, Call, HOUSEKEEPING};
use crate::base::text::{Span, Words, listed, path};
use crate::command::{Action, Ecosystem, Language, ScriptKind, Use, UseKind, Word, programs};

const FOLDER_COMMANDS: &[&str] = &["cd", "pushd", "chdir", "set-location", "push-location"];
const FOLDER_OPTIONS: &[&str] =
    &["--directory", "--cwd", "--dir", "--prefix", "--project", "-C", "--chdir", "--workdir", "--workspace"];
/// Options of Node.js and its kin that load a file before the script.
const PRELOAD_OPTIONS: &[&str] = &["-r", "--require", "--import", "--loader", "--experimental-loader", "--preload"];
/// Variables whose value is a file that a program loads when it starts.
const STARTUP_FILES: &[(&str, Language)] = &[
    ("BASH_ENV", Language::Shell),
    ("CLAUDE_CODE_SHELL_PREFIX", Language::Shell),
    ("PYTHONSTARTUP", Language::Python),
];

const PYTHON_RUNNERS: &[&str] = &["uv", "uvx", "poetry", "pdm", "hatch", "rye", "pipenv"];
const PACKAGE_MANAGERS: &[&str] = &["npm", "pnpm", "yarn", "bun"];
const INSTALL_COMMANDS: &[&str] = &["install", "i", "ci", "add"];
/// The scripts that an installation runs. Each has its `pre` and `post` too.
const INSTALL_SCRIPTS: &[&str] = &["install", "prepare"];
const MAKEFILES: Words = &["GNUmakefile", "makefile", "Makefile"];
const RECIPE_RUNNERS: &[(&str, Words)] =
    &[("make", MAKEFILES), ("gmake", MAKEFILES), ("just", &["justfile", "Justfile", ".justfile"])];
const COMPOSE_FILES: Words = &[
    "compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml", "compose.override.yaml",
    "compose.override.yml", "docker-compose.override.yaml", "docker-compose.override.yml",
];
const FILE_OPTIONS: &[&str] = &["-f", "--file", "--makefile", "--justfile"];
/// Other options of those tools that take a value, which is then no operand.
const VALUED_OPTIONS: &[&str] = &[
    "--filter", "-F", "-w", "--loglevel", "--reporter", "-p", "--project-name", "--profile", "--env-file", "-e",
    "--env", "-v", "--volume", "--name", "-u", "--user", "--entrypoint",
];
const MOST_OPERANDS: usize = 64;

/// The arguments of a task runner, sorted by what they are.
#[derive(Default)]
struct TaskArguments {
    files: Vec<String>,
    operands: Vec<(Arc<str>, Span)>,
}

impl Analyser<'_> {
    pub(super) fn note_use(&mut self, kind: UseKind, name: Arc<str>, span: Span) {
        if matches!(kind, UseKind::Program | UseKind::Script(_) | UseKind::Import(_)) {
            self.note_run(&name, kind == UseKind::Program);
        }
        self.trace.uses.push(Use { kind, name, span });
    }

    fn note_word(&mut self, kind: UseKind, word: &Word) {
        let name = self.value(word);
        let is_in_loop = |first: &&Arc<str>| word.text.contains('$') && !first.is_empty() && name.contains(&***first);
        let others: Vec<Arc<str>> = self.last_loop.first().filter(is_in_loop).map_or_else(Vec::new, |first| {
            let (before, after) = name.rsplit_once(&**first).unwrap_or_default();
            self.last_loop[1..].iter().map(|other| [before, other, after].concat().into()).collect()
        });
        for name in std::iter::once(name).chain(others) {
            self.note_use(kind.clone(), name, word.span);
        }
    }

    /// Called for each command, and again for the one behind each wrapper.
    pub(super) fn note_command(&mut self, program: &str, words: &[Word]) {
        let Some((first, arguments)) = words.split_first() else { return };
        self.language = Language::of_interpreter(program);
        let operand = arguments.iter().find(|word| !word.text.starts_with('-'));
        let is_known = listed(HOUSEKEEPING, program) || programs::is_launcher(program) || program == ".";
        if !is_known || first.text.contains(path::SEPARATORS) {
            self.note_word(UseKind::Program, first);
        }
        if let Some(folder) = operand.filter(|_| listed(FOLDER_COMMANDS, program)) {
            self.note_word(UseKind::Folder, folder);
        } else if let Some(file) = operand.filter(|_| listed(&["source", ".", "import-module"], program)) {
            let is_powershell = Language::of_extension(&file.text) == Some(Language::PowerShell);
            self.note_word(UseKind::Import(if is_powershell { Language::PowerShell } else { Language::Shell }), file);
        } else if let Some(file) = operand.filter(|_| listed(&["start", "start-process", "saps"], program)) {
            self.note_word(UseKind::Program, file);
        } else if listed(PACKAGE_MANAGERS, program) {
            self.note_package_manager(program, first, arguments);
        } else if let Some((_, usual)) = RECIPE_RUNNERS.iter().find(|(runner, _)| *runner == program) {
            let TaskArguments { files, mut operands } = self.task_arguments(arguments, usual);
            operands.retain(|(operand, _)| !operand.contains('=') && operand.parse::<u32>().is_err());
            operands.extend(operands.is_empty().then(|| ("".into(), first.span)));
            for (target, span) in operands {
                self.note_use(UseKind::Recipe { files: files.clone() }, target, span);
            }
        } else if program.ends_with("-compose") || operand.is_some_and(|word| &*word.text == "compose") {
            let TaskArguments { files, operands } = self.task_arguments(arguments, COMPOSE_FILES);
            let mut from_command = operands.into_iter().skip_while(|(word, _)| !listed(&["run", "exec", "up"], word));
            if let Some((_, command)) = from_command.next() {
                let (service, span) = from_command.next().unwrap_or(("".into(), command));
                self.note_use(UseKind::Service { files }, service, span);
            }
        } else if listed(&["run-s", "run-p", "npm-run-all"], program) {
            for (script, span) in self.task_arguments(arguments, &[]).operands {
                self.note_use(UseKind::PackageScript, script, span);
            }
        } else if !is_known {
            self.note_wrapped_script(arguments);
        }
    }

    /// A launcher of the project's own is often told which script to start: `node run.js hooks/format.js`.
    pub(super) fn note_arguments(&mut self, words: &[Word], start: usize) {
        let is_script = |word: &&Word| Language::of_extension(&word.text).is_some();
        if !self.is_file && words.get(start.wrapping_sub(1)).is_some_and(|runner| is_script(&runner)) {
            for word in words[start..].iter().take(MOST_OPERANDS).filter(is_script) {
                self.note_word(UseKind::File, word);
            }
        }
    }

    /// Wrappers are too many to list, so an interpreter and its script count among any program's arguments.
    fn note_wrapped_script(&mut self, arguments: &[Word]) {
        for pair in arguments.windows(2).take(MOST_OPERANDS) {
            let language = Language::of_extension(&pair[1].text);
            if let Some(language) = language.filter(|_| Language::of_interpreter(&pair[0].text) == language) {
                self.note_word(UseKind::Script(language), &pair[1]);
            }
        }
    }

    fn note_package_manager(&mut self, program: &str, first: &Word, arguments: &[Word]) {
        let mut operands = self.task_arguments(arguments, &[]).operands.into_iter();
        let (command, span) = operands.next().unwrap_or(("".into(), first.span));
        if listed(INSTALL_COMMANDS, &command) || (command.is_empty() && arguments.is_empty() && program == "yarn") {
            let runs_scripts = arguments.iter().all(|word| &*word.text != "--ignore-scripts");
            for script in INSTALL_SCRIPTS.iter().filter(|_| runs_scripts && operands.len() == 0) {
                self.note_use(UseKind::PackageScript, (*script).into(), span);
            }
        } else if program != "npm" || listed(&["start", "test", "t", "stop", "restart"], &command) {
            self.note_use(UseKind::PackageScript, if &*command == "t" { "test".into() } else { command }, span);
        }
    }

    /// Also notes each folder that an option names.
    fn task_arguments(&mut self, arguments: &[Word], usual_files: Words) -> TaskArguments {
        let mut found = TaskArguments::default();
        let mut rest = arguments.iter().take(MOST_OPERANDS);
        while let Some(word) = rest.next() {
            let value = self.value(word);
            if !value.starts_with('-') {
                found.operands.push((value, word.span));
                continue;
            }
            let (name, attached) = value.split_once('=').map_or((&*value, None), |(name, value)| (name, Some(value)));
            if ![FOLDER_OPTIONS, FILE_OPTIONS, VALUED_OPTIONS].iter().any(|options| listed(options, name)) {
                continue;
            }
            match attached.map(Arc::from).or_else(|| rest.next().map(|next| self.value(next))) {
                Some(folder) if listed(FOLDER_OPTIONS, name) => self.note_use(UseKind::Folder, folder, word.span),
                Some(file) if listed(FILE_OPTIONS, name) => found.files.push(file.to_string()),
                _ => {}
            }
        }
        if found.files.is_empty() {
            found.files = usual_files.iter().map(|file| (*file).to_owned()).collect();
        }
        found
    }

    /// What the options of a program from the table say of its folder, and of files that it loads first.
    pub(super) fn note_options(&mut self, call: &Call<'_>) {
        for place in call.scan.values(FOLDER_OPTIONS) {
            self.note_word(UseKind::Folder, &place.word(call.words));
        }
        if listed(PYTHON_RUNNERS, call.program.as_str())
            && let Some(place) = call.operand().filter(|_| call.program.as_str() != "uvx" || call.scan.has(&["--from"]))
        {
            self.note_word(UseKind::PythonProgram, &place.word(call.words));
        }
        if let Some(language @ (Language::JavaScript | Language::Ruby)) = self.language {
            for place in call.scan.values(PRELOAD_OPTIONS) {
                self.note_word(UseKind::Import(language), &place.word(call.words));
            }
        }
        for place in call.scan.values(call.row.options.node_options) {
            self.note_variable("NODE_OPTIONS", &place.word(call.words));
        }
    }

    pub(super) fn note_variable(&mut self, name: &str, value: &Word) {
        self.trace.uses.extend(Use::of_variable(name, &self.value(value), value.span));
    }

    pub(super) fn note_step(&mut self, word: &Word, action: &Action) {
        let language = self.language.or_else(|| Language::of_extension(&word.text));
        match (action, language) {
            (Action::Script(ScriptKind::PythonModule), _) => self.note_word(UseKind::PythonModule, word),
            (Action::Script(ScriptKind::PackageScript), _) => {
                self.note_word(UseKind::PackageScript, word);
                // `bun run` takes a file as well.
                self.language.into_iter().for_each(|language| self.note_word(UseKind::Script(language), word));
            }
            (Action::Script(_) | Action::ShellScript, Some(language)) => {
                self.note_word(UseKind::Script(language), word)
            }
            (Action::Script(_), None) => self.note_word(UseKind::File, word),
            (Action::Inline, Some(language)) => self.note_use(UseKind::Inline(language), word.text.clone(), word.span),
            (Action::Package(package) | Action::Dependency(package), _)
                if package.ecosystem == Ecosystem::Npm && package.prefers_installed =>
            {
                self.note_use(UseKind::Package, package.name.as_str().into(), word.span);
            }
            _ => {}
        }
    }
}

impl Use {
    /// The files that a program loads because the variable `name` has this value.
    pub(crate) fn of_variable(name: &str, value: &str, span: Span) -> Vec<Self> {
        let import = |language, file: &str| Self { kind: UseKind::Import(language), name: file.into(), span };
        if !listed(&["NODE_OPTIONS", "BUN_OPTIONS"], name) {
            let files = STARTUP_FILES.iter().filter(|(variable, _)| *variable == name);
            return files.map(|(_, language)| import(*language, value)).collect();
        }
        let words: Vec<&str> = value.split([' ', '=', '"']).filter(|word| !word.is_empty()).collect();
        let preloads = words.windows(2).filter(|pair| listed(PRELOAD_OPTIONS, pair[0]));
        preloads.map(|pair| import(Language::JavaScript, pair[1])).collect()
    }
}
