//! Rules on what gets to run.

pub(super) mod auto_run;
pub(super) mod env_hijack;
pub(super) mod inline_code;
pub(super) mod pipe_to_shell;
pub(super) mod script_changed;
pub(super) mod suspicious_command;
