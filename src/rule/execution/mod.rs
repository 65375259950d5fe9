//! Rules on what gets to run.

mod auto_run;
mod credential_exfiltration;
mod env_hijack;
mod inline_code;
mod opaque_code;
mod pipe_to_shell;
mod script_changed;
mod scripts;
mod suspicious_command;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &pipe_to_shell::RULE,
    &credential_exfiltration::RULE,
    &opaque_code::RULE,
    &suspicious_command::RULE,
    &inline_code::RULE,
    &env_hijack::RULE,
    &auto_run::RULE,
    &script_changed::RULE,
];
