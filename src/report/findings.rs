//! Turns what the gate has judged into the report's findings.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::ItemType;
use super::location::Locator;
use super::model::{Finding, Related};
use super::repair::repairs;
use super::snippet::Snippets;
use crate::base::Sorting as _;
use crate::base::text::{Lines, Safe, message};
use crate::fix::{self, Pins};
use crate::gate::{Judged, Status};
use crate::model::{Inventory, ItemLabel};
use crate::rule::{self, Mend};

pub(super) struct Setting<'a> {
    pub(super) head: &'a Inventory,
    /// The paths of the files that the change deletes.
    pub(super) deleted: HashSet<&'a str>,
    pub(super) with_snippets: bool,
    /// Set if the edits that mend findings are wanted.
    pub(super) pins: Option<&'a Pins>,
}

/// By status, and then the worst first.
pub(super) fn of(
    mut judged: Vec<Judged>,
    Setting { head, deleted, with_snippets, pins }: &Setting<'_>,
) -> Vec<Finding> {
    let open = judged.iter().filter(|judged| matches!(judged.status, Status::New | Status::Existing));
    let proposals = pins.map(|pins| fix::propose(open.map(|judged| &judged.finding), head, pins));
    let mut repairs = repairs(&proposals.unwrap_or_default());
    // Fixed findings point into the base's copy of a file.
    fn file(judged: &Judged) -> (bool, &str) {
        (judged.status == Status::Fixed, &judged.finding.found_in.path)
    }
    let place = |Judged { finding, .. }: &Judged| (finding.span, finding.rule.id, finding.subject.exact);
    judged.order_by(|a, b| (file(a), place(a)).cmp(&(file(b), place(b))));
    let (mut locator, mut findings) = (Locator::default(), Vec::with_capacity(judged.len()));
    for in_file in judged.chunk_by(|a, b| file(a) == file(b)) {
        let file = &in_file[0].finding.found_in;
        let has_snippets = *with_snippets && in_file.iter().any(|each| each.status == Status::New || each.blocks);
        let config = head.config(&file.path).filter(|_| has_snippets);
        let lines = config.map(|_| Lines::new(&file.text));
        let snippets = config.zip(lines.as_ref()).map(|(config, lines)| Snippets::new(config, lines));

        for Judged { finding, status, blocks, has_lapsed, accepted_by } in in_file {
            let (span, mend, item) = (finding.span, finding.rule.properties.mend, finding.item.as_ref());
            let is_in_base = |path: &str| *status == Status::Fixed || deleted.contains(path);
            let is_secret = (*status != Status::Fixed && matches!(mend, Mend::Variable | Mend::Pin))
                .then_some(mend == Mend::Variable);
            let repair = is_secret.and_then(|is_secret| repairs.remove(&(file.path.as_str(), span, is_secret)));
            let advice = finding.rule.advice(item.map(|item| item.kind));
            // An edit has seen the file's other credentials, so its variable is the one to name.
            let help = match (&repair, is_secret) {
                (Some(repair), Some(true)) => message!("rotate it, since git keeps it, and {}", repair.summary),
                _ => finding.help.clone().unwrap_or_else(|| advice.fix.into()),
            };
            findings.push(Finding {
                id: finding.id.clone(),
                blocking: *blocks,
                accepted_by: accepted_by.clone(),
                rule: finding.rule.id,
                severity: finding.severity,
                status: *status,
                location: locator.locate(file, span, is_in_base(&file.path)),
                related: related(finding, &mut locator, is_in_base),
                item: item.map(|item| ItemType::of(item.kind)),
                server: finding.server().map(ItemLabel::shown_name),
                setting: item.filter(|_| finding.server().is_none()).map(ItemLabel::shown_name),
                config: (finding.file.path != file.path).then(|| Safe::path(&finding.file.path)),
                primitive: finding.primitive.clone(),
                message: if *has_lapsed {
                    message!("{}, and its ignore has expired", finding.message)
                } else {
                    finding.message.clone()
                },
                help,
                why: advice.why,
                approval: finding.approval.clone(),
                explanation: finding.rule,
                repair,
                snippet: snippets
                    .as_ref()
                    .filter(|_| (*status == Status::New || *blocks) && finding.primitive.is_none())
                    .and_then(|snippets| snippets.around(span)),
            });
        }
    }
    findings.order_by_key(|finding| (finding.status, Reverse(finding.severity)));
    findings
}

/// The places that the rule names. For a finding in a script or an imported file, they always lead back to its config.
fn related<'a>(
    finding: &'a rule::Finding,
    locator: &mut Locator<'a>,
    is_in_base: impl Fn(&str) -> bool,
) -> Vec<Related> {
    let owner = &finding.file;
    let is_explained =
        owner.path == finding.found_in.path || finding.related.iter().any(|place| place.file.path == owner.path);
    let way_back =
        finding.item.as_ref().filter(|_| !is_explained).map(|item| (owner, item.name.span, "reached from here".into()));
    let named = finding.related.iter().map(|place| (&place.file, place.span, place.note.clone()));
    named
        .chain(way_back)
        .map(|(file, span, note)| Related { location: locator.locate(file, span, is_in_base(&file.path)), note })
        .collect()
}
