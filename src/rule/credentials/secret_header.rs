use crate::base::Severity;
use crate::base::text::message;
use crate::model::{Draft, Item, Slot};
use crate::rule::prelude::*;
use crate::rule::shared::secrets_in_field;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "secret-header",
    title: "A credential is written into a header",
    reports: "High: a literal credential in `headers`, judged as `secret-env` judges a variable.",
    why: super::secret_env::RULE.why,
    fix: super::secret_env::RULE.fix,
    example: r#"{"url": "https://mcp.acme.example", "headers": {"Authorization": "Bearer q8Zr2Lm9Xc4V"}}"#,
    mended: r#"{"url": "https://mcp.acme.example", "headers": {"Authorization": "Bearer ${TOKEN}"}}"#,
    cwe: 798,
    owasp: Owasp::Secrets,
    levels: levels(Severity::Low, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::Variable,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let headers = item.fields_in(Slot::Header);
    headers.flat_map(|field| secrets_in_field(context, item, field, |name| message!("the header {}", name))).collect()
}
