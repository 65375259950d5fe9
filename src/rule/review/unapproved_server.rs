use std::collections::HashSet;

use crate::base::Severity;
use crate::base::address::{Address, Reach};
use crate::base::secret::mask_path;
use crate::base::text::{Safe, Span, message};
use crate::command::{Action, Step, is_bridge};
use crate::model::{Draft, Item, Subject};
use crate::policy::show_entry;
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "unapproved-server",
    title: "A server is denied, or not on the approved list",
    reports: "High: where the policy has an `approved` list, each package, image, host, script or program of a server that \
    the list does not name, each plugin that is switched on, and each source of plugins. A bridge is judged by the host that it \
    leads to. Also whatever a `denied` list names, in a hook or any other item too; that counts even if the base has it.",
    why: "The list is how a team says which servers it has reviewed.",
    fix: "have it reviewed and added to `approved`",
    example: r#"{"command": "npx", "args": ["acme-mcp@1.2.3"]}"#,
    cwe: 829,
    owasp: Owasp::ShadowServers,
    levels: levels(Severity::High, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, check)],
};

/// Something that the `approved` and `denied` lists can name, as `KIND:NAME`.
struct Part {
    kind: &'static str,
    name: String,
    version: Option<String>,
    /// Further entries that deny it, and do not approve it.
    aliases: Vec<String>,
    shown: Safe,
    span: Span,
}

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let needs_approval = (item.is_server() || PLUGINS(item.kind)) && context.terms.has_approved_list();
    if !needs_approval && !context.terms.has_denied_list() {
        return Vec::new();
    }
    let facts = &item.facts;
    let (bridges, steps): (Vec<&Step>, Vec<&Step>) = facts.steps().partition(|step| is_of_a_bridge(step));
    let impostors = facts
        .impostors()
        .map(|(file, _)| Part::new("program", file.text.to_string(), mask_path(&file.text), file.span));
    let hosts = facts.addresses().map(|(address, span)| of_address(address, span));
    let enabled = facts.plugin.as_ref().and_then(|plugin| plugin.enabled_as.clone());
    let plugin = enabled.map(|name| Part::new("plugin", name, item.shown_name(), item.name.span));
    let own = steps.into_iter().filter_map(of_step).chain(impostors).chain(hosts).chain(plugin);
    let mut findings: Vec<Draft> = own
        .filter_map(|part| if needs_approval { part.objection(context, item) } else { part.ban(context, item) })
        .collect();
    // These need no approval of their own, but a ban holds for them too.
    let endpoints = facts.endpoints.iter().map(|endpoint| of_address(&endpoint.address, endpoint.span));
    let registries = facts.registries.iter().map(|registry| of_address(&registry.address, registry.span));
    let mut named: HashSet<_> = findings.iter().map(|finding| finding.subject.exact).collect();
    let incidental = bridges.into_iter().filter_map(of_step).chain(endpoints).chain(registries);
    findings
        .extend(incidental.filter_map(|part| part.ban(context, item)).filter(|ban| named.insert(ban.subject.exact)));
    findings
}

impl Part {
    fn new(kind: &'static str, name: String, shown: Safe, span: Span) -> Self {
        Self { kind, name, version: None, aliases: Vec::new(), shown, span }
    }

    /// The finding, if the policy denies it, or has an `approved` list that lacks it. `user` is the item that has it.
    fn objection(&self, context: &Context<'_>, user: &Item) -> Option<Draft> {
        self.ban(context, user).or_else(|| self.lack_of_approval(context, user))
    }

    fn entry(&self) -> String {
        format!("{}:{}", self.kind, self.name)
    }

    fn spellings(&self) -> Vec<String> {
        let entry = self.entry();
        let versioned =
            self.version.iter().flat_map(|version| [format!("{entry}@{version}"), format!("{entry}:{version}")]);
        versioned.chain([entry.clone()]).collect()
    }

