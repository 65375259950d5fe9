//! Asks deps.dev and OSV about packages. They are sent names and versions, and nothing else.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use percent_encoding::utf8_percent_encode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::Http;
use super::reply::{Failure, Reply};
use super::{MOST_PAGES, SEGMENT};
use crate::analysis::advisory::{self, Answers, Lookup, Record, Release, Version};
use crate::base::text::{Message, message};

/// For all look-ups of a scan together.
const TIME_ALLOWED: Duration = Duration::from_secs(90);
const LARGEST_BATCH: usize = 1000;

pub(crate) struct PackageServices {
    osv: String,
    deps_dev: String,
    connection: std::cell::RefCell<Option<(Http, Instant)>>,
}

/// One release, as deps.dev lists it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Published {
    version_key: VersionKey,
    published_at: Option<String>,
    is_default: bool,
    is_deprecated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct VersionKey {
    name: String,
    version: String,
}

/// One page of OSV's answer to one query.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Page {
    vulns: Vec<Named>,
    next_page_token: String,
}

#[derive(Deserialize)]
struct Named {
    id: String,
}

/// One question to OSV.
#[derive(Clone, Copy)]
struct Query<'a> {
    release: &'a Release,
    name: &'a str,
    version: &'a str,
}

impl Published {
    fn named_by_default(mut self, asked: &str) -> Self {
        if self.version_key.name.is_empty() {
            asked.clone_into(&mut self.version_key.name);
        }
        self
    }
}

impl PackageServices {
    pub(crate) fn from_environment() -> Self {
        let url = |name: &str, usual: &str| {
            std::env::var(name)
                .ok()
                .filter(|url| !url.is_empty())
                .as_deref()
                .unwrap_or(usual)
                .trim_end_matches('/')
                .to_owned()
        };
        Self {
            connection: None.into(),
            osv: url("MCPLATCH_OSV_URL", "https://api.osv.dev"),
            deps_dev: url("MCPLATCH_DEPS_DEV_URL", "https://api.deps.dev"),
        }
    }

    /// The answer, with the spelling that got it. `None` if deps.dev knows none, as with a new release.
    fn deps_dev<'r, T: serde::de::DeserializeOwned>(
        &self,
        http: &Http,
        package: &'r Release,
        route: &str,
    ) -> Result<Option<(&'r str, T)>, Failure> {
        let system = package.ecosystem.to_lowercase();
        for name in package.spellings() {
            match get(http, &format!("{}/v3/systems/{system}/packages/{}{route}", self.deps_dev, segment(name))) {
                Err(failure) if failure.status == Some(404) => {}
                reply => return Ok(Some((name, reply?.json()?))),
            }
        }
        Ok(None)
    }

    fn versions(&self, http: &Http, package: &Release) -> Result<Vec<Published>, Failure> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Package {
            versions: Vec<Published>,
        }
        let (name, found) = self.deps_dev::<Package>(http, package, "")?.unwrap_or_default();
        Ok(found.versions.into_iter().map(|published| published.named_by_default(name)).collect())
    }

    /// The pinned release, or the one that a launch gets today.
    fn published(&self, http: &Http, release: &Release) -> Result<Option<Published>, Failure> {
        match &release.version {
            Some(version) => {
                let route = format!("/versions/{}", segment(&release.registry_version(version)));
                let found = self.deps_dev::<Published>(http, release, &route)?;
                Ok(found.map(|(name, published)| published.named_by_default(name)))
            }
            None => Ok(resolve(release, self.versions(http, release)?)),
        }
    }

    /// Gives `work` the client and the time at which the first look-up began.
    fn with_http<T>(&self, work: impl FnOnce(&mut Http, Instant) -> T) -> Result<T, Failure> {
        let mut connection = self.connection.borrow_mut();
        let (http, start) = match &mut *connection {
            Some(connection) => connection,
            None => connection.insert((Http::new()?, Instant::now())),
        };
        http.deadline = Some(*start + TIME_ALLOWED);
        Ok(work(http, *start))
    }

    /// The ids of the records that hold for each of `batch`.
    fn query(&self, http: &Http, batch: &[Query<'_>]) -> Result<Vec<Vec<String>>, Failure> {
        #[derive(Deserialize)]
        struct Results {
            results: Vec<Page>,
        }
        let mut ids = vec![Vec::new(); batch.len()];
        let mut pending: Vec<(usize, String)> = (0..batch.len()).map(|index| (index, String::new())).collect();
        for _ in 0..MOST_PAGES {
            let query = |(index, token): &(usize, String)| {
                let Query { release, name, version } = batch[*index];
                let mut query = json!({"package": {"name": name, "ecosystem": release.ecosystem}, "version": version});
                if !token.is_empty() {
                    query["page_token"] = json!(token);
                }
                query
            };
            let body = json!({"queries": pending.iter().map(query).collect::<Vec<Value>>()}).to_string();
            let request = || {
                http.client
                    .post(format!("{}/v1/querybatch", self.osv))
                    .header(http::header::CONTENT_TYPE, "application/json")
                    .body(body.clone())
            };
            let pages = send(http, request)?.json::<Results>()?.results;
            if pages.len() != pending.len() {
                return Err(Failure::of("the API answered only some of the queries".into()));
            }
            let unfinished = pending.into_iter().zip(pages).filter_map(|((index, _), page)| {
                ids[index].extend(page.vulns.into_iter().map(|named| named.id));
                (!page.next_page_token.is_empty()).then_some((index, page.next_page_token))
            });
            pending = unfinished.collect();
            if pending.is_empty() {
                return Ok(ids);
            }
        }
        Err(Failure::of("the API's pages do not end".into()))
    }

    /// Returns the name that deps.dev has for each release, since OSV matches a name only in that spelling.
    fn ask_deps_dev<'r>(
        &self,
        http: &Http,
        releases: &'r [Release],
        answers: &mut Answers,
    ) -> HashMap<&'r Release, String> {
        let mut names = HashMap::new();
        let mut outage = None;
        for release in releases {
            match outage.clone().map_or_else(|| self.published(http, release), Err) {
                Ok(None) => answers.unknown.push(release.clone()),
                Ok(Some(Published { version_key: VersionKey { name, version }, is_deprecated, .. })) => {
                    answers.deprecated.extend(is_deprecated.then(|| release.clone()));
                    let version = version.trim_start_matches('v').to_owned();
                    answers.current.extend(release.version.is_none().then(|| (release.clone(), version)));
                    names.insert(release, name);
                }
                Err(failure) => {
                    fail(answers, release, "deps.dev", &failure);
                    outage = Some(failure).filter(|failure| failure.status.is_none_or(|status| status >= 429));
                }
            }
        }
        names
    }

    fn ask_osv(&self, http: &Http, releases: &[Release], names: &HashMap<&Release, String>, answers: &mut Answers) {
        let current = answers.current.clone();
        let mut queries = Vec::new();
        for release in releases {
            let Some(version) = release.version.as_ref().or_else(|| current.get(release)) else { continue };
            let spellings =
                names.get(release).map_or_else(|| release.spellings().collect(), |name| vec![name.as_str()]);
            queries.extend(spellings.into_iter().map(|name| Query { release, name, version }));
        }
        let mut affected: BTreeMap<String, Vec<(&Release, &str)>> = BTreeMap::new();
        for batch in queries.chunks(LARGEST_BATCH) {
            match self.query(http, batch) {
                Ok(ids) => batch.iter().zip(ids).for_each(|(asked, ids)| {
                    ids.into_iter().for_each(|id| affected.entry(id).or_default().push((asked.release, asked.version)))
                }),
                Err(failure) => batch.iter().for_each(|asked| fail(answers, asked.release, "OSV", &failure)),
            }
        }
        for (id, releases) in affected {
            match get(http, &format!("{}/v1/vulns/{}", self.osv, segment(&id))).and_then(|reply| reply.json::<Record>())
            {
                Ok(mut record) => {
                    releases.iter().for_each(|(release, version)| record.confirm(release, version));
                    answers.records.push(record);
                }
                Err(failure) => releases.iter().for_each(|(release, _)| fail(answers, release, "OSV", &failure)),
            }
        }
    }
}

