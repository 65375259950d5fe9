//! Keeps `docs/rules.md` equal to the rules' own text.

use std::fmt::Write as _;

use super::RULES;

fn page() -> String {
    let mut page = "<!-- Generated from src/rule/. To update: UPDATE_GENERATED=1 cargo test -->\n\n# Rules\n\n\
        Each rule has what it reports at which [severity](reviewing.md#read-it), an example, and the mended form. `mcplatch explain` lists them.\n"
        .to_owned();
    for rule in RULES.iter() {
        write!(page, "\n## {}\n\n{}", rule.id, rule.explanation()).unwrap();
    }
    page
}

#[test]
fn the_rule_reference_is_up_to_date() {
    crate::base::text::assert_generated("docs/rules.md", &page());
}
