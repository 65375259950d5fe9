//! What a server advertises: its definitions, their fingerprints, how they differ, and whether they are poisoned.

mod canonical;
mod difference;
mod inspection;
mod observation;
mod read;
mod schema;
mod words;

use std::sync::OnceLock;

pub(crate) use difference::{Difference, Extent, differences};
pub(crate) use inspection::{Inspection, inspect};
pub(crate) use observation::{Answer, Observation, Probed};
pub use words::{Op, Stretch};

use crate::base::text::{Digest, Safe, Spanned};
use crate::source::document::Node;

/// A longer listing is judged only so far.
pub(crate) const MOST_DEFINITIONS: usize = 50_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Primitive {
    /// What a server says of itself: its instructions, title and description.
    Server,
    Tool,
    Prompt,
    Resource,
    Template,
}

impl Primitive {
    /// Those that come in lists, with the key of each list in the protocol and in the lock.
    pub(crate) const LISTED: [(Self, &str); 4] = [
        (Self::Tool, "tools"),
        (Self::Prompt, "prompts"),
        (Self::Resource, "resources"),
        (Self::Template, "resourceTemplates"),
    ];

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Server => "server",
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
            Self::Template => "template",
        }
    }
}

/// One tool, prompt, resource or template, with every field that it came with.
#[derive(Clone)]
pub(crate) struct Definition {
    pub(crate) primitive: Primitive,
    pub(crate) name: Spanned,
    pub(crate) node: Node,
    canonical: OnceLock<(Node, Digest)>,
}

impl Definition {
    pub(crate) fn new(primitive: Primitive, node: Node) -> Self {
        let name = match primitive {
            Primitive::Server => Spanned::new("instructions", node.span),
            _ => node.get("name").and_then(Node::scalar).unwrap_or_else(|| Spanned::new("", node.span)),
        };
        Self { primitive, name, node, canonical: OnceLock::new() }
    }

    pub(crate) fn key(&self) -> (Primitive, &str) {
        (self.primitive, &self.name.text)
    }

    /// As the lock holds it: with sorted keys, and without credentials.
    pub(crate) fn canonical(&self) -> &Node {
        &self.canonical.get_or_init(|| canonical::of(&self.node)).0
    }

    /// The SHA-256 of its canonical form.
    pub(crate) fn fingerprint(&self) -> Digest {
        self.canonical.get_or_init(|| canonical::of(&self.node)).1
    }

    /// The same with its lists in the order in which they came. Finding ids and reports have it, and users have stored those.
    pub(crate) fn ordered_fingerprint(&self) -> Digest {
        canonical::ordered_digest(&self.node)
    }

    pub(crate) fn shown_name(&self) -> Safe {
        show_name(&self.name.text)
    }
}

/// A name can carry an attack too, and is then withheld.
pub(crate) fn show_name(name: &str) -> Safe {
    let name = &name[..name.floor_char_boundary(2000)];
    if inspection::gives_orders(name) {
        return Safe::masked(&format!("(name withheld, {})", Digest::of_parts([name]).hex(8)));
    }
    Safe::masked(&canonical::without_secrets(None, name)).shortened(200)
}

/// All that one server advertises. Names may repeat.
#[derive(Clone, Default)]
pub(crate) struct Listing {
    pub(crate) definitions: Vec<Definition>,
}

impl Listing {
    pub(crate) fn of(&self, primitive: Primitive) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(move |definition| definition.primitive == primitive)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.definitions.is_empty()
    }

    /// Equal for two listings with the same definitions, in any order.
    pub(crate) fn digest(&self) -> Digest {
        let mut each: Vec<_> = self.definitions.iter().map(|one| (one.primitive, one.fingerprint())).collect();
        each.sort_unstable();
        Digest::of_parts(each.iter().flat_map(|(primitive, print)| [primitive.noun().as_bytes(), print.as_ref()]))
    }

    /// Takes from `other` the definitions that are `wanted`, in place of its own.
    pub(crate) fn adopt(&mut self, other: &Self, wanted: impl Fn(&Definition) -> bool) {
        self.definitions.retain(|definition| !wanted(definition));
        self.definitions.extend(other.definitions.iter().filter(|definition| wanted(definition)).cloned());
    }
}
