//! Follows a download into the file that it is saved in, and on to the command that runs that file.

use std::collections::HashMap;
use std::sync::Arc;

use super::Analyser;
use crate::base::text::{Safe, listed, path};
use crate::command::word::Stream;
use crate::command::{Origin, Signal, Word, network};

/// In lower case, the options after which a downloader names its file.
const OUTPUT_OPTIONS: &[&str] = &["--output", "--output-document", "--out", "-outfile", "-destination"];
/// These take the file as their last argument.
const LAST_IS_OUTPUT: &[&str] = &["certutil", "bitsadmin", "lwp-download"];
const COPIERS: &[&str] = &["cp", "mv", "install", "ln", "copy", "move", "copy-item", "move-item"];
const CHECKERS: &[&str] = &["sha256sum", "sha512sum", "shasum", "gpg", "cosign", "minisign", "get-filehash"];
const VERIFY_WORDS: &[&str] = &["-c", "--check", "--verify", "verify-blob", "-V", "-Vm"];

#[derive(Default)]
pub(super) struct SavedFiles {
    /// By file name, since a `cd` may come between the saving and the running.
    by_name: HashMap<String, (Arc<str>, Stream)>,
    is_checked: bool,
}

impl SavedFiles {
    pub(super) fn save(&mut self, file: Arc<str>, source: Stream) {
        if !file.starts_with("/dev/") && !listed(&["", "-", "1", "2"], &file) {
            self.by_name.insert(path::file_name(&file).to_owned(), (file, source));
        }
    }

    pub(super) fn source_of(&self, file: &str) -> Option<&Stream> {
        let (saved, source) = self.by_name.get(path::file_name(file))?;
        let is_bare = |file: &str| !file.trim_start_matches("./").trim_start_matches(".\\").contains(path::SEPARATORS);
        (**saved == *file || is_bare(saved) || is_bare(file)).then_some(source)
    }
}

impl Analyser<'_> {
    pub(super) fn note_saving(&mut self, program: &str, words: &[Word], input: Option<&Stream>) {
        let Some((first, arguments)) = words.split_first() else { return };
        let values = || arguments.iter().map(|word| self.value(word)).collect::<Vec<_>>();
        if network::downloads(program, arguments) {
            let values = values();
            let urls: Vec<&str> = values.iter().filter(|value| value.contains("://")).map(|url| &**url).collect();
            self.trace.requests.push((first.span, urls.join(" ").into()));
            let source = Stream::Output { origin: Origin::Downloaded, program: Safe::name(program), span: first.span };
            if let Some(file) = saved_as(program, &values) {
                self.saved.save(file.into(), source);
            }
        } else if listed(COPIERS, program) {
            if let [.., from, to] = values().as_slice()
                && let Some(source) = self.saved.source_of(from).cloned()
            {
                self.saved.save(Arc::clone(to), source);
            }
        } else if listed(&["tee", "out-file", "set-content"], program) {
            if let Some((file, source)) = values().pop().zip(input.cloned().and_then(Stream::tainted)) {
                self.saved.save(file, source);
            }
        } else if listed(CHECKERS, program) {
            // A sum that is only printed verifies nothing. One within `$(…)` is there to be compared.
            self.saved.is_checked |= self.depth > 1 || values().iter().any(|word| listed(VERIFY_WORDS, word));
        }
    }

    /// A program's name alone is looked up in `PATH`, so it is not the file of that name in this folder.
    pub(super) fn note_run(&mut self, file: &str, is_program: bool) {
        if is_program && !file.contains(['/', '\\', '.', '$']) {
            return;
        }
        if let Some(Stream::Output { origin, program, span }) = self.saved.source_of(file) {
            self.trace.signals.push(Signal::of_run(*origin, self.saved.is_checked, program.clone(), *span));
        }
    }
}

/// The file that a downloader writes, given its arguments.
fn saved_as<'a>(program: &str, arguments: &'a [Arc<str>]) -> Option<&'a str> {
    let is_wget = program.starts_with("wget");
    let letter = if is_wget { 'O' } else { 'o' };
    let mut keeps_name = is_wget || program == "aria2c";
    for (index, word) in arguments.iter().enumerate().filter(|(_, word)| word.starts_with('-')) {
        let next = arguments.get(index + 1).map(|next| &**next);
        let (name, attached) = word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
        if listed(OUTPUT_OPTIONS, &name.to_ascii_lowercase()) {
            return attached.or(next);
        }
        let is_bundle = !word.starts_with("--") && (is_wget || listed(&["curl", "aria2c", "axel"], program));
        if let Some((_, rest)) =
            word.split_once(letter).filter(|(flags, _)| is_bundle && !flags.contains(['H', 'X', 'd']))
        {
            return if rest.is_empty() { next } else { Some(rest) };
        }
        keeps_name |= (is_bundle && word.contains('O')) || name == "--remote-name";
    }
    if listed(LAST_IS_OUTPUT, program) {
        return arguments.last().map(|last| &**last);
    }
    let url = arguments.iter().rfind(|word| word.contains("://") || word.starts_with('$')).filter(|_| keeps_name)?;
    url.split(['?', '#']).next().map(path::file_name)
}
