//! Puts a rewrite on disk.

use std::path::{Path, PathBuf};

use super::Rewrite;
use crate::base::store::{self, Readers};
use crate::base::text::{Digest, Message, decode, message, splice_bytes};
use crate::model::Config;
use crate::source::snapshot::{Repository, Snapshot as _, read_whole};

/// Gives the backup's path, if one was needed. On an error the file is as it was.
pub(crate) fn write(config: &Config, file: &Path, root: &Path, rewrite: &Rewrite) -> Result<Option<PathBuf>, Message> {
    let old = read_whole(file).map_err(|error| error.cause())?;
    if decode(old.clone()) != config.file.text {
        return Err("it has changed since it was read".into());
    }
    if file.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err("it is read-only".into());
    }
    let new = splice_bytes(&old, rewrite.splices.iter().map(|splice| (splice.range.clone(), splice.text.as_str())));
    if decode(new.clone()) != rewrite.text {
        return Err("its encoding does not allow a safe edit".into());
    }
    let backup = (!is_in_git(config, root, &old)).then(|| back_up(file, root, &old)).transpose()?;
    store::replace(file, &new, Readers::Anyone).map_err(|error| Message::of_io(&error))?;
    Ok(backup)
}

fn is_in_git(config: &Config, root: &Path, bytes: &[u8]) -> bool {
    let path = config.file.target.as_ref().unwrap_or(&config.file.path);
    let commit = root.join(".git").exists().then(|| Repository::open(root).ok()?.head().ok()?).flatten();
    commit.is_some_and(|commit| commit.read(path).is_ok_and(|committed| committed == bytes))
}

fn back_up(file: &Path, root: &Path, bytes: &[u8]) -> Result<PathBuf, Message> {
    let state = store::state_folder()
        .and_then(|state| std::path::absolute(state).ok())
        .ok_or("there is no state folder for its backup; set `MCPLATCH_STATE`")?;
    let existing = state.ancestors().find_map(|folder| folder.canonicalize().ok());
    if root.join(".git").exists() && existing.is_some_and(|folder| folder.starts_with(root)) {
        return Err("its backup would lie in the repository; set `MCPLATCH_STATE` to a folder outside it".into());
    }
    let place = Digest::of_parts([file.as_os_str().as_encoded_bytes()]).hex(8);
    let name = format!(
        "{}-{place}-{}.bak",
        jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ"),
        file.file_name().unwrap_or_default().to_string_lossy()
    );
    let backup = state.join("backups").join(name);
    store::replace(&backup, bytes, Readers::Owner)
        .map_err(|error| message!("its backup cannot be written: {}", Message::of_io(&error)))?;
    Ok(backup)
}
