//! GitLab CI: the base, the two reports and the note.

use std::path::PathBuf;
use std::rc::Rc;

use super::approval::UnderReview;
use super::gitlab_requests::find_requests;
use super::{Checkout, Comparison, Job, Settings, commit_variable, files, variable};
use crate::base::text::{Message, message};
use crate::remote::{ForeignFile, GitLab, Token};
use crate::report::{Format, Report};
use crate::scan::{Base, Error};
use crate::source::snapshot::ObjectId;

const HELP: &str = "add `GIT_DEPTH: \"0\"` under the job's `variables:`";
const REPORTS: [(Format, &str); 2] =
    [(Format::Codequality, "gl-code-quality-report.json"), (Format::GitlabSast, "gl-sast-report.json")];
const LARGEST_NOTE: usize = 1_000_000;

pub(super) struct Pipeline;

fn api(project: Option<String>, token: Option<Token>) -> GitLab {
    GitLab::new(&variable("CI_API_V4_URL").unwrap_or_default(), &project.unwrap_or_default(), token)
}

fn access_token() -> Option<Token> {
    variable("MCPLATCH_GITLAB_TOKEN").map(Token::Access)
}

fn job_token() -> Option<Token> {
    variable("CI_JOB_TOKEN").map(Token::Job)
}

/// A fork's job can read its own project, which has the commit that the branch started from.
fn own_project() -> GitLab {
    let project = variable("CI_PROJECT_ID").or_else(|| variable("CI_MERGE_REQUEST_PROJECT_ID"));
    api(project, job_token().or_else(access_token))
}

fn required_commit(name: &'static str) -> Result<ObjectId, Error> {
    commit_variable(name)
        .ok_or_else(|| Error::new(message!("`{}` does not name a commit, as it does in such a pipeline", name)))
}

fn default_branch_if_on_another() -> Option<String> {
    let branch = variable("CI_COMMIT_BRANCH")?;
    variable("CI_DEFAULT_BRANCH").filter(|default_branch| *default_branch != branch)
}

impl Job for Pipeline {
    fn input(&self, name: &str) -> Option<String> {
        variable(&format!("MCPLATCH_{}", name.to_ascii_uppercase().replace('-', "_")))
    }

    fn workspace(&self) -> PathBuf {
        variable("CI_PROJECT_DIR").unwrap_or_else(|| ".".to_owned()).into()
    }

    fn comparison(&self, checkout: &Checkout) -> Result<Comparison, Error> {
        let base = if variable("CI_MERGE_REQUEST_IID").is_some() {
            match variable("CI_MERGE_REQUEST_EVENT_TYPE").as_deref() {
                // HEAD has the target merged in, so the diff base would blame the request for the target's changes.
                Some("merged_result" | "merge_train") => required_commit("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")?,
                _ => required_commit("CI_MERGE_REQUEST_DIFF_BASE_SHA")?,
            }
        } else if let Some(target) = commit_variable("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA") {
            return Ok(Comparison::With(Base::Revision(target.as_str().to_owned())));
        } else if let Some(default_branch) = default_branch_if_on_another() {
            // The branch's latest pipeline decides its merge, however it was started, so each judges the whole branch.
            match commit_variable("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA") {
                Some(fork_point) => fork_point,
                // GitLab has that variable only from 19.1. The full name keeps a tag from standing in for the branch.
                None => return Ok(Comparison::With(Base::Revision(format!("refs/remotes/origin/{default_branch}")))),
            }
        } else if variable("CI_PIPELINE_SOURCE").as_deref() != Some("push") || variable("CI_COMMIT_TAG").is_some() {
            return Ok(Comparison::None("this pipeline has no base"));
        } else {
            match commit_variable("CI_COMMIT_BEFORE_SHA") {
                None => return Ok(Comparison::None("this push has no commit before it")),
                Some(before) if checkout.is_gone(&before, false, |commit| own_project().find_commit(commit)) => {
                    return Ok(Comparison::None("the commit before this push is gone"));
                }
                Some(before) => before,
            }
        };
        Ok(Comparison::With(self.base_at(base)))
    }

    fn base_at(&self, id: ObjectId) -> Base {
        Base::Commit { id, remote: Rc::new(own_project()), help: HELP }
    }

    fn repository(&self) -> Option<String> {
        variable("CI_MERGE_REQUEST_PROJECT_PATH").or_else(|| variable("CI_PROJECT_PATH"))
    }

    /// Either token may be the one that the other project lets in.
    fn fetch(&self, file: &ForeignFile) -> Result<Vec<u8>, Error> {
        let with = |token| api(Some(file.repository.clone()), token).fetch(file);
        let fetched =
            with(job_token()).or_else(|failure| access_token().map_or(Err(failure), |token| with(Some(token))));
        fetched.map_err(|failure| {
            Error::new(failure.cause).with_help(
                "check the name. Add this project to the other's job token allowlist, or set `MCPLATCH_GITLAB_TOKEN` to a token that reads it",
            )
        })
    }

    fn under_review(&self, checkout: &Checkout, base: Option<&ObjectId>) -> Result<Option<UnderReview>, Message> {
        let Some(base) = base else { return Ok(None) };
        let token = access_token().ok_or(
            "no approval was counted, since the job's token cannot read them. Set `MCPLATCH_GITLAB_TOKEN` to an access token",
        )?;
        let project = variable("CI_MERGE_REQUEST_PROJECT_ID").or_else(|| variable("CI_PROJECT_ID"));
        find_requests(api(project, Some(token)), checkout, base).map(Some)
    }

    fn publish(&self, report: &mut Report, _: &Checkout, settings: &Settings) -> Result<(), Error> {
        let merge_request = variable("CI_MERGE_REQUEST_IID").and_then(|number| number.parse().ok());
        if let (Some(number), Some(token)) = (merge_request, access_token()) {
            let gitlab = api(variable("CI_MERGE_REQUEST_PROJECT_ID"), Some(token));
            settings.comment(report, LARGEST_NOTE, |comment| {
                gitlab.keep_note(number, comment).map_err(|failure| failure.cause)
            });
        }
        let workspace = self.workspace();
        let [quality, sast] =
            REPORTS.map(|(format, file)| files::write_report(&workspace, file, &format.render(report, false)));
        quality.and(sast).and(settings.write_sarif_file(&workspace, report))
    }

    fn commands(&self, _: &Report) -> String {
        String::new()
    }

    /// A report that the change itself committed must not be uploaded as ours.
    fn publish_error(&self, _: &Error) -> String {
        for (_, file) in REPORTS {
            let _ = std::fs::remove_file(self.workspace().join(file));
        }
        String::new()
    }
}
