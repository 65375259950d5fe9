//! The lock as JSON. docs/lock.md describes it.

use std::collections::HashMap;

use super::{Entry, Key, LaunchPrint, Lock};
use crate::base::Sorting as _;
use crate::base::text::{Lines, Message, Safe, Span, listed, message};
use crate::listing::{Definition, Listing, Primitive};
use crate::source::document::{self, Node, Syntax, Value, to_json};

const VERSION: &str = "2";
/// Version 1 is the same without `copies`.
const READ_VERSIONS: &[&str] = &["1", VERSION];
/// Every copy is judged, so a small file must not be able to stand for an endless one.
const MOST_BYTES_WITH_COPIES: usize = 256 << 20;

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
        let (mut sets, mut places) = (Vec::<Vec<(&Key, &Entry)>>::new(), HashMap::new());
        for (key, entry) in &self.entries {
            let listings =
                (entry.listing.as_ref().map(|listing| (listing.digest(), entry.is_verified)), entry.inline.digest());
            let place = *places.entry((&entry.launch.runs, listings)).or_insert(sets.len());
            sets.resize_with(sets.len().max(place + 1), Vec::new);
            sets[place].push((key, entry));
        }
        let servers = Node::list(
            sets.iter().filter_map(|set| set.split_first()).map(|(first, copies)| entry_node(*first, copies)),
        );
        to_json(&Node::object([("version", Node::made(Value::Number(VERSION.into()))), ("servers", servers)]), true)
            + "\n"
    }
}

fn entry_node((key, entry): (&Key, &Entry), copies: &[(&Key, &Entry)]) -> Node {
    let copy = |(key, own): &(&Key, &Entry)| {
        let differing = |own: &String, first: &String| (own != first).then(|| Node::string(own));
        object_at(
            key,
            [
                ("launch", differing(&own.launch.exact, &entry.launch.exact)),
                ("unversioned", differing(&own.launch.unversioned, &entry.launch.unversioned)),
            ],
        )
    };
    object_at(
        key,
        [
            ("runs", Some(Node::string(&entry.launch.runs))),
            ("launch", Some(Node::string(&entry.launch.exact))),
            ("unversioned", Some(Node::string(&entry.launch.unversioned))),
            ("copies", (!copies.is_empty()).then(|| Node::list(copies.iter().map(copy)))),
            ("inline", (!entry.inline.is_empty()).then(|| listing_node(&entry.inline))),
            ("verified", entry.listing.as_ref().map(|_| Node::made(Value::Bool(entry.is_verified)))),
            ("listing", entry.listing.as_ref().map(listing_node)),
        ],
    )
}

/// An object that names a server, and has those of `members` that have a value.
fn object_at<const COUNT: usize>(key: &Key, members: [(&'static str, Option<Node>); COUNT]) -> Node {
    let names = [("file", Some(&key.file)), ("scope", key.scope.as_ref()), ("name", Some(&key.name))];
    let names = names.map(|(key, text)| (key, text.map(|text| Node::string(text))));
    Node::object(names.into_iter().chain(members).filter_map(|(key, value)| Some((key, value?))))
}

fn listing_node(listing: &Listing) -> Node {
    Node::object(sections().filter_map(|(primitive, key)| {
        let mut definitions: Vec<&Definition> = listing.of(primitive).collect();
        definitions.order_by_key(|definition| {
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
        Value::Number(number) if listed(READ_VERSIONS, number) => {}
        Value::Number(number) => {
            let cause = message!(
                "it has format version {}, and this mcplatch reads versions up to {}",
                Safe::version(number).shortened(20),
                VERSION
            );
            return Err((version.span, cause));
        }
        _ => return Err((version.span, "`version` is not a number".into())),
    }
    only(root, &["version", "servers"])?;
    let (mut lock, mut bytes) = (Lock::default(), 0);
    for item in items(required(root, "servers")?)? {
        let (first, copies) = (of_entry(item)?, item.get("copies").map(items).transpose()?.unwrap_or_default());
        let shared: usize = ["listing", "inline", "runs", "launch", "unversioned"]
            .iter()
            .filter_map(|key| item.get(key))
            .map(|part| part.span.end - part.span.start)
            .sum();
        bytes += shared.saturating_mul(copies.len() + 1).min(MOST_BYTES_WITH_COPIES + 1);
        if bytes > MOST_BYTES_WITH_COPIES {
            return Err((item.span, "its copies stand for more than 256 MiB".into()));
        }
        // The copies then share the hashes, which are slow to work out.
        first.listing.iter().filter(|_| !copies.is_empty()).for_each(|listing| _ = listing.digest());
        let others: Vec<_> =
            copies.iter().map(|copy| Ok((copy, of_copy(copy, &first)?))).collect::<Result<_, Fault>>()?;
        for (object, entry) in std::iter::once((item, first)).chain(others) {
            if lock.entries.insert(key_of(object)?, entry).is_some() {
                return Err((object.span, "a server is in it twice".into()));
            }
        }
    }
    Ok(lock)
}

fn text(object: &Node, key: &'static str) -> Result<String, Fault> {
    let value = required(object, key)?;
    value.as_str().map(str::to_owned).ok_or_else(|| (value.span, message!("`{}` is not a string", key)))
}

fn optional_text(object: &Node, key: &'static str) -> Result<Option<String>, Fault> {
    object.get(key).map(|_| text(object, key)).transpose()
}

fn key_of(object: &Node) -> Result<Key, Fault> {
    Ok(Key { file: text(object, "file")?, scope: optional_text(object, "scope")?, name: text(object, "name")? })
}

fn of_entry(item: &Node) -> Result<Entry, Fault> {
    only(item, &["file", "scope", "name", "runs", "launch", "unversioned", "copies", "inline", "verified", "listing"])?;
    key_of(item)?;
    Ok(Entry {
        launch: LaunchPrint {
            runs: text(item, "runs")?,
            exact: text(item, "launch")?,
            unversioned: text(item, "unversioned")?,
        },
        listing: item.get("listing").map(of_listing).transpose()?,
        is_verified: matches!(item.get("verified"), Some(Node { value: Value::Bool(true), .. })),
        inline: item.get("inline").map(of_listing).transpose()?.unwrap_or_default(),
        span: required(item, "name")?.span,
    })
}

/// A copy has the first one's hashes, unless its client spells the launch in another way.
fn of_copy(copy: &Node, first: &Entry) -> Result<Entry, Fault> {
    only(copy, &["file", "scope", "name", "launch", "unversioned"])?;
    let mut entry = Entry { span: required(copy, "name")?.span, ..first.clone() };
    entry.launch.exact = optional_text(copy, "launch")?.unwrap_or(entry.launch.exact);
    entry.launch.unversioned = optional_text(copy, "unversioned")?.unwrap_or(entry.launch.unversioned);
    Ok(entry)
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
