//! Whether the verdicts on a pull request amount to an approval.

use std::collections::{BTreeMap, HashSet};

use crate::base::Sorting as _;
use crate::base::text::{Message, Safe, message};
use crate::policy::Approver;
use crate::remote::{Ballot, Forge, Vote};

/// The people whom the policy's approvers stand for.
pub(super) struct Electorate {
    /// In lower case.
    logins: HashSet<String>,
    /// One for each team that approves nobody, since its members are not known.
    pub(super) obstacles: Vec<Message>,
}

impl Electorate {
    /// `needs` says which token can read a team.
    pub(super) fn of(approvers: &[Approver], forge: &dyn Forge, needs: &'static str) -> Self {
        let mut electorate = Self { logins: HashSet::new(), obstacles: Vec::new() };
        for approver in approvers {
            match approver.team().map_or_else(|| Ok(vec![approver.key()]), |team| forge.members(team)) {
                Ok(logins) => electorate.logins.extend(logins.iter().map(|login| login.to_ascii_lowercase())),
                Err(failure) => electorate.obstacles.push(message!(
                    "the members of {} could not be read, so the team approves nobody: {}. {}",
                    approver.shown(),
                    failure.cause,
                    needs
                )),
            }
        }
        electorate
    }

    /// The approver whose approval stands, or else why each that was given does not.
    pub(super) fn count(&self, ballot: &Ballot) -> Result<Safe, Vec<Message>> {
        let mut latest = BTreeMap::new();
        for (order, (login, vote)) in ballot.votes.iter().enumerate() {
            latest.insert(login.to_ascii_lowercase(), (order, login, *vote));
        }
        let mut standing: Vec<_> = latest.into_values().collect();
        standing.order_by_key(|(order, ..)| std::cmp::Reverse(*order));
        let (mut reasons, mut outsiders) = (Vec::new(), Vec::new());
        for (_, login, vote) in standing {
            let name = Safe::name(login);
            if !self.logins.contains(&login.to_ascii_lowercase()) {
                outsiders.extend((vote == Vote::ApprovesHead).then_some(name));
                continue;
            }
            let is_author = ballot.author.as_ref().is_some_and(|author| author.eq_ignore_ascii_case(login));
            reasons.push(match vote {
                _ if is_author => message!("{} is its author, whose review does not count", name),
                Vote::ApprovesHead => return Ok(name),
                Vote::ApprovesEarlierCommit => message!("{} approved before the latest push", name),
                Vote::ApprovesUndated => message!(
                    "the forge does not say when {} approved, so it may have been before the latest push",
                    name
                ),
                Vote::Dismissed => message!("the review of {} was dismissed", name),
                // It undoes every approval before it, whoever gave that.
                Vote::RequestsChanges => {
                    reasons.push(message!("{} has asked for changes", name));
                    break;
                }
            });
        }
        let outsiders = (!outsiders.is_empty()).then(|| Message::list(&outsiders));
        reasons.extend(outsiders.map(|names| message!("the approval of {} is not an approver's", names)));
        Err(reasons)
    }
}
