//! Works out what an entry does.

use std::borrow::Cow;
use std::sync::Arc;

use super::proxy::CommandLine;
use super::{Entry, grants, network};
use crate::base::address::Address;
use crate::base::text::{Spanned, reference};
use crate::command::{Launch, Role, Variable, flatten};
use crate::model::{Facts, Field, Item, ItemKind, Slot};

impl Entry {
    pub(in crate::surface) fn finish(self, kind: ItemKind) -> Item {
        let Self { name, scope, stands_under, entries, fields, flaws, command_lines, hook_lines } = self;
        let runs_commands = matches!(kind, ItemKind::Server | ItemKind::Hook(_));
        let mut facts = if runs_commands { commands(&fields, command_lines) } else { Facts::default() };
        if !hook_lines.is_empty() {
            let environment = environment(&fields, &facts);
            let variables: Vec<_> = environment.iter().map(|(name, value)| (name.as_str(), value)).collect();
            facts.launches.extend(hook_lines.iter().filter_map(|words| hook_launch(words, &variables)));
        }
        facts.environment = environment(&fields, &facts);
        facts.registries = network::registries(&facts);
        facts.endpoints = network::endpoints(&facts);
        facts.sent_variables = network::sent_variables(&fields, &facts);
        facts.grants = grants::of(&name.text, &fields);
        Item { number: 0, kind, name, scope, stands_under: stands_under.into(), entries, fields, flaws, facts }
    }
}

fn hook_launch(words: &[Spanned], variables: &[Variable<'_>]) -> Option<Launch> {
    match words {
        [first, ..] if first.text.trim().is_empty() => None,
        [script] => Some(Launch::of_hook(script, variables)),
        [command, arguments @ ..] => Some(Launch::of_command(command, arguments, variables)),
        [] => None,
    }
}

/// The launches, helpers and URLs of an entry.
fn commands(fields: &[Field], lines: Vec<CommandLine>) -> Facts {
    // Most entries have one launch, and a launch is large.
    let mut facts = Facts { launches: Vec::with_capacity(lines.len()), ..Facts::default() };
    let values: Vec<(&Field, Spanned)> = fields
        .iter()
        .filter(|field| matches!(field.slot, Slot::Env | Slot::Header | Slot::Url | Slot::Helper | Slot::Code))
        .flat_map(|field| field.value.scalars().into_iter().map(move |value| (field, value)))
        .collect();
    let variables: Vec<Variable<'_>> = values
        .iter()
        .filter(|(field, _)| field.slot == Slot::Env)
        .map(|(field, value)| (&*field.key.text, value))
        .collect();
    for mut line in lines {
        facts.proxy_words.extend(line.unwrap_proxy());
        facts.launches.push(Launch::of_command(&line.command, &line.arguments, &variables));
    }
    // Crush runs `$(…)` in any value when it loads the file.
    let words = facts.launches.iter().flat_map(|launch| &launch.words);
    let arguments = words.filter(|word| word.role != Role::Opaque && word.written.contains("$("));
    facts.helpers.extend(
        arguments.filter_map(|word| {
            Launch::of_substitutions(&Spanned::new(Arc::clone(&word.written), word.span), &variables)
        }),
    );
    for (field, value) in values.iter().filter(|(_, value)| !value.text.trim().is_empty()) {
        match field.slot {
            Slot::Helper => facts.helpers.push(Launch::of_script(value, &variables)),
            Slot::Code => facts.launches.push(Launch::of_code("python", value)),
            _ if value.text.contains("$(") => facts.helpers.extend(Launch::of_substitutions(value, &variables)),
            _ => {}
        }
        if field.slot == Slot::Url {
            facts.urls.push((Address::read(&value.text), value.span));
        }
    }
    facts
}

fn environment(fields: &[Field], facts: &Facts) -> Vec<(String, Spanned)> {
    let at_default = |value: Spanned| match reference::with_defaults(&value.text).0 {
        Cow::Owned(text) => Spanned::new(text, value.span),
        Cow::Borrowed(_) => value,
    };
    let configured = fields.iter().filter(|field| field.slot == Slot::Env).flat_map(Field::named_scalars);
    let words = facts.commands().flat_map(|launch| flatten(&launch.words)).filter(|word| word.role == Role::Variable);
    let assigned = words
        .filter_map(|word| word.assignment().map(|(name, value)| (name.to_owned(), Spanned::new(value, word.span))));
    configured.map(|(name, value)| (name.to_owned(), at_default(value))).chain(assigned).collect()
}
