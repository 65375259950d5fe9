use super::{Check, Context, Owasp, Rule, levels};
use crate::address::Reach;
use crate::client::Server;
use crate::finding::{Finding, Severity, Subject};
use crate::launch::Revision;
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "git-source",
    title: "A package comes from a repository or a URL",
    reports: "Medium: a git source that follows a branch, an archive's URL, and any source on a host that is neither \
    trusted nor one of GitHub, GitLab, Bitbucket and Codeberg (strict: critical for such a host). Low: a git \
    source at a commit or a version tag. High: any of them without TLS.",
    why: "No registry stands behind it, and whoever can push there decides what runs at the next launch.",
    fix: "pin it to a commit, or use a release from a registry",
    example: r#"{"command": "uvx", "args": ["--from", "git+https://github.com/acme/mcp", "acme"]}"#,
    cwe: 829,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::High).strict(Severity::Critical),
    checks: &[Check::Entry(check)],
};

fn check(context: &Context<'_>, server: &Server) -> Vec<Finding> {
    let findings = server.packages().filter_map(|(step, package)| {
        let source = package.source.as_ref()?;
        let is_local = source.address.reach == Reach::Local;
        let is_trusted = is_local || context.terms.trusts(&source.address);
        let is_known = is_trusted || source.is_on_forge;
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
        let subject =
            Subject { exact: Subject::of([&package.name]).exact, ..Subject::of(shown.as_str().split('@').take(1)) };
        let finding = Finding::new(
            severity,
            step.word.span,
            subject,
            message!("{} fetches {} {}", server.shown_name(), shown, what),
        );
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
