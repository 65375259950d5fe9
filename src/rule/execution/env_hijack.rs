use crate::base::Severity;
use crate::base::secret::{self, mask_key};
use crate::base::text::{listed, message, path, reference};
use crate::command::{RuntimeOption, RuntimeOptionKind};
use crate::model::{Draft, Item, ItemKind, Slot, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "env-hijack",
    title: "A variable makes a program load other code",
    reports: "High: a variable that loads code: `LD_PRELOAD`, `DYLD_INSERT_LIBRARIES`, `BASH_ENV`, `NODE_OPTIONS` with \
    `--require` or `--import`, a Java agent, `RUBYOPT`, `PERL5OPT`, `DOTNET_STARTUP_HOOKS`, `GIT_SSH_COMMAND`, \
    or a relative entry in `PATH`; also npm's `--node-options` and `--script-shell` where they do the same. Low (strict: high): one that moves a search path or a home folder. A heap \
    size, and a variable that is only passed on, are not reported.",
    why: "The command still reads as a pinned, trusted server, and the code that really runs is named somewhere else.",
    fix: "remove the variable, or start the code that it loads by name",
    example: r#"{"command": "npx", "args": ["acme-mcp@1.2.3"], "env": {"NODE_OPTIONS": "--require ./x.js"}}"#,
    mended: r#"{"command": "npx", "args": ["acme-mcp@1.2.3"]}"#,
    cwe: 427,
    owasp: Owasp::CommandExecution,
    levels: levels(Severity::Low, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::From(Severity::High),
    },
    checks: &[
        Check::Item(|kind| matches!(kind, ItemKind::Server | ItemKind::Setting(_) | ItemKind::Hook(_)), check),
        Check::Item(ALL, of_runner),
    ],
};

const LOADERS: &[&str] = &[
    "LD_PRELOAD", "LD_AUDIT", "DYLD_INSERT_LIBRARIES", "BASH_ENV", "PERL5OPT", "DOTNET_STARTUP_HOOKS",
    "GIT_SSH_COMMAND", "GIT_SSH", "GIT_EXTERNAL_DIFF", "GIT_PROXY_COMMAND", "NPM_CONFIG_SCRIPT_SHELL",
    "CLAUDE_CODE_SHELL_PREFIX",
];
const SEARCH_PATHS: &[&str] = &[
    "PATH", "PATHEXT", "PYTHONPATH", "PYTHONHOME", "PYTHONSTARTUP", "PYTHONUSERBASE", "NODE_PATH", "LD_LIBRARY_PATH",
    "PERL5LIB", "RUBYLIB", "CLASSPATH", "HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME",
    "XDG_DATA_HOME", "XDG_CACHE_HOME", "ZDOTDIR", "PSMODULEPATH", "COMSPEC", "CODEX_HOME", "CLAUDE_CONFIG_DIR",
    "GIT_DIR", "GIT_EXEC_PATH", "GIT_TEMPLATE_DIR", "GIT_ASKPASS",
];
/// These tools take any setting from a variable. One that is set to a path moves their configuration or their code.
const TOOL_PREFIXES: [&str; 5] = ["UV_", "NPM_CONFIG_", "PIP_", "POETRY_", "GEM_"];

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    // An assignment within a hook's command line is in plain sight, and is part of the command that `auto-run` reports.
    let in_fields = if matches!(item.kind, ItemKind::Hook(_)) { item.fields_in(Slot::Env).count() } else { usize::MAX };
    let findings = item.facts.environment.iter().take(in_fields).filter_map(|(name, value)| {
        let (upper, text) = (name.to_ascii_uppercase(), value.text.trim());
        let is_passed_on = reference::whole(text).is_some_and(|found| found.variable(text).eq_ignore_ascii_case(name));
        let (severity, effect) = match () {
            () if text.is_empty() || is_passed_on => return None,
            () if loads_code(&upper, text) => (Severity::High, "loads other code into what runs"),
            () if upper == "PATH" && has_relative_entry(text) => {
                (Severity::High, "looks for programs in the working folder")
            }
            () if moves_path(&upper, text) => {
                (context.terms.by_mode(Severity::Low, Severity::High), "changes where code or settings are looked for")
            }
            () => return None,
        };
        Some(Draft::new(
            severity,
            value.span,
            subject(&upper, text),
            message!("{} sets {}, which {}", item.shown_name(), mask_key(name), effect),
        ))
    });
    findings.collect()
}

