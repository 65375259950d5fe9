//! The rules: one file each, with its explanation beside its check. They parse nothing.

mod access_widened;
mod ambiguous_config;
mod detector_error;
mod floating_version;
mod inline_code;
mod insecure_transport;
mod invalid_config;
mod launch_changed;
mod pipe_to_shell;
#[cfg(test)]
mod reference;
mod remote_server;
mod run;
mod secret_env;
mod secret_header;
mod secret_inline;
mod server_added;
mod server_replaced;
mod shared;
mod suspicious_command;
mod unauditable;
mod unparseable_url;
mod unreadable_config;

pub(crate) use run::{Reported, judge_changes, judge_configs};

use crate::change::Change;
use crate::client::{Config, Flaw, Server};
use crate::finding::{Finding, RuleId};

pub(crate) static RULES: &[&Rule] = &[
    &pipe_to_shell::RULE,
    &suspicious_command::RULE,
    &inline_code::RULE,
    &floating_version::RULE,
    &secret_env::RULE,
    &secret_header::RULE,
    &secret_inline::RULE,
    &remote_server::RULE,
    &insecure_transport::RULE,
    &unparseable_url::RULE,
    &unreadable_config::RULE,
    &ambiguous_config::RULE,
    &invalid_config::RULE,
    &unauditable::RULE,
    &detector_error::RULE,
    &server_added::RULE,
    &server_replaced::RULE,
    &launch_changed::RULE,
    &access_widened::RULE,
];

pub(crate) struct Rule {
    pub(crate) id: RuleId,
    /// A few words.
    pub(crate) title: &'static str,
    /// What it reports, and at which severity.
    pub(crate) reports: &'static str,
    /// Why that matters, in a sentence or two.
    pub(crate) why: &'static str,
    pub(crate) fix: &'static str,
    /// An entry, or a change to one, that it reports.
    pub(crate) example: &'static str,
    pub(crate) cwe: u16,
    checks: &'static [Check],
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.id)
    }
}

impl Rule {
    /// All of its text, as Markdown.
    pub(crate) fn explanation(&self) -> String {
        let Self { title, reports, why, fix, example, cwe, .. } = self;
        let language = if example.starts_with(['+', '-']) { "diff" } else { "json" };
        format!(
            "{title} (CWE-{cwe}).\n\n{reports}\n\n```{language}\n{example}\n```\n\n**Why it matters:** {why}\n\n**What to do:** {fix}.\n"
        )
    }

    /// Its findings say that there is no verdict, so they give exit 2 and never exit 1.
    pub(crate) fn withholds_verdict(&self) -> bool {
        self.id == unreadable_config::RULE.id
    }

    /// Its findings say that something went unread.
    pub(crate) fn marks_incomplete(&self) -> bool {
        self.id == detector_error::RULE.id
    }

    /// Its findings repeat a line of the list of changes.
    pub(crate) fn restates_change(&self) -> bool {
        self.id == server_added::RULE.id
    }
}

enum Check {
    Server(fn(&Config, &Server) -> Vec<Finding>),
    /// Called for the flaws of a file and for those of each server.
    Flaw(fn(&Flaw) -> Option<Finding>),
    Change(fn(&Change<'_>) -> Vec<Finding>),
}
