//! Reads the files that are no client's own and still decide what its servers and hooks run: `.npmrc`, `.env` and their kin.
//!
//! Each becomes a config with one item, whose variables go through the same rules as a server's own.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use super::config::{unread, without_items};
use super::discover::Scope;
use super::project::{in_project, working_folders};
use super::reader::{plain, select};
use super::tree::Tree;
use crate::base::address::Address;
use crate::base::parallel;
use crate::base::text::{Digest, Message, Spanned, listed, path};
use crate::clients::{ClientId, FillsFrom, RUNNER_FILES, RunnerFile};
use crate::command::{flatten_all, is_launcher};
use crate::model::{Config, FlawKind, Item, ItemKind, SettingKind, Slot, is_public_registry};
use crate::source::document::{self, Member, Node, Value};
use crate::source::snapshot::ReadError;

/// Gemini CLI heeds these in the root's `.env` even where the repository has no file for it.
const GEMINI_ONLY: [&str; 4] = ["GOOGLE_GEMINI_BASE_URL", "CODE_ASSIST_ENDPOINT", "GEMINI_SYSTEM_MD", "GEMINI_SANDBOX"];

/// What makes a file count.
#[derive(Clone, Copy)]
enum Role {
    Runner(&'static RunnerFile),
    /// A server's `envFile` names it.
    EnvFile,
    /// This client loads it into its own process.
    DotEnv(ClientId),
    /// No file of the repository is for a client that would load it.
    UnclaimedDotEnv,
}

struct Wanted<'a> {
    role: Role,
    project: &'a str,
    is_always_scanned: bool,
}

pub(super) fn read(tree: Tree<'_>, configs: &[Config], scope: &Scope) -> Result<Vec<Config>, ReadError> {
    let mut wanted = BTreeMap::new();
    if scope.folders.iter().any(String::is_empty) && tree.listing.has(".env") {
        wanted.insert(".env".to_owned(), Wanted { role: Role::UnclaimedDotEnv, project: "", is_always_scanned: true });
    }
    for config in configs.iter().filter(|config| config.is_live) {
        for (path, role) in side_files_of(config) {
            let earlier = wanted.remove(&path);
            let is_always_scanned =
                config.is_always_scanned || earlier.as_ref().is_some_and(|earlier| earlier.is_always_scanned);
            let role = earlier
                .map(|earlier| earlier.role)
                .filter(|earlier| matches!((earlier, role), (Role::DotEnv(_), Role::EnvFile)))
                .unwrap_or(role);
            wanted.insert(path, Wanted { role, project: &config.project, is_always_scanned });
        }
    }
    let scopes = LazyCell::new(|| {
        let packages = configs.iter().flat_map(|config| &config.items).flat_map(|item| item.facts.packages());
        HashSet::from_iter(packages.filter_map(|(_, package)| Some(package.name.strip_prefix('@')?.split_once('/')?.0)))
    });
    let mut found = Vec::new();
    for (path, Wanted { role, project, is_always_scanned }) in wanted {
        let is_config = configs.binary_search_by(|config| config.file.path.cmp(&path)).is_ok();
        let Some(file) = tree.file(&path)?.filter(|_| !is_config) else {
            let is_too_large = !is_config
                && tree
                    .find(&path)?
                    .is_some_and(|real| matches!(tree.snapshot.read(&real), Err(ReadError::TooLarge(_))));
            let flaw = || FlawKind::unreadable(ReadError::TooLarge(0).cause());
            found.extend(is_too_large.then(|| Config { is_always_scanned, ..unread(&path, None, flaw()) }));
            continue;
        };
        if let Some(cause) = limit_passed(role, &file.text) {
            let flaw = FlawKind::Unreadable { cause, content: Digest::of_content(file.text.as_bytes()) };
            found.push(Config { is_always_scanned, ..unread(&path, None, flaw) });
            continue;
        }
        let all = || plain::assignments(&file.text);
        let (kind, client, variables) = match role {
            Role::Runner(runner) => (SettingKind::SideFile, None, runner_settings(runner, &file.text, &scopes)),
            Role::EnvFile => (SettingKind::SideFile, None, all()),
            Role::DotEnv(client) => (SettingKind::DotEnv, Some(client), all()),
            Role::UnclaimedDotEnv => {
                let is_heeded = |variable: &Member| GEMINI_ONLY.iter().any(|name| variable.key.text.starts_with(name));
                (SettingKind::DotEnv, Some(ClientId::Gemini), all().into_iter().filter(is_heeded).collect())
            }
        };
        let Some(item) = plain::variables(kind, &file, variables) else { continue };
        let (is_untracked, project) = (tree.snapshot.is_untracked(file.real_path()), project.to_owned());
        found.push(Config {
            client,
            items: vec![item],
            is_always_scanned,
            is_untracked,
            project,
            ..without_items(file, None)
        });
    }
    Ok(found)
}

