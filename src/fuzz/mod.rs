//! What the fuzz targets in `fuzz/` call. Only a fuzzing build has it.

use crate::base::address::{Address, find_endpoints};
use crate::base::text::{Lines, Span, Spanned, decode};
use crate::command::Launch;
use crate::listing::{Definition, Listing, Primitive, differences, inspect};
use crate::source::document::{self, Node, Syntax};
use crate::surface::read_alone;

/// Every span of a document that parses lies on the text, and so does an error's.
pub fn document(bytes: &[u8]) {
    let text = decode(bytes.to_vec());
    let lines = Lines::new(&text);
    for (syntax, path) in [
        (Syntax::Json, ".mcp.json"),
        (Syntax::Toml, ".codex/config.toml"),
        (Syntax::Yaml, ".goose/config.yaml"),
        (Syntax::FrontMatter, ".claude/agents/a.md"),
    ] {
        match document::parse(syntax, &text) {
            Ok(roots) => roots
                .iter()
                .for_each(|root| root.visit(&mut |node| assert!(text.get(node.span.start..node.span.end).is_some()))),
            Err(error) => drop(lines.position(error.span.start)),
        }
        let config = read_alone(path, text.clone());
        config.iter().flat_map(|config| &config.items).for_each(|item| drop((item.fingerprint(), item.runs())));
    }
}

/// NUL separates the words.
pub fn launch(bytes: &[u8]) {
    let words: Vec<Spanned> =
        String::from_utf8_lossy(bytes).split('\0').map(|word| Spanned::new(word, Span::at(0))).collect();
    for launch in [Launch::of_command(&words[0], &words[1..], &[]), Launch::of_hook(&words[0], &[])] {
        drop((launch.summary(), launch.shown(), launch.digest(crate::base::secret::hint), launch.unversioned_digest()));
    }
}

/// With the search for credentials, which reads URLs too.
pub fn url(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    drop((Address::read(&text), find_endpoints(&text), crate::base::secret::mask(&text)));
    assert!(
        crate::base::secret::find(Some("API_KEY"), &text).into_iter().all(|secret| text.get(secret.range).is_some())
    );
}

/// As a tool's name and description.
pub fn text(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let tool = Node::object([
        ("name", Node::string(text.lines().next().unwrap_or_default())),
        ("description", Node::string(&text)),
    ]);
    let listing = Listing { definitions: vec![Definition::new(Primitive::Tool, tool)] };
    drop(inspect(&listing, |_| true));
    differences(None, &listing)
        .iter()
        .for_each(|difference| drop(difference.edits(crate::listing::Extent::Everything)));
}

/// Server-sent events and JSON-RPC lines. The first byte is the size of a chunk.
#[cfg(feature = "live")]
pub fn framing(bytes: &[u8]) {
    crate::live::check_framing(bytes);
}
