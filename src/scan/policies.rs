//! Chooses the policy files that judge a scan.

use jiff::civil::Date;

use super::side::Side;
use super::trees::Trees;
use super::{Base, Error, Request};
use crate::client::Config;
use crate::policy::{self, Ignore, Mistake, Policy, Terms};
use crate::report::HowToAccept;
use crate::rule::{Judge, PolicyReview, RULES, identify, known_rules};
use crate::snapshot::read_whole;
use crate::text::{Lines, Message, Safe, decode, message};

pub(super) struct Policies {
    pub(super) terms: Terms,
    /// The change's own policy judges it.
    pub(super) is_from_head: bool,
    pub(super) today: Date,
    repository: Pair,
    /// If it lies within the tree.
    organisation: Option<Pair>,
    organisation_name: Option<Safe>,
    sees_whole_tree: bool,
}

/// A policy file on each side. Where a side lacks it, it is empty.
struct Pair {
    head: File,
    base: Option<File>,
}

struct File {
    source: Config,
    policy: Policy,
    exists: bool,
}

impl File {
    fn parse(path: &str, text: Option<String>) -> Result<Self, Error> {
        let (exists, source) = (text.is_some(), Config::of_text(path, text.unwrap_or_default()));
        match Policy::parse(&source.text, &known_rules()) {
            Ok(policy) => Ok(Self { source, policy, exists }),
            Err(Mistake { span, cause, help }) => {
                let at = Lines::new(&source.text).position(span.start);
                Err(Error {
                    cause: message!("{}: {}", Safe::harmless(&format!("{path}:{}:{}", at.line, at.column)), cause),
                    help,
                })
            }
        }
    }

    fn of(side: &Side, path: &str) -> Result<Self, Error> {
        let text = side.own_files.get(path).map(|file| file.text.clone()).transpose();
        Self::parse(
            path,
            text.map_err(|cause| Error::new(message!("cannot read {}: {}", Safe::harmless(path), cause)))?,
        )
    }
}

impl Pair {
    fn of(trees: &mut Trees, path: &str) -> Result<Self, Error> {
        let head = File::of(&trees.head, path)?;
        // Or no change could repair it.
        let give_way = |error: Error| {
            trees
                .notices
                .push(message!("the base's policy is not valid, so the defaults stand in for it ({})", error.cause));
            File::parse(path, None)
        };
        Ok(Self {
            head,
            base: trees.base.as_ref().map(|(_, base)| File::of(base, path).or_else(give_way)).transpose()?,
        })
    }
}

/// From a file that the user vouches for.
pub(crate) fn read_policy(path: &std::path::Path) -> Result<Policy, Error> {
    let name = path.to_string_lossy();
    let bytes =
        read_whole(path).map_err(|error| message!("cannot read {}: {}", Safe::harmless(&name), error.cause()))?;
    Ok(File::parse(&name, Some(decode(bytes)))?.policy)
}