/// A file that does not parse steers no runner. One that is only too much for us does, so padding must not hide it.
fn limit_passed(role: Role, text: &str) -> Option<Message> {
    match role {
        Role::Runner(RunnerFile { syntax: Some(syntax), .. }) => {
            document::parse_config(*syntax, text).err().filter(|error| error.is_over_limit).map(|error| error.cause)
        }
        _ => plain::is_too_long(text).then(|| plain::TOO_LONG.into()),
    }
}

fn side_files_of(config: &Config) -> Vec<(String, Role)> {
    let mut found = BTreeMap::new();
    if let Some(client) = config.client.filter(|client| matches!(client.spec().fills_from, FillsFrom::DotEnv { .. })) {
        let has_settings = config.items.iter().all(|item| !item.kind.is_prompt());
        found.extend(has_settings.then(|| (path::join(&config.project, ".env"), Role::DotEnv(client))));
    }
    let runs_here =
        |item: &&Item| item.is_server() || matches!(item.kind, ItemKind::Hook(trigger) if !trigger.is_throwaway());
    let of_item = |item: &Item| {
        let words = item.facts.commands().flat_map(|launch| flatten_all(&launch.words));
        let programs: Vec<String> =
            words.filter(|word| !word.text.starts_with('-')).map(|word| path::program_name(&word.text)).collect();
        let runners =
            RUNNER_FILES.iter().filter(|runner| programs.iter().any(|program| listed(runner.programs, program)));
        let folders = working_folders(item, &config.project);
        let of_runner = |runner: &'static RunnerFile| {
            folders
                .iter()
                .flat_map(|folder| path::ancestors(folder))
                .map(move |folder| (path::join(folder, runner.name), Role::Runner(runner)))
        };
        let named = item.fields_in(Slot::EnvFile).flat_map(|field| field.value.scalars());
        let named =
            named.filter_map(|file| Some((in_project(&file.text, &config.project, &config.project)?, Role::EnvFile)));
        Vec::from_iter(named.chain(runners.flat_map(of_runner)))
    };
    let each = parallel::map(Vec::from_iter(config.items.iter().filter(runs_here)), of_item);
    found.extend(each.into_iter().flatten());
    found.into_iter().collect()
}

/// `scopes` are those of the packages that some config runs. The registry of another scope is the application's business.
fn runner_settings(runner: &RunnerFile, text: &str, scopes: &HashSet<&str>) -> Vec<Member> {
    let root = match runner.syntax {
        Some(syntax) => document::parse(syntax, text).ok().and_then(|roots| roots.into_iter().next()),
        None => Some(Node { value: Value::Map(plain::assignments(text).into()), span: Default::default() }),
    };
    let mut variables = Vec::new();
    for &(key, variable, start) in runner.settings {
        for (label, member) in root.iter().flat_map(|root| select(root, key)) {
            let is_scoped = key.contains("copes/") || key.starts_with("*:");
            if is_scoped && !label.split(['.', ':']).any(|name| scopes.contains(name.trim_start_matches('@'))) {
                continue;
            }
            // Bun's registry may be an object, with a token beside the URL.
            for value in member.value.get("url").unwrap_or(&member.value).scalars() {
                let is_usual_shell = variable.ends_with("SHELL")
                    && !value.text.starts_with('.')
                    && (value.text.starts_with('/') || !value.text.contains('/'))
                    && is_launcher(&path::program_name(&value.text));
                if !is_usual_shell && !is_public_registry(&Address::read(&value.text)) {
                    let text = format!("{start}{}", value.text);
                    variables.push(Member {
                        key: Spanned::new(variable, member.key.span),
                        value: Spanned::new(text, value.span).into(),
                    });
                }
            }
        }
    }
    variables
}
