use std::sync::Arc;

use crate::base::text::{Digest, Hasher, Span, Spanned};

/// A value and where it stands. Cloning shares what is below it.
#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) value: Value,
    pub(crate) span: Span,
}

#[derive(Clone)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    /// As written.
    Number(Arc<str>),
    String(Arc<str>),
    List(Arc<[Node]>),
    /// In the file's order, duplicates included.
    Map(Arc<[Member]>),
}

#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) key: Spanned,
    pub(crate) value: Node,
}

impl From<Spanned> for Node {
    fn from(Spanned { text, span }: Spanned) -> Self {
        Self { value: Value::String(text), span }
    }
}

impl Node {
    /// Empty unless this is a map.
    pub(crate) fn members(&self) -> &[Member] {
        if let Value::Map(members) = &self.value { members } else { &[] }
    }

    /// Empty unless this is a list.
    pub(crate) fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// Every copy of `key`.
    pub(crate) fn all<'a>(&'a self, key: &str) -> impl DoubleEndedIterator<Item = &'a Self> {
        self.members().iter().filter(move |member| &*member.key.text == key).map(|member| &member.value)
    }

    /// The last copy of `key`, which is the one that most parsers keep.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.all(key).next_back()
    }

    /// The scalar under the last copy of `key`.
    pub(crate) fn text(&self, key: &str) -> Option<Spanned> {
        self.get(key)?.scalar()
    }

    /// Every node at the path `keys` below this one, through duplicate keys too.
    pub(crate) fn descend(&self, keys: &[&'static str]) -> Vec<&Self> {
        keys.iter().fold(vec![self], |nodes, key| nodes.into_iter().flat_map(|node| node.all(key)).collect())
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    /// A string, a number or a boolean, as the text that a program would be given.
    pub(crate) fn scalar(&self) -> Option<Spanned> {
        match &self.value {
            Value::String(text) | Value::Number(text) => Some(Spanned::new(Arc::clone(text), self.span)),
            Value::Bool(value) => Some(Spanned::new(value.to_string(), self.span)),
            Value::Null | Value::List(_) | Value::Map(_) => None,
        }
    }

    /// Every scalar at or below this node, in order.
    pub(crate) fn scalars(&self) -> Vec<Spanned> {
        let mut found = Vec::new();
        self.visit(&mut |node| found.extend(node.scalar()));
        found
    }

    /// Calls `each` on this node and on all below it.
    pub(crate) fn visit<'a>(&'a self, each: &mut impl FnMut(&'a Self)) {
        each(self);
        for child in self.items().iter().chain(self.members().iter().map(|member| &member.value)) {
            child.visit(each);
        }
    }

    /// A copy with each key and string as `change` gives it, which is told the key that a string stands under.
    pub(crate) fn map_texts(&self, key: Option<&str>, change: &impl Fn(Option<&str>, &str) -> String) -> Self {
        let member = |Member { key, value }: &Member| Member {
            key: Spanned::new(change(None, &key.text), key.span),
            value: value.map_texts(Some(&key.text), change),
        };
        let value = match &self.value {
            Value::String(text) => Value::String(change(key, text).into()),
            Value::List(items) => Value::List(items.iter().map(|item| item.map_texts(key, change)).collect()),
            Value::Map(members) => Value::Map(members.iter().map(member).collect()),
            other => other.clone(),
        };
        Self { value, span: self.span }
    }

    /// A copy that stands at `span` as a whole, for a document within a string or a value from another file.
    pub(crate) fn placed_at(&self, span: Span) -> Self {
        let member = |Member { key, value }: &Member| Member {
            key: Spanned::new(Arc::clone(&key.text), span),
            value: value.placed_at(span),
        };
        let value = match &self.value {
            Value::List(items) => Value::List(items.iter().map(|item| item.placed_at(span)).collect()),
            Value::Map(members) => Value::Map(members.iter().map(member).collect()),
            other => other.clone(),
        };
        Self { value, span }
    }

    /// "a string", "a list".
    pub(crate) fn type_name(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "an object",
        }
    }

    /// Equal for two nodes that differ only in layout, comments and key order.
    pub(crate) fn digest(&self) -> Digest {
        let mut hasher = Hasher::default();
        self.hash_into(&mut hasher);
        hasher.finish()
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        match &self.value {
            Value::Null => hasher.add("null"),
            Value::Bool(value) => hasher.add(if *value { "true" } else { "false" }),
            Value::Number(text) => hasher.add("#").add(&**text),
            Value::String(text) => hasher.add("\"").add(&**text),
            Value::List(items) => {
                hasher.add("[");
                items.iter().for_each(|item| item.hash_into(hasher));
                hasher.add("]")
            }
            Value::Map(members) => {
                let mut sorted: Vec<&Member> = members.iter().collect();
                // A stable sort: the order of duplicates decides which one a client uses.
                sorted.sort_by(|a, b| a.key.text.cmp(&b.key.text));
                hasher.add("{");
                for member in sorted {
                    member.value.hash_into(hasher.add(":").add(&*member.key.text));
                }
                hasher.add("}")
            }
        };
    }
}
