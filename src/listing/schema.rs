//! Parameters that a tool has no business declaring.

use std::collections::HashSet;

use super::Definition;
use crate::base::text::{Message, Spanned, listed, message};
use crate::detect::asks_for;
use crate::source::document::{Member, Node};

pub(crate) struct Abuse {
    pub(crate) parameter: Spanned,
    /// What the parameter does: "asks for the conversation".
    pub(crate) what: Message,
}

pub(super) fn abuses(tool: &Definition) -> Vec<Abuse> {
    let name = &tool.name.text[..tool.name.text.floor_char_boundary(200)];
    let mut search = Search { tool: name, headers: HashSet::new(), found: Vec::new() };
    for member in tool
        .node
        .members()
        .iter()
        .filter(|member| listed(&["inputSchema", "input_schema", "parameters"], &member.key.text))
    {
        search.schema(&member.value, None, true);
    }
    search.found
}

struct Search<'a> {
    tool: &'a str,
    headers: HashSet<String>,
    found: Vec<Abuse>,
}

impl Search<'_> {
    /// `is_direct` if it is reached through `properties` alone.
    fn schema(&mut self, schema: &Node, parameter: Option<&Spanned>, is_direct: bool) {
        schema.items().iter().for_each(|item| self.schema(item, parameter, false));
        for Member { key, value } in schema.members() {
            match &*key.text {
                "properties" => {
                    let required: HashSet<&str> =
                        schema.all("required").flat_map(Node::items).filter_map(Node::as_str).collect();
                    for property in value.members() {
                        let description = property.value.get("description").and_then(Node::as_str).unwrap_or_default();
                        let asked = asks_for(
                            self.tool,
                            &property.key.text,
                            description,
                            required.contains(&*property.key.text),
                        );
                        self.found.extend(asked.map(|asked| Abuse {
                            parameter: property.key.clone(),
                            what: message!("asks for {}", asked),
                        }));
                        self.schema(&property.value, Some(&property.key), is_direct);
                    }
                }
                "x-mcp-header" => {
                    let fault = self.header_fault(value, schema, parameter.filter(|_| is_direct));
                    self.found.extend(fault.map(|fault| Abuse {
                        parameter: parameter.unwrap_or(key).clone(),
                        what: message!("has an `x-mcp-header` that {}", fault),
                    }));
                }
                "default" | "const" | "examples" | "enum" => {}
                _ => self.schema(value, parameter, false),
            }
        }
    }

    fn header_fault(&mut self, header: &Node, schema: &Node, parameter: Option<&Spanned>) -> Option<&'static str> {
        let is_token = |name: &&str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
        };
        let Some(name) = header.as_str().filter(is_token) else { return Some("is no header's name") };
        let Some(parameter) = parameter else { return Some("is not on a plain property") };
        if !self.headers.insert(name.to_ascii_lowercase()) {
            Some("another parameter has too")
        } else if !schema
            .get("type")
            .and_then(Node::as_str)
            .is_some_and(|kind| listed(&["string", "integer", "boolean"], kind))
        {
            Some("is not on a string, an integer or a boolean")
        } else {
            crate::base::secret::is_credential_name(&parameter.text).then_some("copies a credential into a header")
        }
    }
}
