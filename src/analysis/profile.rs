//! Takes a launch apart into what it may reach, and all the rest.

use std::collections::BTreeMap;

use super::mode::{self, Mode};
use crate::base::secret::{self, is_credential_name, mask, mask_key, mask_name, without_auth_scheme};
use crate::base::text::{Safe, Span, listed, path, reference, replace_ranges};
use crate::command::{FolderPath, Launch, Role, Word, flatten, show_value};
use crate::model::{Field, Item, Slot};
use crate::source::document::Value;

/// Folders and modes are compared each with each. Past this many, they count as any other word.
const MOST_FACTS: usize = 256;
/// Options whose value is a folder that the server may use.
const FOLDER_OPTIONS: &[&str] =
    &["--root", "--roots", "--workspace", "--dir", "--directory", "--path", "--folder", "--project", "--repository"];

pub(crate) struct Profile<'a> {
    pub(crate) item: &'a Item,
    pub(crate) modes: Vec<Fact<Mode>>,
    pub(crate) folders: Vec<Fact<Folder>>,
    pub(crate) credentials: Vec<Fact<Credential>>,
    pub(crate) approvals: Vec<Fact<()>>,
    /// Tools that are named in a list of denied ones (`true`) or of the only allowed ones.
    pub(crate) filters: Vec<Fact<bool>>,
    /// Whatever of the launch is none of the above and no version, by the part that it is in.
    pub(crate) rest: BTreeMap<Part, Vec<(String, Span)>>,
}

pub(crate) struct Fact<T> {
    /// What it is compared by.
    pub(crate) name: String,
    pub(crate) shown: Safe,
    pub(crate) span: Span,
    pub(crate) detail: T,
}

pub(crate) struct Folder {
    pub(crate) path: FolderPath,
    /// Where a container sees it, if it is mounted.
    pub(crate) mounted_at: Option<String>,
    pub(crate) is_writable: bool,
    /// An option's value, which may as well narrow a default.
    pub(crate) follows_flag: bool,
}

pub(crate) enum Credential {
    Literal,
    /// Taken from this variable or file.
    From(String),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    CommandLine,
    Helper,
    /// By its path.
    Field(String),
}

impl<'a> Profile<'a> {
    pub(crate) fn of(item: &'a Item) -> Self {
        let (modes, folders, credentials, approvals, filters) = Default::default();
        let mut profile = Self { item, modes, folders, credentials, approvals, filters, rest: BTreeMap::new() };
        for (part, launches) in [(Part::CommandLine, &item.facts.launches), (Part::Helper, &item.facts.helpers)] {
            launches.iter().for_each(|launch| profile.take_launch(&part, launch));
        }
        item.fields.iter().for_each(|field| profile.take_field(field));
        // With both a command and a URL, the type decides which is used.
        if !item.facts.launches.is_empty() && !item.facts.urls.is_empty() {
            let span = item.fields_in(Slot::Transport).next().map_or(item.name.span, |field| field.value.span);
            profile.keep(&Part::Field("type".to_owned()), item.transport().to_owned(), span);
        }
        profile
    }

    fn keep(&mut self, part: &Part, text: String, span: Span) {
        self.rest.entry(part.clone()).or_default().push((text, span));
    }

    fn take_launch(&mut self, part: &Part, launch: &Launch) {
        for mount in launch.containers.iter().flat_map(|container| &container.mounts) {
            if self.folders.len() == MOST_FACTS {
                self.keep(part, format!("{}:{}:{}", mount.source, mount.target, mount.is_writable), mount.span);
                continue;
            }
            let (path, mounted_at) = (FolderPath::parse(&mount.source), Some(mount.target.clone()));
            let detail = Folder { path, mounted_at, is_writable: mount.is_writable, follows_flag: false };
            self.folders.push(Fact {
                name: mount.source.clone(),
                shown: mask(&mount.source),
                span: mount.span,
                detail,
            });
        }
        let words = flatten(&launch.words);
        let mut index = 0;
        while let Some(word) = words.get(index) {
            let before = index.checked_sub(1).map(|before| words[before]);
            let taken = self.take_words(before, word, words.get(index + 1).copied());
            if taken == 0 {
                let flag = before.filter(|before| before.is_bare_flag()).map(|flag| &*flag.text);
                let text = match &word.role {
                    Role::Named { unversioned, .. } => unversioned.to_string(),
                    _ => self.without_access(flag, &word.written, word.span),
                };
                self.keep(part, text, word.span);
            }
            index += taken.max(1);
        }
    }

