//! A CI job: where its base and inputs come from, and where its results go.

mod approval;
mod ballot;
mod checkout;
mod files;
mod github;
mod github_base;
mod github_requests;
mod gitlab;
mod gitlab_requests;
mod history;
mod links;
mod policy;

use std::path::{Path, PathBuf};

use approval::UnderReview;
pub(crate) use checkout::Checkout;
pub(crate) use links::links;
pub(crate) use policy::fetch_policy;

use crate::base::text::{Digest, Message, Safe, message};
use crate::remote::{Comment, ForeignFile};
use crate::report::{Report, as_json, markdown_within};
use crate::scan::{Base, Error};
use crate::source::snapshot::ObjectId;

pub(crate) trait Job {
    /// An input by its name in the Action. An empty one is not set.
    fn input(&self, name: &str) -> Option<String>;

    /// The folder that inputs' paths are relative to.
    fn workspace(&self) -> PathBuf;

    fn comparison(&self, checkout: &Checkout) -> Result<Comparison, Error>;

    /// This commit as a base, from the clone or else from the forge.
    fn base_at(&self, commit: ObjectId) -> Base;

    /// `OWNER/NAME` of the repository that the change is for.
    fn repository(&self) -> Option<String>;

    fn fetch(&self, file: &ForeignFile) -> Result<Vec<u8>, Error>;

    /// The pull requests that lead from `base` to the checkout. `None` for an event that no review is about.
    fn under_review(&self, checkout: &Checkout, base: Option<&ObjectId>) -> Result<Option<UnderReview>, Message>;

    /// A write that the forge refuses becomes a notice in the report. Only a file that cannot be written is an error.
    fn publish(&self, report: &mut Report, checkout: &Checkout, settings: &Settings) -> Result<(), Error>;

    /// Records a pass where there was nothing to scan.
    fn publish_nothing(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Lines for the job's log that the forge acts on.
    fn commands(&self, report: &Report) -> String;

    /// Records that there is no report, and returns the commands that say so.
    fn publish_error(&self, error: &Error) -> String;
}

pub(crate) enum Comparison {
    With(Base),
    /// Everything is reported, for this reason.
    None(&'static str),
    /// The push deleted a branch.
    NothingToScan,
}

pub(crate) fn detect() -> Result<Box<dyn Job>, Error> {
    let is_set = |name| variable(name).is_some_and(|value| value == "true");
    if is_set("GITHUB_ACTIONS") {
        Ok(Box::new(github::Actions::from_environment()))
    } else if is_set("GITLAB_CI") {
        Ok(Box::new(gitlab::Pipeline))
    } else {
        Err(Error::new("`mcplatch ci` runs in GitHub Actions and GitLab CI, and this is neither".into())
            .with_help("elsewhere, use `mcplatch scan --base REF`"))
    }
}

/// The inputs that say where results go.
pub(crate) struct Settings {
    may_comment: bool,
    sarif_file: Option<String>,
    uploads_sarif: bool,
    /// Tells apart the comments and the SARIF of jobs that scan different folders.
    scope: String,
}

impl Settings {
    pub(crate) fn of(job: &dyn Job, paths: &[PathBuf]) -> Result<Self, Error> {
        let sarif_file = job.input("sarif-file");
        // It is repeated as an output, where a line end would start another.
        if sarif_file.as_ref().is_some_and(|file| file.contains(char::is_control)) {
            return Err(Error::new("the input `sarif-file` must be one line".into()));
        }
        let workspace = job.workspace();
        let relative = |path: &PathBuf| path.strip_prefix(&workspace).unwrap_or(path).to_string_lossy().into_owned();
        Ok(Self {
            may_comment: choice(job, "comment", &[("auto", true), ("never", false)])?.unwrap_or(true),
            uploads_sarif: switch(job, "upload-sarif")?,
            sarif_file,
            scope: Digest::of_parts(paths.iter().map(relative)).hex(8),
        })
    }

    /// Calls `keep` with the report as a comment of at most `bytes`, and notes in the report if that fails.
    fn comment(&self, report: &mut Report, bytes: usize, keep: impl FnOnce(&Comment<'_>) -> Result<(), Message>) {
        let marker = format!("<!-- mcplatch {} -->", self.scope);
        let body = format!("{marker}\n{}", markdown_within(report, bytes - marker.len() - 1));
        let kept = if self.may_comment {
            keep(&Comment { marker: &marker, body: &body, has_news: report.has_news() })
        } else {
            Ok(())
        };
        report.notices.extend(kept.err().map(|cause| message!("the comment was not written: {}", cause)));
    }

    /// GitHub takes all before the last slash as the category, and keeps one upload for each category.
    fn sarif_category(&self) -> String {
        format!("mcplatch/{}/", self.scope)
    }

    fn write_sarif_file(&self, workspace: &Path, report: &Report) -> Result<(), Error> {
        let Some(file) = &self.sarif_file else { return Ok(()) };
        files::write_report(workspace, file, &as_json(&report.sarif_in(&self.sarif_category())))
    }
}

/// An input that takes one of a few words.
pub(crate) fn choice<T: Copy>(
    job: &dyn Job,
    name: &'static str,
    words: &[(&'static str, T)],
) -> Result<Option<T>, Error> {
    let Some(given) = job.input(name) else { return Ok(None) };
    let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(&given)).map(|&(_, value)| Some(value));
    found.ok_or_else(|| {
        let known: Vec<Safe> = words.iter().map(|(word, _)| Safe::name(word)).collect();
        Error::new(message!(
            "the input `{}` is {}, which is none of {}",
            name,
            crate::base::secret::mask_name(&given),
            Message::list(&known)
        ))
    })
}

pub(crate) fn switch(job: &dyn Job, name: &'static str) -> Result<bool, Error> {
    Ok(choice(job, name, &[("true", true), ("false", false)])?.unwrap_or(false))
}

/// An empty variable is not set.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn required(name: &'static str) -> Result<String, Error> {
    variable(name).ok_or_else(|| Error::new(message!("`{}` is not set, as it is in a real job", name)))
}

fn commit_variable(name: &str) -> Option<ObjectId> {
    ObjectId::parse(&variable(name)?)
}
