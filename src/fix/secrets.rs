//! Takes literal credentials out of a config, in the way that its client has for that.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::operation::Operation;
use super::placed::Placed;
use super::{Edit, Proposal, Remedy};
use crate::base::secret::{self, mask_key, without_auth_scheme};
use crate::base::text::{Message, Safe, Span, Spanned, listed, message, reference};
use crate::clients::ClientId;
use crate::clients::{Forwarding, Variables};
use crate::model::{Config, Field, Item, Slot};
use crate::rule::Mend;
use crate::source::document::{Member, Node, Syntax};

/// One credential.
struct Found<'a> {
    field: &'a Field,
    value: Spanned,
    part: Range<usize>,
    variable: String,
}

/// `findings` are of one file, in order.
pub(super) fn propose<'a>(findings: &[Placed<'a, '_>]) -> Vec<Proposal<'a>> {
    let mut findings: Vec<_> =
        findings.iter().filter(|placed| placed.finding.rule.properties.mend == Mend::Variable).collect();
    findings.dedup_by_key(|placed| placed.finding.span);
    let Some(config) = findings.first().map(|first| first.config) else { return Vec::new() };
    let mut names = Names::of(config);
    let mut proposals = Vec::new();
    let mut by_name: Vec<(&Item, Vec<Found<'_>>)> = Vec::new();
    for placed in findings {
        let span = placed.finding.span;
        let proposal = |edit| Proposal { config, server: placed.server, kind: Remedy::Secret, spans: vec![span], edit };
        let Some(server) = placed.server else {
            let has_literal = config.items.iter().any(|entry| !locate(entry, span, &mut names).is_empty());
            proposals.extend(
                has_literal
                    .then(|| proposal(Err("no client is known to expand a variable in a hook or a setting".into()))),
            );
            continue;
        };
        let found = locate(server, span, &mut names);
        let Some(slot) = found.first().map(|first| first.field.slot) else { continue };
        match (config.variables, config.client.map(|client| client.spec().name)) {
            (Variables::Reference(open, close), _) if config.expands_in(slot) => {
                proposals.push(proposal(Ok(by_reference(&found, open, close))))
            }
            (Variables::Field(forwarding @ (Forwarding::EnvVars | Forwarding::EnvKeys)), _)
                if config.syntax != Some(Syntax::Json)
                    && found.iter().all(|found| can_go_by_name(found, forwarding)) =>
            {
                match by_name.iter_mut().rfind(|(other, _)| other.number == server.number) {
                    Some((_, earlier)) => earlier.extend(found),
                    None => by_name.push((server, found)),
                }
            }
            (Variables::Reference(..), Some(client)) => {
                proposals.push(proposal(Err(message!("{} is not known to expand a variable in that field", client))))
            }
            (Variables::Field(field), Some(client)) => proposals.push(proposal(Err(message!(
                "{} expands no variable there; pass it by name through {}",
                client,
                field.fields()
            )))),
            _ if config.client == Some(ClientId::ClaudeCode) => proposals.push(proposal(Err(
                "`servers` is Visual Studio's key, and that is not known to expand variables in this file".into(),
            ))),
            (_, Some(client)) => {
                proposals.push(proposal(Err(message!("{} is not known to expand variables in this file", client))))
            }
            (_, None) => proposals.push(proposal(Err(
                "the client that reads this file is not known, and so neither is what it expands".into(),
            ))),
        }
    }
    // Such a variable keeps its name, so it can serve only one value.
    let mut values = HashMap::new();
    let mut is_taken = |found: &Found<'_>| {
        found.field.slot == Slot::Env
            && *values.entry(found.field.key.text.clone()).or_insert_with(|| found.value.text.clone())
                != found.value.text
    };
    proposals.extend(by_name.into_iter().map(|(server, found)| Proposal {
        config,
        server: Some(server),
        kind: Remedy::Secret,
        spans: found.iter().map(|found| found.value.span).collect(),
        edit: if found.iter().any(&mut is_taken) {
            Err("another server has a different value under the same variable's name".into())
        } else {
            through_fields(server, &found, config.syntax == Some(Syntax::Toml))
                .ok_or_else(|| "its entry has no plain place for the variable's name".into())
        },
    }));
    proposals
}

