//! Works out which blocking findings the approvers have accepted. Whatever cannot be read accepts nothing.

use std::collections::HashMap;
use std::rc::Rc;

use super::ballot::Electorate;
use super::history::Stretch;
use crate::base::text::{Message, Safe, message};
use crate::gate::{Reviews, Status};
use crate::policy::Approver;
use crate::remote::Forge;
use crate::report::{Finding, Report};
use crate::scan::Error;
use crate::source::snapshot::ObjectId;

/// The pull requests whose changes a job compares.
pub(crate) struct UnderReview {
    pub(super) forge: Rc<dyn Forge>,
    /// The newest first. Whatever lies before the last one is nobody's.
    pub(super) stretches: Vec<Stretch>,
    /// What the token needs to read the reviews, as a sentence.
    pub(super) reviews_need: &'static str,
    /// The same of a team's members.
    pub(super) teams_need: &'static str,
    /// What has to follow an approval for this job to see it, where that does not happen by itself.
    pub(super) afterwards: Option<&'static str>,
}

impl UnderReview {
    /// `compare_with` scans the same tree again, against another base.
    pub(crate) fn reviews(
        &self,
        approvers: &[Approver],
        report: &Report,
        compare_with: impl FnMut(&ObjectId) -> Result<Report, Error>,
    ) -> Reviews {
        let mut reviews = Reviews { afterwards: self.afterwards, ..Reviews::default() };
        let electorate = Electorate::of(approvers, &*self.forge, self.teams_need);
        let awaiting: std::collections::HashSet<&String> = report.oversight.awaiting_review.iter().collect();
        let findings = report.findings.iter().filter(|finding| awaiting.contains(&finding.id)).collect();
        match self.share_out(findings, compare_with) {
            Err(error) => reviews.obstacles.push(message!(
                "no review was counted, since it could not be told which commits brought what: {}",
                error.cause
            )),
            Ok(shares) => {
                for (stretch, findings) in shares.into_iter().filter(|(_, findings)| !findings.is_empty()) {
                    if let Some(approver) = self.approver_of(stretch, &electorate, &mut reviews) {
                        reviews.accepted.extend(findings.iter().map(|finding| (finding.id.clone(), approver.clone())));
                    }
                }
            }
        }
        if reviews.accepted.len() < awaiting.len() {
            reviews.obstacles.extend(electorate.obstacles);
        }
        reviews
    }

    /// Gives each finding to the newest stretch in which it is new, so that one request's review accepts nothing of another's.
    fn share_out<'a>(
        &self,
        mut findings: Vec<&'a Finding>,
        mut compare_with: impl FnMut(&ObjectId) -> Result<Report, Error>,
    ) -> Result<Vec<Share<'_, 'a>>, Error> {
        let mut shares = Vec::new();
        let last_request = self.stretches.iter().rposition(|stretch| stretch.request.is_some());
        for stretch in self.stretches.iter().take(last_request.map_or(0, |last| last + 1)) {
            let Some(start) = stretch.start.as_ref().filter(|_| !findings.is_empty()) else {
                shares.push((Some(stretch), std::mem::take(&mut findings)));
                break;
            };
            let since_start = compare_with(start)?;
            let statuses: HashMap<&String, Status> =
                since_start.findings.iter().map(|finding| (&finding.id, finding.status)).collect();
            let is_own = |finding: &mut &Finding| statuses.get(&finding.id) == Some(&Status::New);
            shares.push((Some(stretch), findings.extract_if(.., is_own).collect()));
            // A finding about a change is gone once the base has that change. Any other that is gone cannot be placed.
            findings.retain(|each| statuses.contains_key(&each.id) || each.explanation.properties.needs_comparison);
        }
        shares.push((None, findings));
        Ok(shares)
    }

    /// Notes in `reviews` why there is none.
    fn approver_of(&self, stretch: Option<&Stretch>, electorate: &Electorate, reviews: &mut Reviews) -> Option<Safe> {
        let Some((number, scanned)) = stretch.and_then(|stretch| Some((stretch.request?, &stretch.head))) else {
            reviews.note("a review accepts only what its own pull or merge request brings, and some of what fails came another way".into());
            return None;
        };
        let name = self.forge.name_of(number);
        let reasons = match self.forge.ballot(number) {
            Err(failure) => {
                let is_refused = matches!(failure.status, Some(401 | 403 | 404));
                let needs = if is_refused { message!(". {}", self.reviews_need) } else { Message::default() };
                reviews.note(message!(
                    "the reviews of {} could not be read, so they accept nothing: {}{}",
                    name,
                    failure.cause,
                    needs
                ));
                return None;
            }
            Ok(ballot) if scanned.as_ref().is_some_and(|scanned| *scanned != ballot.head) => {
                vec![Message::from("it has another head commit than this job scanned")]
            }
            Ok(ballot) => {
                reviews.author.clone_from(&ballot.author);
                match electorate.count(&ballot) {
                    Ok(approver) => return Some(approver),
                    Err(reasons) => reasons,
                }
            }
        };
        reasons.into_iter().for_each(|reason| reviews.note(message!("{} is not approved: {}", name, reason)));
        None
    }
}

/// A stretch, or none for the commits before all of them, and the findings that it brought.
type Share<'s, 'a> = (Option<&'s Stretch>, Vec<&'a Finding>);
