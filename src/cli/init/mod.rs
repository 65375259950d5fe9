//! `mcplatch init`.

mod gitlab;
mod renovate;

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::Path;
use std::process::ExitCode;

use super::output;
use crate::policy;
use crate::scan::Error;
use crate::source::snapshot::{Repository, find_root};

const WORKFLOW: &str = include_str!("workflow.yml");
const REVIEW_WORKFLOW: &str = include_str!("review-workflow.yml");
const SCHEDULE_WORKFLOW: &str = include_str!("schedule-workflow.yml");
const GITLAB_JOBS: &str = include_str!("../../../templates/mcplatch.yml");
const PROBE_WORKFLOW: &str = include_str!("probe-workflow.yml");
const PROBE_SCHEDULE_WORKFLOW: &str = include_str!("probe-schedule-workflow.yml");
const BUMP_WORKFLOW: &str = include_str!("bump-workflow.yml");
const GITLAB_PROBE: &str = include_str!("probe-gitlab.yml");
const INVENTORY_WORKFLOW: &str = include_str!("inventory-workflow.yml");
const GITLAB_INVENTORY: &str = include_str!("inventory-gitlab.yml");
const HOOK: &str = include_str!("pre-commit-config.yaml");
/// What the templates have where mcplatch's own repository and image go.
const UNKNOWN_REPOSITORY: &str = "OWNER/mcplatch";
/// Only a release's tag names a built image, and pre-commit does not support a branch.
const OWN_TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const UNKNOWN_LIVE_IMAGE: &str = "REGISTRY/mcplatch:live";
const UNKNOWN_IMAGE: &str = "REGISTRY/mcplatch:latest";
const OWN_IMAGE: &str = "$CI_REGISTRY_IMAGE/mcplatch:latest";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What to set up [default: a policy, the CI system that the repository has, and pre-commit if it has that]
    #[arg(value_name = "WHAT")]
    targets: Vec<Target>,
    /// Where the Action and the hook are on GitHub
    #[arg(long, value_name = "OWNER/REPO@REF", value_parser = source)]
    source: Option<(String, String)>,
    /// The container image for GitLab, and for the inventory's jobs
    #[arg(long, value_name = "IMAGE", value_parser = plain)]
    image: Option<String>,
    /// Also write the protected jobs that launch the servers and keep the lock current
    #[arg(long)]
    probe: bool,
    /// The image for that job: the Dockerfile's `live` target
    #[arg(long, value_name = "IMAGE", value_parser = plain, requires = "probe")]
    live_image: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Target {
    Github,
    Gitlab,
    PreCommit,
    Policy,
    Renovate,
    Inventory,
}

/// Text that means the same within YAML.
fn plain(text: &str) -> Result<String, &'static str> {
    let is_plain = text.starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-/@:".contains(c));
    is_plain.then(|| text.to_owned()).ok_or("it may hold only letters, digits and . _ - / @ :")
}

