//! The rule by which Renovate proposes bumps for pinned servers.

use std::path::Path;

use serde_json::{Value, json};

use crate::clients::ClientId;

pub(super) const FILE: &str = "renovate.json";
/// Renovate reads the first of these that it finds, so a new file could hide the project's own.
const OTHER_FILES: &[&str] = &[
    "renovate.json5", ".github/renovate.json", ".github/renovate.json5", ".gitlab/renovate.json",
    ".gitlab/renovate.json5", ".renovaterc", ".renovaterc.json", ".renovaterc.json5",
];

/// The data source, and what finds a pin after its runner within one list of arguments.
const PINS: [(&str, &str); 3] = [
    (
        "npm",
        r#"["'](?:npx|bunx|pnpx|dlx)["'][^\]]*?["'](?:--package=)?(?<depName>(?:@[\w.-]+/)?[\w.-]+)@(?<currentValue>\d[^"']*)["']"#,
    ),
    (
        "pypi",
        r#"["'](?:uvx|pipx)["'][^\]]*?["'](?<depName>\w[\w.-]*)(?:\[[\w,-]+\])?(?:==|@)(?<currentValue>\d[^"']*)["']"#,
    ),
    (
        "docker",
        r#"["'](?:docker|podman)["'][^\]]*?["'](?<depName>\w[\w.-]*(?:/[\w.-]+)+):(?<currentValue>v?\d[\w.-]*)(?:@(?<currentDigest>sha256:[0-9a-f]{64}))?["']"#,
    ),
];

/// The config that the project has, if any.
pub(super) fn existing(root: &Path) -> Option<&'static str> {
    let is_in_manifest = std::fs::read_to_string(root.join("package.json"))
        .is_ok_and(|text| text.parse::<Value>().is_ok_and(|manifest| manifest.get("renovate").is_some()));
    std::iter::once(FILE)
        .chain(OTHER_FILES.iter().copied())
        .find(|file| root.join(file).exists())
        .or(is_in_manifest.then_some("package.json"))
}

pub(super) fn config() -> String {
    let paths = ClientId::ALL
        .iter()
        .map(|client| client.spec())
        .filter(|spec| spec.record.is_none())
        .flat_map(|spec| spec.paths);
    let files: Vec<String> = paths
        .filter(|path| path.contains(".json") || path.ends_with(".toml"))
        .map(|path| regex::escape(path).replace(r"\*", "[^/]*").replace(r"\-", "-"))
        .collect();
    let pattern = format!("/(^|/)({})$/", files.join("|"));
    let manager = |(source, pin): (&str, &str)| {
        json!({
            "description": format!("mcplatch: pinned MCP servers from {source}"),
            "customType": "regex",
            "managerFilePatterns": [pattern],
            "matchStrings": [pin],
            "datasourceTemplate": source,
            "depTypeTemplate": "mcp-server",
        })
    };
    let wait = json!({
        "description": "mcplatch: a hijacked release is often withdrawn within days",
        "matchDepTypes": ["mcp-server"],
        "matchDatasources": ["npm", "pypi"],
        "minimumReleaseAge": format!("{} days", crate::cli::DEFAULT_MIN_AGE),
    });
    format!("{:#}\n", json!({"customManagers": PINS.map(manager), "packageRules": [wait]}))
}
