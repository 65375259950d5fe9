//! The options that say how findings are judged.

use std::path::PathBuf;
use std::rc::Rc;

use crate::analysis::advisory::Lookup;
use crate::base::Severity;
use crate::base::address::HostPattern;
use crate::policy::{Policy, Set};
use crate::remote::PackageServices;
use crate::scan::{Dump, Error, Request};

#[derive(clap::Args)]
#[command(next_help_heading = "Judging")]
pub(super) struct Judging {
    /// Fail on a new finding of this severity or above [default: high]
    #[arg(long, value_name = "SEVERITY")]
    pub(super) fail_on: Option<Threshold>,

    /// Use the stricter severities, which flag many honest configs
    #[arg(long)]
    pub(super) strict: bool,

    /// Trust this host or *.suffix, over TLS only; repeatable
    #[arg(long = "allow-host", value_name = "HOST")]
    pub(super) allow_hosts: Vec<String>,

    /// An organisation's policy, which applies beneath the repository's mcplatch.toml
    #[arg(long, value_name = "FILE")]
    pub(super) policy: Option<PathBuf>,

    /// Whose mcplatch.toml judges a change [default: base]
    #[arg(long, value_name = "SIDE")]
    pub(super) policy_from: Option<Side>,

    /// Also match packages against this folder of OSV records; repeatable
    #[arg(long, value_name = "PATH")]
    advisories: Vec<PathBuf>,

    /// Ask OSV and deps.dev about packages. Sends their names and versions
    #[arg(long)]
    pub(super) online: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Side {
    Base,
    Head,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Threshold {
    Critical,
    High,
    Medium,
    Low,
    Never,
}

impl Threshold {
    pub(super) fn severity(self) -> Option<Severity> {
        match self {
            Self::Critical => Some(Severity::Critical),
            Self::High => Some(Severity::High),
            Self::Medium => Some(Severity::Medium),
            Self::Low => Some(Severity::Low),
            Self::Never => None,
        }
    }
}

impl Judging {
    /// A request that says nothing else.
    pub(super) fn request(&self) -> Result<Request, Error> {
        // Not through clap, which would repeat the value.
        let hosts: Result<Vec<_>, _> =
            self.allow_hosts.iter().map(|host| HostPattern::parse(host).map(Set::by_flag)).collect();
        let flags = Policy {
            fail_on: self.fail_on.map(|threshold| Set::by_flag(threshold.severity())),
            strict: self.strict.then(|| Set::by_flag(true)),
            allow_hosts: hosts
                .map_err(|help| Error::new("`--allow-host` cannot take one of its values".into()).with_help(help))?,
            ..Policy::default()
        };
        Ok(Request {
            flags,
            policy: self.policy.clone(),
            takes_policy_from_head: self.policy_from == Some(Side::Head),
            advisories: Dump::index(&self.advisories)?.into(),
            lookup: self.online.then(|| Rc::new(PackageServices::from_environment()) as Rc<dyn Lookup>),
            ..Request::default()
        })
    }
}
