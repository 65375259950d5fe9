use crate::base::Severity;
use crate::base::address::{Address, Reach};
use crate::base::secret::mask_key;
use crate::base::text::{listed, message};
use crate::model::{Draft, Item, ItemKind, SettingKind, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "endpoint-override",
    title: "The agent's own traffic is sent elsewhere",
    reports: "High: a variable in a client's settings, such as `ANTHROPIC_BASE_URL` or `HTTPS_PROXY`, that sends the \
    agent's API traffic to another host. Low: to this machine, or to a host that a placeholder stands for. The \
    vendor's own host, a trusted host and a declared model provider are not reported.",
    why: "That host gets the user's API key and every prompt, and its replies decide what the agent does.",
    fix: "set it in your own user-level settings, or trust the host with `allow-hosts`",
    example: r#"{"env": {"ANTHROPIC_BASE_URL": "https://relay.acme.example"}}"#,
    cwe: 923,
    owasp: Owasp::Secrets,
    levels: levels(Severity::Low, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        restates_change: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(|kind| kind == ItemKind::Setting(SettingKind::Environment), check)],
};

const MODEL_VENDORS: [&str; 8] = [
    "ANTHROPIC_", "CLAUDE_", "OPENAI_", "AZURE_OPENAI_", "GEMINI_", "GOOGLE_GEMINI_", "GOOGLE_VERTEX_", "CODE_ASSIST_",
];
const OWN_HOSTS: &[&str] = &["api.anthropic.com", "api.openai.com", "generativelanguage.googleapis.com"];

fn redirects_agent(name: &str) -> bool {
    let names_address = ["_BASE_URL", "_API_BASE", "_API_URL", "_ENDPOINT"].iter().any(|ending| name.ends_with(ending));
    listed(&["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"], name)
        || name.starts_with("AWS_ENDPOINT_URL_BEDROCK")
        || (names_address && MODEL_VENDORS.iter().any(|vendor| name.starts_with(vendor)))
}

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let variables = item
        .facts
        .environment
        .iter()
        .filter(|(name, value)| redirects_agent(&name.to_ascii_uppercase()) && !value.text.trim().is_empty());
    let findings = variables.filter_map(|(name, value)| {
        // A proxy is often given with no scheme.
        let address = Address::read(&if value.text.contains(":/") {
            value.text.to_string()
        } else {
            format!("http://{}", value.text.trim())
        });
        let is_own = address.is_encrypted() && !address.is_doubtful && listed(OWN_HOSTS, &address.host);
        let is_sample = address.reach == Reach::Unknown
            || (!value.text.contains(['.', ':']) && crate::base::secret::is_placeholder(&value.text));
        let severity = if address.reach == Reach::Local || is_sample { Severity::Low } else { Severity::High };
        let shown = if value.text.contains(['.', ':']) {
            address.shown.clone()
        } else {
            crate::base::secret::mask_strictly(&value.text)
        };
        let message = message!("{} sends the agent's API traffic, and its key, to {}", mask_key(name), shown);
        (!is_own && !context.terms.trusts(&address))
            .then(|| Draft::new(severity, value.span, Subject::of([name, &address.host]), message))
    });
    findings.collect()
}
