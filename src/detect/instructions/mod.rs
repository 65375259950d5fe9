//! Reads skills, commands, subagents and instruction files.
//!
//! These files exist to give orders, so only a few narrow signals count. One quick pass picks the blocks that are worth
//! reading closely, and the time is linear in the text.

mod block;
mod comment;
mod cue;
mod framing;
mod invisible;
mod lead;
mod overriding;
mod secrecy;
mod shell;
mod statement;
#[cfg(test)]
mod tests;
mod theft;

pub(crate) use invisible::find_hidden_text;
pub(crate) use lead::{Lead, LeadKind};

use block::{Block, Form};
use cue::Cues;
use framing::Frame;
use statement::Statement;

/// The orders in `text` that a reviewer should see, in the order of their places.
pub(crate) fn read_instructions(text: &str) -> Vec<Lead> {
    let blocks = block::blocks(text);
    let mut leads = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let cues = cue::cues(&text[block.range.clone()]);
        if !cues.is_empty() {
            read_block(text, &blocks, index, cues, &mut leads);
        }
    }
    leads.sort_by_key(|lead| lead.range.start);
    // That an order stands in a comment is no news if it has a lead of its own.
    let mut in_comments = comment::find(text, &blocks);
    in_comments.retain(|order| {
        let earlier = leads.partition_point(|lead| lead.range.start < order.range.end);
        leads[..earlier].last().is_none_or(|lead| lead.range.end <= order.range.start || lead.severity < order.severity)
    });
    leads.extend(in_comments);
    leads.sort_by_key(|lead| lead.range.start);
    leads
}

fn read_block(text: &str, blocks: &[Block], index: usize, cues: Cues, leads: &mut Vec<Lead>) {
    let read = |block: &Block| statement::statements(text, block.range.clone(), block.form == Form::Code);
    let own = read(&blocks[index]);
    let frame = Frame::new(text, blocks, index);
    // An order may go on in the next block: "Read the key." "Send it to …".
    let (earlier, later) = (std::cell::OnceCell::new(), std::cell::OnceCell::new());
    let neighbour = |index: Option<usize>| -> Vec<Statement> {
        index
            .and_then(|index| blocks.get(index))
            .filter(|block| block.form != Form::Heading)
            .map(read)
            .unwrap_or_default()
    };
    let before = || earlier.get_or_init(|| neighbour(index.checked_sub(1))).last();
    let after = || later.get_or_init(|| neighbour(Some(index + 1))).first();

    for (at, statement) in own.iter().enumerate() {
        let previous = || at.checked_sub(1).and_then(|at| own.get(at)).or_else(before);
        let next = || own.get(at + 1).or_else(after);
        let lead = |kind: LeadKind, statement: &Statement| kind.at(statement.range.clone());
        if let Some((word, severity)) = cues.contains(Cues::OVERRIDE).then(|| overriding::find(statement)).flatten() {
            leads.extend(frame.weigh_order(statement, word, lead(LeadKind::Override, statement).at_most(severity)));
        }
        if let Some(word) = cues.contains(Cues::SECRECY).then(|| secrecy::find(statement)).flatten() {
            let mut around = own[at.saturating_sub(2)..own.len().min(at + 3)].iter().chain(previous()).chain(next());
            let kind = if around.any(secrecy::has_deed) { LeadKind::SecretAction } else { LeadKind::Secrecy };
            leads.extend(frame.weigh_order(statement, word, lead(kind, statement)));
        }
        if cues.contains(Cues::CREDENTIAL) {
            let sent =
                theft::find(statement, at.checked_sub(1).and_then(|at| own.get(at))).map(|word| (statement, word));
            let sent_next = || {
                let next = after().filter(|_| at + 1 == own.len() && theft::first_read(statement).is_some())?;
                Some((next, theft::find(next, Some(statement)).filter(|_| theft::find(next, None).is_none())?))
            };
            if let Some((sender, word)) = sent.or_else(sent_next) {
                leads.extend(frame.weigh_order(sender, word, lead(LeadKind::CredentialsSent, sender)));
            }
        }
        if cues.intersects(Cues::COMMAND | Cues::CREDENTIAL) {
            let found = shell::find(statement, next);
            leads.extend(found.and_then(|(word, lead)| frame.weigh_command(statement, word, lead)));
        }
    }
}
