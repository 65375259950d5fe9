//! Reads the options at the start of a program's arguments.

use super::{Role, Word};
use crate::base::secret::is_credential_name;
use crate::base::text::{Words, listed};

/// A program's options. All but `flags` take a value.
#[derive(Clone, Copy)]
pub(super) struct Options {
    pub(super) flags: Words,
    pub(super) valued: Words,
    /// Names the package; the operand is then one of its programs.
    pub(super) package: Words,
    /// Names a package to install as well.
    pub(super) dependency: Words,
    /// Names a registry to fetch from. `--@scope:registry` is such an option wherever this has any.
    pub(super) registry: Words,
    /// Holds options for the Node.js in which a package runs.
    pub(super) node_options: Words,
    /// Names the shell that runs a package's scripts.
    pub(super) script_shell: Words,
    /// Gives a command line for a shell.
    pub(super) shell: Words,
    /// Gives source code. What follows is that code's arguments.
    pub(super) inline: Words,
    /// Names what to run. What follows is its arguments.
    pub(super) script: Words,
    /// `flags` is complete, so any other option takes a value.
    pub(super) others_are_valued: bool,
}

impl Options {
    pub(super) const NONE: Self = Self {
        flags: &[],
        valued: &[],
        package: &[],
        dependency: &[],
        registry: &[],
        node_options: &[],
        script_shell: &[],
        shell: &[],
        inline: &[],
        script: &[],
        others_are_valued: false,
    };

    pub(super) const fn of(flags: Words, valued: Words) -> Self {
        Self { flags, valued, ..Self::NONE }
    }

    fn takes_value(&self, name: &str) -> bool {
        [
            self.valued, self.package, self.dependency, self.node_options, self.script_shell, self.shell, self.inline,
            self.script,
        ]
        .iter()
        .any(|list| listed(list, name))
            || self.names_registry(name)
    }

    pub(super) fn names_registry(&self, name: &str) -> bool {
        listed(self.registry, name)
            || (!self.registry.is_empty() && name.starts_with("--@") && name.ends_with(":registry"))
    }

    /// Reads on from `scan.next` to the first operand.
    pub(super) fn scan(&self, words: &[Word], scan: &mut Scan) {
        while let Some(word) = words.get(scan.next).filter(|word| word.text.starts_with('-') && word.text.len() > 1) {
            let at = scan.next;
            scan.next += 1;
            scan.follows_unknown = false;
            if &*word.text == "--" {
                return scan.keywords.push(at);
            }
            let (name, attached, is_known) = self.take_apart(&word.text, at, &mut scan.given);
            let takes_next =
                if is_known { self.takes_value(&name) } else { self.others_are_valued || is_credential_name(&name) };
            let value = match attached {
                Some(start) => Some(Place { index: at, start }),
                None if takes_next && scan.next < words.len() => {
                    scan.next += 1;
                    Some(Place { index: at + 1, start: 0 })
                }
                None => None,
            };
            if is_known && attached.is_none() && !name.starts_with("--@") {
                scan.keywords.push(at);
            }
            scan.follows_unknown = !is_known && value.is_none();
            let ends_options = listed(self.inline, &name) || listed(self.script, &name);
            scan.given.push(Given { name, at, value });
            if ends_options {
                return;
            }
        }
    }

    /// An option's name, where its attached value starts, and whether it is in the table.
    /// The leading flags of a bundle such as `-lc` go to `given`.
    fn take_apart(&self, text: &str, index: usize, given: &mut Vec<Given>) -> (String, Option<usize>, bool) {
        let is_known = |name: &str| listed(self.flags, name) || self.takes_value(name);
        let (name, attached) = text.split_once('=').map_or((text, None), |(name, _)| (name, Some(name.len() + 1)));
        if is_known(name) || text.starts_with("--") {
            return (name.to_owned(), attached, is_known(name));
        }
        for (at, letter) in text.char_indices().skip(1).take(8) {
            let (short, end) = (format!("-{letter}"), at + letter.len_utf8());
            if !is_known(&short) {
                break;
            }
            if end == text.len() || self.takes_value(&short) {
                return (short, (end < text.len()).then_some(end), true);
            }
            given.push(Given { name: short, at: index, value: None });
        }
        (name.to_owned(), attached, false)
    }
}

/// The options that a command line gave.
#[derive(Default)]
pub(super) struct Scan {
    /// The index of the first word that has not been read.
    pub(super) next: usize,
    pub(super) given: Vec<Given>,
    /// The indices of the words that were found in a table.
    pub(super) keywords: Vec<usize>,
    /// The word at `next` may be the value of an option that we do not know.
    pub(super) follows_unknown: bool,
}

pub(super) struct Given {
    pub(super) name: String,
    /// The index of the option's own word.
    pub(super) at: usize,
    pub(super) value: Option<Place>,
}

/// A word, or its tail from byte `start` on.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) index: usize,
    pub(super) start: usize,
}

impl Place {
    pub(super) fn whole(index: usize) -> Self {
        Self { index, start: 0 }
    }

    pub(super) fn word(self, words: &[Word]) -> Word {
        if self.start == 0 { words[self.index].clone() } else { words[self.index].tail(self.start) }
    }
}

impl Scan {
    pub(super) fn from(next: usize) -> Self {
        Self { next, ..Self::default() }
    }

    pub(super) fn has(&self, names: &[&str]) -> bool {
        self.given.iter().any(|given| listed(names, &given.name))
    }

    pub(super) fn values(&self, names: &[&str]) -> Vec<Place> {
        self.given.iter().filter(|given| listed(names, &given.name)).filter_map(|given| given.value).collect()
    }

    /// Records on the words what the scan learnt.
    pub(super) fn mark(&self, words: &mut [Word]) {
        for &index in &self.keywords {
            words[index].role = Role::Keyword;
        }
        if let (true, Some(operand)) = (self.follows_unknown, words.get_mut(self.next)) {
            operand.is_concealed = true;
        }
    }
}
