//! `mcplatch inventory`.

use std::io::{IsTerminal as _, Write as _};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::NO_VERDICT;
use super::output::{format_and_file, print, print_log, takes_colour};
use crate::analysis::advisory::Lookup;
use crate::base::text::{Message, Safe, message};
use crate::ci::variable;
use crate::inventory::{Census, Format, Part, Shard, Surveyor, merge, read_saved, survey_folders, survey_hosted};
use crate::remote::{Failure, GitHub, GitLab, PackageServices, Patience, Token};
use crate::scan::{Dump, Error, Request, read_policy};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Repositories, bare or not, or folders of them. Each is read at HEAD [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read every repository of this GitHub organisation, with the token in GH_TOKEN or GITHUB_TOKEN; repeatable
    #[arg(long = "org", value_name = "NAME")]
    organisations: Vec<String>,
    /// Read every project of this GitLab group, with the token in MCPLATCH_GITLAB_TOKEN; repeatable
    #[arg(long = "group", value_name = "NAME")]
    groups: Vec<String>,
    /// Read only this share of the repositories, from 1 to N
    #[arg(long, value_name = "I/N", value_parser = Shard::parse, conflicts_with = "saved")]
    shard: Option<Shard>,
    /// Merge these saved inventories; repeatable
    #[arg(long = "from", value_name = "FILE")]
    saved: Vec<PathBuf>,
    /// Also say what is new, gone, better and worse than in this saved inventory
    #[arg(long, value_name = "FILE")]
    previous: Option<PathBuf>,
    /// List only the uses of this package, and whether an advisory holds for each
    #[arg(long, value_name = "NAME")]
    package: Option<String>,

    /// An organisation's policy, which applies beneath each repository's mcplatch.toml
    #[arg(long, value_name = "FILE", help_heading = "Judging")]
    policy: Option<PathBuf>,
    /// Also match packages against this folder of OSV records; repeatable
    #[arg(long, value_name = "PATH", help_heading = "Judging")]
    advisories: Vec<PathBuf>,
    /// Ask OSV and deps.dev about packages. Sends their names and versions
    #[arg(long, help_heading = "Judging")]
    online: bool,

    /// The format for standard output
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Output")]
    format: Format,
    /// Also write FORMAT to FILE; repeatable
    #[arg(long = "output", value_name = "FORMAT=FILE", value_parser = format_and_file::<Format>, help_heading = "Output")]
    files: Vec<(Format, PathBuf)>,
    /// Shorten no list
    #[arg(long, help_heading = "Output")]
    all: bool,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    color: clap::ColorChoice,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    // A mistake in a file should show before an hour of reading, and not after it.
    let package = arguments.package.as_deref();
    arguments.policy.as_deref().map(read_policy).transpose()?;
    let dump = Arc::new(Dump::index(&arguments.advisories)?);
    let previous = arguments.previous.as_deref().map(|file| read_saved(file, package)).transpose()?;
    let mut parts = Vec::new();
    for file in &arguments.saved {
        let mut saved = read_saved(file, package)?;
        saved.reassess(&dump)?;
        parts.push(Part::from(saved));
    }
    if let Some(first) = parts.first_mut().filter(|_| arguments.online || arguments.policy.is_some()) {
        first.notices.push("`--policy` and `--online` have no effect on what was saved".into());
    }
    parts.extend(arguments.survey(&dump)?);
    let narrowed = |mut census: Census| {
        package.iter().for_each(|package| census.narrow(package));
        census
    };
    let mut census = narrowed(merge(parts));
    previous.map(narrowed).iter().for_each(|previous| census.compare_with(previous));
    arguments.write(&census)?;
    Ok(ExitCode::from(if census.complete { 0 } else { NO_VERDICT }))
}

impl Arguments {
    fn survey(&self, dump: &Arc<Dump>) -> Result<Vec<Part>, Error> {
        let request = || Request {
            policy: self.policy.clone(),
            advisories: Arc::clone(dump),
            lookup: self.online.then(|| Rc::new(PackageServices::from_environment()) as Rc<dyn Lookup>),
            ..Request::default()
        };
        let is_watched = std::io::stderr().is_terminal();
        let progress = |done, all| {
            if is_watched {
                show_progress(done, all)
            }
        };
        let surveyor = &Surveyor { request: &request, shard: self.shard, progress: &progress };
        let mut parts = Vec::new();
        if !self.paths.is_empty() {
            parts.push(survey_folders(&self.paths, surveyor)?);
        } else if self.organisations.is_empty() && self.groups.is_empty() && self.saved.is_empty() {
            parts.push(survey_folders(&[".".into()], surveyor)?);
        }
        for name in &self.organisations {
            let token = variable("GH_TOKEN").or_else(|| variable("GITHUB_TOKEN"));
            let notice = token.is_none().then(|| "`GH_TOKEN` is not set, so only public repositories were seen".into());
            let api_url = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".to_owned());
            let mut github = GitHub::new(&api_url, String::new(), token);
            github.patience = Patience::Long(announce_pause);
            let help = "check the name, and set `GH_TOKEN` to a token that can read the repositories' contents";
            parts.push(listed(survey_hosted(&mut github, name, surveyor), name, notice, help)?);
        }
        for name in &self.groups {
            let token = variable("MCPLATCH_GITLAB_TOKEN").or_else(|| variable("GITLAB_TOKEN")).map(Token::Access);
            let notice =
                token.is_none().then(|| "`MCPLATCH_GITLAB_TOKEN` is not set, so only public projects were seen".into());
            let api_url = variable("CI_API_V4_URL").unwrap_or_else(|| "https://gitlab.com/api/v4".to_owned());
            let mut gitlab = GitLab::new(&api_url, "", token);
            gitlab.patience = Patience::Long(announce_pause);
            let help = "check the name, and set `MCPLATCH_GITLAB_TOKEN` to a token with the scope `read_api`";
            parts.push(listed(survey_hosted(&mut gitlab, name, surveyor), name, notice, help)?);
        }
        Ok(parts)
    }

    /// Writes to every destination, even if one fails.
    fn write(&self, census: &Census) -> Result<(), Error> {
        let to_file = |(format, file): &(Format, PathBuf)| {
            std::fs::write(file, format.render(census, self.all, false))
                .map_err(|error| Error::of_io("write", file, &error))
        };
        let written: Vec<_> = self.files.iter().map(to_file).collect();
        let with_colour = self.format == Format::Human && takes_colour(self.color);
        written.into_iter().chain([print(&self.format.render(census, self.all, with_colour), with_colour)]).collect()
    }
}

fn listed(
    part: Result<Part, Failure>,
    owner: &str,
    notice: Option<Message>,
    help: &'static str,
) -> Result<Part, Error> {
    let cause = |failure: Failure| message!("cannot list the repositories of {}: {}", Safe::name(owner), failure.cause);
    let mut part = part.map_err(|failure| Error::new(cause(failure)).with_help(help))?;
    part.notices.extend(notice);
    Ok(part)
}

/// The line is written over each time, and wiped at the end.
fn show_progress(done: usize, all: usize) {
    let line = if done == all { String::new() } else { format!("Read {done} of {all} repositories") };
    // If standard error is closed, there is nobody left to tell.
    let _ = std::io::stderr().write_all(format!("{line:40}\r").as_bytes());
}

fn announce_pause(pause: Duration) {
    let seconds = usize::try_from(pause.as_secs()).unwrap_or_default();
    print_log(&[message!("Waiting {} for the API's rate limit to lift", Message::count(seconds, "second"))]);
}
