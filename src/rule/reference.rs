//! Keeps `docs/rules.md` equal to the rules' own text.

use std::fmt::Write as _;

use super::RULES;

fn page() -> String {
    let mut page = "<!-- Generated from src/rule/. To update: UPDATE_GENERATED=1 cargo test -->\n\n# Rules\n\n\
        Each rule has what it reports, an example, and the mended form. `mcplatch explain RULE` adds why it matters, and its CWE and OWASP ids.\n"
        .to_owned();
    for rule in RULES.iter() {
        write!(page, "\n## {}\n\n{}. {}\n\n{}", rule.id, rule.title, rule.reports, rule.bad_and_mended()).unwrap();
    }
    page
}

#[test]
fn the_rule_reference_is_up_to_date() {
    crate::base::text::assert_generated("docs/rules.md", &page());
}