impl Lookup for PackageServices {
    fn ask(&self, releases: &[Release]) -> Answers {
        let mut answers = Answers::default();
        if releases.is_empty() {
            return answers;
        }
        let asked = self.with_http(|http, start| {
            // deps.dev has half of the time that is left, so that its silence cannot keep OSV from being asked.
            http.deadline = Some(Instant::now() + TIME_ALLOWED.saturating_sub(start.elapsed()) / 2);
            let names = self.ask_deps_dev(http, releases, &mut answers);
            http.deadline = Some(start + TIME_ALLOWED);
            self.ask_osv(http, releases, &names, &mut answers);
        });
        if let Err(failure) = asked {
            answers.failures = releases.iter().map(|release| (release.clone(), failure.cause.clone())).collect();
        }
        answers
    }

    fn history(&self, package: &Release) -> Result<Vec<advisory::Published>, Message> {
        let versions = self
            .with_http(|http, _| self.versions(http, package))
            .flatten()
            .map_err(|failure| message!("at deps.dev, {}", failure.cause))?;
        let release = |published: Published| advisory::Published {
            at: published.published_at.and_then(|at| at.parse().ok()),
            version: published.version_key.version,
            is_default: published.is_default,
            is_deprecated: published.is_deprecated,
        };
        Ok(versions.into_iter().map(release).collect())
    }
}

/// The default release, unless the launch's range rules that out: then the highest within the range.
fn resolve(release: &Release, versions: Vec<Published>) -> Option<Published> {
    let admits = Version::range(release.ecosystem, release.range.as_deref());
    let rank = |published: &Published| {
        let version = Version::parse(release.ecosystem, &published.version_key.version);
        let fits = release.range.is_some()
            && admits.as_ref().zip(version.as_ref()).is_some_and(|(admits, version)| admits(version));
        (fits, published.is_default, version)
    };
    versions.into_iter().max_by_key(rank).filter(|best| best.is_default || rank(best).0)
}

fn fail(answers: &mut Answers, release: &Release, service: &'static str, failure: &Failure) {
    answers.failures.insert(release.clone(), message!("at {}, {}", service, failure.cause));
}

fn segment(text: &str) -> String {
    utf8_percent_encode(text, SEGMENT).to_string().replace("%2E", ".")
}

fn get(http: &Http, url: &str) -> Result<Reply, Failure> {
    send(http, || http.client.get(url))
}

/// A query changes nothing, so it may be repeated whatever its method.
fn send(http: &Http, request: impl Fn() -> reqwest::RequestBuilder) -> Result<Reply, Failure> {
    http.send(true, async || request().send().await.map(http::Response::<reqwest::Body>::from))
}
