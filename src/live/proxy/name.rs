//! Names a server after what it runs, and not after its runner.

use std::ffi::OsString;
use std::path::Path;

use crate::base::address::Address;
use crate::base::text::{Span, Spanned, listed, path, reference};
use crate::command::{Action, Launch};
use crate::model::{Item, Slot};
use crate::surface::PROJECT_VARIABLES;

/// These say nothing of which server it is.
const COMMON_NAMES: &[&str] = &[
    "index", "main", "server", "mcp", "mcp-server", "cli", "app", "run", "start", "stdio", "__main__", "dist", "build",
    "src", "bin", "lib", "out", ".", "..",
];

pub(super) struct Identity {
    pub(super) name: String,
    /// As a lock's `runs` has it.
    pub(super) runs: String,
    /// Tells it from another server that comes by the same name. It has no version.
    pub(super) origin: String,
    url_path: Option<String>,
}

impl Identity {
    pub(super) fn of_command(command: &[OsString]) -> Self {
        let words: Vec<Spanned> =
            command.iter().map(|word| Spanned::new(word.to_string_lossy(), Span::at(0))).collect();
        let (program, arguments) = words
            .split_first()
            .map_or((Spanned::new("", Span::at(0)), &[][..]), |(program, rest)| (program.clone(), rest));
        Self::of_launch(&Launch::of_command(&program, arguments, &[]))
    }

    pub(super) fn of_url(url: &url::Url) -> Self {
        let runs = Address::read(url.as_str()).shown.to_string();
        let name =
            url.origin().ascii_serialization().split_once("://").map(|(_, host)| host.to_owned()).unwrap_or_default();
        // A path may hold a credential.
        let origin = format!("{name} {}", crate::base::text::Digest::of_parts([url.path()]).hex(3));
        Self { name, runs, origin, url_path: Some(url.path().trim_end_matches('/').to_owned()) }
    }

    /// Of a lock's `runs`.
    pub(super) fn of_summary(runs: &str) -> Self {
        Self::of_launch(&Launch::of_script(&Spanned::new(runs, Span::at(0)), &[]))
    }

    /// `written` is from before the client expanded its variables, in a config of the folder `project`.
    pub(super) fn has_origin(&self, written: &str, project: &Path) -> bool {
        let is_file = |path: &str| {
            let own = Path::new(&self.origin).canonicalize().ok();
            own.is_some() && own == project.join(path).canonicalize().ok()
        };
        let is_same = match reference::leading(written) {
            Some(found) => {
                let tail = written[found.range.end..].trim_start_matches(path::SEPARATORS);
                let is_project = listed(PROJECT_VARIABLES, found.variable(written));
                if is_project { is_file(tail) } else { tail.contains(path::SEPARATORS) && self.origin.ends_with(tail) }
            }
            None => is_file(written),
        };
        is_same || self.origin == written
    }

    /// A lock shows only a URL's host, which several servers may share.
    pub(super) fn is_at_other_path_than(&self, server: &Item) -> bool {
        let Some(own) = &self.url_path else { return false };
        let urls = server
            .fields_in(Slot::Url)
            .filter_map(|field| field.value.as_str())
            .filter(|url| reference::find(url).is_empty());
        let paths: Vec<_> =
            urls.filter_map(|url| Some(url::Url::parse(url).ok()?.path().trim_end_matches('/').to_owned())).collect();
        !paths.is_empty() && !paths.contains(own)
    }

    fn of_launch(launch: &Launch) -> Self {
        let step = launch.steps.iter().rfind(|step| !matches!(step.action, Action::Dependency(_)));
        let origin = step.map_or_else(String::new, |step| match &step.action {
            Action::Package(package) if step.word.is_certain() && package.is_from_registry() => package.name.clone(),
            Action::Image(image) if step.word.is_certain() => image.name.clone(),
            Action::Bridge(address) => address.host.clone(),
            Action::Inline | Action::EncodedPowerShell => step.program.to_string(),
            _ => step.word.shown().to_string(),
        });
        let stems = origin.rsplit(path::SEPARATORS).map(|part| {
            part.rsplit_once('.')
                .filter(|(_, ending)| listed(&["js", "mjs", "cjs", "ts", "py", "rb", "sh", "jar", "exe"], ending))
                .map_or(part, |(stem, _)| stem)
        });
        let mut stems = stems.map(|stem| stem.trim_start_matches('@')).filter(|stem| !stem.is_empty());
        let name = stems
            .clone()
            .find(|stem| !listed(COMMON_NAMES, stem))
            .or_else(|| stems.next())
            .unwrap_or("server")
            .to_owned();
        Self { name, runs: launch.summary().to_string(), origin, url_path: None }
    }
}
