//! Reads the keys of one entry into an item's fields and command lines.

mod facts;
pub(super) mod grade;
pub(super) mod grants;
mod network;
mod proxy;

use std::collections::HashSet;
use std::sync::Arc;

use crate::base::secret::{mask_credentials, mask_key, mask_name};
use crate::base::text::{Span, Spanned};
use crate::command::split_arguments;
use crate::model::{Field, Flaw, FlawKind, Slot};
use crate::source::document::{Member, Node, Value};
use proxy::CommandLine;

/// How many pairings of a repeated `command` with a repeated `args` are judged.
const MOST_PAIRINGS: usize = 16;
/// Below this many keys, and past this length of one, a field's name says nothing more.
const DEEPEST_FIELD: usize = 4;
const LONGEST_KEY: usize = 100;

/// Every copy of an object's `command` and `args`.
#[derive(Default)]
struct Copies {
    commands: Vec<CommandLine>,
    arguments: Vec<Vec<Spanned>>,
}

/// An item while it is being read. [`Entry::finish`] works out its facts.
pub(super) struct Entry {
    pub(super) name: Spanned,
    pub(super) scope: Option<Spanned>,
    pub(super) stands_under: Vec<Arc<str>>,
    pub(super) entries: Vec<Node>,
    pub(super) fields: Vec<Field>,
    pub(super) flaws: Vec<Flaw>,
    /// A server's commands, which no shell reads.
    command_lines: Vec<CommandLine>,
    /// A hook's commands. One that is a single string is a script for the user's shell.
    pub(super) hook_lines: Vec<Vec<Spanned>>,
}

impl Entry {
    pub(super) fn new(name: Spanned, scope: Option<Spanned>) -> Self {
        let (stands_under, entries, fields, flaws, command_lines, hook_lines) = Default::default();
        Self { name, scope, stands_under, entries, fields, flaws, command_lines, hook_lines }
    }

    /// The entry of something that is no server. It is named by the path of its key.
    pub(super) fn of_setting(label: &str, span: Span, node: &Node) -> Self {
        let mut entry = Self::new(Spanned::new(label, span), None);
        entry.note_duplicates(node);
        entry.entries.push(node.clone());
        entry
    }

    pub(super) fn take_entry(&mut self, entry: Node) {
        self.note_duplicates(&entry);
        self.take_object(&entry, "", &Copies::default());
        self.entries.reserve_exact(usize::from(self.entries.is_empty()));
        self.entries.push(entry);
    }

    pub(super) fn note_duplicates(&mut self, entry: &Node) {
        entry.visit(&mut |node| {
            let members = node.members();
            // In the usual object of a few keys, comparing each with each is quicker than hashing them.
            let has_twin = |at: usize| members[..at].iter().any(|earlier| earlier.key.text == members[at].key.text);
            if members.len() > 8 || (1..members.len()).any(has_twin) {
                let mut seen = HashSet::with_capacity(members.len());
                let repeated = members.iter().filter(|member| !seen.insert(&*member.key.text));
                self.flaws.extend(
                    repeated
                        .map(|member| FlawKind::DuplicateKey { key: mask_key(&member.key.text) }.at(member.key.span)),
                );
            }
        });
    }

    pub(super) fn take_launch_object(&mut self, object: &Node, prefix: &str) {
        self.take_object(object, prefix, &Copies::default());
    }

    /// `outer` has the `command` and `args` that hold where this object gives none.
    fn take_object(&mut self, object: &Node, prefix: &str, outer: &Copies) {
        let mut copies = Copies::default();
        let mut nested = Vec::new();
        for member in object.members() {
            let path = path_of(prefix, &member.key.text);
            let is_zed_program = prefix == "command" && &*member.key.text == "path";
            let slot = if is_zed_program { Slot::Command } else { Slot::of_key(&member.key.text) };
            let is_shallow = prefix.is_empty() && !member.value.members().is_empty();
            match (slot, &member.value.value) {
                (_, Value::Null) => self.add_field(Slot::Other, path, member),
                (Slot::Command, Value::Map(_)) if is_shallow && member.value.get("path").is_some() => {
                    nested.push((path, &member.value))
                }
                (Slot::Transport, _) if is_shallow => nested.push((path, &member.value)),
                (Slot::Other, _) if is_shallow && path == "platform_overrides" => {
                    nested.extend(
                        member.value.members().iter().map(|system| (path_of(&path, &system.key.text), &system.value)),
                    );
                }
                (Slot::Command | Slot::Arguments, _) => {
                    self.take_command_part(slot, member, &mut copies);
                    self.add_field(slot, path, member);
                }
                _ => self.take_setting(slot, path, member, 1),
            }
        }
        self.pair(&copies, outer, object);
        for (path, object) in nested {
            self.take_object(object, &path, &copies);
        }
    }

    fn take_command_part(&mut self, slot: Slot, member: &Member, copies: &mut Copies) {
        let value = &member.value;
        let mut words = value.scalars();
        let is_flat_list =
            matches!(value.value, Value::List(_)) && value.items().iter().all(|item| item.scalar().is_some());
        if slot == Slot::Arguments {
            if !is_flat_list {
                self.wrong_type(member, "a list of strings", false);
            }
            copies.arguments.push(value.as_str().and(words.first()).map_or(words.clone(), split_arguments));
            return;
        }
        if !is_flat_list && value.as_str().is_none() {
            self.wrong_type(member, "a string", true);
        }
        if words.first().is_some_and(|program| !program.text.trim().is_empty()) {
            copies.commands.push(CommandLine { command: words.remove(0), arguments: words });
        }
    }

