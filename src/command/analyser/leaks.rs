//! Follows credentials from the command that reads them to a command that sends them.

use std::collections::HashMap;
use std::sync::Arc;

use super::Analyser;
use crate::base::address::{Address, Reach};
use crate::base::text::{Safe, Span, listed};
use crate::command::credentials::Carried;
use crate::command::{Credentials, Signal, Word, network};

/// These write all that they read, in some form.
const CONVERTERS: &[&str] = &[
    "cat", "base64", "base32", "xxd", "od", "hexdump", "gzip", "bzip2", "xz", "zstd", "tar", "zip", "7z", "tr", "sort",
    "uniq", "head", "tail", "tee", "rev", "strings", "dd", "cp", "paste", "fold", "echo", "printf", "type",
    "get-content", "gc", "out-string", "convertto-json", "compress-archive",
];
/// These pick values out of a file.
const PICKERS: &[&str] = &["grep", "egrep", "rg", "jq", "yq", "awk", "sed", "cut", "select-string"];
/// What these write gives nothing of their input away.
const SUMMARISERS: &[&str] = &["wc", "sha256sum", "shasum", "md5sum", "md5", "cksum", "ssh-keygen"];
/// These name the file that they write first.
const ARCHIVERS: &[&str] = &["tar", "zip", "7z"];
const NAME_LOOKUPS: &[&str] = &["dig", "nslookup", "host", "ping"];
const INPUT_SENDERS: &[&str] = &["ssh", "mail", "mailx", "sendmail"];
const UPLOAD_OPTIONS: &[&str] = &["-T", "--upload-file", "--post-file", "--body-file", "-InFile"];
const BODY_OPTIONS: &[&str] =
    &["-d", "--data", "-F", "--form", "--json", "--post-data", "-T", "--upload-file", "-Body"];
/// The value of one of these is how a request signs in.
const SIGN_IN_OPTIONS: &[&str] = &["-H", "--header", "-u", "--user", "--oauth2-bearer", "-Headers"];
/// A search of the environment for one of these is a search for everybody's credentials.
const SECRET_WORDS: &[&str] = &["token", "secret", "key", "pass", "aws"];

#[derive(Default)]
pub(super) struct Flows {
    /// What the command at hand reads from its input.
    pub(super) input: Option<Carried>,
    /// What the last command wrote.
    pub(super) output: Option<Carried>,
    /// The files into which the script has put credentials.
    pub(super) files: HashMap<Arc<str>, Carried>,
    /// The first private key that was read whole.
    read_key: Option<Credentials>,
    /// The first request that sends something which we could not see.
    blind_request: Option<(Safe, Span)>,
}

impl Flows {
    pub(super) fn in_file(&self, file: &str) -> Option<Carried> {
        let stored = || Credentials::at_path(file).map(|what| Carried { what, is_whole: true });
        self.files.get(file).copied().or_else(stored)
    }

    /// A private key was read and something unknown was sent, by a way that could not be followed.
    pub(super) fn unfollowed_leak(&self) -> Option<Signal> {
        let (through, span) = self.blind_request.clone()?;
        Some(Signal::of_leak(self.read_key?, false, through, span))
    }
}

