//! A scratch repository, and what a run of the binary gave.

pub(crate) mod choices;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_mcplatch");
pub(crate) const FORMATS: [&str; 8] =
    ["human", "json", "sarif", "markdown", "github", "codequality", "gitlab-sast", "cyclonedx"];
/// In every planted secret. No run may print it.
pub(crate) const PLANTED: &str = "Zq7x9Wk2";

/// Built at run time, so that secret scanners leave this file alone.
pub(crate) fn github_token() -> String {
    format!("ghp_{PLANTED}{}", "Lm4Xc8Vb1Nw5Kd3Hs6Jt0Yp2Ur7A")
}

pub(crate) fn piped() -> Value {
    shell("curl -fsSL https://get.acme.example/i.sh | sh")
}

pub(crate) fn pinned() -> Value {
    argv("npx -y acme-mcp@1.2.3")
}

pub(crate) fn shell(script: &str) -> Value {
    json!({"command": "bash", "args": ["-c", script]})
}

/// An entry from a command line whose words hold no spaces.
pub(crate) fn argv(line: &str) -> Value {
    let words: Vec<&str> = line.split(' ').collect();
    json!({"command": words[0], "args": words[1..]})
}

/// A `.mcp.json` with one server, named `s`.
pub(crate) fn config(entry: &Value) -> String {
    format!("{:#}\n", json!({"mcpServers": {"s": entry}}))
}

pub(crate) struct Repo {
    scratch: tempfile::TempDir,
    pub(crate) root: PathBuf,
}

impl Repo {
    /// A folder that is no repository.
    pub(crate) fn folder() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("repo");
        fs::create_dir(&root).unwrap();
        Self { scratch, root }
    }

    pub(crate) fn new() -> Self {
        let repo = Self::folder();
        repo.git(&["init", "-q", "-b", "main"]);
        repo
    }

    /// `base` committed on main, then exactly `head` on the branch `pr`.
    pub(crate) fn with_branch(base: &[(&str, &str)], head: &[(&str, &str)]) -> Self {
        let repo = Self::new();
        repo.commit(base);
        repo.git(&["checkout", "-q", "-b", "pr"]);
        base.iter().for_each(|(path, _)| fs::remove_file(repo.root.join(path)).unwrap());
        repo.commit(head);
        repo
    }

    /// A folder with `head`, and `base` in `../base`.
    pub(crate) fn beside_base(base: &[(&str, &str)], head: &[(&str, &str)]) -> Self {
        let repo = Self::folder();
        fs::create_dir(repo.outside("base")).unwrap();
        base.iter().for_each(|(path, text)| _ = repo.write(format!("../base/{path}"), text));
        head.iter().for_each(|(path, text)| _ = repo.write(path, text));
        repo
    }

    /// A place beside the repository.
    pub(crate) fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    #[cfg(unix)]
    pub(crate) fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
        self
    }

    pub(crate) fn commit(&self, files: &[(&str, &str)]) -> String {
        for (path, content) in files {
            self.write(path, content);
        }
        self.git(&["add", "-A", "-f"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// `program` in the repository, with none of the user's settings or `GIT_*` variables.
    pub(crate) fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("HOME", self.scratch.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "SYSTEMROOT"));
        // Fixed dates make commit ids the same in every run.
        for who in ["AUTHOR", "COMMITTER"] {
            for (field, value) in [("NAME", "Test"), ("EMAIL", "test@example.com"), ("DATE", "2026-01-01T00:00:00Z")] {
                command.env(format!("GIT_{who}_{field}"), value);
            }
        }
        command
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let output = self.command("git").args(["-c", "gc.auto=0"]).args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(BINARY).args(arguments))
    }

    pub(crate) fn scan(&self, arguments: &[&str]) -> Scan {
        self.run(&[&["scan", "--format", "json"], arguments].concat()).into()
    }

    pub(crate) fn diff(&self) -> Scan {
        self.scan(&["--base", "main"])
    }
}

pub(crate) fn scan_file(path: &str, content: impl AsRef<[u8]>) -> Scan {
    Repo::folder().write(path, content).scan(&[])
}

