//! Finds the row of a client's spec that a path fits.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::base::text::{path, strip_prefix_any_case};
use crate::clients::{ClientId, Files, Form};

/// One path of a client's spec.
pub(super) struct Pattern {
    pub(super) client: ClientId,
    pub(super) text: &'static str,
    /// `None` for one of the client's plain configs.
    pub(super) files: Option<&'static Files>,
    names: Vec<&'static str>,
    /// How every path that fits it ends, but for letter case.
    ending: &'static str,
}

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    OtherCase,
    /// As dotfile repositories keep it: `zed/settings.json` or `dot_zed/private_settings.json`.
    Dotfile,
}

pub(super) struct Match {
    pub(super) pattern: &'static Pattern,
    pub(super) fit: Fit,
    /// How many folders of the path lie above the part that fits.
    pub(super) depth: usize,
}

/// Every file of a tree is looked up, so the patterns are filed under their first name.
#[derive(Default)]
struct Index {
    by_first_name: FxHashMap<Cow<'static, str>, Vec<Pattern>>,
    /// Those whose first name has a `*`.
    open: Vec<Pattern>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for &client in ClientId::ALL {
        let spec = client.spec();
        let rows = spec.files.iter().flat_map(|files| files.patterns.iter().map(move |text| (*text, Some(files))));
        for (text, files) in spec.paths.iter().map(|text| (*text, None)).chain(rows) {
            let last = text.bytes().rposition(|byte| byte == b'/' || byte == b'*');
            let ending = text[last.map_or(0, |at| at + 1)..].trim_start_matches('.');
            let pattern = Pattern { client, text, files, names: text.split('/').collect(), ending };
            match pattern.names[0] {
                first if first.contains('*') => index.open.push(pattern),
                first => index.by_first_name.entry(plain_name(first)).or_default().push(pattern),
            }
        }
    }
    index
});

/// A name without what `fit_name` overlooks: letter case, a leading dot, and a dotfile manager's prefixes.
fn plain_name(name: &str) -> Cow<'_, str> {
    let public = strip_prefix_any_case(name, "private_").unwrap_or(name);
    let bare = strip_prefix_any_case(public, "dot_").or_else(|| public.strip_prefix('.')).unwrap_or(public);
    if bare.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
        folded(bare).into()
    } else {
        bare.into()
    }
}

/// macOS folds more than ASCII: `ſ` is `s` to it, and `K` (the kelvin sign) is `k`.
fn folded(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_uppercase().to_lowercase() }
}

impl Pattern {
    pub(super) fn form(&self) -> Form {
        self.files.map_or(Form::Document, |files| files.form)
    }
}

impl Match {
    /// Whether only the file's content can tell that it is for an agent.
    pub(super) fn is_guess(&self) -> bool {
        let Self { pattern, fit, depth } = self;
        let is_prompt = matches!(pattern.form(), Form::Prompt(_));
        pattern.files.is_some_and(|files| files.is_guess)
            || (*fit == Fit::Dotfile && (is_prompt || pattern.text.contains("**")))
            // Many a manual has a page named `agents.md`.
            || (*fit == Fit::OtherCase && is_prompt && pattern.names.len() == 1 && *depth > 0)
    }
}

/// The most telling pattern that the end of `path` fits.
pub(super) fn best(path: &str) -> Option<Match> {
    let names: Vec<&str> = path.split('/').collect();
    let filed = names.iter().enumerate().flat_map(|(depth, name)| {
        INDEX.by_first_name.get(&*plain_name(name)).into_iter().flatten().map(move |pattern| (pattern, depth))
    });
    let open = INDEX.open.iter().filter_map(|pattern| Some((pattern, names.len().checked_sub(pattern.names.len())?)));
    let is_ascii = path.is_ascii();
    let matches = filed.chain(open).filter(|(pattern, _)| !is_ascii || has_ending(path, pattern.ending)).filter_map(
        |(pattern, depth)| {
            let fit = fit(&pattern.names, &names[depth..])?;
            let is_kept_as_dotfile = matches!(
                pattern.form(),
                Form::Document | Form::Manifest | Form::Prompt(_) | Form::Plugin | Form::Program
            );
            (fit != Fit::Dotfile || is_kept_as_dotfile).then_some(Match { pattern, fit, depth })
        },
    );
    matches.max_by_key(|found| (!found.is_guess(), found.pattern.text.len(), found.depth))
}