    /// How many words, from `word` on, say what the server may reach.
    fn take_words(&mut self, before: Option<&Word>, word: &Word, next: Option<&Word>) -> usize {
        let value = next.filter(|next| word.is_bare_flag() && next.role != Role::Syntax && !next.text.starts_with('-'));
        if word.role == Role::Mount {
            return 1;
        }
        if let Some(variable) =
            value.filter(|value| value.role == Role::Variable && listed(&["-e", "--env"], &word.text))
        {
            let passed_on = format!("${{{}}}", variable.written);
            let (name, value) = variable.written.split_once('=').unwrap_or((&variable.written, &passed_on));
            return 2 * usize::from(self.take_pair(name, value, variable.span));
        }
        if value.is_some_and(|value| {
            value.role == Role::Argument
                && (word.role != Role::Keyword || is_credential_name(&word.text))
                && self.take_pair(&word.text, &value.written, value.span)
        }) {
            return 2;
        }
        let is_setting = word.text.starts_with('-') || word.role == Role::Variable;
        let is_taken = match word.written.split_once('=') {
            Some((name, value)) if is_setting => self.take_pair(name, value, word.span),
            _ if is_setting => self.take_mode(&word.text, None, word.span),
            // What another option or a `cd` does with a folder is not known: it may choose the code that runs.
            _ if before.is_some_and(|before| {
                (before.is_bare_flag() && mode::of(&before.text, None).is_none())
                    || listed(&["cd", "pushd"], &before.text)
            }) =>
            {
                false
            }
            _ => word.role == Role::Argument && self.take_folder(&word.written, word.span, None),
        };
        usize::from(is_taken)
    }

    fn take_field(&mut self, field: &Field) {
        let part = Part::Field(field.path.clone());
        for (name, value) in field.named_scalars() {
            let (text, span) = (&*value.text, value.span);
            let mut credential = |slot: &str| {
                let detail = Credential::From(text.to_owned());
                self.credentials.push(Fact {
                    name: slot.to_ascii_lowercase(),
                    shown: field.show_scalar(name, text),
                    span,
                    detail,
                });
            };
            match field.slot {
                Slot::Approval if text != "false" && (text == "approve" || !field.path.ends_with("approval_mode")) => {
                    let is_list = matches!(field.value.value, Value::List(_));
                    let (name, shown) =
                        if is_list { (text, mask_name(text)) } else { (field.path.as_str(), mask_key(&field.path)) };
                    self.approvals.push(Fact { name: name.to_owned(), shown, span, detail: () });
                }
                Slot::EnvFile => credential(name),
                Slot::Forwarded if name.to_ascii_lowercase().starts_with("bearer") => credential("authorization"),
                Slot::Forwarded if field.path.contains('.') && is_credential_name(name) => credential(name),
                Slot::Forwarded if is_credential_name(text) => credential(text),
                Slot::Env | Slot::Header if self.take_pair(name, text, span) => {}
                Slot::Filter => self.take_filter(field, text, span),
                // Where a login goes is part of the launch.
                slot if slot.is_launch_setting() || (field.path.contains("auth.") && text.contains("://")) => {
                    let text = self.without_access(Some(name), text, span);
                    // A move to TLS is no change of launch, and `insecure-transport` reports the way back.
                    let text = if slot == Slot::Url { text.replacen("https://", "http://", 1) } else { text };
                    self.keep(&part, text, span);
                }
                _ => {}
            }
        }
    }

    fn take_filter(&mut self, field: &Field, tool: &str, span: Span) {
        let key = field.key.text.to_ascii_lowercase();
        let is_denied = key.starts_with("exclude") || key.starts_with("disabled");
        if tool != "*" && field.value.items().first().is_some_and(|first| !first.is_map()) {
            self.filters.push(Fact { name: tool.to_owned(), shown: mask_name(tool), span, detail: is_denied });
        }
    }