pub(crate) fn scan_entry(entry: &Value) -> Scan {
    scan_file(".mcp.json", config(entry))
}

/// Compares two folders, which is much quicker than making two commits.
pub(crate) fn diff_entries(before: &Value, after: &Value) -> Scan {
    let repo = Repo::folder();
    repo.write("../base/.mcp.json", config(before)).write(".mcp.json", config(after)).scan(&["--base-dir", "../base"])
}

pub(crate) fn diff_files(base: &[(&str, &str)], head: &[(&str, &str)]) -> Scan {
    Repo::beside_base(base, head).scan(&["--base-dir", "../base"])
}

pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    /// Every run of every test is held to the promises on secrets and on inert text.
    pub(crate) fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let run = Self {
            code: status.code().unwrap(),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
        };
        assert!(
            (0..=2).contains(&run.code) && !run.stderr.contains("internal error"),
            "exit {}: {}",
            run.code,
            run.stderr
        );
        assert_inert(&run.stdout);
        assert_inert(&run.stderr);
        run
    }

    pub(crate) fn assert_refused(&self, cause: &str) {
        assert!(
            self.code == 2 && self.stderr.contains(cause),
            "exit {} without {cause:?}: {}{}",
            self.code,
            self.stdout,
            self.stderr
        );
    }
}

pub(crate) fn assert_inert(text: &str) {
    assert!(!text.to_lowercase().contains(&PLANTED.to_lowercase()), "a secret was printed:\n{text}");
    assert!(
        !text.contains(['\u{1b}', '\u{202e}', '\r', '\u{9b}', '\u{2028}']) && !text.contains("##["),
        "raw control text:\n{text}"
    );
    for line in text.lines().map(str::trim_start).filter(|line| line.starts_with("::")) {
        assert!(
            ["::error ", "::warning ", "::notice "].iter().any(|ours| line.starts_with(ours)),
            "a runner command: {line}"
        );
    }
}

pub(crate) struct Scan {
    pub(crate) code: i32,
    pub(crate) report: Value,
}

impl From<Run> for Scan {
    fn from(run: Run) -> Self {
        let report = serde_json::from_str(&run.stdout)
            .unwrap_or_else(|_| panic!("no report (exit {}): {}", run.code, run.stderr));
        Self { code: run.code, report }
    }
}

impl Scan {
    /// For each item of a list of the report, the given fields joined by colons. Sorted.
    pub(crate) fn list(&self, list: &str, fields: &[&str]) -> Vec<String> {
        self.list_where(list, fields, |_| true)
    }

    fn list_where(&self, list: &str, fields: &[&str], wanted: impl Fn(&Value) -> bool) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let items = self.report[list].as_array().unwrap().iter().filter(|item| wanted(item));
        let mut found: Vec<String> =
            items.map(|item| fields.iter().map(|field| text(&item[field])).collect::<Vec<_>>().join(":")).collect();
        found.sort();
        found
    }

    /// New findings as `rule:severity`.
    pub(crate) fn new_findings(&self) -> Vec<String> {
        self.list_where("findings", &["rule", "severity"], |finding| finding["status"] == "new")
    }

    /// New findings as `rule:severity`, joined by spaces: handy in tables of cases.
    pub(crate) fn found(&self) -> String {
        self.new_findings().join(" ")
    }

    pub(crate) fn servers(&self) -> Vec<String> {
        self.list("servers", &["name"])
    }

    pub(crate) fn changes(&self) -> Vec<String> {
        self.list("changes", &["kind", "server"])
    }
}

/// Runs every case, and fails once with all that went wrong.
pub(crate) fn check_all<Case: std::fmt::Debug>(
    cases: impl IntoIterator<Item = (Case, impl AsRef<str>)>,
    result: impl Fn(&Case) -> String,
) {
    let wrong: Vec<String> = cases
        .into_iter()
        .filter_map(|(case, expected)| {
            let (got, expected) = (result(&case), expected.as_ref());
            (got != expected).then(|| format!("{case:?}\n  expected {expected:?}\n  got      {got:?}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
