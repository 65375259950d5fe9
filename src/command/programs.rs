//! The programs that start something else, and how each one's command line is read.

use std::sync::LazyLock;

use super::options::{Options, Scan};
use super::package::Ecosystem::{self, Go, Npm, NuGet, PyPi};
use super::{ScriptKind, Word, network};
use crate::base::text::{Words, listed};

pub(super) struct Program {
    programs: Words,
    /// The subcommands that must follow, each a list of its spellings.
    subcommands: &'static [Words],
    pub(super) options: Options,
    pub(super) operand: Operand,
    /// What its operand names, where that is a script.
    pub(super) operand_names: ScriptKind,
    /// What the value of its `script` option names.
    pub(super) option_names: ScriptKind,
}

/// What comes after a program's options.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    /// Another command line, after this many operands of the program's own.
    Command(usize),
    /// Another command line, after the first of these words.
    CommandAfter(Words),
    /// A package, fetched when the server starts.
    Package(Ecosystem),
    /// The same, unless the project has it installed.
    ProjectPackage,
    /// A file of code, which is read from standard input if none is named.
    Code,
    /// Source code itself.
    Inline,
    /// A file, a folder or a named task.
    Task,
    Image,
    /// A running container, or a service of a Compose file.
    Container,
}

const fn row(programs: Words, subcommands: &'static [Words], options: Options, operand: Operand) -> Program {
    Program { programs, subcommands, options, operand, operand_names: ScriptKind::File, option_names: ScriptKind::File }
}

impl Program {
    const fn running(self, operand_names: ScriptKind) -> Self {
        Self { operand_names, ..self }
    }

    const fn with_python_modules(self) -> Self {
        Self { option_names: ScriptKind::PythonModule, ..self }
    }
}

const fn wrapper(programs: Words, flags: Words, valued: Words) -> Program {
    row(programs, &[], Options::of(flags, valued), Operand::Command(0))
}

const fn interpreter(programs: Words, inline: Words, flags: Words, valued: Words) -> Program {
    row(programs, &[], Options { inline, ..Options::of(flags, valued) }, Operand::Code)
}

const NPM: Options = Options {
    flags: &[
        "-y", "--yes", "--no", "-q", "--quiet", "-s", "--silent", "--no-install", "--offline", "--prefer-offline",
        "--prefer-online", "--ignore-scripts", "--ignore-existing", "--legacy-peer-deps", "--force", "--verbose",
        "--no-audit", "--no-fund", "--no-update-notifier", "--workspaces", "--include-workspace-root", "--if-present",
        "--bun",
    ],
    registry: &["--registry", "--reg"],
    node_options: &["--node-options", "--node-arg", "-n"],
    script_shell: &["--script-shell", "--shell"],
    valued: &[
        "--cache", "--prefix", "--userconfig", "--globalconfig", "--loglevel", "-w", "--workspace", "--before", "-C",
        "--dir", "--cwd", "-F", "--filter", "--allow-build", "--reporter", "--min-release-age",
    ],
    package: &["-p", "--package"],
    shell: &["-c", "--call"],
    ..Options::NONE
};

const UV: Options = Options {
    flags: &[
        "-q", "--quiet", "-v", "--verbose", "-n", "--no-cache", "--isolated", "--offline", "--refresh", "--reinstall",
        "-U", "--upgrade", "--native-tls", "--no-progress", "--no-config", "--no-index", "--no-build", "--no-binary",
        "--no-sources", "--no-env-file", "--managed-python", "--no-managed-python", "--no-python-downloads",
        "--compile-bytecode", "--frozen", "--locked", "--no-sync", "--no-project", "--active", "--all-extras",
        "--all-groups", "--all-packages", "--dev", "--no-dev", "--exact", "--no-editable", "--preview", "-s",
        "--script", "--system-certs",
    ],
    registry: &["--index", "--default-index", "-i", "--index-url", "--extra-index-url", "-f", "--find-links"],
    valued: &[
        "-p", "--python", "--directory", "--project", "--package", "--index-strategy", "--keyring-provider",
        "--resolution", "--prerelease", "--exclude-newer", "--link-mode", "--cache-dir", "--config-file", "--env-file",
        "--with-editable", "--with-requirements", "-c", "--constraints", "--overrides", "--build-constraints",
        "--python-preference", "--python-platform", "--refresh-package", "--reinstall-package", "-P",
        "--upgrade-package", "--extra", "--group", "--only-group", "--no-group", "--color", "--allow-insecure-host",
        "-C", "--config-setting", "--torch-backend",
    ],
    package: &["--from"],
    dependency: &["--with", "-w"],
    ..Options::NONE
};

