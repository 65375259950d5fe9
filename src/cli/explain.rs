//! `mcplatch explain`.

use std::process::ExitCode;

use super::output;
use crate::base::text::similar::closest;
use crate::base::text::{Safe, message};
use crate::report::{sentence, wrap};
use crate::rule::{RULES, Rule};
use crate::scan::Error;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A rule's id, such as pipe-to-shell
    rule: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let text = match &arguments.rule {
        Some(id) => page(find(id)?),
        None => RULES.iter().map(|rule| format!("{:28}{}\n", rule.id, rule.title)).collect(),
    };
    output::print(&text, false).map(|()| ExitCode::SUCCESS)
}

/// SARIF's `rule/severity` is taken too.
fn find(id: &str) -> Result<&'static Rule, Error> {
    RULES.iter().copied().find(|rule| id.split('/').next() == Some(rule.id)).ok_or_else(|| {
        let near = closest(id, RULES.iter().map(|rule| rule.id));
        let help =
            near.map_or("`mcplatch explain` lists them".into(), |near| message!("did you mean {}?", Safe::own(near)));
        Error::new(message!("there is no rule {}", Safe::name(id))).with_help(help)
    })
}

fn page(rule: &Rule) -> String {
    let example: Vec<String> = rule.example.lines().map(|line| format!("    {line}")).collect();
    let heading = format!("{}: {} (CWE-{}, OWASP {})", rule.id, rule.title, rule.cwe, rule.owasp.id());
    let parts = [
        heading,
        wrap(rule.reports),
        example.join("\n"),
        format!("Why it matters\n{}", wrap(rule.why)),
        format!("What to do\n{}", sentence(rule.fix)),
        format!("    {}", rule.mended),
    ];
    parts.join("\n\n") + "\n"
}
