//! The lines that accept a blocked change.

use super::{Acceptance, Finding};
use crate::base::text::{Safe, message};
use crate::rule::{Leeway, Mend};

/// Where an ignore has to stand to count.
pub(crate) enum HowToAccept {
    Policy,
    /// The base's policy judges, so the change cannot bring its own.
    Base,
    Organisation(Safe),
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
        // Nothing scanned is in the text, so it is safe to paste.
        let entry = |finding: &Finding| {
            format!(
                "[[ignore]]\nid = \"{}\"\nrule = \"{}\"\nreason = \"TODO: why this is safe\"\n",
                finding.id, finding.rule
            )
        };
        let text = blocking.filter(|finding| !is_for_the_lock(finding)).map(entry).collect::<Vec<_>>().join("\n");
        let how = match how {
            HowToAccept::Policy => "add this to `mcplatch.toml`".into(),
            HowToAccept::Base => "add this to `mcplatch.toml` and merge that first, by itself. Where CODEOWNERS guards that file, it can come with the change if the scan has `--policy-from head`".into(),
            HowToAccept::Organisation(name) => message!("ask the owners of the locked policy {} to add this to it", name),
        };
        (!text.is_empty()).then_some(Self { how, text })
    }
}
