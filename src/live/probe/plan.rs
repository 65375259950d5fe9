//! Decides which servers are asked, and how.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Options;
use super::bump::{self, Standing};
use super::expand::Variables;
use crate::base::secret::{self, mask_name};
use crate::base::text::{Safe, listed, message};
use crate::listing::Probed;
use crate::lock::LaunchId;
use crate::model::{Config, Item, ItemLabel, Slot};
use crate::scan::{Error, Input};

pub(super) struct Planned<'a> {
    pub(super) config: &'a Config,
    pub(super) server: &'a Item,
    /// The same launch in other files, for which this one's answer holds.
    pub(super) copies: Vec<(&'a Config, &'a Item)>,
    /// Or why it is not asked.
    pub(super) target: Result<Target, Probed>,
}

pub(super) enum Target {
    Process(Launch),
    Remote(Remote),
}

pub(super) struct Launch {
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
    pub(super) environment: Vec<(String, String)>,
    /// `None` for an empty one.
    pub(super) folder: Option<PathBuf>,
    /// Of the scanned tree.
    pub(super) root: PathBuf,
    pub(super) is_projects: bool,
    /// The name to show its standard error under, if that was asked for.
    pub(super) log_name: Option<Safe>,
    pub(super) secrets: Vec<String>,
}

pub(super) struct Remote {
    pub(super) url: url::Url,
    pub(super) headers: Vec<(String, String)>,
    pub(super) is_legacy: bool,
    pub(super) secrets: Vec<String>,
}

pub(super) fn plan<'a>(input: &'a Input, options: &Options) -> Result<Vec<Planned<'a>>, Error> {
    let all = || input.inventory().servers();
    input.require_servers(&options.servers)?;
    // At the default severities: a repository's own policy cannot vouch for its servers.
    let (findings, mut doubts) = (input.default_findings(), HashMap::new());
    for finding in findings.iter().filter(|finding| finding.forbids_launch()) {
        doubts.entry((finding.file.path.as_str(), finding.server().map(ItemLabel::key))).or_insert(finding.rule.id);
    }
    let chosen = all().filter(|(_, server)| {
        options.servers.is_empty() || options.servers.iter().any(|name| **name == *server.name.text)
    });
    let protected = input.base_inventory().filter(|_| options.is_bump);
    let standing = |config, server| protected.map(|protected| bump::standing(protected, config, server));
    let planned =
        chosen.filter(|(config, server)| standing(config, server) != Some(Standing::Same)).map(|(config, server)| {
            let doubt = doubts
                .get(&(config.file.path.as_str(), Some(server.key())))
                .or_else(|| doubts.get(&(config.file.path.as_str(), None)));
            let target = match doubt {
                _ if standing(config, server) == Some(Standing::Unreviewed) => Err(Probed::LeftOut(
                    "it differs from the protected branch by more than an exact version".into(),
                    "merge that first, and let the protected job list it",
                )),
                _ if server.off_switch().is_some() => {
                    Err(Probed::LeftOut("its config turns it off".into(), "turn it on, to have it probed"))
                }
                _ if !config.is_users_own && !options.allows_project => Err(Probed::LeftOut(
                    "it comes from a project's file".into(),
                    "pass `--allow-project` if you trust the repository",
                )),
                Some(rule) if !options.allows_critical => Err(Probed::LeftOut(
                    message!("it has a finding of {}", Safe::own(rule)),
                    "mend that, or pass `--allow-critical` to run it all the same",
                )),
                _ => target(config, server, input.root(), options),
            };
            Planned { config, server, copies: Vec::new(), target }
        });
    let plan = once_for_each_launch(planned);
    if options.is_bump && plan.is_empty() {
        return Err(Error::new(
            "that revision starts every server as this one does, so there is nothing to probe".into(),
        ));
    }
    Ok(plan)
}

fn once_for_each_launch<'a>(all: impl Iterator<Item = Planned<'a>>) -> Vec<Planned<'a>> {
    let (mut plan, mut places) = (Vec::<Planned<'a>>::new(), HashMap::new());
    for planned in all {
        // The user's own server runs with other rights than a project's.
        let launch =
            planned.target.is_ok().then(|| (LaunchId::of(planned.config, planned.server), planned.config.is_users_own));
        let place = launch.map(|launch| *places.entry(launch).or_insert(plan.len()));
        match place.and_then(|place| plan.get_mut(place)) {
            Some(first) => first.copies.push((planned.config, planned.server)),
            None => plan.push(planned),
        }
    }
    plan
}

