//! What the fuzz targets in `fuzz/` call. Only a fuzzing build has it.

use std::collections::BTreeMap;

use crate::base::address::{Address, find_endpoints};
use crate::base::text::{Lines, Span, Spanned, decode, path};
use crate::command::Launch;
use crate::listing::{Definition, Listing, Primitive, differences, inspect};
use crate::report::{Extras, Format};
use crate::scan::{Input, Request};
use crate::source::document::{self, Node, Syntax};
use crate::source::snapshot::{EntryKind, Listed, ObjectId, TreeEntry};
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

/// Reads `text` at each of `paths` as a scan would, with every rule and every format.
fn scan(paths: &[&str], text: &str, beside: &[(&str, &str)]) {
    let files: BTreeMap<&str, &str> = paths.iter().map(|path| (*path, text)).chain(beside.iter().copied()).collect();
    let mut entries = BTreeMap::new();
    for (file, text) in &files {
        for name in path::ancestors(file).filter(|name| !name.is_empty()) {
            let kind = if name == *file { EntryKind::File } else { EntryKind::Folder };
            let id = ObjectId::of_blob(text.as_bytes());
            entries.extend(id.map(|id| (name.to_owned(), TreeEntry { path: name.to_owned(), kind, id, size: 0 })));
        }
    }
    let tree = Listed { entries, fetch: |path: &str, _: &ObjectId| Ok(files[path].as_bytes().to_vec()) };
    let Ok(input) = Input::of_snapshot(&tree, &Request::default()) else { return };
    let report = input.report(&[], &Extras { snippets: true, ..Extras::default() });
    drop([Format::Human, Format::Markdown].map(|format| format.render(&report, false)));
}

/// Each line is a rule that allows and one that denies.
pub fn permission(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let rules = Vec::from_iter(text.lines());
    let settings = serde_json::json!({"permissions": {"allow": rules, "deny": rules}, "tools": {"allowed": rules}});
    scan(
        &[".claude/settings.json", ".gemini/settings.json"],
        &settings.to_string(),
        &[(".codex/rules/a.rules", &text)],
    );
}

/// As a skill and as an instruction file.
pub fn markdown(bytes: &[u8]) {
    scan(&[".claude/skills/a/SKILL.md", "AGENTS.md"], &String::from_utf8_lossy(bytes), &[]);
}

/// As what a hook runs. The first byte chooses the language.
pub fn script(bytes: &[u8]) {
    const KINDS: [(&str, &str); 9] = [
        ("sh a.sh", "a.sh"),
        ("node a.js", "a.js"),
        ("python a.py", "a.py"),
        ("ruby a.rb", "a.rb"),
        ("php a.php", "a.php"),
        ("pwsh a.ps1", "a.ps1"),
        ("a.bat", "a.bat"),
        ("make a", "Makefile"),
        ("just a", "justfile"),
    ];
    let Some((choice, text)) = bytes.split_first() else { return };
    let (command, file) = KINDS[usize::from(*choice) % KINDS.len()];
    let settings = serde_json::json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}});
    scan(&[file], &String::from_utf8_lossy(text), &[(".claude/settings.json", &settings.to_string())]);
}

/// As GitHub's workflow and as GitLab's pipeline.
pub fn workflow(bytes: &[u8]) {
    scan(&[".github/workflows/a.yml", ".gitlab-ci.yml"], &String::from_utf8_lossy(bytes), &[]);
}
