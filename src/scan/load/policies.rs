//! Chooses the policy files that judge a scan.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use jiff::civil::Date;

use super::repository_name;
use super::side::Side;
use super::trees::Trees;
use crate::base::text::{Lines, Message, Safe, Span, decode, message};
use crate::gate::Reviews;
use crate::model::PassedOver;
use crate::policy::{self, Ignore, Mistake, Policy, Target, Terms};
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
    /// Empty until a CI job has asked its forge.
    pub(in crate::scan) reviews: Reviews,
    pub(in crate::scan) organisation_name: Option<Safe>,
    repository: Pair,
    /// If it lies within the tree.
    organisation: Option<Pair>,
    sees_whole_tree: bool,
    /// There is no repository, and so no `mcplatch.toml`.
    is_installed: bool,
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

fn error_at(file: &SourceFile, span: Span, cause: &Message) -> Error {
    let at = Lines::new(&file.text).position(span.start);
    Error::new(message!("{}: {}", Safe::path(&format!("{}:{}:{}", file.path, at.line, at.column)), cause))
}

impl File {
    fn parse(path: &str, text: Option<String>) -> Result<Self, Error> {
        let (exists, source) = (text.is_some(), SourceFile::new(path, text.unwrap_or_default()));
        match Policy::parse(&source.text, &known_rules()) {
            Ok(policy) => Ok(Self { source, policy, exists }),
            Err(Mistake { span, cause, help }) => Err(Error { help, ..error_at(&source, span, &cause) }),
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
        let base = match trees.base.as_ref().map(|(_, base)| File::of(base, path)).transpose() {
            Ok(base) => base.map(|base| refuse_new_placeholders(&base, &head).map(|()| base)).transpose()?,
            // If a broken policy in the base ended the scan, the change that repairs it could never be merged.
            Err(error) => {
                notices.push(message!(
                    "the base's policy is not valid, so the defaults stand in for it ({})",
                    error.cause
                ));
                Some(File::parse(path, None)?)
            }
        };
        Ok(Self { head, base })
    }

    /// The copy that the change has had no say in.
    fn settled(&self) -> &Policy {
        &self.base.as_ref().unwrap_or(&self.head).policy
    }
}

/// One that is already stored has to keep working.
fn refuse_new_placeholders(base: &File, head: &File) -> Result<(), Error> {
    let unexplained = base.policy.ignores.iter().filter(|ignore| ignore.placeholder.is_some());
    let stored: HashSet<&Target> = unexplained.map(|ignore| &ignore.target).collect();
    let added =
        head.policy.ignores.iter().filter(|ignore| !stored.contains(&ignore.target)).find_map(|new| new.placeholder);
    added.map_or(Ok(()), |span| {
        Err(error_at(&head.source, span, &"this change adds an ignore whose `reason` is still the placeholder".into())
            .with_help("write why the finding is acceptable, for whoever reviews it next"))
    })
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
    let is_tracked = |path: &String| {
        // The change decides what the head tracks, so the base has the first word.
        trees.base.as_ref().is_some_and(|(_, base)| base.own_files.contains_key(path))
            || trees.head.own_files.get(path).is_some_and(|file| !file.is_untracked)
    };
    let inside = trees.organisation_policy.clone().filter(is_tracked);
    let organisation = inside.map(|path| Pair::of(trees, &path, &mut notices)).transpose()?;
    let mut terms = Terms::new(request.default_fail_on);
    let organisation_name = match &organisation {
        Some(pair) => Some(add_tracked_organisation(&mut terms, pair, is_from_head)),
        None => add_outside_organisation(&mut terms, request)?,
    };
    let repository = Pair::of(trees, policy::FILE, &mut notices)?;
    if trees.organisation_policy.as_deref() != Some(policy::FILE) {
        terms.add(if is_from_head { &repository.head.policy } else { repository.settled() }, true);
        terms.add_approvers(repository.settled());
        terms.foresee(&repository.head.policy);
    }
    terms.add(&request.flags, true);
    if !terms.overruled.is_empty() {
        let keys: BTreeSet<Safe> = terms.overruled.iter().map(|key| Safe::name(key)).collect();
        notices.push(message!(
            "{} would loosen the organisation's policy, and had no effect",
            Message::list(&Vec::from_iter(keys))
        ));
    }
    notices.extend(of_stray_policies(trees));
    let is_scoped = |ignore: &Ignore| ignore.target.repository.is_some();
    let has_scoped_ignore = terms.ignores.iter().chain(&repository.head.policy.ignores).any(is_scoped);
    if has_scoped_ignore || organisation_name.is_some() {
        terms.repository = request.repository.clone().or_else(|| repository_name::of_origin(&trees.root));
    }
    if has_scoped_ignore && terms.repository.is_none() {
        notices.push("no ignore that has a `repository` holds, since no remote `origin` tells this one's name".into());
    }
    Ok(Policies {
        terms,
        is_from_head,
        notices,
        reviews: Reviews::default(),
        organisation_name,
        repository,
        organisation: organisation.filter(|pair| pair.head.source.path != policy::FILE),
        sees_whole_tree: trees.is_whole,
        is_installed: request.is_installed,
    })
}

/// Whoever wrote a policy below the root believes that it holds.
fn of_stray_policies(trees: &Trees) -> Option<Message> {
    let unread =
        trees.head.inventory.passed_over.iter().filter(|(_, reason)| matches!(reason, PassedOver::NothingForAgents));
    let is_stray =
        |path: &&String| path.rsplit('/').next() == Some(policy::FILE) && !trees.head.own_files.contains_key(*path);
    let stray: Vec<Safe> = unread.map(|(path, _)| path).filter(is_stray).map(|path| Safe::path(path)).collect();
    (!stray.is_empty()).then(|| message!("only the policy at the root is read, and not {}", Message::list(&stray)))
}

/// An organisation's policy that the change can edit. Returns its name.
fn add_tracked_organisation(terms: &mut Terms, pair: &Pair, is_from_head: bool) -> Safe {
    let (policy, is_reviewed) = match &pair.base {
        Some(base) if base.exists && (!is_from_head || base.policy.is_locked) => (&base.policy, true),
        _ => (&pair.head.policy, is_from_head),
    };
    terms.add(policy, is_reviewed);
    terms.add_approvers(pair.settled());
    terms.foresee(&pair.head.policy);
    terms.lock_as(policy);
    Safe::path(&pair.head.source.path)
}

/// One that it cannot, if the request has one. Returns its name.
fn add_outside_organisation(terms: &mut Terms, request: &Request) -> Result<Option<Safe>, Error> {
    let (policy, name) = match (&request.fetched_policy, &request.policy) {
        (Some(fetched), _) => {
            (File::parse(&fetched.name, Some(fetched.text.clone()))?.policy, Safe::path(&fetched.name))
        }
        (None, Some(path)) => (read_policy(path)?, Safe::os_path(path)),
        (None, None) => return Ok(None),
    };
    terms.add(&policy, true);
    terms.add_approvers(&policy);
    terms.foresee(&policy);
    terms.lock_as(&policy);
    Ok(Some(name))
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
            Some(name) if !self.terms.takes_ignores() => {
                HowToAccept::Organisation(name.clone(), self.terms.repository.clone())
            }
            name if self.is_installed => HowToAccept::NamedPolicy(name.clone()),
            _ if self.is_from_head => HowToAccept::Policy,
            _ => HowToAccept::Base,
        }
    }
}
