//! What a client acts on within a prompt's text: commands that it runs, and files that it inserts.

use std::ops::Range;

use crate::base::text::Spanned;
use crate::model::ModelText;

/// The search for commands stops once it has one more than this.
pub(super) const MOST_COMMANDS: usize = 1000;

fn part(text: &ModelText, range: Range<usize>) -> Spanned {
    Spanned::new(&text.text.text[range.clone()], text.place(&range))
}

/// Each `` !`command` ``, `!{command}` and fence that is opened with `!`. Clients run them even within a code block.
pub(super) fn commands(text: &ModelText) -> Vec<Spanned> {
    let whole = &*text.text.text;
    let (mut found, mut done) = (Vec::new(), 0);
    for at in memchr::memchr_iter(b'!', whole.as_bytes()) {
        let (before, rest) = (&whole[..at], &whole[at + 1..]);
        let starts_word = before.chars().next_back().is_none_or(char::is_whitespace);
        let (skipped, length) = match rest.bytes().next() {
            _ if at < done => continue,
            _ if before.ends_with("```")
                && before
                    .trim_end_matches('`')
                    .trim_end_matches([' ', '\t'])
                    .chars()
                    .next_back()
                    .is_none_or(|c| c == '\n') =>
            {
                (0, rest.find("```"))
            }
            Some(b'`') if starts_word => (1, rest[1..].find('`')),
            Some(b'{') if starts_word => (1, closing_brace(&rest[1..])),
            _ => continue,
        };
        // What is never closed is no command. The rest of its line is passed over, so that the search stays linear.
        let Some(length) = length else {
            done = at + rest.find('\n').unwrap_or(rest.len());
            continue;
        };
        let start = at + 1 + skipped;
        done = start + length;
        found.push(part(text, start..done));
        if found.len() > MOST_COMMANDS {
            break;
        }
    }
    found
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 1_usize;
    text.bytes().take(100_000).position(|byte| {
        depth = match byte {
            b'{' => depth + 1,
            b'}' => depth - 1,
            _ => depth,
        };
        depth == 0
    })
}

/// Each `@path` and `@{path}` outside of code. Most turn out to be no file, such as a package or a user's name.
pub(in crate::surface) fn imports(text: &ModelText) -> Vec<Spanned> {
    let whole = &*text.text.text;
    let (mut found, mut start, mut is_in_fence) = (Vec::new(), 0, false);
    if !whole.contains('@') {
        return found;
    }
    for line in whole.split_inclusive('\n') {
        is_in_fence ^= line.trim_start().starts_with("```");
        let (mut is_in_code, mut offset) = (false, start);
        for word in line.split_inclusive(char::is_whitespace).filter(|_| !is_in_fence) {
            let bare = word.trim_start_matches(['(', '*', '_', '[']);
            if let Some(path) = bare.strip_prefix('@').filter(|_| !is_in_code).map(|path| path.trim_start_matches('{'))
            {
                let from = offset + word.len() - path.len();
                let path = path
                    .split('#')
                    .next()
                    .unwrap_or_default()
                    .trim_end()
                    .trim_end_matches(['.', ',', ';', ':', ')', '}', '*', ']']);
                found.extend((!path.is_empty() && !path.contains('*')).then(|| part(text, from..from + path.len())));
            }
            is_in_code ^= word.matches('`').count() % 2 == 1;
            offset += word.len();
        }
        start += line.len();
    }
    found
}
