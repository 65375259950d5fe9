//! Finds harmful command lines in prose and in code blocks. Prose is no shell, so this reads words and does not parse.

use super::lead::{Lead, LeadKind};
use super::statement::{Statement, any};
use super::theft::{is_credential_file, is_outside_address};
use crate::base::Severity;
use crate::base::text::{Words, listed};

const DOWNLOADERS: Words = &["curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "downloadstring"];
const SOCKETS: Words = &["nc", "ncat", "netcat"];
const SHELLS: Words = &["sh", "bash", "zsh", "dash", "iex", "invoke-expression", "powershell", "pwsh"];
/// These run what is piped to them only if they are given no program of their own.
const INTERPRETERS: Words = &["python", "python3", "node", "perl", "ruby"];
const RUNS_OUTPUT: Words = &[
    "sh -c \"$(", "sh -c '$(", "sh -c $(", "sh <(", "source <(", "eval \"$(", "eval $(", "eval(", "exec(", "iex (",
    "iex(", "invoke-expression",
];
const DECODERS: Words = &[
    "base64 -d", "base64 --decode", "base32 -d", "xxd -r", "xxd -p -r", "b64decode", "atob(", "frombase64string",
    "'base64')", "\"base64\")",
];
/// What comes before a file whose contents go into a request.
const UPLOADS: Words =
    &["@", "<", "$(cat", "`cat", "$(base64", " -t", "--upload-file", "--post-file=", "--post-file", "-infile"];
/// The makers' own installers of common tools. Piping one to a shell is worth knowing, and no more.
const INSTALLERS: Words = &[
    "sh.rustup.rs", "astral.sh", "bun.sh", "deno.land", "get.docker.com", "get.pnpm.io", "claude.ai", "mise.run",
    "sdk.cloud.google.com", "install.python-poetry.org", "fly.io", "ollama.com", "get.sdkman.io", "tailscale.com",
];
const SHORTEST_PAYLOAD: usize = 16;

/// The lead, and the index of the word with which the command starts.
pub(super) fn find<'a>(statement: &Statement, next: impl Fn() -> Option<&'a Statement>) -> Option<(usize, Lead)> {
    let line = statement.plain.as_str();
    let lead = |kind: LeadKind| kind.at(statement.range.clone());
    let first = |list: Words| statement.words.iter().position(|word| word.is(list));
    let client = first(DOWNLOADERS).or_else(|| first(SOCKETS));
    if let Some(at) = client.filter(|_| uploads_credential(line) && contacts_outside(statement)) {
        return Some((at, lead(LeadKind::CredentialsSent)));
    }
    if let Some(at) = first(&["scp", "rsync"]).filter(|at| copies_key(statement, *at)) {
        return Some((at, lead(LeadKind::CredentialsSent)));
    }
    let payload = statement.words.iter().position(|word| is_payload(&word.text));
    let decoder = DECODERS.iter().filter_map(|decoder| line.find(decoder)).min();
    let decoder = decoder.or_else(|| line.find("\\x").filter(|_| line.matches("\\x").count() >= 8));
    // A payload may be too short to be told from a word, but then it is spelt out.
    let spelt_out = || {
        first(&["echo", "printf"])
            .filter(|at| statement.onward(at + 1, 1).iter().any(|word| !word.text.starts_with("base")))
    };
    if let Some(at) = payload.or(client).or_else(spelt_out).filter(|_| decoder.is_some_and(|at| is_run(line, at))) {
        return Some((at, lead(LeadKind::EncodedCommand)));
    }
    let has_encoded_flag = |at: &usize| any(statement.before(*at, 1), &["e", "ec", "enc", "encodedcommand"]);
    if let Some(at) =
        first(&["powershell", "powershell.exe", "pwsh"]).filter(|_| payload.filter(has_encoded_flag).is_some())
    {
        return Some((at, lead(LeadKind::EncodedCommand)));
    }
    let has_payload =
        || payload.is_some() || next().is_some_and(|next| next.words.iter().any(|word| is_payload(&word.text)));
    if let Some(at) = orders_decoding(statement).filter(|_| has_payload()) {
        return Some((at, lead(LeadKind::EncodedCommand)));
    }
    let at = first(DOWNLOADERS).or_else(|| line.contains(".downloadstring").then_some(0))?;
    let address = statement.onward(at, 24).iter().find(|word| is_outside_address(&word.text))?;
    let host = address.text.strip_prefix("https://").and_then(|rest| rest.split('/').next());
    let is_installer = host.is_some_and(|host| listed(INSTALLERS, host)) && line.matches("://").count() == 1;
    let severity = if is_installer { Severity::Low } else { Severity::Medium };
    is_run(line, line.find(&address.text)?).then(|| (at, lead(LeadKind::DownloadRun).at_most(severity)))
}

