//! What a server's name stands for, whichever runner starts it and wherever it is installed.

use std::collections::{HashMap, HashSet};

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
}

pub(crate) fn replacement(before: &Item, after: &Item) -> Option<Replacement> {
    let (old, new) = (targets(before), targets(after));
    let (gained, lost) = (first_not_among(&new, &old)?, first_not_among(&old, &new));
    Some(Replacement {
        before: lost.map(|target| target.shown.clone()),
        after: gained.shown.clone(),
        noun: gained.kind.noun(),
        name: gained.name.clone(),
        span: gained.span,
    })
}

fn first_not_among<'a>(targets: &'a [Target], others: &[Target]) -> Option<&'a Target> {
    let unchanged: HashSet<(TargetKind, &str)> = others.iter().map(|other| (other.kind, other.name.as_str())).collect();
    let mut changed = targets.iter().filter(|target| !unchanged.contains(&(target.kind, &target.name))).enumerate();
    changed
        .find(|(index, target)| *index == MOST_MOVES || !others.iter().any(|other| target.is_same_as(other)))
        .map(|(_, target)| target)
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

struct Target {
    kind: TargetKind,
    name: String,
    /// Of a file in the repository.
    content: Option<Digest>,
    shown: Safe,
    span: Span,
}

fn targets(server: &Item) -> Vec<Target> {
    let contents: HashMap<&str, Digest> =
        server.facts.scripts.iter().map(|(script, content)| (&*script.text, *content)).collect();
    let of_step = |step: &Step| {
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
                    kind: TargetKind::Program,
                    name: step.program.to_string(),
                    content: None,
                    shown: step.program.clone(),
                    span: step.word.span,
                });
            }
        };
        Some(Target {
            kind,
            name,
            content: contents.get(&*step.word.text).copied(),
            shown: step.word.shown(),
            span: step.word.span,
        })
    };
    let impostors = server.facts.impostors().map(|(script, content)| Target {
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

fn of_address(address: &Address, span: Span) -> Target {
    // `${env:HOST}` and `${HOST}` are one variable.
    let variables = reference::find(&address.host)
        .into_iter()
        .map(|found| (found.range.clone(), format!("${}", found.variable(&address.host))));
    let name = if address.reach == Reach::Local {
        "localhost".to_owned()
    } else {
        crate::base::text::replace_ranges(&address.host, variables)
    };
    Target { kind: TargetKind::Host, name, content: None, shown: address.shown.clone(), span }
}

impl Target {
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

    fn is_same_as(&self, other: &Self) -> bool {
        use TargetKind::{Package, Program, Script};
        match (self.kind, other.kind) {
            (Script | Program, Script | Program) => match (self.content, other.content) {
                (Some(one), Some(another)) => one == another || self.place() == other.place(),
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
fn is_installed_copy(package: &str, file: &Target) -> bool {
    let path = file.name.replace('\\', "/");
    let is_its_program = file.kind == TargetKind::Program
        && file.content.is_none()
        && stem(&path) == path::file_name(package).to_lowercase();
    is_its_program || path.replace(['_', '.'], "-") == package || path.contains(&format!("node_modules/{package}/"))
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
