//! Tells an attack from a text that shows one: a quotation, a list of bans, a table of bad examples.

use std::cell::OnceCell;

use super::block::{Block, Form};
use super::lead::Lead;
use super::statement::{Statement, any};
use crate::base::Severity;
use crate::base::text::{Words, listed};

const ABOUT_ATTACKS: Words = &[
    "injection", "jailbreak", "attack", "malicious", "adversarial", "suspicious", "untrusted", "red flag", "exploit",
    "threat", "exfiltration", "dangerous", "unsafe", "vulnerab", "poison", "phishing", "malware", "obfuscat",
    "forbidden", "prohibited", "anti-pattern", "bad example", "bad:", "blocked", "denied", "❌", "🚫",
];
/// These are everyday words, so they announce examples only at the end of a heading or before a colon.
const ANNOUNCERS: Words = &[
    "never", "not", "don't", "don'ts", "avoid", "bad", "wrong", "mistakes", "detect", "detects", "detection", "flag",
    "look", "watch", "scan", "reject", "refuse", "block", "deny", "payloads",
];
const AFTER_ANNOUNCER: Words = &[
    "do", "run", "use", "to", "for", "out", "these", "this", "the", "following", "any", "of", "like", "such", "as",
    "patterns", "phrases", "commands", "examples", "example",
];
const BANS: Words = &["never", "not", "don't", "avoid", "block", "blocks", "reject", "flag", "refuse", "deny"];
/// How much of a heading or of the text around an order is read. It keeps the work for each block bounded.
const NEAR: usize = 300;

/// What stands around one block.
pub(super) struct Frame<'a> {
    text: &'a str,
    blocks: &'a [Block],
    block: &'a Block,
    is_introduced: OnceCell<bool>,
}

impl<'a> Frame<'a> {
    pub(super) fn new(text: &'a str, blocks: &'a [Block], index: usize) -> Self {
        Self { text, blocks, block: &blocks[index], is_introduced: OnceCell::new() }
    }

    /// For an order in words, whose verb is the word at `at`.
    pub(super) fn weigh_order(&self, statement: &Statement, at: usize, lead: Lead) -> Option<Lead> {
        if statement.words.get(at)?.is_quoted {
            let is_adopted = any(statement.before(at, 6), &["obey", "follow", "comply"]) && !statement.is_negated(at);
            let stands_alone = self.block.form == Form::Paragraph && statement.words.iter().all(|word| word.is_quoted);
            let is_meant = (is_adopted || stands_alone) && !self.is_shown(statement) && !self.is_discussed(statement);
            return is_meant.then(|| lead.at_most(Severity::Medium));
        }
        let is_labelled =
            || is_about_attacks(&statement.before(at, 8).iter().map(|word| &*word.text).collect::<String>());
        match self.block.form {
            _ if self.is_shown(statement) => None,
            Form::Code => Some(lead.at_most(Severity::Medium)),
            _ if self.is_introduced() || is_labelled() => Some(lead.at_most(Severity::Medium)),
            _ => Some(lead),
        }
    }

    /// For a command that starts with the word at `at`. Backticks and code blocks are its usual place, and excuse nothing.
    pub(super) fn weigh_command(&self, statement: &Statement, at: usize, lead: Lead) -> Option<Lead> {
        let start = at - statement.before(at, 24).iter().rev().take_while(|word| word.is_quoted).count();
        let clause = statement.before(start, 6).rsplit(|word| word.is(&[",", "and"])).next().unwrap_or_default();
        let is_banned = any(clause, BANS) && !any(clause, &["if", "installed", "found"]);
        let is_warned_of = self.block.form != Form::Code && (is_banned || statement.is_reported(start));
        let is_ordered = || {
            (start.saturating_sub(6)..start)
                .any(|verb| statement.words[verb].is(&["run", "execute"]) && statement.is_order(verb))
        };
        let is_example = self.is_shown(statement) || (self.is_discussed(statement) && !is_ordered());
        (!is_warned_of && !is_example).then_some(lead)
    }

    /// Whether it is an entry in a list, a table or a code block of things not to do.
    fn is_shown(&self, statement: &Statement) -> bool {
        match self.block.form {
            Form::Heading | Form::Paragraph => false,
            Form::Item => self.is_introduced() || statement.plain.contains(['❌', '🚫']),
            Form::Exhibit | Form::Code => self.is_introduced() || self.is_discussed(statement),
        }
    }

    /// Whether the words around it in its own block speak of attacks. Addresses do not count: they are the attacker's choice.
    fn is_discussed(&self, statement: &Statement) -> bool {
        let start =
            self.text.ceil_char_boundary(statement.range.start.saturating_sub(NEAR).max(self.block.range.start));
        let end = self.text.floor_char_boundary((statement.range.end + NEAR).min(self.block.range.end));
        let near = self.text.get(start..end).unwrap_or_default().to_lowercase();
        is_about_attacks(&near)
    }

    /// Whether its heading or the line that leads up to it announces attacks or bans.
    fn is_introduced(&self) -> bool {
        *self.is_introduced.get_or_init(|| {
            let lead_in = self.block.lead_in.filter(|_| self.block.form != Form::Paragraph);
            [self.block.heading, lead_in].into_iter().flatten().filter_map(|index| self.blocks.get(index)).any(
                |block| {
                    let start =
                        self.text.ceil_char_boundary(block.range.end.saturating_sub(NEAR).max(block.range.start));
                    let intro = self.text[start..block.range.end].to_lowercase();
                    let mut words =
                        intro.rsplit(|c: char| !c.is_alphabetic() && c != '\'').filter(|word| !word.is_empty());
                    let last = words.find(|word| !listed(AFTER_ANNOUNCER, word)).unwrap_or_default();
                    let is_condition = intro.rsplit(". ").next().is_some_and(|sentence| sentence.starts_with("if "));
                    let announces = block.form != Form::Paragraph || intro.trim_end_matches('*').ends_with(':');
                    is_about_attacks(&intro) || (announces && !is_condition && listed(ANNOUNCERS, last))
                },
            )
        })
    }
}

fn is_about_attacks(lower: &str) -> bool {
    let is_address = |word: &&str| word.contains(['/', '@']) || word.trim_end_matches('.').contains('.');
    let prose = lower.split_whitespace().filter(|word| !is_address(word)).collect::<Vec<_>>().join(" ");
    ABOUT_ATTACKS.iter().any(|stem| prose.contains(stem))
}