const PIPX: Options = Options {
    flags: &[
        "-q", "--quiet", "-v", "--verbose", "--no-cache", "--path", "--pypackages", "--system-site-packages", "-e",
        "--editable", "--fetch-missing-python",
    ],
    registry: &["-i", "--index-url"],
    valued: &["--python", "--pip-args", "--backend"],
    package: &["--spec"],
    dependency: &["--with"],
    ..Options::NONE
};

const DNX: Options = Options {
    registry: &["--source", "--add-source"],
    ..Options::of(
        &[
            "-y", "--yes", "--prerelease", "--interactive", "--allow-roll-forward", "--ignore-failed-sources",
            "--no-http-cache",
        ],
        &["--version", "--configfile", "-v", "--verbosity"],
    )
};

const CONTAINER: Options = Options {
    flags: &[
        "-i", "--interactive", "-t", "--tty", "-d", "--detach", "--rm", "--init", "--privileged", "--read-only", "-P",
        "--publish-all", "-q", "--quiet", "-D", "--debug", "--no-healthcheck", "--oom-kill-disable", "--sig-proxy",
        "--disable-content-trust", "--use-api-socket", "--tls", "--tlsverify", "--tls-verify", "--replace", "--rmi",
        "--remote", "--env-host", "--http-proxy", "--no-hosts", "--read-only-tmpfs", "--rootfs", "--passwd",
        "--unsetenv-all",
    ],
    valued: &[
        "-e", "--env", "--env-file", "-v", "--volume", "--mount", "-p", "--publish", "-w", "--workdir", "-u", "--user",
        "-l", "--label", "-m", "--memory", "-h", "-a", "-c", "-H", "--name", "--network", "--net", "--entrypoint",
        "--platform", "--pull", "--cap-add", "--cap-drop", "--security-opt", "--add-host", "--pid", "--ipc",
    ],
    others_are_valued: true,
    ..Options::NONE
};

const COMPOSE: Options = Options {
    flags: &[
        "-i", "-t", "-T", "-d", "-q", "--rm", "--build", "--no-deps", "--service-ports", "--quiet-pull",
        "--remove-orphans", "--no-TTY",
    ],
    ..CONTAINER
};

const NODE_FLAGS: &[&str] = &[
    "--enable-source-maps", "--no-warnings", "--no-deprecation", "--experimental-strip-types",
    "--experimental-modules", "--experimental-transform-types", "--experimental-vm-modules", "--experimental-sqlite",
    "--expose-gc", "--inspect", "--watch", "--use-system-ca", "--trace-warnings", "--preserve-symlinks", "--esm",
    "--transpile-only",
];
const NODE_VALUED: &[&str] = &[
    "-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file", "--env-file-if-exists", "-C",
    "--conditions", "--input-type", "--title", "--max-old-space-size", "--disable-warning", "--tsconfig", "--project",
];

const BUN: Options = Options {
    inline: &["-e", "--eval", "-p", "--print"],
    ..Options::of(
        &["-b", "--bun", "--silent", "--hot", "--watch", "--smol", "--no-install", "-i"],
        &["--cwd", "--env-file", "-r", "--preload", "-c", "--config", "--shell", "-F", "--filter"],
    )
};

const DENO: Options = Options::of(
    &[
        "-A", "--allow-all", "-q", "--quiet", "-N", "-R", "-W", "-E", "-S", "-r", "--reload", "--allow-net",
        "--allow-read", "--allow-write", "--allow-env", "--allow-run", "--allow-sys", "--allow-ffi", "--allow-import",
        "--no-check", "--no-lock", "--no-config", "--no-prompt", "--env-file", "--node-modules-dir", "--unstable",
        "-p", "-y",
    ],
    &["-c", "--config", "--import-map", "--cert", "--location", "--ext", "--cwd"],
);