/// Also takes what the policy excludes out of both sides.
pub(super) fn load(request: &Request, trees: &mut Trees) -> Result<Policies, Error> {
    let is_from_head =
        request.takes_policy_from_head || matches!(request.base, Base::Staged { .. }) || trees.base.is_none();
    let mut terms = Terms::new(request.default_fail_on);
    let is_tracked = |path: &String| {
        // The change decides what the head tracks, so the base has the first word.
        trees.base.as_ref().is_some_and(|(_, base)| base.own_files.contains_key(path))
            || trees.head.own_files.get(path).is_some_and(|file| !file.is_untracked)
    };
    let inside = trees.organisation_policy.clone().filter(is_tracked);
    let organisation = inside.map(|path| Pair::of(trees, &path)).transpose()?;
    let outside;
    let chosen = match (&organisation, &request.policy) {
        (Some(Pair { base: Some(base), .. }), _) if base.exists && (!is_from_head || base.policy.is_locked) => {
            Some((&base.policy, true))
        }
        (Some(pair), _) => Some((&pair.head.policy, is_from_head)),
        (None, Some(path)) => {
            outside = read_policy(path)?;
            Some((&outside, true))
        }
        (None, None) => None,
    };
    if let Some((policy, is_reviewed)) = chosen {
        terms.add(policy, is_reviewed);
        terms.lock_as(policy);
    }
    let repository = Pair::of(trees, policy::FILE)?;
    if trees.organisation_policy.as_deref() != Some(policy::FILE) {
        terms.add(&repository.base.as_ref().filter(|_| !is_from_head).unwrap_or(&repository.head).policy, true);
    }
    terms.add(&request.flags, true);
    if !terms.overruled.is_empty() {
        let keys: std::collections::BTreeSet<Safe> = terms.overruled.iter().map(|key| Safe::harmless(key)).collect();
        trees.notices.push(message!(
            "{} would loosen the organisation's policy, and had no effect",
            Message::list(&Vec::from_iter(keys))
        ));
    }
    for side in std::iter::once(&mut trees.head).chain(trees.base.as_mut().map(|(_, base)| base)) {
        side.inventory.exclude(|path| terms.excludes(path));
    }
    Ok(Policies {
        terms,
        is_from_head,
        today: jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date(),
        repository,
        organisation: organisation.filter(|pair| pair.head.source.path != policy::FILE),
        organisation_name: request.policy.as_ref().map(|path| Safe::harmless(&path.to_string_lossy())),
        sees_whole_tree: trees.is_whole,
    })
}

impl Policies {
    /// Judges the policy files themselves, once the judges have all other findings.
    pub(super) fn review<'a>(&'a self, now: &mut Judge<'a, '_>, before: &mut Judge<'a, '_>) {
        for pair in std::iter::once(&self.repository).chain(&self.organisation) {
            // An organisation's ignores are for other repositories too.
            let may_be_unused = self.sees_whole_tree && std::ptr::eq(pair, &self.repository);
            self.review_file(now, &pair.head, pair.base.as_ref().map(|base| &base.policy), may_be_unused);
            if let Some(base) = &pair.base {
                self.review_file(before, base, None, may_be_unused);
            }
        }
    }

    fn review_file<'a>(&self, judge: &mut Judge<'a, '_>, file: &'a File, before: Option<&Policy>, may_be_unused: bool) {
        if !file.policy.ignores.is_empty() {
            identify(&mut judge.found);
        }
        let needs_base =
            |ignore: &Ignore| RULES.iter().any(|rule| Some(rule.id) == ignore.target.rule && rule.needs_base());
        // One that this change brings is waiting for the change that it is to accept.
        let is_new = |ignore: &Ignore| {
            before.is_some_and(|before| !before.ignores.iter().any(|old| old.target == ignore.target))
        };
        let ignores =
            file.policy.ignores.iter().filter(|ignore| may_be_unused && !needs_base(ignore) && !is_new(ignore));
        let unused: Vec<_> = ignores
            .filter(|ignore| !judge.found.iter().any(|found| found.is_covered_by(&ignore.target)))
            .map(|ignore| ignore.span)
            .collect();
        let is_unused = |ignore: &Ignore| unused.contains(&ignore.span);
        judge.policy(
            &file.source,
            &PolicyReview { policy: &file.policy, before, is_unused: &is_unused, today: self.today },
        );
    }

    /// Those of the head's ignores that will hold once it is merged.
    pub(super) fn coming_ignores(&self) -> Vec<&Ignore> {
        let pairs = self.terms.takes_ignores().then_some(&self.repository).into_iter().chain(&self.organisation);
        pairs.flat_map(|pair| &pair.head.policy.ignores).collect()
    }

    pub(super) fn how_to_accept(&self) -> HowToAccept {
        match &self.organisation_name {
            Some(name) if !self.terms.takes_ignores() => HowToAccept::Organisation(name.clone()),
            _ if self.is_from_head => HowToAccept::Policy,
            _ => HowToAccept::Base,
        }
    }
}