fn source(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('@').filter(|(repository, _)| repository.contains('/'));
    let (repository, revision) = parts.ok_or("expected OWNER/REPO@REF")?;
    Ok((plain(repository)?, plain(revision)?))
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let here = Path::new(".").canonicalize().map_err(|error| Error::of_io("open", ".".as_ref(), &error))?;
    let root = find_root(&here).unwrap_or(here);
    let has = |file: &str| root.join(file).exists();
    let mut targets = arguments.targets.clone();
    if targets.is_empty() {
        targets.push(if has(gitlab::FILE) { Target::Gitlab } else { Target::Github });
        targets.extend(has(".pre-commit-config.yaml").then_some(Target::PreCommit));
        targets.push(Target::Policy);
    }
    // A release is built with both, and a build from source knows neither.
    let known_source = arguments.source.clone().or_else(|| source(option_env!("MCPLATCH_SOURCE")?).ok());
    let image = arguments.image.clone().or_else(|| plain(option_env!("MCPLATCH_IMAGE")?).ok());
    let (repository, revision) =
        known_source.clone().unwrap_or_else(|| (UNKNOWN_REPOSITORY.to_owned(), OWN_TAG.to_owned()));
    let branch = Repository::open_without_index(&root)
        .ok()
        .and_then(|repository| plain(&repository.default_branch()?).ok())
        .unwrap_or_else(|| "main".to_owned());
    let fill = |template: &str| {
        template
            .replace("REVISION", &revision)
            .replace("DEFAULT_BRANCH", &branch)
            .replace(UNKNOWN_REPOSITORY, &repository)
    };

    let live_image =
        arguments.live_image.clone().or_else(|| Some(plain(option_env!("MCPLATCH_IMAGE")?).ok()? + "-live"));
    let with_live_image =
        |template: &str| template.replace("LIVE_IMAGE", live_image.as_deref().unwrap_or(UNKNOWN_LIVE_IMAGE));
    if arguments.probe && !targets.iter().any(|target| matches!(target, Target::Github | Target::Gitlab)) {
        return Err(Error::new("`--probe` writes a job for `github` or `gitlab`, and neither is named".into()));
    }
    let mut setup = Setup { root: &root, said: String::new(), guarded: Vec::new() };
    if targets.contains(&Target::Github) {
        setup.create(".github/workflows/mcplatch.yml", &fill(WORKFLOW), None)?;
        setup.create(".github/workflows/mcplatch-review.yml", REVIEW_WORKFLOW, None)?;
        setup.create(".github/workflows/mcplatch-schedule.yml", &fill(SCHEDULE_WORKFLOW), None)?;
        if arguments.probe {
            setup.create(".github/workflows/mcplatch-probe.yml", &with_live_image(&fill(PROBE_WORKFLOW)), None)?;
            setup.create(".github/workflows/mcplatch-bump.yml", &with_live_image(&fill(BUMP_WORKFLOW)), None)?;
            // A probe from an earlier version has its own schedule, and cannot be called.
            let probe = std::fs::read_to_string(root.join(".github/workflows/mcplatch-probe.yml"));
            if probe.is_ok_and(|text| text.contains("workflow_call")) {
                setup.create(".github/workflows/mcplatch-probe-schedule.yml", &fill(PROBE_SCHEDULE_WORKFLOW), None)?;
            }
        }
    }
    if targets.contains(&Target::Gitlab) {
        setup.create(
            ".gitlab/mcplatch.yml",
            &GITLAB_JOBS.replace(OWN_IMAGE, image.as_deref().unwrap_or(OWN_IMAGE)),
            None,
        )?;
        let pipeline = gitlab::Pipeline::of(&root);
        if arguments.probe {
            let job = with_live_image(&GITLAB_PROBE.replace("STAGE", &pipeline.stage()));
            setup.create(".gitlab/mcplatch-probe.yml", &job, None)?;
        }
        setup.create(gitlab::FILE, &pipeline.with_jobs(arguments.probe), Some("include:"))?;
        setup.said += pipeline.advice();
    }
    if targets.contains(&Target::PreCommit) {
        setup.create(".pre-commit-config.yaml", &fill(HOOK), Some("  - repo:"))?;
    }
    if targets.contains(&Target::Renovate) {
        match renovate::existing(&root) {
            Some(file) if std::fs::read_to_string(root.join(file)).is_ok_and(|text| text.contains("mcplatch:")) => {
                setup.said += &format!("Left {file} as it is\n")
            }
            Some(file) => {
                setup.said +=
                    &format!("Left {file} as it is. Add these to Renovate's settings in it:\n\n{}", renovate::config())
            }
            None => setup.create(renovate::FILE, &renovate::config(), None)?,
        }
    }
    if targets.contains(&Target::Inventory) {
        let is_on_gitlab =
            targets.contains(&Target::Gitlab) || (has(gitlab::FILE) && !targets.contains(&Target::Github));
        if is_on_gitlab {
            setup.inventory_on_gitlab(image.as_deref())?
        } else {
            setup.inventory_on_github(&fill(INVENTORY_WORKFLOW), image.as_deref())?
        }
    }
    if targets.contains(&Target::Policy) {
        setup.create(policy::FILE, include_str!("mcplatch.toml"), None)?;
    } else {
        setup.guarded.push(policy::FILE);
    }
    let mut said = setup.finish();
    if known_source.is_none() && targets.iter().any(|target| matches!(target, Target::Github | Target::PreCommit)) {
        let _ = writeln!(
            said,
            "\nThis build does not know where mcplatch is hosted. Replace {UNKNOWN_REPOSITORY} with the repository that has your copy,\n\
             and run its Release workflow once: that makes the tag {OWN_TAG} and the image that the Action pulls."
        );
    }
    if image.is_none() && targets.contains(&Target::Gitlab) {
        let _ = writeln!(
            said,
            "\nThe jobs run the image {OWN_IMAGE}. Build it from mcplatch's Dockerfile and push it there."
        );
    }
    if arguments.probe && live_image.is_none() {
        let _ = writeln!(said, "\nReplace {UNKNOWN_LIVE_IMAGE} with your image of the Dockerfile's `live` target.");
    }
    output::print(&said, false).map(|()| ExitCode::SUCCESS)
}

