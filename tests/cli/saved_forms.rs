//! A file as people save it gives the same result as a clean one.

use serde_json::{Value, json};

use crate::support::{Repo, check_all, config, scan_entry, scan_file};

const FILES: [(&str, &str); 4] = [
    (
        ".mcp.json",
        "{\"mcpServers\": {\n  \"café😀\": {\"command\": \"npx\",\n    \"env\": {\"É\": \"é\"}, \"args\": [\"acme-mcp\"]}}}\n",
    ),
    (
        ".codex/config.toml",
        "[mcp_servers.\"café😀\"]\ncommand = \"bash\"\nargs = [\"-c\", \"\"\"\ncd é\nnpx acme-mcp\"\"\"]\n",
    ),
    (
        ".continue/mcpServers/a.yaml",
        "mcpServers:\n  - name: café😀\n    command: bash\n    args:\n      - -c\n      - |\n        cd é\n        npx acme-mcp\n",
    ),
    (".claude/agents/a.md", "---\nmcpServers:\n  - café😀: {command: npx, args: [\"acme-mcp\"]} # é\n---\nText.\n"),
];

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn utf32(text: &str, bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
    text.chars().map(u32::from).flat_map(bytes).collect()
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    for (path, text) in FILES {
        let clean = scan_file(path, text);
        assert_eq!(
            (clean.servers(), clean.found()),
            (vec!["café😀".to_owned()], "floating-version:medium".to_owned()),
            "{path}"
        );
        let marked = format!("\u{feff}{text}");
        let forms = [
            ("UTF-8 with a BOM", marked.clone().into_bytes()),
            ("UTF-16LE", utf16(&marked, u16::to_le_bytes)),
            ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
            ("UTF-16LE without a BOM", utf16(text, u16::to_le_bytes)),
            ("UTF-32LE", utf32(&marked, u32::to_le_bytes)),
            ("UTF-32BE", utf32(&marked, u32::to_be_bytes)),
            ("CRLF", text.replace('\n', "\r\n").into_bytes()),
            ("no last line end", text.trim_end().into()),
        ];
        for (form, bytes) in
            forms.into_iter().filter(|(form, _)| !(path.ends_with(".yaml") && *form == "no last line end"))
        {
            assert_eq!(scan_file(path, bytes).report, clean.report, "{path} as {form}");
        }
    }
}

#[test]
fn latin1_is_read_as_it_was_meant() {
    let scan = scan_file(".mcp.json", b"{\"mcpServers\": {\"caf\xe9\": {\"command\": \"a\"}}}");
    assert_eq!(scan.servers(), ["café"]);
}

#[test]
fn positions_count_utf16_units_and_cover_only_the_value() {
    let cases = [
        (FILES[0], "3:33:3:43"),
        (FILES[3], "3:35:3:45"),
        ((".continue/mcpServers/a.yaml", "mcpServers:\n- name: é\n  command: 'npx a' # é\n"), "3:12:3:19"),
    ];
    check_all(cases, |(path, text)| {
        scan_file(path, text).list("findings", &["line", "column", "end_line", "end_column"]).join(" ")
    });
}

#[test]
fn a_reformatted_file_is_no_change() {
    let before = r#"{"mcpServers": {"a": {"command": "npx", "args": ["acme-mcp"], "env": {"A": "1", "B": "2"}}, "b": {"url": "https://a.example"}}}"#;
    let after = "\u{feff}// ours\r\n{\"mcpServers\": {\r\n\t\"b\": {\"url\": \"https:\\/\\/a.example\",},\r\n\t/* docs */ \"\\u0061\": {\r\n\
        \"env\": {\"B\": \"2\", \"A\": \"1\"}, \"args\": [\"acme-mcp\",], \"command\": \"npx\"},},}";
    let repo = Repo::with_branch(&[(".mcp.json", before)], &[(".mcp.json", after)]);
    let scan = repo.diff();
    assert_eq!((scan.changes(), scan.new_findings()), (vec![], vec![]));
    let identity =
        |scan: &crate::support::Scan| (scan.list("findings", &["id"]), scan.list("servers", &["fingerprint"]));
    assert_eq!(identity(&scan), identity(&scan_file(".mcp.json", before)));
}

#[test]
fn each_way_to_write_a_launch_has_one_fingerprint() {
    let launch = |entry: &Value| scan_entry(entry).list("servers", &["runs", "fingerprint"]).join("");
    let clean =
        launch(&json!({"command": "npx", "args": ["-y", "acme-mcp", "8080"], "env": {"PORT": "80", "ON": "true"}}));
    let forms = [
        json!({"command": "npx -y acme-mcp 8080", "env": {"PORT": 80, "ON": true, "OLD": null}}),
        json!({"command": "npx -y", "args": ["acme-mcp", 8080], "env": {"ON": "true", "PORT": "80"}}),
        json!({"command": ["npx", "-y", "acme-mcp", "8080"], "environment": {"PORT": "80", "ON": "true"}}),
        json!({"command": "npx", "args": "-y acme-mcp 8080", "env": ["PORT=80", "ON=true"]}),
    ];
    check_all(forms.map(|form| (form, &clean)), launch);
}

#[test]
fn yaml_anchors_and_merges_are_followed() {
    let text = "base: &base {command: npx, args: [acme-mcp]}\nmcpServers:\n  - {<<: *base, name: a}\n  - {<<: *base, name: b, args: [acme-mcp@1.0.0]}\n";
    let scan = scan_file(".continue/mcpServers/a.yaml", text);
    assert_eq!(scan.list("findings", &["server", "rule"]), ["a:floating-version"]);
}

#[test]
fn an_agents_description_need_not_be_yaml() {
    let text =
        "---\ndescription: Use it when: a test fails\nmcpServers:\n  - a: {command: npx, args: [acme-mcp]}\n---\n";
    assert_eq!(scan_file(".claude/agents/a.md", text).list("findings", &["rule", "line"]), ["floating-version:4"]);
}

#[test]
fn a_file_with_nothing_in_it_has_no_servers() {
    for text in ["", "\u{feff}\r\n", "// later\n", "{}", &config(&Value::Null)] {
        let scan = scan_file(".mcp.json", text);
        assert_eq!(
            (scan.code, scan.list("files", &["status"]), scan.found()),
            (0, vec!["read".to_owned()], String::new()),
            "{text:?}"
        );
    }
}
