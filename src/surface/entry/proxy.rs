//! Looks through `mcplatch proxy` to the command that it wraps.

use crate::base::text::{Spanned, listed, path, reference};

pub(super) struct CommandLine {
    pub(super) command: Spanned,
    pub(super) arguments: Vec<Spanned>,
}

impl CommandLine {
    /// Takes `mcplatch proxy … --` off its front, and gives what stood between. A `./mcplatch` is the repository's, and stays.
    pub(super) fn unwrap_proxy(&mut self) -> Vec<Spanned> {
        let program = &*self.command.text;
        let name = path::file_name(program);
        let is_absolute = program.starts_with(['/', '~']) || path::has_drive(program);
        // An absolute path can lead back into the repository, through `/proc/self/cwd` or a well-known checkout.
        let folder = program.rsplit(path::SEPARATORS).nth(1).unwrap_or_default().to_ascii_lowercase();
        let is_in_programs_folder =
            listed(&["bin", "sbin", "scripts", "shims", "mcplatch", "release", "debug"], &folder)
                && !program.contains("..")
                && !["/proc/", "/dev/", "/workspace", "/tmp/"]
                    .iter()
                    .any(|place| program.replace("//", "/").replace("/./", "/").starts_with(place));
        let is_installed = name == program || (is_absolute && is_in_programs_folder);
        let is_proxy = is_installed
            && listed(&["mcplatch", "mcplatch.exe"], name)
            && self.arguments.first().is_some_and(|first| &*first.text == "proxy");
        let is_plain = |word: &&Spanned| {
            !word.text.contains(['$', '`'])
                || reference::find(&word.text).len() == word.text.matches('$').count() && !word.text.contains('`')
        };
        let end = self.arguments.iter().take_while(is_plain).position(|word| &*word.text == "--");
        let is_whole = |end: &usize| end + 1 < self.arguments.len() && are_proxy_options(&self.arguments[1..*end]);
        let Some(end) = end.filter(|end| is_proxy && is_whole(end)) else { return Vec::new() };
        let mut front: Vec<Spanned> = self.arguments.drain(..end + 2).collect();
        self.command = front.swap_remove(end + 1);
        front.drain(..end).collect()
    }
}

/// Any other word is judged and masked as a program's arguments are.
fn are_proxy_options(words: &[Spanned]) -> bool {
    let mut words = words.iter().map(|word| &*word.text);
    while let Some(word) = words.next() {
        let (name, has_value) = word.split_once('=').map_or((word, false), |(name, _)| (name, true));
        let is_known = word == "--enforce"
            || (listed(&["--log", "--policy", "--lock", "--server-name", "--client-id"], name)
                && (has_value || words.next().is_some()));
        if !is_known {
            return false;
        }
    }
    true
}
