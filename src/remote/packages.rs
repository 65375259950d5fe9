//! Asks deps.dev and OSV about packages. They are sent names and versions, and nothing else.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use percent_encoding::utf8_percent_encode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::{Failure, Http, Reply};
use super::{MOST_PAGES, SEGMENT};
use crate::advisory::{self, Answers, Lookup, Record, Release, Version};
use crate::text::{Message, message};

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

    /// `None` if deps.dev does not know it, as with a new release.
    fn deps_dev<T: serde::de::DeserializeOwned>(
        &self,
        http: &Http,
        package: &Release,
        route: &str,
    ) -> Result<Option<T>, Failure> {
        let url = format!(
            "{}/v3/systems/{}/packages/{}{route}",
            self.deps_dev,
            package.ecosystem.to_lowercase(),
            segment(&package.name)
        );
        let found = get(http, &url).and_then(|reply| reply.json().map(Some));
        found.or_else(|failure| if failure.status == Some(404) { Ok(None) } else { Err(failure) })
    }

    fn versions(&self, http: &Http, package: &Release) -> Result<Vec<Published>, Failure> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Package {
            versions: Vec<Published>,
        }
        Ok(self.deps_dev::<Package>(http, package, "")?.unwrap_or_default().versions)
    }

    /// The pinned release, or the one that a launch gets today.
    fn published(&self, http: &Http, release: &Release) -> Result<Option<Published>, Failure> {
        match &release.version {
            Some(version) => self.deps_dev(http, release, &format!("/versions/{}", segment(version))),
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
    fn query(&self, http: &Http, batch: &[(&Release, &str)]) -> Result<Vec<Vec<String>>, Failure> {
        #[derive(Deserialize)]
        struct Results {
            results: Vec<Page>,
        }
        let mut ids = vec![Vec::new(); batch.len()];
        let mut pending: Vec<(usize, String)> = (0..batch.len()).map(|index| (index, String::new())).collect();
        for _ in 0..MOST_PAGES {
            let query = |(index, token): &(usize, String)| {
                let (release, version) = batch[*index];
                let mut query =
                    json!({"package": {"name": release.name, "ecosystem": release.ecosystem}, "version": version});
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

    fn ask_deps_dev(&self, http: &Http, releases: &[Release], answers: &mut Answers) {
        let mut outage = None;
        for release in releases {
            match outage.clone().map_or_else(|| self.published(http, release), Err) {
                Ok(published) => {
                    let Some(published) = published else { continue };
                    answers.deprecated.extend(published.is_deprecated.then(|| release.clone()));
                    answers
                        .current
                        .extend(release.version.is_none().then(|| (release.clone(), published.version_key.version)));
                }
                Err(failure) => {
                    fail(answers, release, "deps.dev", &failure);
                    outage = Some(failure).filter(|failure| failure.status.is_none_or(|status| status >= 429));
                }
            }
        }
    }

    fn ask_osv(&self, http: &Http, releases: &[Release], answers: &mut Answers) {
        let current = answers.current.clone();
        let versioned: Vec<(&Release, &str)> = releases
            .iter()
            .filter_map(|release| Some((release, release.version.as_ref().or_else(|| current.get(release))?.as_str())))
            .collect();
        let mut affected: BTreeMap<String, Vec<(&Release, &str)>> = BTreeMap::new();
        for batch in versioned.chunks(LARGEST_BATCH) {
            match self.query(http, batch) {
                Ok(ids) => batch.iter().zip(ids).for_each(|(asked, ids)| {
                    ids.into_iter().for_each(|id| affected.entry(id).or_default().push(*asked))
                }),
                Err(failure) => batch.iter().for_each(|(release, _)| fail(answers, release, "OSV", &failure)),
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
            self.ask_deps_dev(http, releases, &mut answers);
            http.deadline = Some(start + TIME_ALLOWED);
            self.ask_osv(http, releases, &mut answers);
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
