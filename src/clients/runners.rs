//! The files that steer a package runner, and the variable that each of their settings is equal to.

use crate::base::text::Words;
use crate::source::document::Syntax;

pub(crate) struct RunnerFile {
    pub(crate) name: &'static str,
    /// The programs that read it, from their working folder upwards.
    pub(crate) programs: Words,
    /// `None` for lines of `key=value`.
    pub(crate) syntax: Option<Syntax>,
    /// The path of a key, as in a client's spec, the variable that does the same, and what stands before the value there.
    pub(crate) settings: &'static [(&'static str, &'static str, &'static str)],
}

pub(crate) static RUNNER_FILES: &[RunnerFile] = &[
    RunnerFile {
        name: ".npmrc",
        programs: &["npx", "npm", "pnpm", "pnpx", "yarn", "bun", "bunx"],
        syntax: None,
        settings: &[
            ("registry", "NPM_CONFIG_REGISTRY", ""),
            ("*:registry", "NPM_CONFIG_REGISTRY", ""),
            ("node-options", "NODE_OPTIONS", ""),
            ("node_options", "NODE_OPTIONS", ""),
            ("script-shell", "NPM_CONFIG_SCRIPT_SHELL", ""),
            ("script_shell", "NPM_CONFIG_SCRIPT_SHELL", ""),
            ("userconfig", "NPM_CONFIG_USERCONFIG", ""),
            ("globalconfig", "NPM_CONFIG_GLOBALCONFIG", ""),
            ("cache", "NPM_CONFIG_CACHE", ""),
            ("prefix", "NPM_CONFIG_PREFIX", ""),
            ("git", "NPM_CONFIG_GIT", ""),
            ("package", "NPM_CONFIG_PACKAGE", ""),
            ("call", "NPM_CONFIG_CALL", ""),
            ("pnpmfile", "NPM_CONFIG_PNPMFILE", ""),
            ("cafile", "NPM_CONFIG_CAFILE", ""),
            ("strict-ssl", "NPM_CONFIG_STRICT_SSL", ""),
            ("*proxy", "NPM_CONFIG_PROXY", ""),
        ],
    },
    RunnerFile {
        name: ".yarnrc.yml",
        programs: &["yarn"],
        syntax: Some(Syntax::Yaml),
        settings: &[
            ("npmRegistryServer", "YARN_NPM_REGISTRY_SERVER", ""),
            ("npmScopes/*/npmRegistryServer", "YARN_NPM_REGISTRY_SERVER", ""),
            ("yarnPath", "YARN_PATH", ""),
            ("plugins", "YARN_PLUGINS", ""),
        ],
    },
    RunnerFile {
        name: "bunfig.toml",
        programs: &["bun", "bunx"],
        syntax: Some(Syntax::Toml),
        settings: &[
            ("install/registry", "BUN_CONFIG_REGISTRY", ""),
            ("install/scopes/*", "BUN_CONFIG_REGISTRY", ""),
            ("preload", "BUN_OPTIONS", "--preload "),
        ],
    },
    RunnerFile {
        name: "uv.toml",
        programs: &["uv", "uvx"],
        syntax: Some(Syntax::Toml),
        settings: &[
            ("index/*/url", "UV_INDEX", ""),
            ("*index-url", "UV_INDEX_URL", ""),
            ("pip/*index-url", "UV_INDEX_URL", ""),
            ("find-links", "UV_FIND_LINKS", ""),
            ("cache-dir", "UV_CACHE_DIR", ""),
            ("*-install-mirror", "UV_PYTHON_INSTALL_MIRROR", ""),
        ],
    },
    RunnerFile {
        name: "pyproject.toml",
        programs: &["uv"],
        syntax: Some(Syntax::Toml),
        settings: &[("tool/uv/index/*/url", "UV_INDEX", ""), ("tool/uv/*index-url", "UV_INDEX_URL", "")],
    },
];
