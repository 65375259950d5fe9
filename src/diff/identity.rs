//! What a server's name stands for, whichever runner starts it and wherever it is installed.

use std::collections::{HashMap, HashSet};

use super::kinship::{Kinship, differs_by_tag, is_helper, is_same_site};
use crate::base::address::{Address, Reach};
use crate::base::secret::mask_path;
use crate::base::text::{Digest, Safe, Span, listed, path, reference};
use crate::command::{Action, Ecosystem, Step};
use crate::model::Item;

/// A script with one of these names is known by its folder.
const COMMON_FILES: &[&str] = &[
    "index", "main", "server", "cli", "app", "run", "start", "mcp", "mcp-server", "mcp_server", "stdio", "__main__",
    "__init__",
];
/// These folders say nothing of which script it is.
const COMMON_FOLDERS: &[&str] = &[
    ".", "..", "~", "dist", "src", "build", "lib", "bin", "out", "target", "release", "debug", "tools", "scripts",
    "esm", "cjs",
];

/// Each target that moved is compared with all the others, so past this many one counts as replaced.
const MOST_MOVES: usize = 64;

/// Nobody has read a script of this many bytes.
const HUGE_SCRIPT: usize = 1_000_000;

/// A name now stands for something that it did not.
pub(crate) struct Replacement {
    /// What it stood for, if the new thing took that one's place.
    pub(crate) before: Option<Safe>,
    pub(crate) after: Safe,
    /// "package", "host".
    pub(crate) noun: &'static str,
    /// Free of versions and secrets.
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) kinship: Kinship,
}

/// Each thing that `after` stands for and `before` did not, in the order in which they run.
pub(crate) fn replacements(before: &Item, after: &Item) -> Vec<Replacement> {
    let (old, new) = (targets(before), targets(after));
    let (gained, lost) = (not_among(&new, &old), not_among(&old, &new));
    let replacement = |(index, target): (usize, &&Target<'_>)| {
        // What follows the last one that is compared goes unseen, so that one cannot be taken lightly.
        let kinship = if index == MOST_MOVES { Kinship::Stranger } else { target.kinship(&old, before, after) };
        let alike = lost.iter().find(|old| old.kind == target.kind);
        Replacement {
            before: alike.or(lost.first()).filter(|_| kinship != Kinship::Helper).map(|old| old.shown.clone()),
            after: target.shown.clone(),
            noun: target.kind.noun(),
            name: target.name.clone(),
            span: target.span,
            kinship,
        }
    };
    gained.iter().enumerate().map(replacement).collect()
}

fn not_among<'a, 'i>(targets: &'a [Target<'i>], others: &[Target<'_>]) -> Vec<&'a Target<'i>> {
    let unchanged: HashSet<(TargetKind, &str)> = others.iter().map(|other| (other.kind, other.name.as_str())).collect();
    let changed = targets.iter().filter(|target| !unchanged.contains(&(target.kind, &target.name))).enumerate();
    changed
        .filter(|(index, target)| *index >= MOST_MOVES || !others.iter().any(|other| target.is_same_as(other)))
        .map(|(_, target)| target)
        .take(MOST_MOVES + 1)
        .collect()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TargetKind {
    Package(Ecosystem),
    Image,
    Host,
    Script,
    Program,
}

impl TargetKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Package(_) => "package",
            Self::Image => "image",
            Self::Host => "host",
            Self::Script => "script",
            Self::Program => "program",
        }
    }
}

/// What a target was read from.
enum Source<'a> {
    Step(&'a Step),
    Address(&'a Address),
    /// A file of the repository that goes by a runner's name.
    Impostor,
}

struct Target<'a> {
    source: Source<'a>,
    kind: TargetKind,
    name: String,
    /// Of a file in the repository.
    content: Option<Digest>,
    shown: Safe,
    span: Span,
}