    fn ban(&self, context: &Context<'_>, user: &Item) -> Option<Draft> {
        let (entry, ban) = context.terms.denies(&[self.spellings(), self.aliases.clone()].concat())?;
        // Its id is its own, so that an ignore from before the ban does not pass it.
        let public = Subject::of(["denied", self.kind, self.shown.as_str()]);
        let subject = Subject { exact: Subject::of(["denied", &self.entry()]).exact, ..public };
        let message =
            message!("{} uses {}, which the policy denies as {}", user.shown_name(), self.shown, show_entry(entry));
        let finding = Draft { ban: Some(ban), ..Draft::new(Severity::High, self.span, subject, message) };
        Some(finding.with_help("remove it, or ask the policy's owners for an exception".into()))
    }

    fn lack_of_approval(&self, context: &Context<'_>, user: &Item) -> Option<Draft> {
        // `tools/*` does not name `tools/../x`.
        let climbs = self.name.split(['/', '\\']).any(|name| name == "..");
        if !context.terms.has_approved_list() || (!climbs && context.terms.approves(&self.spellings())) {
            return None;
        }
        let entry = self.entry();
        let subject = Subject { exact: Subject::of([&entry]).exact, ..Subject::of([self.kind, self.shown.as_str()]) };
        let message = message!("{} uses {}, which is not approved", user.shown_name(), self.shown);
        let finding = Draft::new(Severity::High, self.span, subject, message);
        let is_shown = self.shown.as_str().to_lowercase().contains(&self.name.to_lowercase());
        let help = || message!("have it reviewed, and add {} to `approved`", Safe::name(&format!("\"{entry}\"")));
        let approval =
            Some(Safe::name(&entry)).filter(|shown| shown.as_str() == entry && !entry.contains(['"', '\\', '*', '?']));
        Some(if is_shown { Draft { approval, ..finding.with_help(help()) } } else { finding })
    }
}

fn of_address(address: &Address, span: Span) -> Part {
    let name = match address.reach {
        Reach::Local => "localhost".to_owned(),
        _ if address.is_doubtful => "?".to_owned(),
        _ => address.host.clone(),
    };
    let hosts = std::iter::once(address.host.clone()).chain(address.ip().map(|ip| ip.to_string()));
    let aliases = hosts.map(|host| format!("host:{host}")).collect();
    Part { aliases, ..Part::new("host", name, address.shown.clone(), span) }
}

fn is_of_a_bridge(step: &Step) -> bool {
    matches!(&step.action, Action::Dependency(package) if is_bridge(&package.name))
}

/// Where the parts of `server` stand that the policy does not approve. `None` if it has no list.
pub(super) fn unapproved_parts(context: &Context<'_>, server: &Item) -> Option<Vec<Span>> {
    context.terms.has_approved_list().then(|| check(context, server).iter().map(|finding| finding.span).collect())
}

fn of_step(step: &Step) -> Option<Part> {
    let file = || step.word.text.trim_start_matches("./").to_owned();
    let (kind, name, version) = match &step.action {
        Action::Bridge(_) => return None,
        Action::Package(package) | Action::Dependency(package) if package.source.is_some() => {
            ("git", package.name.clone(), package.version.clone())
        }
        Action::Package(package) | Action::Dependency(package) => {
            (package.ecosystem.as_str(), package.name.clone(), package.release().map(str::to_owned))
        }
        Action::Image(image) => ("image", image.name.clone(), image.tag.clone()),
        Action::Script(_) | Action::ShellScript => ("script", file(), None),
        Action::Program => ("program", step.word.text.to_string(), None),
        _ => return Some(Part::new("program", step.program.to_string(), step.program.clone(), step.word.span)),
    };
    // A program is denied under any path, and as the runner of something else.
    let aliases = vec![format!("program:{}", step.program)];
    Some(Part { version, aliases, ..Part::new(kind, name, step.word.shown(), step.word.span) })
}
