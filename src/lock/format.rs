//! The lock as JSON. docs/lock.md describes it.

use super::{Entry, Key, LaunchPrint, Lock};
use crate::base::text::{Lines, Message, Safe, Span, listed, message};
use crate::listing::{Definition, Listing, Primitive};
use crate::source::document::{self, Node, Syntax, Value, to_json};

const VERSION: &str = "1";

fn sections() -> impl Iterator<Item = (Primitive, &'static str)> {
    std::iter::once((Primitive::Server, "instructions")).chain(Primitive::LISTED)
}

type Fault = (Span, Message);

impl Lock {
    /// The error names the line.
    pub(crate) fn parse(text: &str) -> Result<Self, Message> {
        let parsed = document::parse(Syntax::Json, text).map_err(|error| (error.span, error.cause));
        let lock =
            parsed.and_then(|documents| of_root(documents.first().ok_or_else(|| (Span::at(0), "it is empty".into()))?));
        lock.map_err(|(span, cause)| message!("{}, at line {}", cause, Lines::new(text).position(span.start).line))
    }

    pub(crate) fn to_text(&self) -> String {
        let servers = Node::list(self.entries.iter().map(|(key, entry)| entry_node(key, entry)));
        to_json(&Node::object([("version", Node::made(Value::Number(VERSION.into()))), ("servers", servers)]), true)
            + "\n"
    }
}

fn entry_node(key: &Key, entry: &Entry) -> Node {
    let text = |text: &str| Some(Node::string(text));
    let members = [
        ("file", text(&key.file)),
        ("scope", key.scope.as_deref().and_then(text)),
        ("name", text(&key.name)),
        ("runs", text(&entry.launch.runs)),
        ("launch", text(&entry.launch.exact)),
        ("unversioned", text(&entry.launch.unversioned)),
        ("inline", (!entry.inline.is_empty()).then(|| listing_node(&entry.inline))),
        ("verified", entry.listing.as_ref().map(|_| Node::made(Value::Bool(entry.is_verified)))),
        ("listing", entry.listing.as_ref().map(listing_node)),
    ];
    Node::object(members.into_iter().filter_map(|(key, value)| Some((key, value?))))
}

fn listing_node(listing: &Listing) -> Node {
    Node::object(sections().filter_map(|(primitive, key)| {
        let mut definitions: Vec<&Definition> = listing.of(primitive).collect();
        definitions.sort_by_key(|definition| {
            (definition.canonical().get("name").and_then(Node::as_str), definition.fingerprint())
        });
        let item = |definition: &&Definition| {
            Node::object([
                ("sha256", Node::string(&definition.fingerprint().hex(64))),
                ("definition", definition.canonical().clone()),
            ])
        };
        (!definitions.is_empty()).then(|| (key, Node::list(definitions.iter().map(item))))
    }))
}

fn of_root(root: &Node) -> Result<Lock, Fault> {
    // Before anything else: a newer lock may have any shape.
    let version = required(root, "version")?;
    match &version.value {
        Value::Number(number) if &**number == VERSION => {}
        Value::Number(number) => {
            let cause = message!(
                "it has format version {}, and this mcplatch reads version {}",
                Safe::version(number).shortened(20),
                VERSION
            );
            return Err((version.span, cause));
        }
        _ => return Err((version.span, "`version` is not a number".into())),
    }
    only(root, &["version", "servers"])?;
    let mut lock = Lock::default();
    for item in items(required(root, "servers")?)? {
        let (key, entry) = of_entry(item)?;
        if lock.entries.insert(key, entry).is_some() {
            return Err((item.span, "a server is in it twice".into()));
        }
    }
    Ok(lock)
}

fn of_entry(item: &Node) -> Result<(Key, Entry), Fault> {
    only(item, &["file", "scope", "name", "runs", "launch", "unversioned", "inline", "verified", "listing"])?;
    let text = |key| {
        let value = required(item, key)?;
        value.as_str().map(str::to_owned).ok_or_else(|| (value.span, message!("`{}` is not a string", key)))
    };
    let key =
        Key { file: text("file")?, scope: item.get("scope").map(|_| text("scope")).transpose()?, name: text("name")? };
    let entry = Entry {
        launch: LaunchPrint { runs: text("runs")?, exact: text("launch")?, unversioned: text("unversioned")? },
        listing: item.get("listing").map(of_listing).transpose()?,
        is_verified: matches!(item.get("verified"), Some(Node { value: Value::Bool(true), .. })),
        inline: item.get("inline").map(of_listing).transpose()?.unwrap_or_default(),
        span: required(item, "name")?.span,
    };
    Ok((key, entry))
}

/// The stored hashes are not read: each is computed again from its definition.
fn of_listing(node: &Node) -> Result<Listing, Fault> {
    only(node, &["instructions", "tools", "prompts", "resources", "resourceTemplates"])?;
    let mut listing = Listing::default();
    for (primitive, key) in sections() {
        for item in node.get(key).map(items).transpose()?.unwrap_or_default() {
            only(item, &["sha256", "definition"])?;
            listing.definitions.push(Definition::new(primitive, required(item, "definition")?.clone()));
        }
    }
    Ok(listing)
}

fn required<'a>(object: &'a Node, key: &'static str) -> Result<&'a Node, Fault> {
    object.get(key).ok_or_else(|| (object.span, message!("`{}` is missing", key)))
}

fn items(list: &Node) -> Result<&[Node], Fault> {
    if matches!(list.value, Value::List(_)) {
        Ok(list.items())
    } else {
        Err((list.span, message!("{} stands for a list", list.type_name())))
    }
}

/// An unknown or repeated key would show a reviewer text that is not in force.
fn only(object: &Node, keys: &[&str]) -> Result<(), Fault> {
    if !object.is_map() {
        return Err((object.span, message!("{} stands for an object", object.type_name())));
    }
    match object
        .members()
        .iter()
        .find(|member| !listed(keys, &member.key.text) || object.all(&member.key.text).count() > 1)
    {
        Some(member) => Err((
            member.key.span,
            message!("the key {} is unknown or repeated", crate::base::secret::mask_key(&member.key.text)),
        )),
        None => Ok(()),
    }
}