fn targets<'a>(server: &'a Item) -> Vec<Target<'a>> {
    let contents: HashMap<&str, Digest> =
        server.facts.scripts.iter().map(|(script, content)| (&*script.text, *content)).collect();
    let of_step = |step: &'a Step| {
        let (kind, name) = match &step.action {
            Action::Dependency(_) | Action::Bridge(_) => return None,
            Action::Package(package) if package.name.starts_with('@') => {
                (TargetKind::Package(package.ecosystem), package.name.clone())
            }
            // A URL has its version in its path.
            Action::Package(package) => (
                TargetKind::Package(package.ecosystem),
                package
                    .name
                    .split_once('/')
                    .map_or(package.name.clone(), |(host, path)| format!("{host}/{}", unversioned(path))),
            ),
            Action::Image(image) => (TargetKind::Image, image.name.clone()),
            Action::Script(_) | Action::ShellScript => (TargetKind::Script, step.word.text.to_string()),
            Action::Program => (TargetKind::Program, step.word.text.to_string()),
            _ => {
                return Some(Target {
                    source: Source::Step(step),
                    kind: TargetKind::Program,
                    name: step.program.to_string(),
                    content: None,
                    shown: step.program.clone(),
                    span: step.word.span,
                });
            }
        };
        Some(Target {
            source: Source::Step(step),
            kind,
            name,
            content: contents.get(&*step.word.text).copied(),
            shown: step.word.shown(),
            span: step.word.span,
        })
    };
    let impostors = server.facts.impostors().map(|(script, content)| Target {
        source: Source::Impostor,
        kind: TargetKind::Program,
        name: script.text.to_string(),
        content: Some(*content),
        shown: mask_path(&script.text),
        span: script.span,
    });
    server
        .facts
        .steps()
        .filter_map(of_step)
        .chain(impostors)
        .chain(server.facts.addresses().map(|(address, span)| of_address(address, span)))
        .collect()
}

fn of_address(address: &Address, span: Span) -> Target<'_> {
    // `${env:HOST}` and `${HOST}` are one variable.
    let variables = reference::find(&address.host)
        .into_iter()
        .map(|found| (found.range.clone(), format!("${}", found.variable(&address.host))));
    let name = if address.reach == Reach::Local {
        "localhost".to_owned()
    } else {
        crate::base::text::replace_ranges(&address.host, variables)
    };
    Target {
        source: Source::Address(address),
        kind: TargetKind::Host,
        name,
        content: None,
        shown: address.shown.clone(),
        span,
    }
}

impl Target<'_> {
    /// `old` are the targets of `before`, and this is one of `after`.
    fn kinship(&self, old: &[Target<'_>], before: &Item, after: &Item) -> Kinship {
        let (is_kin, kinship) = match (&self.source, self.kind) {
            (Source::Impostor, _) => return Kinship::Stranger,
            (Source::Address(new), _) => {
                (before.facts.addresses().any(|(old, _)| is_same_site(old, new)), Kinship::SameSite)
            }
            (Source::Step(Step { action: Action::Package(package), .. }), _) if package.source.is_some() => {
                let is_other_tag = |old: &Target<'_>| old.kind == self.kind && differs_by_tag(&old.name, &self.name);
                (old.iter().any(is_other_tag), Kinship::OtherTag)
            }
            (Source::Step(Step { action: Action::Package(package), .. }), _) => (
                package.is_from_registry() && self.was_declared(before, after, package.is_declared),
                Kinship::DeclaredPackage,
            ),
            _ if self.content.is_some() => {
                // `./acme` in place of `acme` is meant to be taken for it.
                let borrows_name = old
                    .iter()
                    .any(|old| old.is_on_path() && old.content.is_none() && stem(&old.name) == stem(&self.name));
                let is_disguised = borrows_name && self.kind == TargetKind::Program;
                (
                    !is_disguised
                        && (after.facts.largest_script < HUGE_SCRIPT
                            || old.iter().any(|old| old.content == self.content)),
                    Kinship::ScriptOfTheRepository,
                )
            }
            (Source::Step(step), TargetKind::Program) if is_helper(after, step) => (true, Kinship::Helper),
            _ => (self.was_declared(before, after, true), Kinship::DeclaredPackage),
        };
        if is_kin { kinship } else { Kinship::Stranger }
    }

    /// `is_installed` says that the project's own copy runs, and not one that is fetched.
    fn was_declared(&self, before: &Item, after: &Item, is_installed: bool) -> bool {
        let package = match self.kind {
            TargetKind::Package(ecosystem) => Some((ecosystem, self.name.as_str())),
            _ => installed_package(&self.name).map(|name| (Ecosystem::Npm, name)),
        };
        package.is_some_and(|(ecosystem, name)| {
            let [old, new] = [before, after].map(|server| server.facts.declared.origin(ecosystem, name));
            // The same change could point the name at other code, and a name that is private to a workspace is anyone's in the registry.
            old.is_some_and(|old| new.is_none_or(|new| new == old) && (is_installed || old.is_registry()))
        })
    }

    fn is_on_path(&self) -> bool {
        self.kind == TargetKind::Program && !self.name.contains(path::SEPARATORS)
    }

    /// A file of the repository, however the way to it is spelt.
    fn place(&self) -> (Vec<&str>, String) {
        let folders = self
            .name
            .rsplit(path::SEPARATORS)
            .skip(1)
            .filter(|folder| *folder != "." && reference::whole(folder).is_none());
        (folders.filter(|folder| !listed(COMMON_FOLDERS, folder)).collect(), stem(&self.name))
    }

    fn is_same_as(&self, other: &Target<'_>) -> bool {
        use TargetKind::{Package, Program, Script};
        match (self.kind, other.kind) {
            (Script | Program, Script | Program) => match (self.content, other.content) {
                // A file that only moved keeps its name.
                (Some(one), Some(another)) => {
                    (one == another && path::file_name(&self.name) == path::file_name(&other.name))
                        || self.place() == other.place()
                }
                // A program from `PATH`, and a file of the repository with its name.
                (None, Some(_)) if self.is_on_path() => false,
                (Some(_), None) if other.is_on_path() => false,
                _ => is_same_file(&self.name, &other.name),
            },
            (Package(_), Script | Program) => is_installed_copy(&self.name, other),
            (Script | Program, Package(_)) => is_installed_copy(&other.name, self),
            (one, another) => one == another && self.name == other.name,
        }
    }
}

