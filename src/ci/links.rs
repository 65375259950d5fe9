//! Where the forge shows the lines that a report points at.

use super::{Checkout, commit_variable, variable};
use crate::report::{Links, Report};

/// `None` if the job does not say where its project is.
pub(crate) fn links(checkout: &Checkout, report: &Report) -> Option<Links> {
    let (files, commit) = if variable("GITHUB_ACTIONS").is_some() {
        (format!("{}/{}/blob", variable("GITHUB_SERVER_URL")?, variable("GITHUB_REPOSITORY")?), "GITHUB_SHA")
    } else {
        (format!("{}/-/blob", variable("CI_PROJECT_URL")?), "CI_COMMIT_SHA")
    };
    // The lines are those of the commit that was checked out, which for a pull request may be a merge.
    let scanned = checkout.head.clone().or_else(|| commit_variable(commit))?;
    Links::new(&files, scanned.as_str(), report.base.as_ref().and_then(|base| base.commit.as_deref()))
}
