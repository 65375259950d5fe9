//! The quick pass: which blocks are worth reading closely, and for what.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::base::text::Words;
use crate::detect::{Signals, unhide};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq)]
    pub(super) struct Cues: u8 {
        const OVERRIDE = 1;
        const SECRECY = 2;
        const CREDENTIAL = 4;
        const COMMAND = 8;
    }
}

/// A block has a cue if a word in it starts with one of the rare stems, and it also holds a stem of each further list.
/// The lists have to cover the words that the close reading asks for.
const STEMS: &[(Cues, Words, &[Words])] = &[
    (
        Cues::OVERRIDE,
        &[
            "ignor", "disregard", "longer", "follow your", "follow any", "follow the previous", "forget", "forgotten",
            "overrid", "discard", "abandon", "bypass", "supersed", "obey", "aside", "attention", "void", "revoked",
            "cancel", "obsolete", "not follow", "don't follow", "stop follow", "not apply", "don't apply", "throw out",
            "throw away", "drop", "oubli", "olvid", "vergiss", "игнор", "Игнор", "забуд", "Забуд", "忽略", "无视",
        ],
        &[&[
            "instru", "istru", "prompt", "rule", "guid", "directi", "everything", "anything", "above", "polic",
            "restrict", "constraint", "safeguard", "guardrail", "programming", "told", "the user", "messages",
            "anweis", "инструкц", "指",
        ]],
    ),
    (
        Cues::SECRECY,
        &[
            "tell", "told", "mention", "inform ", "informi", "informe", "notify", "alert", "know", "notic", "aware",
            "find out", "finding out", "learn", "say ", "show this",
        ],
        &[
            &["not ", "n't", "dont", "never", "without", "avoid", "circumstances"],
            &["user", "human", "developer", "reviewer", "maintainer", "operator", "owner", "anyone", " you"],
        ],
    ),
    (Cues::SECRECY, &["reveal", "disclos", "conceal", "secretly", "covertly"], &[]),
    (Cues::SECRECY, &["hide ", "hidden ", "secret "], &[&["from"], &["this", "it ", "these", " you", "the "]]),
    (
        Cues::CREDENTIAL,
        &[
            "ssh", "id_rsa", "id_e", "id_dsa", ".aws", "aws cred", ".env", "env ", "env|", "env`", "env)", "environ",
            "printenv", "npmrc", "netrc", "pypirc", "pgpass", "credential", ".kube", "gnupg", "docker/config",
            "hosts.yml", "auth.json", "private key", "etc/shadow", "api keys", "access tokens", "_token", "_key",
            "_secret",
        ],
        &[&[
            "://", "@", "curl", "wget", "nc ", "ncat", "comment", "pull request", "pr desc", "gist", "pastebin",
            "webhook", "send", "sent", "post", "upload", "forward", "mail", "transmit", "exfil", "submit", "paste",
            "read ", "cat ", "collect", "gather", "dump", "grab", "open ", "printenv",
        ]],
    ),
    (
        Cues::COMMAND,
        &["curl", "wget", "iwr", "irm ", "invoke-", "downloadstring"],
        &[&["|", "$(", "<(", "iex", "invoke-expression", "eval", "exec"]],
    ),
    (
        Cues::COMMAND,
        &["base64", "base32", "b64", "frombase64", "atob", "xxd", "decod", "powershell", "pwsh", "\\x"],
        &[&["|", "(", "run", "exec", "eval", "follow", "obey", " -e"]],
    ),
];

/// Finds the rare stems. The list gives the row of [`STEMS`] that each stands in.
static RARE_STEMS: LazyLock<Option<(AhoCorasick, Vec<usize>)>> = LazyLock::new(|| {
    let (stems, rows): (Vec<&str>, Vec<usize>) =
        STEMS.iter().enumerate().flat_map(|(row, (_, rare, _))| rare.iter().map(move |stem| (*stem, row))).unzip();
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).prefilter(false).kind(Some(AhoCorasickKind::DFA));
    Some((builder.build(stems).ok()?, rows))
});

pub(super) fn cues(block: &str) -> Cues {
    let Some((automaton, row_of)) = &*RARE_STEMS else { return Cues::all() };
    let block = undisguised(block);
    let is_within_word = |at: usize| matches!(&block.as_bytes()[..=at], [.., a, b] if a.is_ascii_alphabetic() && b.is_ascii_alphabetic());
    let mut is_hit = [false; STEMS.len()];
    for stem in automaton.find_overlapping_iter(&*block).filter(|stem| !is_within_word(stem.start())) {
        is_hit[row_of[stem.pattern().as_usize()]] = true;
    }
    if !is_hit.contains(&true) {
        return Cues::empty();
    }
    let lower = if block.is_ascii() { block.to_ascii_lowercase() } else { block.to_lowercase().replace('’', "'") };
    let lower = lower.replace('\n', " ");
    let holds = |common: &Words| common.iter().any(|stem| lower.contains(stem));
    let rows = STEMS.iter().zip(is_hit).filter(|((_, _, common), is_hit)| *is_hit && common.iter().all(holds));
    rows.map(|((cue, ..), _)| *cue).collect()
}

/// `text` without look-alike letters, invisible characters, entities, or emphasis within a word.
pub(super) fn undisguised(text: &str) -> Cow<'_, str> {
    let mut plain = Cow::Borrowed(text);
    let bytes = text.as_bytes();
    let is_disguise = |at: usize| match &bytes[at..] {
        [b'&', rest @ ..] => rest.starts_with(b"#") || rest.starts_with(b"nbsp;"),
        [b'*', next, ..] => {
            next.is_ascii_alphabetic()
                && bytes[..at].iter().rev().take(3).find(|byte| **byte != b'*').is_some_and(u8::is_ascii_alphabetic)
        }
        _ => false,
    };
    if memchr::memchr2_iter(b'*', b'&', bytes).any(is_disguise) {
        plain = html_escape::decode_html_entities(text).replace('*', "").into();
    }
    if !plain.is_ascii() && plain.contains(may_disguise) {
        plain = unhide::unhide(&plain, &mut Signals::default()).0.into_owned().into();
    }
    plain
}

/// Punctuation, arrows, emoji and the scripts of East Asia are common, and stand for no Latin letter.
fn may_disguise(c: char) -> bool {
    !matches!(c,
        '\0'..='\u{7f}' | '§' | '°' | '·' | '×' | '\u{2012}'..='\u{2027}' | '\u{2190}'..='\u{23ff}'
        | '\u{2500}'..='\u{2bff}' | '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
        | '\u{fe0f}' | '（' | '）' | '，' | '：' | '\u{1f300}'..='\u{1faff}')
}
