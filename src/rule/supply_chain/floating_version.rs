use crate::base::Severity;
use crate::base::text::{Safe, message};
use crate::command::{Action, Ecosystem, Package, Step};
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "floating-version",
    title: "A package or image is not pinned",
    reports: "Medium: a package that is not pinned to one release, and an image with no tag or `latest`. Low: `npx`, `npm exec` \
        or `bunx` with no version, where the project's own `package.json` declares the package. Strict: medium for any image without a digest.",
    why: "Each launch may fetch a different release, so a hijacked one runs on every machine with no change to review.",
    fix: "pin one release, and let an update bot propose the next",
    example: r#"{"command": "npx", "args": ["-y", "@acme/docs-mcp@latest"]}"#,
    mended: r#"{"command": "npx", "args": ["-y", "@acme/docs-mcp@1.4.2"]}"#,
    cwe: 1357,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::Medium),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::Pin,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let steps = item.facts.commands().flat_map(|launch| &launch.steps);
    steps
        .filter_map(|step| match &step.action {
            Action::Package(package) | Action::Dependency(package) if package.is_floating() => {
                Some(of_package(item, step, package))
            }
            Action::Image(image) if image.is_floating() => {
                let message =
                    message!("{} runs whichever image {} names at the time", item.shown_name(), step.word.shown());
                let finding =
                    Draft::new(Severity::Medium, step.word.span, Subject::of(["image", &image.name]), message);
                Some(finding.with_help("give the image a version tag, or better an `@sha256:` digest".into()))
            }
            Action::Image(image) if context.terms.is_strict && !image.has_digest => {
                let message =
                    message!("{} runs the image {} by a tag, which can be moved", item.shown_name(), step.word.shown());
                Some(
                    Draft::new(Severity::Medium, step.word.span, Subject::of(["digest", &image.name]), message)
                        .with_help("add the image's `@sha256:` digest".into()),
                )
            }
            _ => None,
        })
        .collect()
}

fn of_package(item: &Item, step: &Step, package: &Package) -> Draft {
    let finding = |severity, message| {
        Draft::new(severity, step.word.span, Subject::of([package.ecosystem.as_str(), &package.name]), message)
    };
    let name = item.shown_name();
    if !step.word.is_certain() {
        return finding(
            Severity::Medium,
            message!("{} runs a package that is not pinned (not shown, as it could be a secret)", name),
        );
    }
    if package.is_declared {
        return finding(
            Severity::Low,
            message!(
                "{} runs the project's own {}, or the latest release if that is not installed",
                name,
                step.word.shown()
            ),
        )
        .with_help("pass `--no-install`, so that nothing is fetched".into());
    }
    let separator = if package.ecosystem == Ecosystem::PyPi { "==" } else { "@" };
    let pinned = Safe::name(&format!("{}{separator}<version>", package.name));
    finding(Severity::Medium, message!("{} runs {}, which is not pinned to one release", name, step.word.shown()))
        .with_help(message!("write {}", pinned))
}