/// Two credentials never share a variable, and none takes one that the file refers to already or that a client will not expand.
struct Names(HashMap<String, Option<String>>);

impl Names {
    fn of(config: &Config) -> Self {
        let without_default = reference::find(&config.file.text).into_iter().filter(|found| found.default.is_none());
        let withheld = config.client.into_iter().flat_map(|client| client.spec().withheld_variables).copied();
        Self(
            without_default
                .map(|found| found.variable(&config.file.text))
                .chain(withheld)
                .map(|name| (name.to_owned(), None))
                .collect(),
        )
    }

    fn give(&mut self, wanted: &str, server: &Item, secret: &str) -> String {
        let prefixed = secret::as_variable(&format!("{}_{wanted}", server.name.text));
        let prefixed = if prefixed.starts_with(&format!("{0}_{0}_", secret::as_variable(&server.name.text))) {
            format!("MCP_{wanted}")
        } else {
            prefixed
        };
        let choices =
            [wanted.to_owned(), prefixed.clone()].into_iter().chain((2..).map(|number| format!("{prefixed}_{number}")));
        choices
            .into_iter()
            .find(|name| {
                self.0.entry(name.clone()).or_insert_with(|| Some(secret.to_owned())).as_deref() == Some(secret)
            })
            .unwrap_or_default()
    }
}

/// The credentials in the value at `span`.
fn locate<'a>(server: &'a Item, span: Span, names: &mut Names) -> Vec<Found<'a>> {
    let scalars = server
        .fields
        .iter()
        .flat_map(|field| field.named_scalars().into_iter().map(move |(name, value)| (field, name, value)));
    let Some((field, key, value)) = scalars.into_iter().find(|(.., value)| value.span == span) else {
        return Vec::new();
    };
    let words =
        server.facts.launches.iter().flat_map(|launch| launch.words_with_flags()).filter(|(_, word)| word.span == span);
    let mut texts: Vec<(Option<&str>, &str)> = words.map(|(flag, word)| (flag, &*word.written)).collect();
    if texts.is_empty() {
        texts.push((Some(key), &value.text));
    }
    let mut found = Vec::new();
    for (name, text) in texts {
        let Some(offset) = value.text.rfind(text) else { continue };
        for secret in secret::find(name, text) {
            let part = offset + secret.range.start..offset + secret.range.end;
            // The name that stands just before it: `--token=…`, `?key=…`.
            let inner = value.text[..part.start]
                .strip_suffix('=')
                .and_then(|before| before.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).next());
            let is_variable = |key: &str| secret::as_variable(key).eq_ignore_ascii_case(key);
            let wanted = match secret.kind {
                _ if field.slot == Slot::Env && part.len() == value.text.len() && is_variable(key) => key.to_owned(),
                secret::SecretKind::UrlPassword { .. } => {
                    secret::as_variable(&format!("{}_PASSWORD", server.name.text))
                }
                _ => secret::variable_for(inner.or(name).unwrap_or_default(), &server.name.text),
            };
            let variable = names.give(&wanted, server, &value.text[part.clone()]);
            found.push(Found { field, value: value.clone(), part, variable });
        }
    }
    found
}

