use crate::base::Severity;
use crate::base::secret::{is_credential_name, mask_key};
use crate::base::text::message;
use crate::model::{Draft, Field, Item, Slot, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::secrets_in_field;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "secret-env",
    title: "A credential is written into a server's environment",
    reports: "High: a literal credential in `env`, known by the variable's name or by its shape, also as a reference's default. \
        Low: the password of a database URL on this machine. References, placeholders, paths, numbers and booleans are not reported. Strict: medium for any variable with a credential's name.",
    why: "Everyone who can read the repository, now or later, has the credential, and so has every agent that opens the file.",
    fix: "rotate the credential, and put a reference to a variable in its place",
    example: r#"{"command": "acme-mcp", "env": {"API_TOKEN": "q8Zr2Lm9Xc4V"}}"#,
    mended: r#"{"command": "acme-mcp", "env": {"API_TOKEN": "${API_TOKEN}"}}"#,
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
    checks: &[Check::Item(|kind| !kind.is_side_file(), check)],
};

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let of_variable = |field: &Field| {
        let mut findings = secrets_in_field(context, item, field, |name| message!("the variable {}", name));
        if findings.is_empty() && context.terms.is_strict && is_credential_name(&field.key.text) {
            let message = message!("{} is handed the credential {}", item.shown_name(), mask_key(&field.key.text));
            let finding = Draft::new(Severity::Medium, field.value.span, Subject::of(["name", &field.path]), message);
            findings.push(finding.with_help("check that it needs it, and give it the narrowest one".into()));
        }
        findings
    };
    item.fields_in(Slot::Env).flat_map(of_variable).collect()
}
