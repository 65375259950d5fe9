use crate::base::Severity;
use crate::base::secret::{mask_path, name_words};
use crate::base::text::{Span, Spanned, listed, message, path};
use crate::command::{Action, Breadth, FolderPath, Launch, Role, flatten};
use crate::model::{Draft, Item, Slot, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "broad-filesystem",
    title: "A server is given far more than the project",
    reports: "Medium: `/`, a drive, a whole home folder or a folder of credentials such as `~/.ssh`, as an argument, a \
    mount, a variable that lists allowed folders, or a setting such as `additionalDirectories`. Also a file of \
        credentials that an instruction file imports, or that a config inserts with `{file:…}`.",
    why: "Whatever the server can read, a prompt injection can ask it for, keys and browser profiles included.",
    fix: "give it the project's folder, or the few that it needs",
    example: r#"{"command": "npx", "args": ["acme-files-mcp@1.2.3", "/"]}"#,
    mended: r#"{"command": "npx", "args": ["acme-files-mcp@1.2.3", "./docs"]}"#,
    cwe: 552,
    owasp: Owasp::ScopeCreep,
    levels: levels(Severity::Medium, Severity::Medium),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(SERVERS, check), Check::Item(ALL, of_settings)],
};

/// After a name with one of these words, `/` is part of a URL, or only where to start from.
const OTHER_USES: &[&str] = &[
    "base", "prefix", "endpoint", "route", "url", "uri", "sse", "message", "messages", "http", "mount", "cd", "pushd",
    "cwd", "chdir", "workdir", "exclude", "deny", "denied", "ignore", "blocked", "separator", "delimiter",
];

fn check(_: &Context<'_>, server: &Item) -> Vec<Draft> {
    let mounts = server.facts.containers().flat_map(|container| &container.mounts).filter(|mount| !mount.gives_host());
    let variables = server.fields_in(Slot::Env).flat_map(|field| field.named_scalars()).filter(|(name, _)| {
        name_words(name).iter().any(|word| {
            listed(
                &[
                    "allow", "allowed", "root", "roots", "dir", "dirs", "directory", "directories", "folder",
                    "folders", "workspace",
                ],
                word,
            )
        }) && !has_other_use(name)
    });
    let variables: Vec<_> = variables.collect();
    let values = server
        .facts
        .launches
        .iter()
        .flat_map(arguments)
        .chain(variables.iter().map(|(_, value)| (&*value.text, value.span)));
    let folders = values.flat_map(|(text, span)| text.split([',', ';']).map(move |folder| (folder.trim(), span)));
    let mounted = mounts.map(|mount| (mount.source.as_str(), mount.span));
    folders.chain(mounted).filter_map(|(folder, span)| judge(server, folder, span)).collect()
}

fn of_settings(_: &Context<'_>, item: &Item) -> Vec<Draft> {
    // A file counts as its folder does, if that is one of credentials.
    let of_path = |path: &Spanned| {
        let written = path.text.trim_end_matches('*').replacen("//", "/", 1);
        let mut places = path::ancestors(&written).filter(|place| !place.is_empty()).take(8).enumerate();
        let (_, place) = places.find(|&(up, place)| {
            FolderPath::parse(place).breadth().is_some_and(|breadth| up == 0 || matches!(breadth, Breadth::Credentials))
        })?;
        judge(item, place, path.span)
    };
    item.facts.folders.iter().filter_map(of_path).collect()
}

fn judge(item: &Item, folder: &str, span: Span) -> Option<Draft> {
    let what = match FolderPath::parse(folder).breadth()? {
        Breadth::Disk => "the whole disk",
        Breadth::Home => "a whole home folder",
        Breadth::Credentials => "a folder of credentials",
    };
    let (shown, verb) = (mask_path(folder), if item.is_server() { "is given" } else { "gives the agent" });
    Some(Draft::new(
        Severity::Medium,
        span,
        Subject::of([shown.as_str()]),
        message!("{} {} {}, {}", item.shown_name(), verb, shown, what),
    ))
}

fn has_other_use(name: &str) -> bool {
    let words = name_words(name);
    words.iter().any(|word| listed(OTHER_USES, word))
        && !words.iter().any(|word| listed(&["dir", "directory", "folder"], word))
}

/// The arguments that name the host's folders: none after a container's image.
fn arguments(launch: &Launch) -> Vec<(&str, Span)> {
    let words = flatten(&launch.words);
    let is_contained = launch.steps.iter().any(|step| matches!(step.action, Action::Image(_)));
    let own = words.iter().enumerate().filter(|(_, word)| !is_contained && word.role == Role::Argument);
    own.filter_map(|(index, word)| {
        let before = words[..index].last().filter(|before| before.is_bare_flag() || before.role == Role::File);
        let (name, value) = word.text.split_once('=').unwrap_or((before.map_or("", |before| &before.text), &word.text));
        let is_runners = before.is_some_and(|before| {
            before.role == Role::Keyword
                && listed(&["-C", "--cd", "--directory", "--dir", "--prefix", "--project"], &before.text)
        });
        let is_flag_or_cd = name.starts_with('-') || listed(&["cd", "pushd"], name);
        let is_for_other_use = is_flag_or_cd && has_other_use(name);
        (!is_runners && !is_for_other_use).then_some((value, word.span))
    })
    .collect()
}
