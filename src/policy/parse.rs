//! Reads `mcplatch.toml`. Nothing unknown is passed over, since a misspelt key would be a gate left open.

use super::pattern::{Against, Pattern};

use super::{Approver, Ignore, KnownRule, PLACEHOLDER_REASON, Policy, Set, Target, is_forge_path};
use super::{ProxyPolicy, ProxyRule, Webhook, WebhookFormat};
use crate::base::Severity;
use crate::base::address::HostPattern;
use crate::base::secret::mask_name;
use crate::base::text::similar::closest;
use crate::base::text::{Message, Safe, Span, message};
use crate::model::{Capabilities, Capability, RuleId};
use crate::source::document::{self, Member, Node, Syntax, Value};

const KEYS: [&str; 13] = [
    "fail-on", "strict", "allow-hosts", "exclude", "approved", "denied", "approvers", "severity", "ignore", "locked",
    "allow-ignores", "proxy", "capabilities",
];
const IGNORE_KEYS: [&str; 8] = ["id", "rule", "server", "item", "file", "repository", "reason", "expires"];
const ENTRY_KINDS: [&str; 11] =
    ["npm", "pypi", "nuget", "jsr", "go", "git", "image", "host", "script", "program", "plugin"];

pub(crate) struct Mistake {
    pub(crate) span: Span,
    pub(crate) cause: Message,
    pub(crate) help: Option<Message>,
}

type Parsed<T> = Result<T, Mistake>;

fn mistake(span: Span, cause: impl Into<Message>, help: impl Into<Message>) -> Mistake {
    Mistake { span, cause: cause.into(), help: Some(help.into()) }
}

/// `given`, if it is one of `known`.
fn one_of(what: &'static str, given: &str, span: Span, known: &[&'static str]) -> Parsed<&'static str> {
    known.iter().copied().find(|name| *name == given).ok_or_else(|| {
        let help = match closest(given, known.iter().copied()) {
            Some(near) => message!("did you mean {}?", Safe::own(near)),
            None if known.len() > 12 => "`mcplatch explain` lists them".into(),
            None => message!("use one of {}", Safe::name(&known.join(", "))),
        };
        mistake(span, message!("unknown {} {}", what, mask_name(given)), help)
    })
}

