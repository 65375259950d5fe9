//! `mcplatch ci`.

use std::io::Write as _;
use std::process::ExitCode;

use super::judging::{Side, Threshold};
use super::options::Options;
use super::output;
use crate::base::Severity;
use crate::base::text::message;
use crate::ci::{self, Checkout, Comparison, Job, Settings};
use crate::scan::{self, Base, Error};

const THRESHOLDS: [(&str, Threshold); 5] = [
    ("critical", Threshold::Critical),
    ("high", Threshold::High),
    ("medium", Threshold::Medium),
    ("low", Threshold::Low),
    ("never", Threshold::Never),
];

pub(super) fn run(mut options: Options) -> Result<ExitCode, Error> {
    let job = ci::detect()?;
    let outcome = take_inputs(&*job, &mut options).and_then(|()| gate(&*job, &options));
    outcome.inspect_err(|error| issue_commands(&job.publish_error(error), &options))
}

/// A flag wins over an input.
fn take_inputs(job: &dyn Job, options: &mut Options) -> Result<(), Error> {
    let judging = &mut options.judging;
    judging.fail_on = judging.fail_on.or(ci::choice(job, "fail-on", &THRESHOLDS)?);
    judging.policy_from =
        judging.policy_from.or(ci::choice(job, "policy-from", &[("base", Side::Base), ("head", Side::Head)])?);
    judging.policy = judging.policy.take().or_else(|| Some(job.workspace().join(job.input("policy")?)));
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

fn gate(job: &dyn Job, options: &Options) -> Result<ExitCode, Error> {
    let settings = Settings::of(job, &options.paths)?;
    let mut request = options.request()?;
    request.root = Some(job.workspace());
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
    let mut report = input.report(&[], &options.extras(&input, true));
    report.notices.extend(notice);
    let published = job.publish(&mut report, &checkout, &settings);
    if !options.destinations.prints_annotations() {
        issue_commands(&job.commands(&report), options);
    }
    Ok(options.finish(report, false, published))
}

/// The runner reads both streams, so a report for a program keeps standard output to itself.
fn issue_commands(commands: &str, options: &Options) {
    if options.destinations.is_for_a_program() {
        let _ = std::io::stderr().write_all(commands.as_bytes());
    } else {
        let _ = output::print(commands, false);
    }
}
