//! The files that a job leaves for later steps.

use std::fs;
use std::io::Write as _;
use std::path::Path;

use crate::scan::Error;

/// Writes a report into the workspace, whose content a stranger may have chosen.
pub(super) fn write_report(workspace: &Path, file: &str, content: &str) -> Result<(), Error> {
    let path = workspace.join(file);
    let write = || {
        // A committed symlink would send the write elsewhere, and the job may be root.
        let folders =
            path.ancestors().skip(1).take_while(|folder| folder.starts_with(workspace) && *folder != workspace);
        if folders.into_iter().any(Path::is_symlink) {
            return Err(std::io::Error::other("its folder is a symlink"));
        }
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        if path.symlink_metadata().is_ok() {
            fs::remove_file(&path)?;
        }
        let mut report = fs::File::create_new(&path)?;
        // Later steps run as another user, whatever the umask is here.
        #[cfg(unix)]
        report.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
        report.write_all(content.as_bytes())
    };
    write().map_err(|error| Error::of_io("write", file.as_ref(), &error))
}

/// Appends to the file that the runner names in `variable`, if it names one.
pub(super) fn append(variable: &str, content: &str) -> Result<(), Error> {
    let Some(path) = super::variable(variable) else { return Ok(()) };
    let file = fs::OpenOptions::new().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all(content.as_bytes()))
        .map_err(|error| Error::of_io("write", path.as_ref(), &error))
}