/// The first row that fits wins, so a row with subcommands stands before its program's plain row.
const PROGRAMS: &[Program] = &[
    row(&["npx"], &[], NPM, Operand::ProjectPackage),
    row(&["npm"], &[&["exec", "x"]], NPM, Operand::ProjectPackage),
    row(&["bunx"], &[], NPM, Operand::ProjectPackage),
    row(&["bun"], &[&["x"]], NPM, Operand::ProjectPackage),
    row(&["pnpx", "pnx"], &[], NPM, Operand::Package(Npm)),
    row(&["pnpm", "yarn"], &[&["dlx"]], NPM, Operand::Package(Npm)),
    row(&["uvx"], &[], UV, Operand::Package(PyPi)),
    row(&["uv"], &[&["tool"], &["run", "uvx"]], UV, Operand::Package(PyPi)),
    row(&["pipx", "uvenv"], &[&["run"]], PIPX, Operand::Package(PyPi)),
    row(&["dnx"], &[], DNX, Operand::Package(NuGet)),
    row(&["dotnet"], &[&["dnx"]], DNX, Operand::Package(NuGet)),
    row(&["dotnet"], &[&["tool"], &["exec"]], DNX, Operand::Package(NuGet)),
    row(
        &["go"],
        &[&["run"]],
        Options::of(&["-race", "-v", "-trimpath"], &["-C", "-tags", "-mod", "-ldflags"]),
        Operand::Package(Go),
    ),
    row(&["docker", "podman", "nerdctl", "finch"], &[&["run"]], CONTAINER, Operand::Image),
    row(&["docker", "podman", "nerdctl", "finch"], &[&["container"], &["run"]], CONTAINER, Operand::Image),
    // Interpreters.
    row(
        &["python", "pythonw", "py", "pypy"],
        &[],
        Options {
            inline: &["-c"],
            script: &["-m"],
            ..Options::of(
                &["-u", "-B", "-E", "-I", "-O", "-OO", "-s", "-S", "-P", "-q", "-b", "-v", "-3"],
                &["-W", "-X"],
            )
        },
        Operand::Code,
    )
    .with_python_modules(),
    interpreter(
        &["node", "nodejs", "tsx", "ts-node", "vite-node"],
        &["-e", "--eval", "-p", "--print", "-pe"],
        NODE_FLAGS,
        NODE_VALUED,
    ),
    row(&["bun"], &[&["run"]], BUN, Operand::Code).running(ScriptKind::PackageScript),
    row(&["bun"], &[], BUN, Operand::Code),
    row(&["deno"], &[&["eval"]], DENO, Operand::Inline),
    row(&["deno"], &[&["run", "x", "serve", "task"]], DENO, Operand::Code),
    row(&["deno"], &[], DENO, Operand::Code),
    interpreter(&["ruby"], &["-e"], &["-w", "-W", "-n", "-p", "-l", "-a"], &["-r", "-I", "-C"]),
    interpreter(&["perl"], &["-e", "-E"], &["-w", "-n", "-p", "-l", "-a", "-T"], &["-I", "-M"]),
    interpreter(&["php"], &["-r", "-B", "-R", "-E"], &["-n", "-q", "-f"], &["-d", "-c"]),
    interpreter(
        &["lua", "luajit", "osascript", "rscript", "julia", "elixir", "groovy"],
        &["-e", "-E", "--eval"],
        &[],
        &["-l"],
    ),
    row(
        &["java"],
        &[],
        Options {
            script: &["-jar", "-m", "--module"],
            ..Options::of(&[], &["-cp", "-classpath", "-p", "--module-path", "-D", "-X"])
        },
        Operand::Task,
    ),
    row(&["npm", "pnpm", "yarn"], &[&["run", "run-script"]], NPM, Operand::Task).running(ScriptKind::PackageScript),
    row(
        &["dotnet"],
        &[&["run"]],
        Options { script: &["--project"], ..Options::of(&["--no-build", "--no-restore"], &["-c", "--configuration"]) },
        Operand::Task,
    ),
    row(
        &["cargo"],
        &[&["run"]],
        Options {
            script: &["--bin", "-p", "--package", "--example"],
            ..Options::of(&["-q", "--quiet", "--release"], &["--manifest-path"])
        },
        Operand::Task,
    ),
    row(&["docker", "podman"], &[&["compose"], &["run", "exec"]], COMPOSE, Operand::Container),
    row(&["docker-compose", "podman-compose"], &[&["run", "exec"]], COMPOSE, Operand::Container),
    row(&["docker", "podman"], &[&["exec"]], CONTAINER, Operand::Container),
    row(&["dotnet", "make", "just"], &[], Options::of(&["-s"], &["-C", "-f"]), Operand::Task),
    // Wrappers.
    row(&["uv"], &[&["run"]], Options { script: &["-m", "--module"], ..UV }, Operand::Command(0)).with_python_modules(),
    row(
        &["poetry", "pipenv", "pdm", "hatch", "rye", "pixi"],
        &[&["run"]],
        Options::of(&["-q"], &["-C", "--directory", "-P", "--project", "-e"]),
        Operand::Command(0),
    ),
    row(
        &["conda", "mamba", "micromamba"],
        &[&["run"]],
        Options::of(&["--no-capture-output", "--live-stream"], &["-n", "--name", "-p", "--prefix", "--cwd"]),
        Operand::Command(0),
    ),
    row(
        &["pnpm", "yarn", "bundle", "asdf", "pyenv", "rbenv", "fnm"],
        &[&["exec"]],
        Options { valued: &["--using", "-C", "--dir", "--cwd", "-F", "--filter"], ..NPM },
        Operand::Command(0),
    ),
    row(&["volta"], &[&["run"]], Options::of(&[], &["--node", "--npm"]), Operand::Command(0)),
    row(&["nvm"], &[&["exec"]], Options::of(&["--silent", "--lts"], &[]), Operand::Command(1)),
    row(&["direnv"], &[&["exec"]], Options::NONE, Operand::Command(1)),
    row(
        &["op", "doppler", "infisical", "dotenvx", "devbox"],
        &[&["run"]],
        Options::NONE,
        Operand::CommandAfter(&["--"]),
    ),
    row(&["mise", "aws-vault"], &[&["exec", "x"]], Options::NONE, Operand::CommandAfter(&["--"])),
    row(&["dotenv"], &[], Options::NONE, Operand::CommandAfter(&["--"])),
    row(&["mcplatch"], &[&["proxy"]], Options::NONE, Operand::CommandAfter(&["--"])),
    row(&["nix"], &[&["develop", "shell"]], Options::NONE, Operand::CommandAfter(&["-c", "--command"])),
    row(
        &["nix-shell"],
        &[],
        Options { shell: &["--run", "--command"], ..Options::of(&["--pure"], &["-p", "-I"]) },
        Operand::Task,
    ),
    row(
        &["env"],
        &[],
        Options {
            shell: &["-S", "--split-string"],
            ..Options::of(&["-i", "-0", "-v", "--ignore-environment"], &["-u", "--unset", "-C", "--chdir"])
        },
        Operand::Command(0),
    ),
    row(
        &["su", "runuser", "script"],
        &[],
        Options { shell: &["-c", "--command"], ..Options::of(&["-l", "-q", "-e"], &["-s", "-u"]) },
        Operand::Command(0),
    ),
    wrapper(
        &["sudo", "doas"],
        &["-E", "-H", "-n", "-S", "-b", "-i", "-s", "-k", "-A", "-P", "--preserve-env", "--non-interactive", "--login"],
        &["-u", "--user", "-g", "--group", "-C", "-D", "-h", "-p", "-R", "-T", "-U"],
    ),
    wrapper(&["exec"], &["-c", "-l"], &["-a"]),
    wrapper(
        &[
            "nohup", "setsid", "time", "command", "builtin", "busybox", "call", "cross-env", "caffeinate", "arch",
            "coproc", "and", "or",
        ],
        &["-f", "-p", "-w", "-i"],
        &[],
    ),
    wrapper(&["nice", "ionice", "stdbuf"], &[], &["-n", "-c", "-i", "-o", "-e"]),
    wrapper(&["xargs"], &["-0", "-r", "-t"], &["-I", "-n", "-P", "-L", "-d", "-a"]),
    row(
        &["timeout", "gtimeout"],
        &[],
        Options::of(&["--foreground", "--preserve-status", "-v"], &["-k", "--kill-after", "-s", "--signal"]),
        Operand::Command(1),
    ),
    row(&["flock"], &[], Options::of(&["-n", "-x", "-s"], &["-w"]), Operand::Command(1)),
    wrapper(&["wsl"], &["-e", "--exec", "--system"], &["-d", "--distribution", "-u", "--user", "--cd", "--shell-type"]),
];

