//! What a server's name stands for, whichever runner starts it and wherever it is installed.

use crate::address::{Address, Reach};
use crate::client::Server;
use crate::launch::{Action, Ecosystem, Step};
use crate::text::{Digest, Safe, Span, listed, path, reference};

/// A script with one of these names is known by its folder.
const COMMON_FILES: &str = "index main server cli app run start mcp mcp-server mcp_server stdio __main__ __init__";
/// These folders say nothing of which script it is.
const COMMON_FOLDERS: &str = ". .. ~ dist src build lib bin out target release debug tools scripts esm cjs";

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

pub(crate) fn replacement(before: &Server, after: &Server) -> Option<Replacement> {
    let (old, new) = (targets(before), targets(after));
    let gained = new.iter().find(|target| !old.iter().any(|other| target.is_same_as(other)))?;
    let lost = old.iter().find(|target| !new.iter().any(|other| target.is_same_as(other)));
    Some(Replacement {
        before: lost.map(|target| target.shown.clone()),
        after: gained.shown.clone(),
        noun: gained.kind.noun(),
        name: gained.name.clone(),
        span: gained.span,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Package(Ecosystem),
    Image,
    Host,
    Script,
    Program,
}

impl Kind {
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
    kind: Kind,
    name: String,
    /// Of a file in the repository.
    content: Option<Digest>,
    shown: Safe,
    span: Span,
}

fn targets(server: &Server) -> Vec<Target> {
    let contents: std::collections::HashMap<&str, Digest> =
        server.scripts.iter().map(|(script, content)| (&*script.text, *content)).collect();
    let of_step = |step: &Step| {
        let (kind, name) = match &step.action {
            Action::Dependency(_) | Action::Bridge(_) => return None,
            Action::Package(package) => (Kind::Package(package.ecosystem), package.name.clone()),
            Action::Image(image) => (Kind::Image, image.name.clone()),
            Action::Script | Action::ShellScript => (Kind::Script, step.word.text.to_string()),
            Action::Program => (Kind::Program, step.word.text.to_string()),
            _ => {
                return Some(Target {
                    kind: Kind::Program,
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
    server
        .steps()
        .filter_map(of_step)
        .chain(server.addresses().map(|(address, span)| of_address(address, span)))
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
        crate::text::replace_ranges(&address.host, variables)
    };
    Target { kind: Kind::Host, name, content: None, shown: address.shown.clone(), span }
}

impl Target {
    fn is_same_as(&self, other: &Self) -> bool {
        use Kind::{Package, Program, Script};
        match (self.kind, other.kind) {
            (Script | Program, Script | Program) => {
                (self.content.is_some() && self.content == other.content) || is_same_file(&self.name, &other.name)
            }
            (Package(_), Script | Program) => is_installed_copy(&self.name, other),
            (Script | Program, Package(_)) => is_installed_copy(&other.name, self),
            (one, another) => one == another && self.name == other.name,
        }
    }
}

/// Whether a program or script is the package, installed: `node_modules/@acme/docs/dist/index.js`.
fn is_installed_copy(package: &str, file: &Target) -> bool {
    let path = file.name.replace('\\', "/");
    let is_its_program =
        file.kind == Kind::Program && file.content.is_none() && stem(&path) == path::file_name(package).to_lowercase();
    is_its_program || path.replace(['_', '.'], "-") == package || path.contains(&format!("node_modules/{package}/"))
}

fn is_same_file(one: &str, other: &str) -> bool {
    let name = stem(one);
    name == stem(other)
        && (!listed(COMMON_FILES, &name) || telling_folder(one).zip(telling_folder(other)).is_none_or(|(a, b)| a == b))
}

/// The file's name in lower case, without an extension: a build step turns `s.ts` into `s.js`.
fn stem(path: &str) -> String {
    let name = path::file_name(path).to_lowercase();
    match name.rsplit_once('.') {
        Some((stem, extension)) if listed("exe cmd bat js mjs cjs ts mts", extension) => stem.to_owned(),
        Some((stem, extension)) if listed(COMMON_FILES, stem) && listed("py rb php sh", extension) => stem.to_owned(),
        _ => name,
    }
}

fn telling_folder(path: &str) -> Option<String> {
    let mut folders = path.rsplit(path::SEPARATORS).skip(1).map(str::to_lowercase);
    folders.find(|folder| !folder.is_empty() && !listed(COMMON_FOLDERS, folder) && reference::whole(folder).is_none())
}