struct Setup<'a> {
    root: &'a Path,
    said: String,
    /// The files by which a change could turn the gate off.
    guarded: Vec<&'static str>,
}

impl Setup<'_> {
    /// If the file is the user's too, `own_part` starts what they have to add to it.
    fn create(&mut self, file: &'static str, content: &str, own_part: Option<&str>) -> Result<(), Error> {
        if !self.guarded.contains(&file) {
            self.guarded.push(file);
        }
        let path = self.root.join(file);
        let created =
            path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::File::create_new(&path));
        let mark = ["mcplatch-probe", "mcplatch-inventory"]
            .into_iter()
            .find(|job| content.contains(job))
            .unwrap_or("mcplatch");
        let names_us = || std::fs::read(&path).is_ok_and(|text| crate::base::text::decode(text).contains(mark));
        self.said += &match (
            created.and_then(|mut new| new.write_all(content.as_bytes())),
            own_part.and_then(|start| content.find(start)),
        ) {
            (Ok(()), _) => format!("Wrote {file}\n"),
            (Err(error), _) if error.kind() != std::io::ErrorKind::AlreadyExists => {
                return Err(Error::of_io("write", file.as_ref(), &error));
            }
            (Err(_), Some(start)) if !names_us() => {
                format!("Left {file} as it is. Add this to it:\n\n{}\n", &content[start..])
            }
            (Err(_), _) => format!("Left {file} as it is\n"),
        };
        Ok(())
    }

    fn inventory_on_github(&mut self, workflow: &str, image: Option<&str>) -> Result<(), Error> {
        let workflow = workflow.replace("STATIC_IMAGE", image.unwrap_or(UNKNOWN_IMAGE));
        self.create(".github/workflows/mcplatch-inventory.yml", &workflow, None)?;
        self.said += "\nSet the secret MCPLATCH_INVENTORY_TOKEN to a token that can read the contents of all the organisation's repositories.\n";
        if image.is_none() {
            let _ = writeln!(self.said, "Replace {UNKNOWN_IMAGE} with your image of mcplatch.");
        }
        Ok(())
    }

    fn inventory_on_gitlab(&mut self, image: Option<&str>) -> Result<(), Error> {
        let jobs = GITLAB_INVENTORY.replace("STAGE", &gitlab::Pipeline::of(self.root).stage());
        self.create(".gitlab/mcplatch-inventory.yml", &jobs.replace("STATIC_IMAGE", image.unwrap_or(OWN_IMAGE)), None)?;
        self.create(gitlab::FILE, "include:\n  - local: .gitlab/mcplatch-inventory.yml\n", Some("include:"))?;
        self.said += "\nAdd a pipeline schedule that sets MCPLATCH_INVENTORY to the group's path, and the protected variable\n\
            MCPLATCH_GITLAB_TOKEN with the scope read_api. The jobs run only in a private project.\n";
        Ok(())
    }

    fn finish(mut self) -> String {
        self.said +=
            "\nA change can edit these files, so have each reviewed. Add to CODEOWNERS, with your own team:\n\n";
        self.guarded.push("CODEOWNERS");
        for file in self.guarded {
            let anchor = if file == "CODEOWNERS" { "" } else { "/" };
            let _ = writeln!(self.said, "{anchor}{file} @ORG/security");
        }
        self.said
    }
}