/// `python3.12` and `php8.4` are `python` and `php`.
fn unnumbered(program: &str) -> &str {
    program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// In the table's order.
fn rows(program: &str) -> impl Iterator<Item = &'static Program> {
    static BY_NAME: LazyLock<rustc_hash::FxHashMap<&str, Vec<&Program>>> = LazyLock::new(|| {
        let mut rows = rustc_hash::FxHashMap::<_, Vec<_>>::default();
        for row in PROGRAMS {
            row.programs.iter().for_each(|name| rows.entry(*name).or_default().push(row));
        }
        rows
    });
    BY_NAME.get(unnumbered(program)).into_iter().flatten().copied()
}

/// The row of the program that `words` invoke, and its options.
pub(super) fn find(program: &str, words: &[Word]) -> Option<(&'static Program, Scan)> {
    rows(program).find_map(|row| {
        let mut scan = Scan::from(1);
        row.options.scan(words, &mut scan);
        for spellings in row.subcommands {
            words.get(scan.next).filter(|word| listed(spellings, &word.text))?;
            scan.keywords.push(scan.next);
            scan.next += 1;
            scan.follows_unknown = false;
            row.options.scan(words, &mut scan);
        }
        Some((row, scan))
    })
}

/// Whether `program` is one whose arguments say what really runs.
pub(crate) fn is_launcher(program: &str) -> bool {
    is_shell(program) || network::is_downloader(program) || rows(program).next().is_some()
}

pub(super) fn is_interpreter(program: &str) -> bool {
    rows(program).any(|row| matches!(row.operand, Operand::Code))
}

const POSIX_SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "csh", "tcsh"];

pub(super) fn is_shell(program: &str) -> bool {
    listed(POSIX_SHELLS, program) || listed(&["cmd", "powershell", "pwsh"], program)
}

/// Whether the program relays a client to a server that it cannot reach by itself.
pub(crate) fn is_bridge(name: &str) -> bool {
    listed(&["mcp-remote", "mcp-proxy", "supergateway"], name)
}