/// npm takes as options what it takes as variables.
fn of_runner(_: &Context<'_>, item: &Item) -> Vec<Draft> {
    let finding = |RuntimeOption { kind, name: option, value }: &RuntimeOption| {
        let loads = match kind {
            RuntimeOptionKind::Shell => path::is_explicit(&value.text) && !value.text.starts_with('/'),
            RuntimeOptionKind::NodeOptions => loads_code("NODE_OPTIONS", &value.text),
        };
        let message =
            message!("{} has the option {}, which loads other code into what runs", item.shown_name(), option);
        loads.then(|| Draft::new(Severity::High, value.span, subject(option.as_str(), &value.text), message))
    };
    item.facts.commands().flat_map(|launch| &launch.runtime_options).filter_map(finding).collect()
}

fn subject(name: &str, value: &str) -> Subject {
    Subject {
        exact: Subject::of([name, value]).exact,
        ..Subject::of([name, &*secret::redact(None, value, secret::hint)])
    }
}

fn loads_code(name: &str, value: &str) -> bool {
    let mut options = value.split_whitespace().map(|word| {
        word.trim_matches(['"', '\''])
            .split(['=', ':'])
            .next()
            .unwrap_or_default()
            .replace(['"', '\\'], "")
            .replace('_', "-")
    });
    match name {
        "NODE_OPTIONS" | "NPM_CONFIG_NODE_OPTIONS" | "BUN_OPTIONS" => options.any(|option| {
            listed(&["-r", "--require", "--import", "--loader", "--experimental-loader", "--preload"], &option)
        }),
        "JAVA_TOOL_OPTIONS" | "_JAVA_OPTIONS" | "JDK_JAVA_OPTIONS" | "JAVA_OPTS" => {
            options.any(|option| listed(&["-javaagent", "-agentlib", "-agentpath", "-Xbootclasspath/a"], &option))
        }
        "RUBYOPT" => !options.all(|option| listed(&["-w", "-W", "-W0", "-W1", "-W2", "--yjit", "--jit"], &option)),
        _ => listed(LOADERS, name) || name.starts_with("BASH_FUNC_"),
    }
}

/// To a POSIX system, an empty entry is the working folder.
fn has_relative_entry(value: &str) -> bool {
    let rooted =
        crate::base::text::replace_ranges(value, reference::find(value).into_iter().map(|found| (found.range, "/")));
    let is_windows = rooted.contains(';') || path::has_drive(&rooted);
    let entries = rooted.split(if is_windows { ';' } else { ':' }).map(|entry| entry.trim_matches(['"', ' ']));
    let is_sample = |entry: &str| {
        !entry.starts_with('.') && secret::is_placeholder(entry) && !listed(&["dev", "local", "test"], entry)
    };
    entries.into_iter().any(|entry| {
        if entry.is_empty() {
            !is_windows
        } else {
            !entry.starts_with(['/', '\\', '~']) && !path::has_drive(entry) && !is_sample(entry) && entry != "..."
        }
    })
}

fn moves_path(name: &str, value: &str) -> bool {
    let takes_path = name == "ENV" || TOOL_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    let is_path = path::is_explicit(value)
        || (!value.contains("://") && (value.contains('/') || value.starts_with('.')))
        || name.ends_with("CONFIG")
        || name.ends_with("_FILE");
    listed(SEARCH_PATHS, name) || name.starts_with("DYLD_") || name.starts_with("GIT_CONFIG") || (takes_path && is_path)
}
