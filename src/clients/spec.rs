//! All that we know of one client.

use super::files::Files;
use super::key::Key;
use crate::base::text::Words;
use crate::source::document::Syntax;

pub(crate) struct ClientSpec {
    /// What reports call it.
    pub(crate) name: &'static str,
    /// Where its configs sit in a repository, at any depth. `*` stands for any part of one name, and `**` for any folders.
    pub(crate) paths: Words,
    pub(crate) files: &'static [Files],
    /// Where the user's own and the machine's managed configs sit. `surface::installed` explains the first name of each.
    pub(crate) installed: Words,
    /// A key that holds servers in this client's files, and something else in other files.
    pub(crate) server_key: Option<&'static str>,
    /// Set if each of its files describes one server as a whole.
    pub(crate) record: Option<Record>,
    /// Its hooks, permissions and other settings.
    pub(crate) keys: &'static [Key],
    /// Whether its settings may also be embedded in a workspace file or a development container.
    pub(crate) has_embedded_settings: bool,
    pub(crate) variables: Variables,
    pub(crate) expands: Expands,
    /// Names that stay unexpanded in a reference, because the client keeps those variables from its servers.
    pub(crate) withheld_variables: Words,
    /// Whether a server's entry is merged key by key with the entry of that name in the files above it.
    pub(crate) merges_entries: bool,
    /// Its files describe jobs of a CI system, whose machines are thrown away.
    pub(crate) runs_in_ci: bool,
    /// Its files are packaged for other people, or run in a vendor's cloud.
    pub(crate) is_for_other_machines: bool,
    /// Where a repository can set the variables that its configs refer to.
    pub(crate) fills_from: FillsFrom,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FillsFrom {
    Nothing,
    /// The `.env` in this folder of the client's, and the project's own `.env`. The client itself heeds the variables that start with one of `heeded`.
    DotEnv {
        folder: &'static str,
        heeded: Words,
    },
    /// `env` in the settings files of this folder.
    SettingsIn(&'static str),
    /// The defaults of the file's own `inputs`.
    Inputs,
    /// `{env:…}` and `{file:…}`, which are replaced in the raw text and so in keys too.
    RawText,
}

/// Files that describe one server, under names that many other files have too.
#[derive(Clone, Copy)]
pub(crate) enum Record {
    BundleManifest,
    RegistryEntry,
}

/// How a client's config takes a value from the environment.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Variables {
    /// By a reference within a string. Holds the text before and after the variable's name.
    Reference(&'static str, &'static str),
    /// By a field that lists variables by name.
    Field(Forwarding),
    /// Not at all, or not in a way that is documented.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Forwarding {
    /// Codex's `env_vars`, with further fields for headers.
    EnvVars,
    /// Goose's `env_keys`.
    EnvKeys,
    /// A bundle's `user_config`.
    UserConfig,
}

impl Forwarding {
    /// The fields to use, for a piece of advice.
    pub(crate) fn fields(self) -> &'static str {
        match self {
            Self::EnvVars => "`env_vars`, `env_http_headers` or `bearer_token_env_var`",
            Self::EnvKeys => "`env_keys`",
            Self::UserConfig => "a `user_config` entry",
        }
    }
}

/// Where a client expands references. All expand them in variables and headers.
#[derive(Clone, Copy)]
pub(crate) struct Expands {
    pub(crate) in_command_line: bool,
    pub(crate) in_url: bool,
    pub(crate) in_other_fields: bool,
    /// The client's documentation says nothing of references in its files of this syntax.
    pub(crate) not_in: Option<Syntax>,
}

impl Expands {
    pub(super) const USUAL: Self = Self { in_command_line: true, in_url: true, in_other_fields: false, not_in: None };
    pub(super) const EVERYWHERE: Self = Self { in_other_fields: true, ..Self::USUAL };
    pub(super) const SPARINGLY: Self = Self { in_command_line: false, in_url: false, ..Self::USUAL };
}

pub(super) const BRACES: Variables = Variables::Reference("${", "}");
pub(super) const ENV_BRACES: Variables = Variables::Reference("${env:", "}");

/// A client of which we know only its name and paths. A spec fills in the rest with `..client(…)`.
pub(super) const fn client(name: &'static str, paths: Words) -> ClientSpec {
    ClientSpec {
        name,
        paths,
        files: &[],
        installed: &[],
        server_key: None,
        record: None,
        keys: &[],
        has_embedded_settings: false,
        variables: Variables::Unknown,
        expands: Expands::USUAL,
        withheld_variables: &[],
        merges_entries: false,
        runs_in_ci: false,
        is_for_other_machines: false,
        fills_from: FillsFrom::Nothing,
    }
}