/// Whether a program or script is the package, installed: `node_modules/@acme/docs/dist/index.js`.
fn is_installed_copy(package: &str, file: &Target<'_>) -> bool {
    let path = file.name.replace('\\', "/");
    let is_its_program = file.kind == TargetKind::Program
        && file.content.is_none()
        && stem(&path) == path::file_name(package).to_lowercase();
    is_its_program || path.replace(['_', '.'], "-") == package || path.contains(&format!("node_modules/{package}/"))
}

/// The package that a path within the project's own `node_modules` leads into.
fn installed_package(path: &str) -> Option<&str> {
    let within = reference::leading(path).map_or(path, |root| path[root.range.end..].trim_start_matches('/'));
    let rest = within.trim_start_matches("./").strip_prefix("node_modules/").filter(|rest| !rest.contains(".."))?;
    let ends = rest.match_indices('/').map(|(at, _)| at).nth(usize::from(rest.starts_with('@')));
    rest.strip_prefix(".bin/").or_else(|| rest.get(..ends?))
}

fn is_same_file(one: &str, other: &str) -> bool {
    let name = stem(one);
    name == stem(other)
        && (!listed(COMMON_FILES, &name) || telling_folder(one).zip(telling_folder(other)).is_none_or(|(a, b)| a == b))
}

/// The file's name in lower case, without an extension: a build step turns `s.ts` into `s.js`.
fn stem(path: &str) -> String {
    let name = unversioned(&path::file_name(path).to_lowercase());
    match name.rsplit_once('.') {
        Some((stem, extension)) if listed(&["exe", "cmd", "bat", "js", "mjs", "cjs", "ts", "mts"], extension) => {
            stem.to_owned()
        }
        Some((stem, extension)) if listed(COMMON_FILES, stem) && listed(&["py", "rb", "php", "sh"], extension) => {
            stem.to_owned()
        }
        _ => name,
    }
}

fn telling_folder(path: &str) -> Option<String> {
    let mut folders = path.rsplit(path::SEPARATORS).skip(1).map(str::to_lowercase);
    folders.find(|folder| !folder.is_empty() && !listed(COMMON_FOLDERS, folder) && reference::whole(folder).is_none())
}

/// `srv-1.2.0.jar` as `srv.jar`.
fn unversioned(name: &str) -> String {
    let versions = name.match_indices(['-', '_', '@', '/']).filter_map(|(at, _)| {
        let rest = name[at + 1..].strip_prefix('v').unwrap_or(&name[at + 1..]);
        let version =
            rest[..rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len())].trim_end_matches('.');
        (version.contains('.') && !version.starts_with('.')).then(|| (at..name.len() - rest.len() + version.len(), ""))
    });
    crate::base::text::replace_ranges(name, versions)
}