fn target(config: &Config, server: &Item, root: &Path, options: &Options) -> Result<Target, Probed> {
    let project = root.join(&config.project);
    let variables = Variables::new(&options.passed, (server.transport() == "stdio").then_some(&project));
    let pairs = |slot| {
        server
            .fields_in(slot)
            // The marker stands for a credential that the entry inherits from another file.
            .filter(|field| !field.value.as_str().is_some_and(|value| value.contains(secret::MARKER)))
            .filter_map(|field| {
                Some((field.key.text.to_string(), variables.in_setting(&field.value.scalar()?.text).ok()?))
            })
            .collect::<Vec<_>>()
    };
    let forwarded = |key: &'static [&str]| {
        server
            .fields_in(Slot::Forwarded)
            .filter(move |field| listed(key, field.path.split('.').next().unwrap_or_default()))
            .flat_map(|field| field.named_scalars())
    };
    let shared_secrets = || options.shared.iter().filter_map(|name| std::env::var(name).ok());
    let secrets = || {
        let literal = |(name, value): (&str, crate::base::text::Spanned)| {
            secret::find(Some(name), &value.text)
                .iter()
                .map(|found| value.text[found.range.clone()].to_owned())
                .collect::<Vec<_>>()
        };
        server
            .fields
            .iter()
            .flat_map(|field| field.named_scalars())
            .flat_map(literal)
            .chain(variables.used.take())
            .chain(shared_secrets())
            .collect()
    };
    let unknown =
        |what: &'static str| Probed::LeftOut(what.into(), "record a saved listing with `mcplatch lock --tools`");
    match server.transport() {
        "stdio" => {
            let launch = server
                .facts
                .launches
                .first()
                .filter(|_| server.fields_in(Slot::Code).next().is_none())
                .ok_or_else(|| unknown("its code is run by the client itself"))?;
            let mut words = launch.words.iter().map(|word| variables.in_argument(&word.written));
            let shared = options.shared.iter().filter_map(|name| Some((name.clone(), std::env::var(name).ok()?)));
            let by_name = forwarded(&["env_vars", "env_keys"])
                .filter_map(|(_, name)| Some((name.text.to_string(), variables.passed(&name.text)?)));
            let own_folder = server
                .fields_in(Slot::WorkingFolder)
                .find_map(|field| variables.in_setting(field.value.as_str()?).ok());
            Ok(Target::Process(Launch {
                program: words.next().unwrap_or_default(),
                arguments: words.collect(),
                environment: shared.chain(by_name).chain(pairs(Slot::Env)).collect(),
                folder: if config.is_users_own {
                    own_folder.map(PathBuf::from).filter(|folder| folder.is_absolute())
                } else {
                    Some(project.join(own_folder.unwrap_or_default()))
                },
                root: root.to_owned(),
                is_projects: !config.is_users_own,
                log_name: options.shows_stderr.then(|| server.shown_name()),
                secrets: secrets(),
            }))
        }
        transport @ ("http" | "sse") => {
            let written =
                server.fields_in(Slot::Url).filter_map(|field| field.value.as_str()).last().unwrap_or_default();
            let url = variables
                .in_setting(written)
                .map_err(|name| Probed::Failed(message!("its URL needs the variable {}", mask_name(&name))))?;
            let url = url::Url::parse(&url)
                .ok()
                .filter(|url| listed(&["http", "https"], url.scheme()))
                .ok_or_else(|| Probed::Failed("its URL is no HTTP address".into()))?;
            let named = forwarded(&["env_http_headers"])
                .filter_map(|(header, name)| Some((header.to_owned(), variables.passed(&name.text)?)));
            let bearer = forwarded(&["bearer_token_env_var", "bearerTokenEnvVar"]).filter_map(|(_, name)| {
                Some(("Authorization".to_owned(), format!("Bearer {}", variables.passed(&name.text)?)))
            });
            let headers = pairs(Slot::Header).into_iter().chain(named).chain(bearer).collect();
            Ok(Target::Remote(Remote { url, headers, is_legacy: transport == "sse", secrets: secrets() }))
        }
        "ws" => Err(unknown("WebSocket is no transport of MCP")),
        _ => Err(unknown("it has neither a command nor a URL")),
    }
}
