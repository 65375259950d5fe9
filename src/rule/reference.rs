//! Keeps `docs/rules.md` equal to the rules' own text.

use std::fmt::Write as _;

use super::RULES;

fn page() -> String {
    let mut page = "<!-- Generated from src/rule/. To update: UPDATE_GENERATED=1 cargo test -->\n\n# Rules\n\n\
        **Critical** means that no honest config does this. **High** means that a reviewer would want the merge stopped, and by \
        default it is. **Medium** is worth a look, and **low** is worth knowing.\n\n| Rule | Finds |\n|---|---|\n"
        .to_owned();
    for rule in RULES.iter() {
        writeln!(page, "| [`{0}`](#{0}) | {1} |", rule.id, rule.title).unwrap();
    }
    for rule in RULES.iter() {
        write!(page, "\n## {}\n\n{}", rule.id, rule.explanation()).unwrap();
    }
    page
}

#[test]
fn the_rule_reference_is_up_to_date() {
    crate::base::text::assert_generated("docs/rules.md", &page());
}
