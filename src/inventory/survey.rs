//! Scans one repository, and keeps what the inventory needs of it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::census::{Component, Counts, Finding, Repository, Status};
use super::shard::Shard;
use super::uses;
use crate::base::text::{Message, Safe, message};
use crate::gate;
use crate::report::{Extras, FileStatus, Report};
use crate::scan::{Input, Request};
use crate::source::snapshot::Snapshot;

const MOST_FINDINGS: usize = 200;

/// How the repositories of a run are read.
pub(crate) struct Surveyor<'a> {
    /// Says how each is judged.
    pub(crate) request: &'a (dyn Fn() -> Request + Sync),
    pub(crate) shard: Option<Shard>,
    /// Is told how many repositories are done, and of how many.
    pub(crate) progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// One repository's part of the inventory. Each of its components has one use.
pub(super) struct Sheet {
    pub(super) repository: Repository,
    pub(super) components: Vec<Component>,
}

impl Sheet {
    pub(super) fn empty(name: Safe) -> Self {
        let (commit, archived, problem, notices, counts, findings) = Default::default();
        let repository =
            Repository { name, commit, status: Status::Empty, archived, problem, notices, counts, findings };
        Self { repository, components: Vec::new() }
    }

    pub(super) fn unreadable(name: Safe, cause: Message) -> Self {
        let mut sheet = Self::empty(name);
        (sheet.repository.status, sheet.repository.problem) = (Status::Unreadable, Some(cause));
        sheet
    }

    pub(super) fn rename(&mut self, name: Safe) {
        self.components.iter_mut().flat_map(|each| &mut each.uses).for_each(|each| each.repository = name.clone());
        self.repository.name = name;
    }
}

impl Surveyor<'_> {
    pub(super) fn wants(&self, name: &Safe) -> bool {
        self.shard.is_none_or(|shard| shard.holds(name))
    }

    /// Whatever goes wrong, even a bug of ours, stays within the repository's own row.
    pub(super) fn survey(&self, name: Safe, commit: &str, snapshot: &dyn Snapshot) -> Sheet {
        let request =
            Request { repository: Some(name.to_string()).filter(|name| name.contains('/')), ..(self.request)() };
        let scan = || Input::of_snapshot(snapshot, &request).map(|input| sheet_of(&name, &input));
        let mut sheet = match catch_unwind(AssertUnwindSafe(scan)) {
            Ok(Ok(sheet)) => sheet,
            Ok(Err(error)) => Sheet::unreadable(name, error.cause),
            Err(_) => Sheet::unreadable(name, "mcplatch failed on it".into()),
        };
        sheet.repository.commit = Some(Safe::version(commit));
        sheet
    }
}

fn sheet_of(name: &Safe, input: &Input) -> Sheet {
    let report = input.report(&[], &Extras::default());
    let open = report.findings.iter().filter(|finding| finding.status != gate::Status::Suppressed);
    let findings = open.take(MOST_FINDINGS).map(|finding| Finding {
        id: Safe::name(&finding.id),
        rule: Safe::own(finding.rule),
        severity: finding.severity,
        file: finding.location.file.clone(),
        line: finding.location.line,
        message: finding.message.clone(),
    });
    let crate::report::Counts { critical, high, medium, low } = report.summary.new;
    let repository = Repository {
        name: name.clone(),
        commit: None,
        status: if report.complete { Status::Read } else { Status::Partial },
        archived: false,
        problem: (!report.complete).then(|| gap_of(&report)),
        // That a repository has nothing for agents is no news here.
        notices: if report.files.is_empty() { Vec::new() } else { report.notices.clone() },
        counts: Counts { critical, high, medium, low },
        findings: findings.collect(),
    };
    Sheet { repository, components: uses::of_repository(name, input) }
}

fn gap_of(report: &Report) -> Message {
    let unread = report.files.iter().find(|file| file.status == FileStatus::Unreadable).map(|file| &file.path);
    let first = report
        .findings
        .iter()
        .find(|finding| finding.explanation.properties.leaves_gap || Some(&finding.location.file) == unread);
    first.map_or("a file could not be read".into(), |gap| message!("in {}, {}", gap.location.file, gap.message))
}
