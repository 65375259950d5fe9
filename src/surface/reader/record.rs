//! Files that describe one server: an MCPB bundle's manifest, and a record of the MCP registry.

use crate::base::text::{Span, Spanned, listed};
use crate::clients::Record;
use crate::model::Slot;
use crate::source::document::{Member, Node, Value};
use crate::surface::entry::{Entry, pair_of};

pub(super) fn read(root: &Node, record: Record) -> Option<Entry> {
    let new_server = || {
        let name = root
            .get("name")
            .and_then(Node::scalar)
            .unwrap_or_else(|| Spanned::new("server", Span::at(root.span.start)));
        Entry::new(name, None)
    };
    match record {
        Record::BundleManifest => {
            let mut launches = root.all("server").flat_map(|server| server.all("mcp_config")).peekable();
            let mut server = launches.peek().map(|_| new_server())?;
            launches.for_each(|entry| server.take_entry(entry.clone()));
            Some(server)
        }
        Record::RegistryEntry if is_registry_record(root) => Some(registry_record(new_server(), root)),
        _ => None,
    }
}

fn is_registry_record(root: &Node) -> bool {
    let has = |list: &str, key: &str| root.all(list).flat_map(Node::items).any(|item| item.get(key).is_some());
    has("packages", "registryType")
        || has("packages", "registry_type")
        || (has("remotes", "url") && has("remotes", "type"))
}

fn registry_record(mut server: Entry, root: &Node) -> Entry {
    server.note_duplicates(root);
    for member in root.members().iter().filter(|member| &*member.key.text != "name") {
        if !listed(&["packages", "remotes"], &member.key.text) {
            let slot = Some(Slot::of_key(&member.key.text)).filter(|slot| matches!(slot, Slot::Prose | Slot::Quantity));
            server.take_setting(slot.unwrap_or(Slot::Other), member.key.text.to_string(), member, 1);
            continue;
        }
        for item in member.value.items() {
            let mut entry = if &*member.key.text == "packages" { launch_of(item) } else { Vec::new() };
            for Member { key, value } in item.members() {
                let pairs =
                    || Node { value: Value::Map(value.items().iter().filter_map(pair_of).collect()), span: value.span };
                match &*key.text {
                    "environmentVariables" | "environment_variables" => {
                        entry.push(Member { key: Spanned::new("env", key.span), value: pairs() })
                    }
                    "headers" => entry.push(Member { key: key.clone(), value: pairs() }),
                    "url" | "type" => entry.push(Member { key: key.clone(), value: value.clone() }),
                    _ => {}
                }
            }
            server.take_launch_object(&Node { value: Value::Map(entry.into()), span: item.span }, &member.key.text);
        }
    }
    server.entries.push(root.clone());
    server
}

/// The `command` that a client builds from a package.
fn launch_of(package: &Node) -> Vec<Member> {
    let field = |names: &[&str]| names.iter().find_map(|name| package.get(name)?.scalar());
    let Some(identifier) = field(&["identifier"]) else { return Vec::new() };
    let kind = field(&["registryType", "registry_type"]);
    let (runner, separator) = match kind.as_ref().map(|kind| &*kind.text) {
        Some("npm") => ("npx", "@"),
        Some("pypi") => ("uvx", "=="),
        Some("nuget") => ("dnx", "@"),
        Some("oci") => ("docker", ":"),
        _ => return Vec::new(),
    };
    let implied = |text: &str| Spanned::new(text, Span::at(identifier.span.start));
    let version = field(&["version"]).filter(|_| !identifier.text.contains(':'));
    let specifier = version
        .map_or(identifier.text.to_string(), |version| format!("{}{separator}{}", identifier.text, version.text));
    let arguments = |key: &str| -> Vec<Spanned> {
        let parts = |argument: &Node| {
            [argument.get("name"), argument.get("value").or_else(|| argument.get("default"))].map(|part| part?.scalar())
        };
        package.all(key).flat_map(Node::items).flat_map(parts).flatten().collect()
    };
    let mut words = vec![field(&["runtimeHint", "runtime_hint"]).unwrap_or_else(|| implied(runner))];
    let runtime_arguments = arguments("runtimeArguments");
    if runner == "docker" && runtime_arguments.first().is_none_or(|first| &*first.text != "run") {
        words.push(implied("run"));
    }
    words.extend(runtime_arguments);
    words.push(Spanned::new(specifier, identifier.span));
    words.extend(arguments("packageArguments"));
    let list = words.into_iter().map(|word| Node { value: Value::String(word.text), span: word.span }).collect();
    vec![Member { key: implied("command"), value: Node { value: Value::List(list), span: identifier.span } }]
}
