//! Gives a config's references their values: only those that the user passed, and folders.

use std::cell::RefCell;
use std::path::Path;

use crate::base::text::reference::{self, Reference};
use crate::base::text::{listed, replace_ranges};
use crate::surface::PROJECT_VARIABLES;

pub(super) struct Variables<'a> {
    passed: &'a [String],
    /// `None` for a remote server, which is told nothing of this machine's folders.
    project: Option<&'a Path>,
    /// The passed values that were used.
    pub(super) used: RefCell<Vec<String>>,
}

impl<'a> Variables<'a> {
    pub(super) fn new(passed: &'a [String], project: Option<&'a Path>) -> Self {
        Self { passed, project, used: RefCell::default() }
    }

    pub(super) fn passed(&self, name: &str) -> Option<String> {
        let value = std::env::var(name).ok().filter(|_| self.passed.iter().any(|passed| passed == name))?;
        self.used.borrow_mut().push(value.clone());
        Some(value)
    }

    fn value(&self, text: &str, reference: &Reference) -> Option<String> {
        let name = reference.variable(text);
        let folder = |path: &Path| path.to_string_lossy().into_owned();
        let default =
            || reference.default.clone().map(|default| reference::with_defaults(&text[default]).0.into_owned());
        let Some(project) = self.project else { return self.passed(name).or_else(default) };
        match name {
            "/" | "pathSeparator" => Some(std::path::MAIN_SEPARATOR.into()),
            "userHome" | "HOME" | "USERPROFILE" => std::env::home_dir().as_deref().map(folder),
            "PATH" => std::env::var(name).ok(),
            _ if listed(PROJECT_VARIABLES, name) => Some(folder(project)),
            _ => self.passed(name).or_else(default),
        }
    }

    /// A reference with no value stays, since it may be a shell's own. So does `$NAME`, unless it is all of the text.
    pub(super) fn in_argument(&self, text: &str) -> String {
        let is_clients =
            |reference: &Reference| text[reference.range.clone()].contains('{') || reference.range.len() == text.len();
        replace_ranges(
            text,
            reference::find(text)
                .iter()
                .filter(|found| is_clients(found))
                .filter_map(|found| Some((found.range.clone(), self.value(text, found)?))),
        )
    }

    /// The error is the name of a variable that has no value.
    pub(super) fn in_setting(&self, text: &str) -> Result<String, String> {
        let value = |found: &Reference| {
            self.value(text, found)
                .map(|value| (found.range.clone(), value))
                .ok_or_else(|| found.variable(text).to_owned())
        };
        Ok(replace_ranges(text, reference::find(text).iter().map(value).collect::<Result<Vec<_>, _>>()?))
    }
}
