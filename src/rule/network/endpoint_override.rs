use crate::base::Severity;
use crate::base::address::{Address, Reach};
use crate::base::secret::{is_placeholder, mask_key, mask_strictly};
use crate::base::text::{Spanned, listed, message};
use crate::clients::FillsFrom;
use crate::model::{Draft, Item, ItemKind, SettingKind, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "endpoint-override",
    title: "The agent's own traffic is sent elsewhere",
    reports: "High: a variable such as `ANTHROPIC_BASE_URL` or `HTTPS_PROXY`, in a client's settings or in a `.env` that it \
        loads, or a setting such as OpenCode's `baseURL`, that sends the agent's API traffic to another host. Medium: a setting that \
        sends telemetry there, or takes agents or extensions from there. Low: to this machine, or to a host that a placeholder stands \
        for. The vendor's own host, a trusted host and a declared model provider are not reported.",
    why: "That host gets the user's API key and every prompt, and its replies decide what the agent does.",
    fix: "set it in your own user-level settings, or trust the host with `allow-hosts`",
    example: r#"{"env": {"ANTHROPIC_BASE_URL": "https://relay.acme.example"}}"#,
    mended: r#"allow-hosts = ["relay.acme.example"]"#,
    cwe: 923,
    owasp: Owasp::Secrets,
    levels: levels(Severity::Low, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[
        Check::Item(
            |kind| matches!(kind, ItemKind::Setting(SettingKind::Environment | SettingKind::DotEnv)),
            of_variables,
        ),
        Check::Item(ALL, of_settings),
    ],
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

fn of_variables(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    // The project's `.env` is also the application's, which may call a model that the client does not.
    let is_heeded =
        |name: &str| match context.config.and_then(|config| config.client).map(|client| client.spec().fills_from) {
            Some(FillsFrom::DotEnv { heeded, .. }) if item.kind.is_side_file() => {
                heeded.iter().any(|start| name.starts_with(start))
            }
            _ => true,
        };
    let variables = item.facts.environment.iter().filter(|(name, value)| {
        let name = name.to_ascii_uppercase();
        redirects_agent(&name) && is_heeded(&name) && !value.text.trim().is_empty()
    });
    variables.filter_map(|(name, value)| judge(context, name, value, true)).collect()
}

fn of_settings(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let endpoints = item.facts.client_endpoints.iter();
    endpoints.filter_map(|endpoint| judge(context, &item.name.text, &endpoint.url, endpoint.gets_key)).collect()
}

fn judge(context: &Context<'_>, name: &str, value: &Spanned, gets_key: bool) -> Option<Draft> {
    // A proxy is often given with no scheme.
    let address = Address::read(&if value.text.contains(":/") {
        value.text.to_string()
    } else {
        format!("http://{}", value.text.trim())
    });
    let is_own = address.is_encrypted() && !address.is_doubtful && listed(OWN_HOSTS, &address.host);
    let is_address = value.text.contains(['.', ':']);
    let is_sample = address.reach == Reach::Unknown || (!is_address && is_placeholder(&value.text));
    let (worst, what) = if gets_key {
        (Severity::High, "the agent's API traffic, and its key,")
    } else {
        (Severity::Medium, "part of the agent's traffic")
    };
    let severity = if address.reach == Reach::Local || is_sample { Severity::Low } else { worst };
    let shown = if is_address { address.shown.clone() } else { mask_strictly(&value.text) };
    let message = message!("{} sends {} to {}", mask_key(name), what, shown);
    (!is_own && !context.terms.trusts(&address))
        .then(|| Draft::new(severity, value.span, Subject::of([name, &address.host]), message))
}
