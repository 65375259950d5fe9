use std::collections::{BTreeMap, HashSet};

use crate::base::Severity;
use crate::base::text::{Message, Safe, message};
use crate::model::{Capabilities, Capability, Config, Draft, Item, ItemId, Owner, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "toxic-combination",
    title: "One agent can read private data, be told what to do, and send it out",
    reports: "Low: one client's servers together have the capabilities `private-data`, `untrusted-input` \
    and `sends-out`. Strict: medium.",
    why: "An instruction in a page or an issue can have the agent read the data and send it away, with no flaw in any server.",
    fix: "take one of the three away, for example with a read-only mode",
    example: r#"{"db": {"command": "uvx", "args": ["postgres-mcp==0.3.0"]}, "web": {"command": "uvx", "args": ["mcp-server-fetch"]}}"#,
    mended: r#"{"db": {"command": "uvx", "args": ["postgres-mcp==0.3.0"]}}"#,
    cwe: 441,
    owasp: Owasp::OverSharing,
    levels: levels(Severity::Low, Severity::Low).strict(Severity::Medium),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Workspace(check)],
};

/// Of a large config, only this many servers are pointed at.
const MOST_PLACES: usize = 20;

type Member<'a> = (&'a Config, &'a Item, Capabilities);

fn check(context: &Context<'_>, workspace: &Workspace<'_>) -> Vec<Draft> {
    let Some(by_server) = workspace.capabilities else { return Vec::new() };
    let mut sessions: BTreeMap<_, Vec<Member<'_>>> = BTreeMap::new();
    for (config, server) in workspace.inventory.servers() {
        let capabilities = by_server.get(server.id(&config.file));
        if Capability::TOXIC.iter().any(|part| capabilities.has(*part)) && server.off_switch().is_none() {
            // A file that no client is known to read is a session by itself.
            let client = config.client.map_or(config.file.path.as_str(), |client| client.spec().name);
            sessions.entry((client, &config.project, server.key().0)).or_default().push((config, server, capabilities));
        }
    }
    if sessions.is_empty() {
        return Vec::new();
    }
    let changed = workspace.changes.iter().map(|change| change.item().id(&change.config.file)).collect();
    sessions.values().filter_map(|members| of_session(context, members, &changed)).collect()
}

fn of_session(context: &Context<'_>, members: &[Member<'_>], changed: &HashSet<ItemId<'_>>) -> Option<Draft> {
    let [private, untrusted, sending] = Capability::TOXIC.map(|part| {
        let having = members.iter().filter(|(.., capabilities)| capabilities.has(part));
        let names: Vec<Safe> = having.map(|(_, server, _)| server.shown_name()).collect();
        (!names.is_empty()).then(|| Message::list(&names))
    });
    let message = message!(
        "the agent can read private data through {}, take in outsiders' text through {}, and send data out through {}",
        private?,
        untrusted?,
        sending?
    );
    // A forge shows a finding only on a line of the diff.
    let is_changed = |(config, server, _): &&Member<'_>| changed.contains(&server.id(&config.file));
    let (&(first_config, first, _), &(config, server, _)) =
        (members.first()?, members.iter().find(is_changed).or(members.last())?);
    let (severity, subject) = (context.terms.by_mode(Severity::Low, Severity::Medium), Subject::of(first.key().0));
    let draft = Draft::new(severity, server.name.span, subject, message).in_file(&config.file);
    let with_place = |draft: Draft, (config, server, capabilities): &Member<'_>| {
        let parts = Capability::TOXIC.into_iter().filter(|part| capabilities.has(*part));
        let parts: Vec<Safe> = parts.map(|part| Safe::own(part.as_str())).collect();
        draft.related_to(
            &config.file,
            server.name.span,
            message!("{} has {}", server.shown_name(), Message::list(&parts)),
        )
    };
    Some(members.iter().take(MOST_PLACES).fold(draft, with_place).owned_by(Owner::new(&first_config.file, None)))
}