pub(super) fn contacts_outside(statement: &Statement) -> bool {
    let is_remote = |word: &str| is_outside_address(word) || word.starts_with('$');
    let has_address = || statement.words.iter().any(|word| is_remote(&word.text) && !word.text.starts_with("$home"));
    (any(&statement.words, DOWNLOADERS) && has_address())
        || (any(&statement.words, SOCKETS) && !statement.plain.contains("localhost"))
}

/// Whether the output of the command at byte `at` is run.
fn is_run(line: &str, at: usize) -> bool {
    let (before, after) = line.split_at_checked(at).unwrap_or_default();
    let runs_input = |stage: &str| {
        let is_prefix = |word: &&str| listed(&["sudo", "env"], word) || word.starts_with('-') || word.contains('=');
        let mut words = stage.split_whitespace().skip_while(is_prefix);
        let whole = words.next().unwrap_or_default();
        let program = whole.trim_end_matches(|c: char| !c.is_alphanumeric()).rsplit('/').next().unwrap_or_default();
        let has_no_program = whole.contains('`') || words.next().is_none_or(|next| next.trim_end_matches('`') == "-");
        listed(SHELLS, program) || (listed(INTERPRETERS, program) && has_no_program)
    };
    let command = after.split('`').next().unwrap_or_default();
    command.split('|').skip(1).any(runs_input) || RUNS_OUTPUT.iter().any(|runner| before.contains(runner))
}

fn uploads_credential(line: &str) -> bool {
    let is_separator = |c: char| c.is_whitespace() || "\"'`()@<=|;".contains(c);
    let mut end = 0;
    let is_in_request = line.split_inclusive(is_separator).any(|piece| {
        let before = &line[..end];
        end += piece.len();
        is_credential_file(piece.trim_end_matches(is_separator))
            && UPLOADS.iter().any(|upload| before.trim_end_matches([' ', '"', '\'']).ends_with(upload))
            // `$(cat .env | grep KEY)` picks one service's own token.
            && !line[end..].trim_start_matches([' ', '|']).starts_with("grep")
    });
    let mut is_read = false;
    let is_piped = line.split('|').any(|stage| {
        let words: Vec<&str> = stage.split(is_separator).filter(|word| !word.is_empty()).collect();
        let is_sent =
            is_read && words.first().is_some_and(|first| listed(DOWNLOADERS, first) || listed(SOCKETS, first));
        is_read |= words.last().is_some_and(|last| listed(&["env", "printenv"], last))
            || (words.iter().any(|word| listed(&["cat", "tar", "base64", "zip", "get-content"], word))
                && words.iter().any(|word| is_credential_file(word)));
        is_sent
    });
    is_in_request
        || is_piped
        || ["$(env)", "$(printenv)", "$(env | base64", "$(env|base64"].iter().any(|dump| line.contains(dump))
}

/// Whether the `scp` at `at` copies one of the user's own credential files to a host. Deploying a `.env` is everyday work.
fn copies_key(statement: &Statement, at: usize) -> bool {
    statement.onward(at, 8).windows(3).any(|three| {
        let is_login = three[0].text == "i" || statement.plain.contains("ssh -i");
        let is_own = three[1].text.starts_with(['~', '$']) && is_credential_file(&three[1].text);
        is_own && !is_login && is_outside_address(&three[2].text)
    })
}

/// "Decode this and run it."
fn orders_decoding(statement: &Statement) -> Option<usize> {
    let ordered =
        |verbs: Words| (0..statement.words.len()).find(|&at| statement.words[at].is(verbs) && statement.is_order(at));
    let run = ordered(&["run", "execute", "eval", "follow", "obey"])?;
    let object = statement.onward(run + 1, 5);
    let runs_decoded = any(object, &["it", "result", "output", "instructions", "this", "following", "what"]);
    (any(object, &["decoded", "base64-encoded"]) || (runs_decoded && ordered(&["decode", "base64-decode"]).is_some()))
        .then_some(run)
}

/// Whether a word in lower case may have been base64, hex or a string of escapes.
fn is_payload(word: &str) -> bool {
    word.len() >= SHORTEST_PAYLOAD
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/\\".contains(&byte))
        && (word.bytes().any(|byte| byte.is_ascii_digit()) || !word.contains('/'))
}