fn key(member: &Member, known: &[&'static str]) -> Parsed<&'static str> {
    one_of("key", &member.key.text, member.key.span, known)
}

fn wrong_type(node: &Node, expected: &'static str) -> Mistake {
    Mistake { span: node.span, cause: message!("this should be {}, and is {}", expected, node.type_name()), help: None }
}

fn string(node: &Node) -> Parsed<&str> {
    node.as_str().ok_or_else(|| wrong_type(node, "a string"))
}

fn boolean(node: &Node) -> Parsed<bool> {
    if let Value::Bool(value) = node.value { Ok(value) } else { Err(wrong_type(node, "`true` or `false`")) }
}

fn table(node: &Node) -> Parsed<&[Member]> {
    if node.is_map() { Ok(node.members()) } else { Err(wrong_type(node, "a table")) }
}

fn each<T>(node: &Node, expected: &'static str, item: impl Fn(&Node) -> Parsed<T>) -> Parsed<Vec<T>> {
    if matches!(node.value, Value::List(_)) {
        node.items().iter().map(item).collect()
    } else {
        Err(wrong_type(node, expected))
    }
}

fn strings<T>(node: &Node, item: fn(&Node) -> Parsed<T>) -> Parsed<Vec<Set<T>>> {
    each(node, "a list of strings", |node| Ok(Set { value: item(node)?, span: node.span }))
}

/// A severity, or `none_word` for none.
fn level(node: &Node, none_word: &'static str) -> Parsed<Set<Option<Severity>>> {
    let words: Vec<&str> = Severity::ALL.iter().map(|severity| severity.as_str()).chain([none_word]).collect();
    let word = one_of("severity", string(node)?, node.span, &words)?;
    Ok(Set { value: Severity::ALL.into_iter().find(|severity| severity.as_str() == word), span: node.span })
}

fn compile(text: &str, against: Against, span: Span) -> Parsed<Pattern> {
    Pattern::new(text, against).ok_or_else(|| mistake(span, "this is not a valid pattern", "close each `[` and `{`"))
}

fn pattern(node: &Node) -> Parsed<Pattern> {
    compile(string(node)?, Against::Name, node.span)
}

/// Some servers ignore the letter case of a tool's name.
fn denial(node: &Node) -> Parsed<Pattern> {
    compile(string(node)?, Against::NameInAnyCase, node.span)
}

fn path_pattern(node: &Node) -> Parsed<Pattern> {
    compile(string(node)?.replace('\\', "/").trim_start_matches("./").trim_matches('/'), Against::Path, node.span)
}

fn host(node: &Node) -> Parsed<HostPattern> {
    HostPattern::parse(string(node)?).map_err(|help| mistake(node.span, "`allow-hosts` cannot take this", help))
}

fn approval(node: &Node) -> Parsed<Pattern> {
    entry(node, Against::Name)
}

/// Another letter case must not get round a ban.
fn ban(node: &Node) -> Parsed<Pattern> {
    entry(node, Against::NameInAnyCase)
}

/// An entry of `approved` or `denied`, in the spelling that the rules ask for.
fn entry(node: &Node, against: Against) -> Parsed<Pattern> {
    let (kind, name) = string(node)?.split_once(':').ok_or_else(|| {
        mistake(
            node.span,
            "this does not say what kind of thing it names",
            "write `npm:NAME`, `pypi:NAME`, `image:NAME`, `host:NAME` or `script:PATH`",
        )
    })?;
    let name = match one_of("kind", kind, node.span, &ENTRY_KINDS)? {
        "pypi" => {
            let (name, version) = name.split_at(name.find(['@', '=']).unwrap_or(name.len()));
            name.to_ascii_lowercase().replace(['_', '.'], "-") + &version.replace("==", "@")
        }
        "host" => name.trim_end_matches('.').to_ascii_lowercase(),
        "nuget" => name.to_ascii_lowercase(),
        "image" => name.trim_start_matches("docker.io/").trim_start_matches("library/").to_owned(),
        "script" => name.trim_start_matches("./").to_owned(),
        _ => name.to_owned(),
    };
    compile(&format!("{kind}:{name}"), against, node.span)
}

fn correction(Member { key, value }: &Member) -> Parsed<(Pattern, Set<Capabilities>)> {
    let names = Capability::ALL.map(Capability::as_str);
    let given = each(value, "a list of strings", |node| one_of("capability", string(node)?, node.span, &names))?;
    let capabilities = Capability::ALL.into_iter().filter(|capability| given.contains(&capability.as_str())).collect();
    Ok((approval(&key.clone().into())?, Set { value: capabilities, span: key.span }))
}

fn approver(node: &Node) -> Parsed<Approver> {
    Approver::parse(string(node)?)
        .ok_or_else(|| mistake(node.span, "this names no user or team", "write `@LOGIN` or `@ORGANISATION/TEAM`"))
}

fn repository(node: &Node) -> Parsed<String> {
    let name = Some(string(node)?).filter(|name| name.contains('/') && is_forge_path(name));
    name.map(str::to_ascii_lowercase)
        .ok_or_else(|| mistake(node.span, "this is not a repository's name", "write it as `OWNER/NAME`, with no host"))
}

fn ignore(node: &Node, rules: &[RuleId]) -> Parsed<Ignore> {
    let span = node.members().first().map_or(node.span, |first| first.value.span);
    let mut ignore = Ignore { target: Target::default(), expires: None, placeholder: None, span };
    let mut has_reason = false;
    for member in table(node)? {
        let value = &member.value;
        match key(member, &IGNORE_KEYS)? {
            "id" => {
                let id =
                    Some(string(value)?).filter(|id| id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit()));
                let id = id.ok_or_else(|| {
                    mistake(
                        value.span,
                        "a finding's `id` is 16 hexadecimal digits",
                        "for a rule's name, use the key `rule`",
                    )
                })?;
                ignore.target.id = Some(id.to_ascii_lowercase());
            }
            "rule" => ignore.target.rule = Some(one_of("rule", string(value)?, value.span, rules)?),
            "server" => ignore.target.server = Some(string(value)?.to_owned()),
            "file" => ignore.target.file = Some(path_pattern(value)?),
            "item" => ignore.target.item = Some(string(value)?.to_owned()),
            "repository" => ignore.target.repository = Some(repository(value)?),
            "reason" => {
                let reason = string(value)?.trim();
                has_reason = !reason.is_empty();
                ignore.placeholder = reason.eq_ignore_ascii_case(PLACEHOLDER_REASON).then_some(value.span);
            }
            _ => {
                let date = value.as_str().and_then(|date| date.get(..10)?.parse().ok());
                ignore.expires = Some(
                    date.ok_or_else(|| mistake(value.span, "`expires` is not a date", "write it as `2027-03-01`"))?,
                );
            }
        }
    }
    let Target { id, rule, server, item, file, .. } = &ignore.target;
    if id.is_none() && (rule.is_none() || (server.is_none() && item.is_none() && file.is_none())) {
        return Err(mistake(
            node.span,
            "an ignore needs an `id`, or a `rule` with a `server`, an `item` or a `file`",
            "to turn a rule off everywhere, set it to `off` under `[severity]`",
        ));
    }
    if has_reason {
        Ok(ignore)
    } else {
        Err(mistake(node.span, "this ignore has no `reason`", "add `reason = \"…\"`, for whoever reviews it next"))
    }
}

fn proxy_rule(node: &Node) -> Parsed<ProxyRule> {
    let mut rule = ProxyRule { client: compile("*", Against::Name, node.span)?, allow: None, deny: Vec::new() };
    for member in table(node)? {
        match key(member, &["client", "allow", "deny"])? {
            "client" => rule.client = pattern(&member.value)?,
            "allow" => rule.allow = Some(each(&member.value, "a list of strings", pattern)?),
            _ => rule.deny = each(&member.value, "a list of strings", denial)?,
        }
    }
    Ok(rule)
}

fn webhook(node: &Node) -> Parsed<Webhook> {
    let (mut url, mut format, mut send) = (None, None, None);
    for member in table(node)? {
        let (name, value) = (key(member, &["url", "format", "send"])?, &member.value);
        match name {
            "url" => url = url::Url::parse(string(value)?).ok().filter(|url| matches!(url.scheme(), "http" | "https")),
            "format" => format = Some(one_of(name, string(value)?, value.span, &["json", "slack", "discord"])?),
            _ => send = Some(one_of("choice", string(value)?, value.span, &["all", "flagged"])?),
        }
    }
    let url = url.ok_or_else(|| mistake(node.span, "a webhook needs an HTTP `url`", "add `url = \"https://…\"`"))?;
    let format = match (format, url.host_str()) {
        (Some("slack"), _) | (None, Some("hooks.slack.com")) => WebhookFormat::Slack,
        (Some("discord"), _) | (None, Some("discord.com" | "discordapp.com")) => WebhookFormat::Discord,
        _ => WebhookFormat::Json,
    };
    // A chat gets alarms only.
    Ok(Webhook { url, format, sends_all: format == WebhookFormat::Json && send != Some("flagged") })
}

fn proxy(node: &Node) -> Parsed<ProxyPolicy> {
    let mut proxy = ProxyPolicy::default();
    for member in table(node)? {
        let value = &member.value;
        match key(member, &["default", "rule", "webhook"])? {
            "webhook" => proxy.webhook = Some(webhook(value)?),
            "default" => {
                proxy.denies_by_default = one_of("default", string(value)?, value.span, &["allow", "deny"])? == "deny"
            }
            _ => proxy.rules = each(value, "written as `[[proxy.rule]]`", proxy_rule)?,
        }
    }
    Ok(proxy)
}

impl Policy {
    pub(crate) fn parse(text: &str, rules: &[KnownRule]) -> Parsed<Self> {
        let documents = document::parse(Syntax::Toml, text).map_err(|error| Mistake {
            span: error.span,
            cause: error.cause,
            help: None,
        })?;
        let rules: Vec<RuleId> = rules.iter().map(|rule| rule.id).collect();
        let mut policy = Self::default();
        for member in documents.iter().flat_map(Node::members) {
            let value = &member.value;
            match key(member, &KEYS)? {
                "fail-on" => policy.fail_on = Some(level(value, "never")?),
                "strict" => policy.strict = Some(Set { value: boolean(value)?, span: value.span }),
                "allow-hosts" => policy.allow_hosts = strings(value, host)?,
                "exclude" => policy.exclude = strings(value, path_pattern)?,
                "approved" => policy.approved = Some(strings(value, approval)?),
                "denied" => policy.denied = strings(value, ban)?,
                "approvers" => policy.approvers = strings(value, approver)?,
                "severity" => {
                    for Member { key, value } in table(value)? {
                        if KEYS.contains(&&*key.text) {
                            return Err(mistake(
                                key.span,
                                message!("{} stands under `[severity]`", Safe::name(&key.text)),
                                "move it above the first table",
                            ));
                        }
                        policy.severities.push((one_of("rule", &key.text, key.span, &rules)?, level(value, "off")?));
                    }
                }
                "ignore" => policy.ignores = each(value, "written as `[[ignore]]`", |node| ignore(node, &rules))?,
                "capabilities" => policy.capabilities = table(value)?.iter().map(correction).collect::<Parsed<_>>()?,
                "locked" => policy.is_locked = boolean(value)?,
                "allow-ignores" => policy.allows_ignores = boolean(value)?,
                _ => policy.proxy = proxy(value)?,
            }
        }
        Ok(policy)
    }
}
