//! The lines that accept a blocked change.

use std::collections::{BTreeSet, HashSet};

use super::{Acceptance, Finding};
use crate::base::text::{Message, Safe, message};
use crate::policy::PLACEHOLDER_REASON;
use crate::rule::{Leeway, Mend};

/// Where an ignore has to stand to count.
pub(crate) enum HowToAccept {
    Policy,
    /// The base's policy judges, so the change cannot bring its own.
    Base,
    /// A locked policy, and the name that keeps an ignore in it to this repository, if that is known.
    Organisation(Safe, Option<String>),
    /// No repository is scanned, so only the file that `--policy` names is read.
    NamedPolicy(Option<Safe>),
}

impl Acceptance {
    pub(super) fn of(findings: &[Finding], how: &HowToAccept, is_live: bool) -> Option<Self> {
        // These are accepted by writing the lock, as their own advice says.
        let is_for_the_lock = |finding: &&Finding| match finding.explanation.properties.mend {
            Mend::Lock => true,
            Mend::LockAfterProbe => is_live,
            _ => false,
        };
        let blocking = findings
            .iter()
            .filter(|finding| finding.blocking && finding.explanation.properties.leeway != Leeway::Nothing);
        let (unapproved, others): (Vec<&Finding>, Vec<&Finding>) =
            blocking.partition(|finding| finding.approval.is_some());
        let servers: HashSet<_> = unapproved.iter().map(|finding| (&finding.location.file, &finding.server)).collect();
        let yields_to_approval = |finding: &&Finding| {
            finding.explanation.yields_to_approval() && servers.contains(&(&finding.location.file, &finding.server))
        };
        let scope = match how {
            HowToAccept::Organisation(_, repository) => {
                format!("repository = \"{}\"\n", Safe::name(repository.as_deref().unwrap_or("OWNER/NAME")))
            }
            _ => String::new(),
        };
        // Nothing scanned is in the text, so it is safe to paste.
        let entry = |finding: &Finding| {
            format!(
                "[[ignore]]\nid = \"{}\"\nrule = \"{}\"\n{scope}reason = \"{PLACEHOLDER_REASON}\"\n",
                finding.id, finding.rule
            )
        };
        let ignored = others.into_iter().filter(|finding| !is_for_the_lock(finding) && !yields_to_approval(finding));
        let text = ignored.map(entry).collect::<Vec<_>>().join("\n");
        let approved =
            Vec::from_iter(BTreeSet::from_iter(unapproved.iter().filter_map(|finding| finding.approval.clone())));
        (!text.is_empty() || !approved.is_empty()).then(|| Self {
            how: steps(how, &approved, !text.is_empty()),
            text,
            approved,
        })
    }
}

fn steps(how: &HowToAccept, approved: &[Safe], has_ignores: bool) -> Message {
    let quoted: Vec<Safe> = approved.iter().map(|entry| Safe::name(&format!("\"{entry}\""))).collect();
    let additions = |file: Message| match (approved.is_empty(), has_ignores) {
        (true, _) => message!("add this to {}", file),
        (false, false) => message!("add {} to the policy's `approved` list", Message::list(&quoted)),
        (false, true) => {
            message!("add {} to the policy's `approved` list, add this to {}", Message::list(&quoted), file)
        }
    };
    match how {
        HowToAccept::Policy => additions("`mcplatch.toml`".into()),
        HowToAccept::Base => message!(
            "{} and merge that first, by itself. Where CODEOWNERS guards that file, it can come with the change if the scan has `--policy-from head`",
            additions("`mcplatch.toml`".into())
        ),
        HowToAccept::Organisation(name, _) => {
            message!("ask the owners of the locked policy {} to {}", name, additions("it".into()))
        }
        HowToAccept::NamedPolicy(Some(name)) => additions(message!("{}", name)),
        HowToAccept::NamedPolicy(None) => additions("a file of your own, and scan with `--policy FILE`".into()),
    }
}
