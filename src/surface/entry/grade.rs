//! Grades a permission rule by what it admits.

use crate::base::text::{listed, path};
use crate::command::{FolderPath, is_launcher};
use crate::model::{Admits, is_wildcard};

/// The tools that run a command, and match all of it.
const SHELL_TOOLS: &[&str] = &["Bash", "PowerShell", "bash"];
/// The same, where a rule matches every command that starts as it does.
const PREFIX_TOOLS: &[&str] = &["Shell", "shell", "Exec", "command", "run_shell_command", "ShellTool", "execute_bash"];
const FILE_TOOLS: &[&str] = &["Read", "Edit", "Write", "MultiEdit", "read_file", "write_file"];
/// Clients take these off a command before they match it.
const PASSED_OVER: &[&str] = &["timeout", "time", "nice", "nohup", "stdbuf", "command", "builtin"];
/// Beside shells, interpreters and package runners, these run or fetch whatever their arguments say.
const RUNS_ANYTHING: &[&str] = &[
    "sh", "bash", "zsh", "python", "python3", "node", "npx", "uvx", "uv", "bun", "deno", "npm", "pnpm", "yarn", "pip",
    "pip3", "curl", "wget", "iwr", "invoke-webrequest", "sudo", "doas", "su", "env", "eval", "exec", "source", ".",
    "xargs", "ssh", "docker", "podman",
];
const RUNNING_SUBCOMMANDS: &[&str] = &[
    "docker run", "docker exec", "docker compose run", "docker compose exec", "podman run", "podman exec", "uv run",
    "uv tool run", "npm exec", "npm x", "pnpm dlx", "pnpm exec", "yarn dlx", "yarn exec", "bun x", "deno run",
    "poetry run", "pipx run", "pipenv run", "bundle exec",
];
/// After one of these, a program only prints something.
const PRINTING_FLAGS: &[&str] = &["--version", "-V", "-v", "--help", "-h", "--check"];

/// `Tool` or `Tool(specifier)`, as most clients write a rule.
pub(in crate::surface) fn of_rule(rule: &str) -> Admits {
    let (tool, specifier) = rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, ""));
    if is_wildcard(rule) {
        Admits::AnyTool
    } else if listed(PREFIX_TOOLS, tool)
        || (listed(SHELL_TOOLS, tool) && (specifier.is_empty() || specifier.contains('*')))
    {
        of_prefix(specifier)
    } else if listed(FILE_TOOLS, tool) && reaches_credentials(specifier) {
        Admits::Credentials
    } else {
        Admits::OneTool
    }
}

/// The start of a command, after which anything may follow. It may be written as a pattern or a regular expression.
pub(in crate::surface) fn of_prefix(prefix: &str) -> Admits {
    let start = prefix.trim_start_matches("/^").trim_start_matches('^').split('*').next().unwrap_or_default();
    let start = start.replace("\\s+", " ").replace("\\s", " ").replace("\\b", "");
    let is_passed_over =
        |word: &&str| listed(PASSED_OVER, word) || word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit());
    let words = start.trim_end_matches([':', '/', '.', ' ']).split_whitespace().skip_while(is_passed_over);
    let (flags, names): (Vec<&str>, Vec<&str>) = words.partition(|word| word.starts_with('-'));
    let runs_anything = match names.as_slice() {
        // `./*` admits the repository's scripts, and `command -v *` only looks a program up.
        [] => flags.is_empty() && !start.contains(['/', '.']) || prefix.starts_with("/.*"),
        _ if flags.iter().any(|flag| listed(PRINTING_FLAGS, flag)) => false,
        [program] => {
            let name = path::program_name(program);
            listed(RUNS_ANYTHING, &name) || is_launcher(&name)
        }
        several => listed(RUNNING_SUBCOMMANDS, &several.join(" ")),
    };
    if runs_anything { Admits::AnyCommand } else { Admits::OneTool }
}

/// In Claude Code's rules `//` starts at the disk's root, and a single `/` at the project's.
fn reaches_credentials(specifier: &str) -> bool {
    let folder = specifier.split('*').next().unwrap_or_default();
    let outside = if folder.starts_with("//") {
        Some(&folder[1..])
    } else {
        Some(folder).filter(|folder| folder.starts_with(['~', '$']))
    };
    outside.is_some_and(|folder| FolderPath::parse(folder).breadth().is_some())
}
