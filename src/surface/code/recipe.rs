//! What a Makefile or a justfile says of a target.

use std::collections::HashMap;

use super::excerpt::{Excerpt, use_of};
use crate::base::text::{Hasher, Span, Spanned, listed, path};
use crate::command::UseKind;

const DEEPEST_VARIABLE: usize = 8;
const LONGEST_LINE: usize = 16 << 10;
/// How many references one line may have, with those in its variables' values.
const MOST_REFERENCES: usize = 256;
const INCLUDES: &[&str] = &["include", "-include", "sinclude", "import", "import?"];
const CONDITIONS: &[&str] = &["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"];
/// These change how every recipe runs.
const SETTINGS: &[&str] = &["export", "set", "SHELL", ".SHELLFLAGS", "PATH"];

/// One Makefile or justfile, taken apart once for all its targets.
#[derive(Default)]
pub(super) struct Recipes {
    file: String,
    is_just: bool,
    variables: HashMap<String, String>,
    rules: Vec<Rule>,
    /// By target: the indices of its rules. Those for a pattern stand under `%`.
    by_target: HashMap<String, Vec<usize>>,
    default: Option<String>,
    includes: Vec<Spanned>,
    /// The lines that take effect whichever target is asked for.
    shared: Vec<Spanned>,
}

struct Rule {
    needs: Spanned,
    lines: Vec<Spanned>,
}

impl Recipes {
    pub(super) fn read(file: &str, text: &str) -> Self {
        let file = path::file_name(file).to_owned();
        let mut recipes = Self { is_just: file.to_ascii_lowercase().contains("just"), file, ..Self::default() };
        recipes.variables.extend([("MAKE", "make"), ("CURDIR", ".")].map(|(name, value)| (name.into(), value.into())));
        let mut is_in_rule = false;
        for line in joined_lines(text) {
            let is_indented = line.text.starts_with('\t') || (recipes.is_just && line.text.starts_with(' '));
            let first = line.text.split_whitespace().next().unwrap_or("#");
            match recipes.rules.last_mut().filter(|_| is_in_rule && is_indented) {
                Some(rule) => rule.lines.push(line),
                None if first.starts_with('#') || listed(CONDITIONS, first) => {}
                None => is_in_rule = recipes.take_statement(&line),
            }
        }
        recipes
    }

    /// Says whether the line starts a rule.
    fn take_statement(&mut self, line: &Spanned) -> bool {
        let text = line.text.trim();
        let (first, rest) = text.split_once([' ', ':', '=']).unwrap_or((text, ""));
        let runs_at_once = text.contains("$(shell") || text.contains("!=") || (self.is_just && text.contains('`'));
        self.shared.extend((runs_at_once || listed(SETTINGS, first)).then(|| line.clone()));
        if listed(INCLUDES, first) {
            let files = self.expand(rest);
            self.includes
                .extend(files.split_whitespace().map(|file| Spanned::new(file.trim_matches(['"', '\'']), line.span)));
            return false;
        }
        let colon = text.find(':').filter(|&colon| !text[colon..].trim_start_matches(':').starts_with('='));
        // A recipe of just's may give a parameter a default before its colon.
        let equals = text.find('=').filter(|&equals| colon.is_none_or(|colon| equals < colon && !self.is_just));
        if let Some(equals) = equals {
            let name =
                text[..equals].trim_end_matches([':', '?', '+', '!', ' ']).rsplit(' ').next().unwrap_or_default();
            let value = text[equals + 1..].trim();
            let value = if self.is_just { value.trim_matches(['"', '\'']) } else { value };
            let known = self.variables.entry(name.to_owned()).or_default();
            if text[..equals].ends_with('+') {
                known.extend([" ", value])
            } else {
                value.clone_into(known)
            }
            return false;
        }
        let Some(colon) = colon else { return false };
        let targets = self.expand(&text[..colon]);
        for target in targets.split_whitespace().take(if self.is_just { 1 } else { usize::MAX }) {
            let target = if target.contains('%') { "%" } else { target.trim_start_matches('@') };
            self.by_target.entry(target.to_owned()).or_default().push(self.rules.len());
            if !target.starts_with(['.', '%']) {
                self.default.get_or_insert_with(|| target.to_owned());
            }
        }
        let after = text[colon..].trim_start_matches(':').split('#').next().unwrap_or_default();
        let (needs, command) = after.split_once(';').map_or((after, None), |(needs, command)| (needs, Some(command)));
        let lines = Vec::from_iter(command.map(|command| Spanned::new(command, line.span)));
        self.rules.push(Rule { needs: Spanned::new(needs, line.span), lines });
        true
    }