/// Nearly all files of a repository are code, which only counts within a client's folder.
pub(super) fn may_fit(path: &str) -> bool {
    const ENDINGS: [&str; 11] =
        [".json", ".jsonc", ".md", ".mdc", ".toml", ".yaml", ".yml", ".code-workspace", ".mcpb", ".dxt", "crushrc"];
    let bytes = path.as_bytes();
    let starts_marked = |name: &[u8]| matches!(name, [b'.', ..] | [b'p', b'l', b'u', b'g', b'i', b'n', ..]);
    ENDINGS.into_iter().any(|ending| has_ending(path, ending))
        || !path.is_ascii()
        || starts_marked(bytes)
        || memchr::memchr_iter(b'/', bytes).any(|at| starts_marked(&bytes[at + 1..]))
}

fn has_ending(path: &str, ending: &str) -> bool {
    let (path, ending) = (path.as_bytes(), ending.as_bytes());
    path.len() >= ending.len() && path.iter().rev().zip(ending.iter().rev()).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

/// Whether some client's files would lie directly in `folder`, or in a folder of its own within it.
pub(crate) fn is_client_folder(folder: &str) -> bool {
    let names: Vec<&str> = folder.split('/').collect();
    (0..names.len()).any(|depth| {
        let mut patterns = INDEX.by_first_name.get(&*plain_name(names[depth])).into_iter().flatten();
        patterns.any(|pattern| {
            // CI systems have folders of their own for much that is no agent's.
            let is_for_agents = !matches!(pattern.form(), Form::GitHubWorkflow | Form::GitLabPipeline);
            let folders = &pattern.names[..pattern.names.len() - 1];
            let is_reached = |count| fit(&folders[..count], &names[depth..]).is_some_and(|fit| fit != Fit::Dotfile);
            is_for_agents && pattern.text.starts_with('.') && (1..=folders.len()).any(is_reached)
        })
    })
}

fn fit(pattern: &[&str], names: &[&str]) -> Option<Fit> {
    match (pattern, names) {
        ([], []) => Some(Fit::Exact),
        (["**", rest @ ..], _) => fit(rest, names.get(names.len().checked_sub(rest.len())?..)?),
        ([wanted, rest @ ..], [name, below @ ..]) => {
            Some(fit_name(wanted, name, !rest.is_empty())?.max(fit(rest, below)?))
        }
        _ => None,
    }
}

fn fit_name(wanted: &str, name: &str, is_folder: bool) -> Option<Fit> {
    if path::fits(wanted, name) {
        return Some(Fit::Exact);
    }
    let has_case = |text: &str| text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
    if (has_case(wanted) || has_case(name)) && path::fits(&folded(wanted), &folded(name)) {
        return Some(Fit::OtherCase);
    }
    let public = strip_prefix_any_case(name, "private_").unwrap_or(name);
    let undotted = strip_prefix_any_case(public, "dot_").or(is_folder.then_some(public));
    let is_dotfile = public.eq_ignore_ascii_case(wanted)
        || wanted.strip_prefix('.').zip(undotted).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    is_dotfile.then_some(Fit::Dotfile)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_tests_turn_away_no_path_of_any_client() {
        for pattern in INDEX.by_first_name.values().flatten().chain(&INDEX.open) {
            let path = format!("app/{}", pattern.text.replace("**", "a/b").replace('*', "x"));
            assert!(best(&path).is_some_and(|found| found.fit == Fit::Exact), "{path}");
        }
    }
}
