//! Chooses the policy files that judge a scan.

use std::sync::Arc;

use jiff::civil::Date;

use super::side::Side;
use super::trees::Trees;
use crate::base::text::{Lines, Message, Safe, decode, message};
use crate::policy::{self, Ignore, Mistake, Policy, Terms};
use crate::report::HowToAccept;
use crate::rule::{PolicyFile, known_rules};
use crate::scan::{Base, Error, Request};
use crate::source::SourceFile;
use crate::source::snapshot::read_whole;

pub(in crate::scan) struct Policies {
    pub(in crate::scan) terms: Terms,
    /// The change's own policy judges it.
    pub(in crate::scan) is_from_head: bool,
    pub(in crate::scan) notices: Vec<Message>,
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
    source: Arc<SourceFile>,
    policy: Policy,
    exists: bool,
}

impl File {
    fn parse(path: &str, text: Option<String>) -> Result<Self, Error> {
        let (exists, source) = (text.is_some(), SourceFile::new(path, text.unwrap_or_default()));
        match Policy::parse(&source.text, &known_rules()) {
            Ok(policy) => Ok(Self { source, policy, exists }),
            Err(Mistake { span, cause, help }) => {
                let at = Lines::new(&source.text).position(span.start);
                Err(Error {
                    cause: message!("{}: {}", Safe::path(&format!("{path}:{}:{}", at.line, at.column)), cause),
                    help,
                })
            }
        }
    }

    fn of(side: &Side, path: &str) -> Result<Self, Error> {
        let text = side.own_files.get(path).map(|file| file.text.clone()).transpose();
        Self::parse(path, text.map_err(|cause| Error::new(message!("cannot read {}: {}", Safe::path(path), cause)))?)
    }
}

impl Pair {
    fn of(trees: &Trees, path: &str, notices: &mut Vec<Message>) -> Result<Self, Error> {
        let head = File::of(&trees.head, path)?;
        // If a broken policy in the base ended the scan, the change that repairs it could never be merged.
        let give_way = |error: Error| {
            notices.push(message!("the base's policy is not valid, so the defaults stand in for it ({})", error.cause));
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
    let bytes = read_whole(path).map_err(|error| message!("cannot read {}: {}", Safe::name(&name), error.cause()))?;
    Ok(File::parse(&name, Some(decode(bytes)))?.policy)
}

pub(in crate::scan) fn load(request: &Request, trees: &Trees) -> Result<Policies, Error> {
    let mut notices = Vec::new();
    let is_from_head =
        request.takes_policy_from_head || matches!(request.base, Base::Staged { .. }) || trees.base.is_none();
    let mut terms = Terms::new(request.default_fail_on);
    let is_tracked = |path: &String| {
        // The change decides what the head tracks, so the base has the first word.
        trees.base.as_ref().is_some_and(|(_, base)| base.own_files.contains_key(path))
            || trees.head.own_files.get(path).is_some_and(|file| !file.is_untracked)
    };
    let inside = trees.organisation_policy.clone().filter(is_tracked);
    let organisation = inside.map(|path| Pair::of(trees, &path, &mut notices)).transpose()?;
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
    let repository = Pair::of(trees, policy::FILE, &mut notices)?;
    if trees.organisation_policy.as_deref() != Some(policy::FILE) {
        terms.add(&repository.base.as_ref().filter(|_| !is_from_head).unwrap_or(&repository.head).policy, true);
    }
    terms.add(&request.flags, true);
    if !terms.overruled.is_empty() {
        let keys: std::collections::BTreeSet<Safe> = terms.overruled.iter().map(|key| Safe::name(key)).collect();
        notices.push(message!(
            "{} would loosen the organisation's policy, and had no effect",
            Message::list(&Vec::from_iter(keys))
        ));
    }
    Ok(Policies {
        terms,
        is_from_head,
        notices,
        repository,
        organisation: organisation.filter(|pair| pair.head.source.path != policy::FILE),
        organisation_name: request.policy.as_ref().map(Safe::os_path),
        sees_whole_tree: trees.is_whole,
    })
}

impl Policies {
    /// The policy files of the head and of the base, for the rules that judge the files themselves.
    pub(in crate::scan) fn files(&self, today: Date) -> [Vec<PolicyFile<'_>>; 2] {
        let (mut of_head, mut of_base) = (Vec::new(), Vec::new());
        let organisation = self.organisation.iter().map(|pair| (pair, false));
        for (pair, was_fully_tried) in std::iter::once((&self.repository, self.sees_whole_tree)).chain(organisation) {
            let review = |file, before| {
                let File { source, policy, .. }: &File = file;
                PolicyFile { file: source, policy, before, was_fully_tried, today }
            };
            of_head.push(review(&pair.head, pair.base.as_ref().map(|base| &base.policy)));
            of_base.extend(pair.base.iter().map(|base| review(base, None)));
        }
        [of_head, of_base]
    }

    /// Those of the head's ignores that will hold once it is merged.
    pub(in crate::scan) fn coming_ignores(&self) -> Vec<&Ignore> {
        let pairs = self.terms.takes_ignores().then_some(&self.repository).into_iter().chain(&self.organisation);
        pairs.flat_map(|pair| &pair.head.policy.ignores).collect()
    }

    pub(in crate::scan) fn how_to_accept(&self) -> HowToAccept {
        match &self.organisation_name {
            Some(name) if !self.terms.takes_ignores() => HowToAccept::Organisation(name.clone()),
            _ if self.is_from_head => HowToAccept::Policy,
            _ => HowToAccept::Base,
        }
    }
}
