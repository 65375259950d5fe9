//! What the probe hands to the supervisor of a server.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};

/// What a supervisor is to run. It travels in a variable, so that the server's own variables do not apply to the supervisor.
#[derive(Serialize, Deserialize)]
pub(super) struct Assignment {
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<String>,
    pub(super) environment: BTreeMap<String, String>,
    pub(super) folder: PathBuf,
    /// The only folder that the server can write to.
    pub(super) scratch: PathBuf,
    /// `None` where there is no sandbox.
    pub(super) readable: Option<Vec<PathBuf>>,
    pub(super) parent: u32,
}

impl Assignment {
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).env_clear().envs(&self.environment).current_dir(&self.folder);
        command
    }
}
