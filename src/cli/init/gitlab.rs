//! What a GitLab project's own pipeline needs, so that the jobs run in it and start no second one.

use std::path::Path;

use crate::source::document::{self, Node, Syntax};

pub(super) const FILE: &str = ".gitlab-ci.yml";
/// The stage of the templates' jobs, which GitLab has unless the project lists its own.
const USUAL_STAGE: &str = "test";
const NEW_PIPELINE: &str = include_str!("gitlab-ci.yml");
const OPT_IN: &str = "\nvariables:\n  MCPLATCH_MR_PIPELINES: \"true\"\n";

pub(super) struct Pipeline {
    /// `None` if the project has no pipeline yet.
    text: Option<String>,
}

impl Pipeline {
    pub(super) fn of(root: &Path) -> Self {
        Self { text: std::fs::read(root.join(FILE)).ok().map(crate::base::text::decode) }
    }

    /// A job in a stage that the project does not list makes the whole pipeline invalid.
    pub(super) fn stage(&self) -> String {
        let documents = self.text.as_deref().and_then(|text| document::parse(Syntax::Yaml, text).ok());
        let Some(stages) = documents.as_ref().and_then(|documents| documents.last()?.get("stages")) else {
            return USUAL_STAGE.to_owned();
        };
        let names: Vec<&str> = stages.items().iter().filter_map(Node::as_str).collect();
        let usual = names.iter().find(|name| **name == USUAL_STAGE);
        // Every pipeline has `.pre`.
        usual.or_else(|| names.iter().find(|name| super::plain(name).is_ok())).unwrap_or(&".pre").to_string()
    }

    /// A whole pipeline for a project that has none, and otherwise the lines to add to its own.
    pub(super) fn with_jobs(&self, has_probe: bool) -> String {
        let mut lines = if self.text.is_none() { NEW_PIPELINE } else { "" }.to_owned();
        lines += "include:\n  - local: .gitlab/mcplatch.yml\n";
        let stage = self.stage();
        if stage != USUAL_STAGE {
            lines += &format!("    inputs:\n      stage: \"{stage}\"\n");
        }
        if has_probe {
            lines += "  - local: .gitlab/mcplatch-probe.yml\n";
        }
        if self.text.is_none() || self.runs_for_merge_requests() {
            lines += OPT_IN;
        }
        lines
    }

    /// An included file can decide the matter too, and those are not read, so the user has to check.
    pub(super) fn advice(&self) -> &'static str {
        match &self.text {
            Some(text) if !text.contains("MCPLATCH_MR_PIPELINES") => {
                "Set the variable MCPLATCH_MR_PIPELINES to \"true\" if, and only if, your own jobs run in merge request\n\
                 pipelines. Otherwise a merge request is judged by a pipeline that lacks your jobs, or lacks mcplatch.\n\n"
            }
            _ => "",
        }
    }

    fn runs_for_merge_requests(&self) -> bool {
        let signs = ["merge_request_event", "merge_requests", "CI_MERGE_REQUEST_I", "MergeRequest-Pipelines"];
        let lines = self.text.iter().flat_map(|text| text.lines());
        let mut code = lines.filter(|line| !line.trim_start().starts_with('#')).peekable();
        while let Some(line) = code.next() {
            let is_turned_off = code.peek().is_some_and(|next| next.trim() == "when: never");
            if !is_turned_off && signs.iter().any(|sign| line.contains(sign)) {
                return true;
            }
        }
        false
    }
}
