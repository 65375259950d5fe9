//! Takes the credentials out of a message before it is logged.

use crate::base::secret::{self, is_credential_name};
use crate::base::text::{Spanned, listed};
use crate::source::document::{Member, Node, Value};

/// Below these, a key such as `password` names a parameter, and what stands under it only describes that.
const SCHEMAS: &[&str] = &["inputSchema", "outputSchema", "requestedSchema"];

pub(super) fn redacted(node: &Node) -> Node {
    under(None, node)
}

fn scrubbed(name: Option<&str>, text: &str) -> String {
    secret::redact(name, text, secret::marker).into_owned()
}

fn under(name: Option<&str>, node: &Node) -> Node {
    // A progress token is the protocol's own id for a request.
    let is_credential = name.is_some_and(|name| name != "progressToken" && is_credential_name(name));
    let value = match &node.value {
        Value::Null | Value::Bool(_) => node.value.clone(),
        _ if is_credential => Value::String(secret::MARKER.into()),
        _ if name.is_some_and(|name| listed(SCHEMAS, name)) => return node.map_texts(None, &scrubbed),
        Value::Number(_) => node.value.clone(),
        Value::String(text) => Value::String(scrubbed(name, text).into()),
        Value::List(items) => Value::List(items.iter().map(|item| under(name, item)).collect()),
        Value::Map(members) => {
            // In `{"name": "password", "value": …}` the name stands beside its value.
            let paired_name =
                node.get("value").and(node.get("name").or_else(|| node.get("key"))).and_then(Node::as_str);
            let member = |Member { key, value }: &Member| {
                let name = paired_name.filter(|_| &*key.text == "value").unwrap_or(&key.text);
                Member { key: Spanned::new(scrubbed(None, &key.text), key.span), value: under(Some(name), value) }
            };
            Value::Map(members.iter().map(member).collect())
        }
    };
    Node { value, span: node.span }
}
