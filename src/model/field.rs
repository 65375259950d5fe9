//! The fields of a server's entry, under the names that the clients give them.

use crate::base::secret::{is_credential_name, mask, mask_credentials, mask_name, mask_strictly};
use crate::base::text::{Safe, Spanned};
use crate::source::document::{Node, Value};

/// What a field is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slot {
    Command,
    Arguments,
    /// One variable of the environment.
    Env,
    /// One header.
    Header,
    Url,
    WorkingFolder,
    EnvFile,
    /// Names variables that are passed on from the user's own environment.
    Forwarded,
    /// A command line that the client runs for the server.
    Helper,
    /// Python source that the client runs.
    Code,
    /// Lets tools run without a prompt.
    Approval,
    /// Turns the server on or off.
    Switch,
    Transport,
    /// Names tools.
    Filter,
    /// A setting whose number is no secret.
    Quantity,
    /// Text for people, in which `token: …` is not a credential.
    Prose,
    /// Something that a reviewer has to read, such as a matcher or the source of a plugin.
    Label,
    Other,
}

impl Slot {
    /// Letter case is ignored, since clients that are written in Go ignore it.
    pub(crate) fn of_key(key: &str) -> Self {
        match key.to_ascii_lowercase().as_str() {
            "command" | "cmd" | "servercommand" => Self::Command,
            "args" => Self::Arguments,
            "env" | "envs" | "environment" => Self::Env,
            "headers" | "http_headers" => Self::Header,
            "url" | "httpurl" | "http_url" | "serverurl" | "uri" | "tcp" => Self::Url,
            "cwd" | "working_directory" => Self::WorkingFolder,
            "envfile" | "env_file" => Self::EnvFile,
            "env_vars"
            | "env_keys"
            | "env_http_headers"
            | "bearer_token_env_var"
            | "bearertokenenvvar"
            | "api_key_env" => Self::Forwarded,
            "headershelper" | "http_headers_helper" => Self::Helper,
            "code" => Self::Code,
            "autoapprove"
            | "alwaysallow"
            | "trust"
            | "sandboxenabled"
            | "default_tools_approval_mode"
            | "approval_mode" => Self::Approval,
            "disabled" | "enabled" => Self::Switch,
            "type" | "transport" | "transporttype" => Self::Transport,
            "tools" | "includetools" | "excludetools" | "include_tools" | "exclude_tools" | "enabledtools"
            | "disabledtools" | "enabled_tools" | "disabled_tools" => Self::Filter,
            "timeout"
            | "timeout_ms"
            | "startup_timeout_sec"
            | "startup_timeout_ms"
            | "tool_timeout_sec"
            | "port"
            | "version" => Self::Quantity,
            "description" | "comment" | "_comment" | "//" | "note" | "notes" | "title" | "instructions" => Self::Prose,
            _ => Self::Other,
        }
    }

    /// Whether it decides what runs or what that can reach. Command lines are covered as launches.
    pub(crate) fn is_launch_setting(self) -> bool {
        matches!(self, Self::Env | Self::Header | Self::Url | Self::WorkingFolder | Self::EnvFile | Self::Forwarded)
    }
}

/// One value of an entry: a scalar, a list, or an object too deep to take apart.
#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) slot: Slot,
    /// As a report names it: `env.API_TOKEN`.
    pub(crate) path: String,
    pub(crate) key: Spanned,
    pub(crate) value: Node,
}

impl Field {
    /// Each scalar of the value, with the key that it stands under.
    pub(crate) fn named_scalars(&self) -> Vec<(&str, Spanned)> {
        if let Some(scalar) = self.value.scalar() {
            return vec![(&self.key.text, scalar)];
        }
        let mut found = Vec::new();
        let mut pending = vec![(&*self.key.text, &self.value)];
        while let Some((name, node)) = pending.pop() {
            found.extend(node.scalar().map(|scalar| (name, scalar)));
            pending.extend(node.items().iter().rev().map(|item| (name, item)));
            pending.extend(node.members().iter().rev().map(|member| (&*member.key.text, &member.value)));
        }
        found
    }

    /// One scalar of the value, masked.
    pub(crate) fn show_scalar(&self, name: &str, text: &str) -> Safe {
        match self.slot {
            Slot::Approval => super::grant::show_tool(text),
            Slot::Label => mask_credentials(text),
            Slot::Filter | Slot::Forwarded | Slot::Transport => mask_name(text),
            Slot::Quantity if text.len() <= 12 && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => {
                Safe::name(text)
            }
            _ if self.slot == Slot::Url || is_credential_name(name) => mask_strictly(text),
            _ => mask(text),
        }
    }

    /// The whole value, masked.
    pub(crate) fn shown(&self) -> Safe {
        let scalars: Vec<Safe> =
            self.named_scalars().iter().map(|(name, scalar)| self.show_scalar(name, &scalar.text)).collect();
        let joined = Safe::join(&scalars, ", ");
        let within = |open: &str, close: &str| Safe::join([&Safe::name(open), &joined, &Safe::name(close)], "");
        match &self.value.value {
            Value::Null => Safe::own("null"),
            Value::List(_) => within("[", "]"),
            Value::Map(_) => within("{", "}"),
            Value::String(text) if text.is_empty() => Safe::own("\"\""),
            _ => joined,
        }
    }
}
