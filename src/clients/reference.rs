//! Generates `docs/clients.md` from the specs.

use super::{ClientId, ClientSpec};

fn row(spec: &ClientSpec) -> Option<String> {
    let quoted = |path: &&str| format!("`{path}`");
    let further = spec.files.iter().flat_map(|files| {
        let mark = if files.is_guess { "†" } else { "" };
        files.patterns.iter().map(move |path| quoted(path) + mark)
    });
    let paths: Vec<String> = spec.paths.iter().map(quoted).chain(further).collect();
    (!paths.is_empty()).then(|| format!("| `{}` | {} |\n", spec.name, paths.join(", ")))
}

#[test]
fn the_table_of_paths_is_up_to_date() {
    let start = "<!-- Generated from src/clients/. To update: UPDATE_GENERATED=1 cargo test -->\n\n# Clients\n\n\
        A path counts at any depth and in any letter case. † Other programs use it too, so it counts only if its content fits.\n\n\
        | Client | Paths |\n|---|---|\n";
    let rows: String = ClientId::ALL.iter().filter_map(|client| row(client.spec())).collect();
    crate::base::text::assert_generated("docs/clients.md", &format!("{start}{rows}"));
}