    /// An empty `name` is the default target.
    pub(super) fn target(&self, name: &str) -> Option<Excerpt> {
        let default = self.variables.get(".DEFAULT_GOAL").or(self.default.as_ref());
        let name = default.filter(|_| name.is_empty()).map_or(name, String::as_str);
        let rules = self.by_target.get(name).or_else(|| self.by_target.get("%")).into_iter().flatten();
        let of_file = |file: &str, target| use_of(UseKind::Recipe { files: vec![file.to_owned()] }, target);
        let (mut excerpt, mut hasher) = (Excerpt::default(), Hasher::default());
        excerpt.uses.extend(self.includes.iter().map(|file| of_file(&file.text, Spanned::new(name, file.span))));
        for line in &self.shared {
            let text = self.expand(&line.text);
            // Only the substitutions within an assignment are run, unless it is one with `!=`.
            let command = text.split_once("!=").map_or_else(|| format!(": {text}"), |(_, command)| command.to_owned());
            excerpt.commands.push(Spanned::new(command, line.span));
        }
        for Rule { needs, lines } in rules.map(|&index| &self.rules[index]) {
            let targets = self.expand(&needs.text);
            excerpt
                .uses
                .extend(targets.split_whitespace().map(|other| of_file(&self.file, Spanned::new(other, needs.span))));
            let command = |line: &Spanned| self.expand(line.text.trim_start_matches(['\t', ' ', '@', '-', '+']));
            excerpt.commands.extend(lines.iter().map(|line| Spanned::new(command(line), line.span)));
        }
        for text in excerpt.uses.iter().map(|each| &each.name).chain(excerpt.commands.iter().map(|line| &line.text)) {
            hasher.add(&**text);
        }
        let is_empty = excerpt.uses.is_empty() && excerpt.commands.is_empty();
        (!is_empty).then(|| Excerpt { content: hasher.finish(), ..excerpt })
    }

    /// `text` as the shell gets it.
    fn expand(&self, text: &str) -> String {
        let mut expanded = String::new();
        self.expand_into(&mut expanded, text, DEEPEST_VARIABLE, &mut { MOST_REFERENCES });
        expanded
    }

    fn expand_into(&self, expanded: &mut String, mut rest: &str, levels: usize, references: &mut usize) {
        let opener = if self.is_just { "{{" } else { "$" };
        while let Some((before, after)) = rest.split_once(opener).filter(|_| *references > 0) {
            *references -= 1;
            expanded.push_str(before);
            if let Some(after) =
                after.strip_prefix('$').or_else(|| after.strip_prefix("(shell")).filter(|_| !self.is_just)
            {
                expanded.push_str(if rest[before.len()..].starts_with("$$") { "$" } else { "$(" });
                rest = after;
                continue;
            }
            let reference = if self.is_just {
                after.split_once("}}")
            } else {
                after.strip_prefix(['(', '{']).and_then(|inner| inner.split_once([')', '}']))
            };
            let (name, after) = reference.unwrap_or(("", after));
            let fits = |value: &&String| levels > 0 && expanded.len() + value.len() < LONGEST_LINE;
            match self.variables.get(name.trim()).filter(fits) {
                Some(value) => self.expand_into(expanded, value, levels - 1, references),
                // The reference stays in the text, since an edit to it is a change too.
                None => expanded.extend(["${_", &name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"), "}"]),
            }
            rest = after;
        }
        expanded.push_str(rest);
    }
}

/// A line that ends in a backslash goes on in the next.
fn joined_lines(text: &str) -> Vec<Spanned> {
    let (mut lines, mut joined, mut start, mut at) = (Vec::new(), String::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        let content = line.trim_end_matches(['\r', '\n']);
        joined.push_str(content.strip_suffix('\\').unwrap_or(content));
        at += line.len();
        if !content.ends_with('\\') || at == text.len() {
            lines.push(Spanned::new(std::mem::take(&mut joined), Span::new(start, at - line.len() + content.len())));
            start = at;
        }
    }
    lines
}
