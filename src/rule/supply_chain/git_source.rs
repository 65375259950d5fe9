use crate::base::Severity;
use crate::base::address::Reach;
use crate::base::text::message;
use crate::command::Revision;
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "git-source",
    title: "A package comes from a repository or a URL",
    reports: "Medium: a git source that follows a branch, an archive's URL, and any source on a host that is neither \
    trusted nor one of GitHub, GitLab, Bitbucket and Codeberg (strict: critical for such a host). Low: a git \
    source at a commit or a version tag. High: any of them without TLS.",
    why: "No registry stands behind it, and whoever can push there decides what runs at the next launch.",
    fix: "pin it to a commit, or use a release from a registry",
    example: r#"{"command": "uvx", "args": ["--from", "git+https://github.com/acme/mcp", "acme"]}"#,
    mended: r#"{"command": "uvx", "args": ["acme==1.0.0"]}"#,
    cwe: 829,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::High).strict(Severity::Critical),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::From(Severity::High),
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let findings = item.facts.packages().filter_map(|(step, package)| {
        let source = package.source.as_ref()?;
        let is_local = source.address.reach == Reach::Local;
        let is_trusted = is_local || context.terms.trusts(&source.address);
        let is_known = is_trusted || source.on_forge.is_some();
        let (severity, what) = match source.revision {
            _ if source.address.is_plain_text() && !is_local => (Severity::High, "without TLS"),
            _ if !is_known => (Severity::Medium, "from a host that is not a known forge"),
            Revision::Archive if is_trusted => return None,
            Revision::Archive => (Severity::Medium, "as a file that can be replaced"),
            Revision::Moving => (Severity::Medium, "at whichever commit is newest"),
            Revision::Tag => (Severity::Low, "at a tag, which can be moved"),
            Revision::Commit => (Severity::Low, "at a fixed commit"),
        };
        let severity = if is_known { severity } else { context.terms.by_mode(severity, Severity::Critical) };
        let shown = step.word.shown();
        // The id leaves the revision out, so that an ignore outlives a new commit.
        let place = source
            .on_forge
            .as_ref()
            .map_or_else(|| shown.to_string(), |repository| format!("{}/{}", source.address.host, repository.path));
        let subject = Subject { exact: Subject::of([&package.name]).exact, ..Subject::of(place.split('@').take(1)) };
        let finding =
            Draft::new(severity, step.word.span, subject, message!("{} fetches {} {}", item.shown_name(), shown, what));
        Some(match source.revision {
            _ if !is_known => finding.with_help(
                "use `https`, and name the host with `--allow-host` or `allow-hosts` if you trust it".into(),
            ),
            Revision::Commit if severity == Severity::Low => {
                finding.with_help("check that the commit is that repository's own, and not a fork's".into())
            }
            _ => finding,
        })
    });
    findings.collect()
}