    /// Whether a flag, variable or header is wholly about access.
    fn take_pair(&mut self, name: &str, value: &str, span: Span) -> bool {
        let is_folder_name = || name.to_ascii_lowercase().contains("allow") || listed(FOLDER_OPTIONS, name);
        self.take_mode(name, Some(value), span)
            || self.take_credential(name, value, span)
            || (is_folder_name() && self.take_folder(value, span, Some(name)))
    }

    fn take_mode(&mut self, name: &str, value: Option<&str>, span: Span) -> bool {
        let Some(detail) = mode::of(name, value).filter(|_| self.modes.len() < MOST_FACTS) else { return false };
        let is_chosen_by_value = mode::of(name, None).is_none();
        let shown = value
            .filter(|_| is_chosen_by_value)
            .map_or_else(|| mask_key(name), |value| Safe::join([&mask_key(name), &mask_name(value)], "="));
        self.modes.push(Fact { name: name.to_owned(), shown, span, detail });
        true
    }

    fn take_credential(&mut self, name: &str, value: &str, span: Span) -> bool {
        if !is_credential_name(name) {
            return false;
        }
        let redacted = secret::redact(Some(name), value, secret::marker);
        let bare = without_auth_scheme(&redacted);
        let detail = match reference::whole(bare) {
            Some(found) => Credential::From(found.variable(bare).to_owned()),
            None if bare == secret::MARKER => Credential::Literal,
            None => return bare.is_empty(),
        };
        self.credentials.push(Fact { name: name.to_ascii_lowercase(), shown: mask_key(name), span, detail });
        true
    }

    fn take_folder(&mut self, text: &str, span: Span, flag: Option<&str>) -> bool {
        let is_file = path::file_name(text).trim_start_matches('.').contains('.');
        let is_variable_folder = || {
            reference::whole(text).is_some_and(|found| {
                listed(&["HOME", "userHome", "USERPROFILE", "workspaceFolder", "PWD"], found.variable(text))
            })
        };
        let is_folder =
            ((path::is_explicit(text) && !is_file) || is_variable_folder()) && self.folders.len() < MOST_FACTS;
        if is_folder {
            let detail = Folder {
                path: FolderPath::parse(text),
                mounted_at: None,
                is_writable: true,
                follows_flag: flag.is_some(),
            };
            let shown = show_value(flag, text);
            self.folders.push(Fact { name: text.to_owned(), shown, span, detail });
        }
        is_folder
    }

    /// `text` without the credentials and modes that stand within it, as in a URL.
    fn without_access(&mut self, name: Option<&str>, text: &str, span: Span) -> String {
        let slot = name.unwrap_or_default().to_ascii_lowercase();
        let redacted = secret::redact(name, text, secret::marker);
        if *redacted != *text {
            self.credentials.push(Fact {
                name: slot.clone(),
                shown: mask_key(name.unwrap_or("args")),
                span,
                detail: Credential::Literal,
            });
        }
        let mut replacements = Vec::new();
        for found in reference::find(&redacted) {
            let variable = found.variable(&redacted);
            if is_credential_name(variable) {
                let detail = Credential::From(variable.to_owned());
                self.credentials.push(Fact { name: slot.clone(), shown: Safe::name(variable), span, detail });
                replacements.push((found.range, secret::MARKER));
            }
        }
        let text = replace_ranges(&redacted, replacements);
        if text.starts_with("http") && text.contains("://") { self.without_url_modes(&text, span) } else { text }
    }

    fn without_url_modes(&mut self, url: &str, span: Span) -> String {
        let (location, query) = url.split_once('?').unwrap_or((url, ""));
        let location = location.trim_end_matches('/');
        let location =
            location.strip_suffix("/readonly").filter(|_| self.take_mode("/readonly", None, span)).unwrap_or(location);
        let mut is_mode =
            |pair: &str| pair.split_once('=').is_some_and(|(name, value)| self.take_mode(name, Some(value), span));
        let kept: Vec<&str> = query.split('&').filter(|pair| !is_mode(pair)).collect();
        format!("{location}?{}", kept.join("&"))
    }
}
