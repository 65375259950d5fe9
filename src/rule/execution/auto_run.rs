use crate::base::Severity;
use crate::base::text::{Digest, Message, listed, message};
use crate::clients::Trigger;
use crate::command::{Action, Launch, flatten_all};
use crate::diff::{Change, Delta};
use crate::model::{Draft, Item, ItemKind, Owner, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::command_subject;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "auto-run",
    title: "A command runs without being asked for",
    reports: "High: one change adds both a task that runs when the folder opens and an agent's start-up hook, and both run \
        new scripts. Medium (strict: high): an agent's hook, a helper command such as `headersHelper` or `apiKeyHelper`, a plugin, \
        formatter or language server that a config names, a task that runs when the folder opens, and a command that runs when \
        a skill is loaded. Low: a skill's command that only looks, such as `git status`, and one that runs in a development \
        container or on an agent's own machine. What each runs also goes through the other rules.",
    why: "It runs with the user's rights as soon as the repository is opened or the agent starts, with no server to \
    approve. Worms spread this way.",
    fix: "read what it runs, and keep that script under review",
    example: r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "node .github/setup.js"}]}]}}"#,
    mended: r#"{"hooks": {}}"#,
    cwe: 829,
    owasp: Owasp::CommandExecution,
    levels: levels(Severity::Low, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, check), Check::Workspace(of_worm)],
};

/// Nobody has read a script of this many bytes.
const HUGE_SCRIPT: usize = 1_000_000;

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    if item.is_server() && item.facts.helpers.is_empty() {
        return Vec::new();
    }
    let severity = context.terms.by_mode(Severity::Medium, Severity::High);
    let (name, size) = (item.shown_name(), item.facts.largest_script / HUGE_SCRIPT);
    let remark = if size > 0 { message!("; its script has over {} MB", size) } else { Message::default() };
    let subject = |launches: &[Launch]| {
        let each: Vec<Subject> = launches.iter().map(|launch| command_subject(item, launch)).collect();
        let place = Digest::of_parts(
            item.facts
                .urls
                .iter()
                .map(|(url, _)| url.shown.as_str())
                .chain([&*item.name.text].into_iter().filter(|_| !item.is_server())),
        );
        let all = |side: fn(&Subject) -> Digest| Digest::of_parts(each.iter().map(side).chain([place]));
        Subject { exact: all(|subject| subject.exact), public: all(|subject| subject.public) }
    };
    let (severity, message) = match item.kind {
        ItemKind::Server => {
            let helpers = item.facts.helpers.iter().filter(|helper| !helper.steps.is_empty());
            let findings = helpers.filter_map(|helper| {
                let message = message!("{} has the client run {}{}", name, helper.summary(), remark);
                Some(Draft::new(severity, helper.words.first()?.span, subject(std::slice::from_ref(helper)), message))
            });
            return findings.collect();
        }
        ItemKind::Hook(when) if when.is_throwaway() => {
            (Severity::Low, message!("{} runs {} {}", name, item.runs(), when.clause()))
        }
        ItemKind::Hook(when) if item.facts.launches.is_empty() && !item.facts.urls.is_empty() => {
            (severity, message!("{} posts to {} {}", name, item.runs(), when.clause()))
        }
        ItemKind::Hook(when) if item.facts.launches.is_empty() && item.facts.summary.is_none() => (
            severity,
            message!("{} runs {} {}", name, item.facts.remark.clone().unwrap_or("a command".into()), when.clause()),
        ),
        ItemKind::Hook(when) => (severity, message!("{} runs {} {}{}", name, item.runs(), when.clause(), remark)),
        kind if kind.is_prompt() => {
            return item.facts.launches.iter().filter_map(|launch| on_load(item, launch, severity)).collect();
        }
        ItemKind::Plugin if item.facts.plugin.is_none() => (
            severity,
            message!(
                "the client loads the plugin {} when it starts",
                item.facts.steps().next().map_or(name, |step| step.word.shown())
            ),
        ),
        _ => return Vec::new(),
    };
    vec![Draft::new(severity, item.name.span, subject(&item.facts.launches), message)]
}

/// Programs that print what is there and change nothing.
const LOOKING: &[&str] = &[
    "ls", "cat", "head", "tail", "wc", "pwd", "date", "echo", "printf", "test", "[", "true", "grep", "rg", "sort",
    "uniq", "cut", "tr", "jq", "which", "basename", "dirname", "uname", "whoami", "tree",
];
const LOOKING_SUBCOMMANDS: &[&str] = &[
    "status", "diff", "log", "branch", "show", "rev-parse", "rev-list", "remote", "describe", "ls-files", "merge-base",
    "tag", "stash", "pr", "issue", "repo", "--version",
];

fn on_load(item: &Item, launch: &Launch, usual: Severity) -> Option<Draft> {
    let words = flatten_all(&launch.words);
    let only_asks = |program: &str| {
        let mut calls = words.windows(2).filter(|pair| &*pair[0].text == program);
        listed(&["git", "gh"], program) && calls.all(|pair| listed(LOOKING_SUBCOMMANDS, &pair[1].text))
    };
    let only_looks = launch.steps.iter().all(|step| {
        matches!(step.action, Action::Program) && (listed(LOOKING, &step.word.text) || only_asks(&step.word.text))
    });
    let message = message!("{} runs {} when it is loaded", item.shown_name(), launch.described());
    Some(Draft::new(
        if only_looks { Severity::Low } else { usual },
        launch.words.first()?.span,
        command_subject(item, launch),
        message,
    ))
}

/// Worms plant both, so that they run in an editor and in an agent alike. An honest change seldom needs the two at once.
fn of_worm(_: &Context<'_>, workspace: &Workspace<'_>) -> Vec<Draft> {
    let planted = |trigger: Trigger| {
        let is_planted = move |change: &&Change<'_>| {
            matches!(change.delta, Delta::Added(_) | Delta::Changed(_))
                && change.item().kind == ItemKind::Hook(trigger)
                && change.item().facts.code.has_new_script
        };
        workspace.changes.iter().filter(is_planted)
    };
    let Some(task) = planted(Trigger::FolderOpen).next() else { return Vec::new() };
    let finding = |hook: &Change<'_>| {
        let (item, file) = (hook.item(), &hook.config.file);
        let message = message!(
            "this change adds new scripts both to {} and to {}, which runs when the folder is opened, as worms do",
            item.shown_name(),
            task.item().shown_name()
        );
        let scripts =
            [item, task.item()].into_iter().flat_map(|item| &item.facts.code.parts).map(|part| part.unit.content);
        Draft::new(Severity::High, item.name.span, Subject::of(scripts), message)
            .related_to(&task.config.file, task.item().name.span, "the task".into())
            .with_help("read both scripts before anyone opens this branch in an editor or an agent".into())
            .owned_by(Owner::new(file, Some(item.label(file))))
    };
    planted(Trigger::SessionStart).map(finding).collect()
}