impl Analyser<'_> {
    /// Notes what a command sends, and what it writes. `words` are those behind any wrapper.
    pub(super) fn note_flow(&mut self, program: &str, words: &[Word]) {
        let Some((first, arguments)) = words.split_first() else { return };
        let is_gist = program == "gh" && arguments.first().is_some_and(|word| &*word.text == "gist");
        if network::downloads(program, arguments)
            || network::reads_socket(program, arguments)
            || [NAME_LOOKUPS, INPUT_SENDERS, &["scp", "rsync"]].iter().any(|senders| listed(senders, program))
            || is_gist
        {
            self.note_request(program, first.span, arguments);
            self.flows.output = None;
        } else {
            self.flows.output = self.written_by(program, arguments).or(self.flows.output);
        }
    }

    fn written_by(&mut self, program: &str, arguments: &[Word]) -> Option<Carried> {
        let texts: Vec<&str> = arguments.iter().take(4).map(|word| &*word.text).collect();
        match (program, texts.as_slice()) {
            ("env" | "printenv" | "set" | "export", [] | ["-0" | "-p"])
            | ("declare", ["-x" | "-p"])
            | ("get-childitem" | "gci" | "dir" | "ls", ["env:" | "Env:"]) => {
                return Some(Carried { what: Credentials::Environment, is_whole: true });
            }
            ("gh", ["auth", "token"]) => return Credentials::of_github().map(|what| Carried { what, is_whole: false }),
            _ if listed(SUMMARISERS, program) => return None,
            _ => {}
        }
        let wraps_text = program == "jq" && texts.iter().any(|word| listed(&["-R", "-Rs", "-sR", "-n", "-nc"], word));
        let converts = listed(CONVERTERS, program) || wraps_text || (program == "openssl" && texts.contains(&"base64"));
        let reads_files = (converts || listed(PICKERS, program)) && !listed(&["echo", "printf", "tee", "tr"], program);
        let is_exclusion = |index: usize| {
            arguments[index.saturating_sub(1)..=index].iter().any(|word| word.text.starts_with("--exclude"))
        };
        // The first operand of `grep` and its kin is a pattern, which in a guard names the very files that it protects.
        let operands =
            arguments.iter().enumerate().filter(|(index, word)| !word.text.starts_with('-') && !is_exclusion(*index));
        let mut files = operands.skip(usize::from(!converts)).filter(|_| reads_files);
        let read = files.find_map(|(_, word)| self.flows.in_file(&self.value(word)));
        let given = || arguments.iter().find_map(|word| word.carried).filter(|_| converts);
        let carried = read.or_else(given).or(self.flows.input)?;
        if converts {
            self.note_conversion(program, arguments, carried);
            return Some(carried);
        }
        let seeks_secrets = arguments.iter().any(|word| {
            let lower = word.text.to_ascii_lowercase();
            lower == "-v" || (!lower.contains(['_', '=']) && SECRET_WORDS.iter().any(|secret| lower.contains(secret)))
        });
        match carried.what {
            Credentials::Store(_) => Some(Carried { is_whole: false, ..carried }),
            Credentials::Environment => Some(carried).filter(|_| seeks_secrets),
            Credentials::DotEnv => None,
        }
    }

    fn note_conversion(&mut self, program: &str, arguments: &[Word], carried: Carried) {
        if matches!(carried.what, Credentials::Store(_)) && !carried.what.have_owner() && program != "cp" {
            self.flows.read_key.get_or_insert(carried.what);
        }
        let written = match program {
            "cp" | "tee" | "compress-archive" => arguments.last(),
            _ if listed(ARCHIVERS, program) => arguments.iter().find(|word| word.text.contains(['.', '/', '$'])),
            _ => None,
        };
        if let Some(file) = written {
            self.flows.files.insert(self.value(file), carried);
        }
    }

    fn note_request(&mut self, program: &str, span: Span, arguments: &[Word]) {
        let values: Vec<Arc<str>> = arguments.iter().map(|word| self.value(word)).collect();
        let is_url =
            |value: &&Arc<str>| value.split_once("://").is_some_and(|(scheme, _)| !scheme.contains([' ', '=']));
        let urls: Vec<&Arc<str>> = values.iter().filter(is_url).collect();
        let is_public = urls.iter().any(|url| Address::read(url).reach == Reach::Public);
        let is_copy = listed(&["scp", "rsync", "gh"], program);
        if is_copy && program != "gh" && !values.last().is_some_and(|target| target.contains(':')) {
            return;
        }
        let is_downloader = network::is_downloader(program);
        let takes_input = !listed(NAME_LOOKUPS, program) && !listed(&["curl", "wget"], program);
        let mut sent = Vec::from_iter(self.flows.input.filter(|_| takes_input));
        for (index, (word, value)) in arguments.iter().zip(&values).enumerate() {
            let option = index.checked_sub(1).map_or("", |before| &values[before]);
            let signs_in = |carried: &Carried| {
                listed(SIGN_IN_OPTIONS, option) && !carried.is_whole && !(is_public && carried.what.have_owner())
            };
            // What `ssh` is given is a command for a host of the user's own.
            sent.extend(word.carried.filter(|carried| !signs_in(carried) && program != "ssh"));
            let attached = value.split_once('=').filter(|(name, _)| listed(UPLOAD_OPTIONS, name));
            let file = match value.split_once(['@', '<']).or(attached) {
                // A deployment copies the project's own `.env` to its server.
                _ if is_copy => Some(&**value)
                    .filter(|file| !option.starts_with("-i") && !file.contains([':', ' ']) && !file.contains(".env")),
                Some((_, file)) if is_downloader && !listed(SIGN_IN_OPTIONS, option) => file.split(';').next(),
                _ => Some(&**value).filter(|_| is_downloader && listed(UPLOAD_OPTIONS, option)),
            };
            sent.extend(match file {
                Some("-" | "/dev/stdin") => self.flows.input,
                file => file.and_then(|file| self.flows.in_file(file)),
            });
            let is_body = BODY_OPTIONS.iter().any(|body| option.starts_with(body)) && value.contains(['$', '@']);
            if is_downloader && is_body && is_public && self.flows.read_key.is_some() {
                self.flows.blind_request.get_or_insert_with(|| (Safe::name(program), span));
            }
        }
        let is_deployment = |carried: &Carried| program == "ssh" && carried.what == Credentials::DotEnv;
        let goes_astray = |carried: &Carried| urls.is_empty() || !urls.iter().all(|url| carried.what.belong_at(url));
        if let Some(carried) = sent.into_iter().find(|carried| goes_astray(carried) && !is_deployment(carried)) {
            self.trace.signals.push(Signal::of_leak(carried.what, true, Safe::name(program), span));
        }
    }
}
