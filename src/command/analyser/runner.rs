//! Follows the command line of a runner, an interpreter or a wrapper to what it starts.

use super::{Analyser, Call, Next, bridge, container};
use crate::base::text::{Safe, listed, path};
use crate::command::command_line::OPERATORS;
use crate::command::options::Place;
use crate::command::package::Location;
use crate::command::programs::{self, Operand};
use crate::command::syntax::Dialect;
use crate::command::word::Stream;
use crate::command::{Action, Ecosystem, Package, Role, RuntimeOption, RuntimeOptionKind, ScriptKind, Word};

/// With one of these a runner uses what is installed, and fetches nothing.
const NEVER_FETCH: &[&str] = &["--no-install", "--no", "--offline"];

impl Analyser<'_> {
    pub(super) fn follow(&mut self, mut call: Call<'_>) -> Next {
        call.scan.mark(call.words);
        self.note_options(&call);
        let options = call.row.options;
        let registries = call.scan.given.iter().filter(|given| options.names_registry(&given.name));
        self.registries.extend(registries.filter_map(|given| Some(given.value?.word(call.words))));
        for (kind, names) in
            [(RuntimeOptionKind::NodeOptions, options.node_options), (RuntimeOptionKind::Shell, options.script_shell)]
        {
            let given = call.scan.given.iter().filter(|given| listed(names, &given.name));
            self.runtime_options.extend(given.filter_map(|given| {
                Some(RuntimeOption { kind, name: Safe::name(&given.name), value: given.value?.word(call.words) })
            }));
        }
        for place in call.scan.values(options.dependency) {
            self.package(&mut call, place, Ecosystem::PyPi, Action::Dependency);
        }
        if let Some(&place) = call.scan.values(options.inline).first() {
            return self.inline(&mut call, place);
        }
        if let Some(&place) = call.scan.values(options.script).first() {
            let is_tool_as_module = place.start == 0 && listed(&["pipx", "uv"], &call.words[place.index].text);
            let kind = if place.start == 0 { call.row.option_names } else { ScriptKind::File };
            return if is_tool_as_module { Next::At(place.index) } else { self.named_script(&mut call, place, kind) };
        }
        match (call.row.operand, call.operand()) {
            (Operand::Package(ecosystem), _) => self.runner(call, ecosystem),
            (Operand::ProjectPackage, _) => self.runner(call, Ecosystem::Npm),
            _ if call.scan.has(options.shell) => self.shell_option(&mut call),
            (Operand::Code, operand) => self.code(call, operand),
            (Operand::Image, Some(place)) => container::follow(self, call, place),
            (Operand::Container, Some(place)) => {
                container::read_options(self, &mut call, place);
                self.file(&mut call, place)
            }
            (Operand::Inline, Some(place)) => self.inline(&mut call, place),
            (Operand::Task, Some(place)) => self.file(&mut call, place),
            (Operand::Command(own), Some(place)) => self.wrapped(call, place.index + own),
            (Operand::CommandAfter(markers), _) => match call.words.iter().position(|word| listed(markers, &word.text))
            {
                Some(marker) => Next::At(marker + 1),
                None => Next::Unknown,
            },
            (_, None) => Next::Unknown,
        }
    }

    fn wrapped(&mut self, mut call: Call<'_>, start: usize) -> Next {
        let is_lookup = call.program.as_str() == "command" && call.scan.has(&["-v", "-V"]);
        let Some(rest) = call.words.get_mut(start..).filter(|rest| !rest.is_empty() && !is_lookup) else {
            return Next::Done(None);
        };
        // Without `--exec`, wsl hands its command line to the Linux user's shell.
        let needs_shell = |word: &Word| listed(OPERATORS, &word.text) || word.text.starts_with("$(");
        if call.program.as_str() == "wsl" && (rest[0].text.contains(' ') || rest.iter().any(needs_shell)) {
            return Next::Done(self.script(rest, Dialect::Posix, call.input));
        }
        if call.program.as_str() == "uv" && (rest[0].text.ends_with(".py") || rest[0].text.contains("://")) {
            return self.code(call, Some(Place::whole(start)));
        }
        if let Some(&place) = call.scan.values(call.row.options.package).first() {
            let ecosystem = if call.program.as_str() == "uv" { Ecosystem::PyPi } else { Ecosystem::Npm };
            self.package(&mut call, place, ecosystem, Action::Dependency);
        }
        Next::At(start)
    }

    fn shell_option(&mut self, call: &mut Call<'_>) -> Next {
        let mut output = None;
        for place in call.scan.values(call.row.options.shell) {
            output = self.script_at(call.words, place, &call.program, call.input);
        }
        Next::Done(output)
    }

    fn inline(&mut self, call: &mut Call<'_>, place: Place) -> Next {
        call.words[place.index].role = Role::Opaque;
        let code = &call.words[place.index];
        if !self.feed(code.taint.as_ref(), &call.program) {
            self.step(&call.program, code, Action::Inline);
        }
        Next::Done(None)
    }

    fn file(&mut self, call: &mut Call<'_>, place: Place) -> Next {
        self.named_script(call, place, call.row.operand_names)
    }

    fn named_script(&mut self, call: &mut Call<'_>, place: Place, kind: ScriptKind) -> Next {
        if place.start == 0 {
            call.words[place.index].role = Role::File;
        }
        let word = Word { role: Role::File, ..place.word(call.words) };
        if !self.feed(word.taint.as_ref(), &call.program) {
            self.step(&call.way_to(place), &word, Action::Script(kind));
        }
        Next::Arguments(place.index + 1)
    }

    fn code(&mut self, mut call: Call<'_>, operand: Option<Place>) -> Next {
        let mut values = call.scan.given.iter().filter_map(|given| given.value).chain(operand);
        if let Some(place) = values.find(|place| call.words[place.index].text[place.start..].starts_with("data:")) {
            return self.inline(&mut call, place);
        }
        let Some(place) = operand.filter(|place| !listed(&["-", "/dev/stdin"], &call.words[place.index].text)) else {
            return match call.input {
                Some(Stream::Literal(code)) => self.finish(&call.program, code, Action::Inline),
                Some(Stream::File(file)) => self.finish(&call.program, file, Action::Script(ScriptKind::File)),
                _ if self.feed(call.input, &call.program) => Next::Done(None),
                _ => Next::Unknown,
            };
        };
        let text = &call.words[place.index].text;
        let ecosystem = if text.starts_with("jsr:") { Ecosystem::Jsr } else { Ecosystem::Npm };
        if text.starts_with("npm:") || text.starts_with("jsr:") || text.contains("://") {
            return self.fetched(call, place, place, ecosystem);
        }
        self.file(&mut call, place)
    }

    fn runner(&mut self, mut call: Call<'_>, ecosystem: Ecosystem) -> Next {
        let named = call.scan.values(call.row.options.package);
        let has_script = call.scan.has(call.row.options.shell);
        let operand = call.operand().filter(|_| !has_script);
        // `npx -p typescript node -e …` runs no program of that package.
        let runs_other =
            has_script || operand.is_some_and(|place| programs::is_launcher(&call.words[place.index].program()));
        let dependencies = if runs_other { named.as_slice() } else { named.get(1..).unwrap_or_default() };
        for &place in dependencies {
            self.package(&mut call, place, ecosystem, Action::Dependency);
        }
        match (named.first(), operand) {
            (_, None) if has_script => self.shell_option(&mut call),
            (Some(_), Some(operand)) if runs_other => Next::At(operand.index),
            (Some(&package), Some(operand)) => {
                call.words[operand.index].role = Role::File;
                self.fetched(call, package, operand, ecosystem)
            }
            (Some(&package), None) | (None, Some(package)) => self.fetched(call, package, package, ecosystem),
            (None, None) => Next::Unknown,
        }
    }

    /// `place` names the package and `program` its program; they are often the same word.
    fn fetched(&mut self, mut call: Call<'_>, place: Place, program: Place, ecosystem: Ecosystem) -> Next {
        let package = Package::parse(ecosystem, &place.word(call.words).text);
        let arguments = program.index.max(call.scan.next.saturating_sub(1)) + 1;
        if package.location == Location::Path {
            return self.file(&mut call, place);
        }
        let is_registered = package.location == Location::Registry;
        if is_registered && programs::is_bridge(&package.name) && bridge::has_target(&call.words[arguments..]) {
            self.package(&mut call, place, ecosystem, Action::Dependency);
            return bridge::follow(self, &Safe::name(&package.name), call.words, arguments);
        }
        if is_registered && (programs::is_interpreter(&package.name) || package.name == "cross-env") {
            self.package(&mut call, place, ecosystem, Action::Dependency);
            return Next::As(program.index, package.name);
        }
        self.package(&mut call, place, ecosystem, Action::Package);
        Next::Arguments(arguments)
    }

    fn package(&mut self, call: &mut Call<'_>, place: Place, ecosystem: Ecosystem, action: fn(Package) -> Action) {
        let mut word = place.word(call.words);
        let mut package = Package::parse(ecosystem, &word.text);
        if package.location == Location::Path || path::is_explicit(&word.text) {
            return;
        }
        if ecosystem == Ecosystem::NuGet {
            package.take_version_option(call.words);
        }
        package.prefers_installed = matches!(call.row.operand, Operand::ProjectPackage);
        package.is_fetched &= !(ecosystem == Ecosystem::Npm && call.scan.has(NEVER_FETCH));
        call.name(place, &package.shown, &package.unversioned());
        word.role = Role::Named { shown: package.shown.clone(), unversioned: package.unversioned().into() };
        self.step(&call.program, &word, action(package));
    }
}