    /// Clients differ on which copy of a key they take, so every pairing is a launch.
    fn pair(&mut self, own: &Copies, outer: &Copies, object: &Node) {
        if own.commands.is_empty() && own.arguments.is_empty() {
            return;
        }
        let none = [Vec::new()];
        let commands = if own.commands.is_empty() { &outer.commands } else { &own.commands };
        let lists = [&own.arguments, &outer.arguments]
            .into_iter()
            .find(|lists| !lists.is_empty())
            .map_or(none.as_slice(), Vec::as_slice);
        if commands.len() * lists.len() > MOST_PAIRINGS {
            self.flaws.push(FlawKind::TooManyCopies { entry: object.digest() }.at(object.span));
        }
        let pairings = commands.iter().flat_map(|line| lists.iter().map(move |arguments| (line, arguments)));
        for (line, arguments) in pairings.take(MOST_PAIRINGS) {
            let arguments = line.arguments.iter().chain(arguments).cloned().collect();
            self.command_lines.push(CommandLine { command: line.command.clone(), arguments });
        }
    }

    pub(super) fn take_setting(&mut self, slot: Slot, path: String, member: &Member, depth: usize) {
        let value = &member.value;
        match slot {
            Slot::Env | Slot::Header => return self.take_pairs(slot, path, member),
            Slot::Url | Slot::Helper if value.as_str().is_none() => {
                self.wrong_type(member, "a string", slot == Slot::Url)
            }
            Slot::Switch if !matches!(value.value, Value::Bool(_)) => self.wrong_type(member, "a boolean", false),
            _ => {}
        }
        if value.members().is_empty() || depth == DEEPEST_FIELD {
            return self.add_field(slot, path, member);
        }
        for inner in value.members() {
            let inner_slot = match Slot::of_key(&inner.key.text) {
                // Codex's `tools.NAME.approval_mode`, and Continue's `requestOptions.headers`.
                _ if slot == Slot::Approval => slot,
                found @ (Slot::Approval | Slot::Header) if slot != Slot::Forwarded => found,
                found @ Slot::Prose if slot != Slot::Forwarded => found,
                _ if slot == Slot::Filter => Slot::Other,
                _ => slot,
            };
            // The key of an approval may be a whole command line.
            let key = if slot == Slot::Approval && inner.key.text.contains(' ') {
                mask_credentials(&inner.key.text).to_string()
            } else {
                inner.key.text.to_string()
            };
            self.take_setting(inner_slot, path_of(&path, &key), inner, depth + 1);
        }
    }

    /// `env` or `headers`: an object, or by mistake a list of `NAME=value` or of `{name, value}`.
    fn take_pairs(&mut self, slot: Slot, path: String, member: &Member) {
        let mut pairs = member.value.members().to_vec();
        if !member.value.is_map() {
            self.wrong_type(member, "an object", false);
            pairs = member
                .value
                .items()
                .iter()
                .map(|item| pair_of(item).unwrap_or_else(|| Member { key: member.key.clone(), value: item.clone() }))
                .collect();
        }
        if pairs.is_empty() {
            self.add_field(Slot::Other, path.clone(), member);
        }
        for pair in &pairs {
            if pair.value.is_map() || matches!(pair.value.value, Value::List(_)) {
                self.wrong_type(pair, "a string", false);
            }
            self.add_field(slot, path_of(&path, &pair.key.text), pair);
        }
    }

    pub(super) fn add_field(&mut self, slot: Slot, path: String, member: &Member) {
        self.fields.push(Field { slot, path, key: member.key.clone(), value: member.value.clone() });
    }

    fn wrong_type(&mut self, member: &Member, expected: &'static str, hides_launch: bool) {
        let (field, found) = (mask_key(&member.key.text), member.value.type_name());
        self.flaws.push(FlawKind::WrongType { field, expected, found, hides_launch }.at(member.value.span));
    }
}

/// A list item as a name and a value.
pub(super) fn pair_of(item: &Node) -> Option<Member> {
    if let Some((name, value)) = item.as_str().and_then(|text| text.split_once(['=', ':'])) {
        let is_name = !value.starts_with(['=', '/']) && !value.is_empty() && mask_name(name).as_str() == name;
        let value = Node { value: Value::String(value.trim_start().into()), span: item.span };
        return is_name.then(|| Member { key: Spanned::new(name, item.span), value });
    }
    let value = item
        .get("value")
        .or_else(|| item.get("default"))
        .cloned()
        .unwrap_or(Node { value: Value::Null, span: item.span });
    Some(Member { key: item.get("name")?.scalar()?, value })
}

fn path_of(prefix: &str, key: &str) -> String {
    let key = &key[..key.floor_char_boundary(LONGEST_KEY)];
    if prefix.is_empty() { key.to_owned() } else { format!("{prefix}.{key}") }
}
