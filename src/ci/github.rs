//! GitHub Actions: inputs, the summary, outputs, the comment and the upload.

use std::path::PathBuf;
use std::rc::Rc;

use serde_json::Value;

use super::approval::UnderReview;
use super::{Checkout, Comparison, Job, Settings, commit_variable, files, required, variable};
use crate::base::text::{Message, message};
use crate::remote::{Failure, ForeignFile, GitHub};
use crate::report::{Format, Report, as_json, error_annotation, log_for_upload, markdown_within, sentence};
use crate::scan::{Base, Error};
use crate::source::snapshot::ObjectId;

/// A longer summary is dropped whole.
const LARGEST_SUMMARY: usize = 1 << 20;
const LARGEST_COMMENT: usize = 65_536;

pub(super) struct Actions {
    pub(super) github: Rc<GitHub>,
}

fn input(name: &str) -> Option<String> {
    // The runner keeps a name's hyphens; a shell between it and us may not.
    let name = format!("INPUT_{}", name.to_ascii_uppercase());
    variable(&name).or_else(|| variable(&name.replace('-', "_")))
}

impl Actions {
    pub(super) fn from_environment() -> Self {
        // The Action always sets the input, so an empty one is the user's choice.
        let token = if std::env::var_os("INPUT_TOKEN").is_some() { input("token") } else { variable("GITHUB_TOKEN") };
        let api_url = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".to_owned());
        Self { github: Rc::new(GitHub::new(&api_url, variable("GITHUB_REPOSITORY").unwrap_or_default(), token)) }
    }

    pub(super) fn event() -> Result<Value, Error> {
        let path = PathBuf::from(required("GITHUB_EVENT_PATH")?);
        let bytes = std::fs::read(&path).map_err(|error| Error::of_io("read", &path, &error))?;
        serde_json::from_slice(&bytes)
            .map_err(|_| Error::new("the file that `GITHUB_EVENT_PATH` names is not JSON".into()))
    }

    fn upload(
        &self,
        report: &Report,
        checkout: &Checkout,
        settings: &Settings,
        pull_request: Option<(u64, &Value)>,
    ) -> Result<(), Message> {
        let triggering = commit_variable("GITHUB_SHA");
        let scanned = checkout.head.as_ref().or(triggering.as_ref()).ok_or("the scanned commit is not known")?;
        let reference = match pull_request {
            Some((number, request)) => {
                let which = if request["head"]["sha"] == scanned.as_str() { "head" } else { "merge" };
                format!("refs/pull/{number}/{which}")
            }
            None => variable("GITHUB_REF").ok_or("`GITHUB_REF` is not set")?,
        };
        let needs = "it needs `security-events: write`, and in a private repository a Code Security licence";
        self.github
            .upload_sarif(&as_json(&log_for_upload(report, &settings.sarif_category())), scanned, &reference)
            .map_err(|failure| explained(failure, needs))
    }
}

fn explained(failure: Failure, needs: &'static str) -> Message {
    if matches!(failure.status, Some(401 | 403 | 404)) {
        message!("{}; {}", failure.cause, needs)
    } else {
        failure.cause
    }
}

impl Job for Actions {
    fn input(&self, name: &str) -> Option<String> {
        input(name)
    }

    fn workspace(&self) -> PathBuf {
        variable("GITHUB_WORKSPACE").unwrap_or_else(|| ".".to_owned()).into()
    }

    fn comparison(&self, checkout: &Checkout) -> Result<Comparison, Error> {
        self.find_base(checkout)
    }

    fn base_at(&self, commit: ObjectId) -> Base {
        self.commit_as_base(commit)
    }

    fn repository(&self) -> Option<String> {
        variable("GITHUB_REPOSITORY")
    }

    fn fetch(&self, file: &ForeignFile) -> Result<Vec<u8>, Error> {
        self.github.fetch(file).map_err(|failure| {
            Error::new(failure.cause).with_help(
                "check the name. The job's own token reads no other private repository; set the input `token` to one that does",
            )
        })
    }

    fn under_review(&self, checkout: &Checkout, base: Option<&ObjectId>) -> Result<Option<UnderReview>, Message> {
        self.find_requests(checkout, base)
    }

    fn publish(&self, report: &mut Report, checkout: &Checkout, settings: &Settings) -> Result<(), Error> {
        let event = Self::event().unwrap_or_default();
        let pull_request = event["pull_request"]["number"].as_u64().map(|number| (number, &event["pull_request"]));
        if let (Some((number, request)), true) = (pull_request, self.github.has_token()) {
            let needs =
                "it needs `pull-requests: write`, which a fork's token never has. `comment: never` turns this off";
            let notices = report.notices.len();
            settings.comment(report, LARGEST_COMMENT, |comment| {
                self.github.keep_comment(number, comment).map_err(|failure| explained(failure, needs))
            });
            // A token that was refused the comment has been explained once.
            if let Some(head) =
                request["head"]["sha"].as_str().filter(|_| settings.may_comment && report.notices.len() == notices)
            {
                let failure = self.github.suggest(number, head, report).err();
                report.notices.extend(
                    failure.map(|failure| message!("no changes were suggested: {}", explained(failure, needs))),
                );
            }
        }
        if settings.uploads_sarif {
            let uploaded = if self.github.has_token() {
                self.upload(report, checkout, settings, pull_request)
            } else {
                Err("there is no token".into())
            };
            report.notices.extend(uploaded.err().map(|cause| message!("the SARIF was not uploaded: {}", cause)));
        }
        let workspace = self.workspace();
        let written = settings.write_sarif_file(&workspace, report);
        // A path within the container means nothing to the next step.
        let file = settings
            .sarif_file
            .as_ref()
            .filter(|_| written.is_ok())
            .map(|file| workspace.join(file))
            .unwrap_or_default();
        let outputs = format!(
            "verdict={}\nnew-findings={}\nchanges={}\nsarif-file={}\n",
            report.verdict.as_str(),
            report.summary.new.total(),
            report.summary.changes,
            file.strip_prefix(&workspace).unwrap_or(&file).display()
        );
        let used = variable("GITHUB_STEP_SUMMARY")
            .and_then(|path| std::fs::metadata(path).ok())
            .map_or(0, |summary| summary.len());
        let room = LARGEST_SUMMARY.saturating_sub(usize::try_from(used).unwrap_or(usize::MAX));
        written
            .and(files::append("GITHUB_OUTPUT", &outputs))
            .and(files::append("GITHUB_STEP_SUMMARY", &markdown_within(report, room)))
    }

    fn publish_nothing(&self) -> Result<(), Error> {
        files::append("GITHUB_OUTPUT", "verdict=pass\nnew-findings=0\nchanges=0\nsarif-file=\n")
    }

    fn commands(&self, report: &Report) -> String {
        Format::Github
            .render(report, false)
            .lines()
            .filter(|line| line.starts_with("::"))
            .flat_map(|line| [line, "\n"])
            .collect()
    }

    fn publish_error(&self, error: &Error) -> String {
        let help = error.help.as_ref().map(|help| format!("\n{}\n", sentence(help.as_str()))).unwrap_or_default();
        let summary = format!("## ⚠️ mcplatch: no verdict\n\n**{}**\n{help}", sentence(error.cause.as_str()));
        // The error that is being reported matters more than a failure to report it here.
        let _ = files::append("GITHUB_OUTPUT", "verdict=error\n").and(files::append("GITHUB_STEP_SUMMARY", &summary));
        error_annotation(&error.cause, error.help.as_ref())
    }
}
