//! Takes definitions from a server's answers, a saved listing or a config.

use super::{Definition, Listing, Primitive};
use crate::base::text::{Message, message};
use crate::model::Item;
use crate::source::document::{Member, Node, Value};

impl Listing {
    /// A list result, its JSON-RPC envelope, a bare array of tools, or an array of results.
    pub(crate) fn of_saved(root: &Node) -> Result<Self, Message> {
        let mut listing = Self::default();
        let is_named = |item: &Node| item.get("name").is_some() || item.get("description").is_some() || !item.is_map();
        if matches!(root.value, Value::List(_)) && (root.items().is_empty() || root.items().iter().any(is_named)) {
            listing.take_items(Primitive::Tool, "tools", root).map_err(|_| "it is not a list of objects")?;
            return Ok(listing);
        }
        let answers = if root.is_map() { std::slice::from_ref(root) } else { root.items() };
        let mut is_listing = false;
        for result in answers.iter().flat_map(|answer| std::iter::once(answer).chain(answer.all("result"))) {
            is_listing |= listing.take_lists(result)? | listing.take_introduction(result);
        }
        if is_listing { Ok(listing) } else { Err("it has no `tools`, `prompts`, `resources` or `instructions`".into()) }
    }

    /// Whether a saved listing ends on a page that has a next one.
    pub(crate) fn is_partial(root: &Node) -> bool {
        let last = root.items().last().unwrap_or(root);
        last.get("result").unwrap_or(last).get("nextCursor").and_then(Node::as_str).is_some()
    }

    /// The definitions that stand in a server's own entry. A list of names has none.
    pub(crate) fn inline(server: &Item) -> Self {
        let lists = server.entries.iter().flat_map(|entry| entry.all("tools"));
        let tools = lists.flat_map(Node::items).filter(|item| item.is_map());
        Self { definitions: tools.map(|tool| Definition::new(Primitive::Tool, tool.clone())).collect() }
    }

    /// Takes every list of `result`, and says whether it had one.
    fn take_lists(&mut self, result: &Node) -> Result<bool, Message> {
        let mut has_list = false;
        for (primitive, key) in Primitive::LISTED {
            for list in result.all(key) {
                self.take_items(primitive, key, list)?;
                has_list = true;
            }
        }
        Ok(has_list)
    }

    pub(crate) fn take_items(&mut self, primitive: Primitive, key: &'static str, list: &Node) -> Result<(), Message> {
        if !matches!(list.value, Value::List(_)) || !list.items().iter().all(Node::is_map) {
            return Err(message!("`{}` is not a list of objects", key));
        }
        self.definitions.extend(list.items().iter().map(|item| Definition::new(primitive, item.clone())));
        Ok(())
    }

    /// Takes what the answer to `initialize` or `server/discover` says of the server. Its version is left out.
    pub(crate) fn take_introduction(&mut self, result: &Node) -> bool {
        let identities = result
            .all("serverInfo")
            .chain(result.all("_meta").flat_map(|meta| meta.all("io.modelcontextprotocol/serverInfo")));
        let is_wanted = |keys: &'static [&str]| {
            move |member: &&Member| {
                crate::base::text::listed(keys, &member.key.text)
                    && !matches!(member.value.value, Value::Null)
                    && member.value.as_str() != Some("")
            }
        };
        let texts: Vec<Member> = result
            .members()
            .iter()
            .filter(is_wanted(&["instructions"]))
            .chain(identities.flat_map(Node::members).filter(is_wanted(&["title", "description"])))
            .cloned()
            .collect();
        let Some(span) = texts.first().map(|first| first.value.span) else { return false };
        self.definitions.push(Definition::new(Primitive::Server, Node { value: Value::Map(texts.into()), span }));
        true
    }
}
