//! Whether this CI job may run other people's code.

use crate::base::text::{Safe, listed, message};
use crate::scan::Error;

const OTHER_SYSTEMS: &[&str] = &[
    "CI", "JENKINS_URL", "TF_BUILD", "BUILDKITE", "CIRCLECI", "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID",
    "BITBUCKET_BUILD_NUMBER", "bamboo_buildKey",
];

/// The variable that marks the system, that of its event, the events that may probe, and the variable of a protected ref.
const FORGES: [(&str, &str, &[&str], &str); 2] = [
    ("GITHUB_ACTIONS", "GITHUB_EVENT_NAME", &["push", "schedule", "workflow_dispatch"], "GITHUB_REF_PROTECTED"),
    ("GITLAB_CI", "CI_PIPELINE_SOURCE", &["push", "schedule", "web"], "CI_COMMIT_REF_PROTECTED"),
];

/// The events of a job that someone started by hand.
const BY_HAND: &[&str] = &["workflow_dispatch", "web"];

pub(crate) fn require_protected_job(is_trusted: bool, needs_person: bool) -> Result<(), Error> {
    let value = |name: &str| std::env::var(name).unwrap_or_default();
    let is_set = |name: &str| !matches!(value(name).to_lowercase().as_str(), "" | "false" | "0");
    // A job that clears one variable is still known by the other.
    let mut forges = FORGES.iter().filter(|(marker, event, ..)| is_set(marker) || is_set(event)).peekable();
    if forges.peek().is_none() && !is_trusted && OTHER_SYSTEMS.iter().copied().any(is_set) {
        return Err(Error::new(
            "`probe` runs the servers' code, and cannot tell whether this CI job is protected".into(),
        )
        .with_help("pass `--trusted-job` if the job runs only reviewed code, and never a pull request's"));
    }
    for (_, event, allowed, protected) in forges {
        let name = Safe::name(&value(event));
        let cause = if !listed(allowed, &value(event)) {
            message!("`probe` runs the servers' code, and refuses to for the event {}", name)
        } else if value(protected) != "true" {
            message!(
                "`probe` runs the servers' code, and refuses to for the event {} on a ref that is not protected",
                name
            )
        } else if needs_person && !listed(BY_HAND, &value(event)) {
            message!(
                "`probe --bump` runs a release that nobody has reviewed, so it has to be started by hand, and not by {}",
                name
            )
        } else {
            continue;
        };
        return Err(Error::new(cause).with_help("run it on a protected branch, for a push, on a schedule or by hand; `mcplatch init --probe` writes such a job"));
    }
    Ok(())
}
