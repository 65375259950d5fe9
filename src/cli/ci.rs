//! `mcplatch ci`.

use std::io::Write as _;
use std::path::PathBuf;
use std::process::ExitCode;

use super::judging::{Side, Threshold};
use super::options::Options;
use super::output;
use crate::base::Severity;
use crate::base::text::message;
use crate::ci::{self, Checkout, Comparison, Job, Settings};
use crate::gate::Reviews;
use crate::report::{Extras, Report};
use crate::scan::{self, Base, Error, FetchedPolicy, Input, Request};
use crate::source::snapshot::ObjectId;

const THRESHOLDS: [(&str, Threshold); 5] = [
    ("critical", Threshold::Critical),
    ("high", Threshold::High),
    ("medium", Threshold::Medium),
    ("low", Threshold::Low),
    ("never", Threshold::Never),
];

pub(super) fn run(mut options: Options) -> Result<ExitCode, Error> {
    let job = ci::detect()?;
    let outcome = take_inputs(&*job, &mut options)
        .and_then(|()| take_policy(&*job, &mut options))
        .and_then(|fetched_policy| gate(&*job, &options, fetched_policy));
    outcome.inspect_err(|error| issue_commands(&job.publish_error(error), &options))
}

/// A flag wins over an input.
fn take_inputs(job: &dyn Job, options: &mut Options) -> Result<(), Error> {
    let judging = &mut options.judging;
    judging.fail_on = judging.fail_on.or(ci::choice(job, "fail-on", &THRESHOLDS)?);
    judging.policy_from =
        judging.policy_from.or(ci::choice(job, "policy-from", &[("base", Side::Base), ("head", Side::Head)])?);
    judging.strict |= ci::switch(job, "strict")?;
    judging.online |= ci::switch(job, "online")?;
    let hosts = job.input("allow-hosts").unwrap_or_default();
    judging.allow_hosts.extend(hosts.split([',', ' ', '\n', '\r']).filter(|host| !host.is_empty()).map(str::to_owned));
    if options.paths.is_empty() {
        let given = job.input("path").filter(|paths| paths != ".").unwrap_or_default();
        options.paths = given
            .lines()
            .map(str::trim)
            .filter(|path| !path.is_empty())
            .map(|path| job.workspace().join(path))
            .collect();
    }
    if options.paths.is_empty() {
        options.paths.push(Checkout::find_in(&job.workspace())?);
    }
    Ok(())
}

/// Returns the organisation's policy if it is on the forge, and otherwise leaves its path in `options`.
fn take_policy(job: &dyn Job, options: &mut Options) -> Result<Option<FetchedPolicy>, Error> {
    let (flag, input) = (options.judging.policy.take(), job.input("policy").map(PathBuf::from));
    let fetched = flag.as_ref().or(input.as_ref()).map(|name| ci::fetch_policy(job, name)).transpose()?.flatten();
    if fetched.is_none() {
        options.judging.policy = flag.or_else(|| Some(job.workspace().join(input?)));
    }
    Ok(fetched)
}

fn gate(job: &dyn Job, options: &Options, fetched_policy: Option<FetchedPolicy>) -> Result<ExitCode, Error> {
    let settings = Settings::of(job, &options.paths)?;
    let mut request = Request {
        root: Some(job.workspace()),
        repository: job.repository(),
        fetched_policy,
        is_checkout: true,
        ..options.request()?
    };
    let checkout = Checkout::at(&scan::root(&request)?);
    let mut notice = None;
    if matches!(request.base, Base::None) {
        match job.comparison(&checkout)? {
            Comparison::With(base) => request.base = base,
            Comparison::None(reason) => {
                // With nothing to tell old from new, old debt would fail every run.
                request.default_fail_on = Severity::Critical;
                notice = Some(message!("{}, so nothing was compared and every finding is listed", reason));
            }
            Comparison::NothingToScan => {
                output::print("The push deleted a branch or a tag, so there is nothing to scan.\n", false)?;
                return job.publish_nothing().map(|()| ExitCode::SUCCESS);
            }
        }
    }
    let input = options.load(&request)?;
    let extras = options.extras(&input, true);
    let mut report = input.report(&[], &extras);
    // The forge is asked only if a review could change the verdict.
    if !report.oversight.awaiting_review.is_empty() {
        let reviews = reviews(job, &checkout, request, &input, &report);
        report = input.with_reviews(reviews).report(&[], &extras);
    }
    report.notices.extend(notice);
    report.links = ci::links(&checkout, &report);
    let published = job.publish(&mut report, &checkout, &settings);
    if !options.destinations.prints_annotations() {
        issue_commands(&job.commands(&report), options);
    }
    Ok(options.finish(report, false, published))
}

fn reviews(job: &dyn Job, checkout: &Checkout, mut request: Request, input: &Input, report: &Report) -> Reviews {
    let base = report.base.as_ref().and_then(|base| ObjectId::parse(base.commit.as_ref()?));
    let compare_with = |commit: &ObjectId| {
        request.base = job.base_at(commit.clone());
        Ok(Input::read(&request)?.report(&[], &Extras::default()))
    };
    match job.under_review(checkout, base.as_ref()) {
        Ok(Some(requests)) => requests.reviews(input.approvers(), report, compare_with),
        Ok(None) => Reviews::default(),
        Err(obstacle) => Reviews { obstacles: vec![obstacle], ..Reviews::default() },
    }
}

/// The runner reads both streams, so a report for a program keeps standard output to itself.
fn issue_commands(commands: &str, options: &Options) {
    if options.destinations.is_for_a_program() {
        let _ = std::io::stderr().write_all(commands.as_bytes());
    } else {
        let _ = output::print(commands, false);
    }
}
