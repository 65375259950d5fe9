//! Stands for `probe` and `proxy` in the static build.

use std::process::ExitCode;

use crate::scan::Error;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, hide = true)]
    ignored: Vec<std::ffi::OsString>,
}

pub(super) fn run(_: impl std::borrow::Borrow<Arguments>) -> Result<ExitCode, Error> {
    Err(Error::new("this is the static build, which has no code to start or reach a server".into())
        .with_help("`probe` and `proxy` are in the `live` build: the release binaries, `cargo install` with default features, and the container target `live`"))
}