fn summary(found: &[Found<'_>], variables: impl Iterator<Item = String>) -> Message {
    let fields: BTreeSet<Safe> = found.iter().map(|found| mask_key(&found.field.path)).collect();
    let variables: BTreeSet<Safe> = variables.map(|variable| Safe::name(&variable)).collect();
    message!(
        "take the credential in {} from {}",
        Message::list(&Vec::from_iter(fields)),
        Message::list(&Vec::from_iter(variables))
    )
}

fn by_reference(found: &[Found<'_>], open: &str, close: &str) -> Edit {
    let replacement = |found: &Found<'_>| {
        let text = &found.value.text;
        let as_default =
            reference::find(text).into_iter().find(|reference| reference.range.contains(&found.part.start));
        let (part, variable) = as_default.map_or((found.part.clone(), found.variable.as_str()), |reference| {
            // A credential that was pasted where the variable's name belongs must not become the new name.
            let is_in_name = reference.name.contains(&found.part.start);
            (reference.range.clone(), if is_in_name { &found.variable } else { reference.variable(text) })
        });
        (part, format!("{open}{variable}{close}"))
    };
    let operations = found
        .iter()
        .map(|found| (found.value.span, replacement(found)))
        .map(|(scalar, (part, text))| Operation::Replace { scalar, part, text });
    Edit { summary: summary(found, found.iter().map(|found| replacement(found).1)), operations: operations.collect() }
}

fn is_bearer(found: &Found<'_>) -> bool {
    let is_header = found.field.key.text.eq_ignore_ascii_case("authorization")
        && found.value.text.to_ascii_lowercase().starts_with("bearer ");
    (is_header && without_auth_scheme(&found.value.text).len() == found.part.len())
        || found.field.path == "bearer_token"
}

fn can_go_by_name(found: &Found<'_>, forwarding: Forwarding) -> bool {
    matches!(found.field.slot, Slot::Env | Slot::Header) || (forwarding == Forwarding::EnvVars && is_bearer(found))
}

/// Codex and Goose pass a variable on under its own name, so all of its value leaves the file.
fn through_fields(server: &Item, found: &[Found<'_>], is_codex: bool) -> Option<Edit> {
    let [entry] = server.entries.as_slice() else { return None };
    let beside =
        entry.members().iter().find(|member| listed(&["command", "url", "cmd", "uri"], &member.key.text))?.key.span;
    let (mut operations, mut variables, mut forwarded, mut headers, mut gone) =
        (Vec::new(), Vec::new(), BTreeSet::new(), Vec::new(), BTreeSet::new());
    for found in found {
        let Field { slot, key, .. } = found.field;
        if *slot == Slot::Header && !is_codex {
            operations.push(Operation::Replace {
                scalar: found.value.span,
                part: found.part.clone(),
                text: format!("${{{}}}", found.variable),
            });
            forwarded.insert(found.variable.clone());
        } else if !gone.insert(key.span) {
            continue;
        } else if *slot == Slot::Env {
            forwarded.insert(
                Some(key.text.to_string()).filter(|name| secret::as_variable(name).eq_ignore_ascii_case(name))?,
            );
        } else if is_bearer(found) {
            operations.push(Operation::Add {
                beside,
                key: "bearer_token_env_var".to_owned(),
                value: Node::string(&found.variable),
            });
            variables.push(found.variable.clone());
        } else {
            headers.push((&*key.text, Node::string(&found.variable)));
            variables.push(found.variable.clone());
        }
    }
    for Member { key, value } in entry.members() {
        let is_emptied =
            !value.members().is_empty() && value.members().iter().all(|member| gone.contains(&member.key.span));
        gone.extend(is_emptied.then_some(key.span));
    }
    operations.extend(gone.into_iter().map(Operation::Remove));

    let list = if is_codex { "env_vars" } else { "env_keys" };
    variables.extend(forwarded.iter().cloned());
    match entry.get(list) {
        Some(known) => {
            let missing =
                forwarded.into_iter().filter(|name| !known.items().iter().any(|item| item.as_str() == Some(name)));
            operations.extend(missing.map(|text| Operation::Prepend { list: known.span, text }));
        }
        None if forwarded.is_empty() => {}
        None => operations.push(Operation::Add {
            beside,
            key: list.to_owned(),
            value: Node::list(forwarded.iter().map(|name| Node::string(name))),
        }),
    }
    match entry.get("env_http_headers") {
        _ if headers.is_empty() => {}
        Some(known) => {
            let beside = known.members().last()?.key.span;
            operations.extend(headers.into_iter().map(|(key, value)| Operation::Add {
                beside,
                key: key.to_owned(),
                value,
            }));
        }
        None => {
            operations.push(Operation::Add { beside, key: "env_http_headers".to_owned(), value: Node::object(headers) })
        }
    }
    Some(Edit {
        summary: message!(
            "{}{}",
            summary(found, variables.into_iter()),
            if found.iter().any(is_bearer) { " (a token without its `Bearer`)" } else { "" }
        ),
        operations,
    })
}
