use crate::base::Severity;
use crate::base::address::Reach;
use crate::base::secret::mask_path;
use crate::base::text::{Safe, Span, message};
use crate::command::{Action, Step, is_bridge};
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "unapproved-server",
    title: "A server is not on the approved list",
    reports: "High: where the policy has an `approved` list, each package, image, host, script or program of a server that \
    the list does not name. A bridge is judged by the host that it leads to.",
    why: "The list is how a team says which servers it has reviewed.",
    fix: "have it reviewed and added to `approved`",
    example: r#"{"command": "npx", "args": ["acme-mcp@1.2.3"]}"#,
    cwe: 829,
    owasp: Owasp::ShadowServers,
    levels: levels(Severity::High, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        restates_change: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(SERVERS, check)],
};

/// Something that has to be approved.
struct Part {
    kind: &'static str,
    name: String,
    version: Option<String>,
    shown: Safe,
    span: Span,
}

fn check(context: &Context<'_>, server: &Item) -> Vec<Draft> {
    if !context.terms.has_approved_list() {
        return Vec::new();
    }
    let hosts = server.facts.addresses().map(|(address, span)| {
        let name = match address.reach {
            Reach::Local => "localhost".to_owned(),
            _ if address.is_doubtful => "?".to_owned(),
            _ => address.host.clone(),
        };
        Part { kind: "host", name, version: None, shown: address.shown.clone(), span }
    });
    let impostors = server.facts.impostors().map(|(file, _)| Part {
        kind: "program",
        name: file.text.to_string(),
        version: None,
        shown: mask_path(&file.text),
        span: file.span,
    });
    let findings = server.facts.steps().filter_map(of_step).chain(impostors).chain(hosts).filter_map(|part| {
        let entry = format!("{}:{}", part.kind, part.name);
        let versioned =
            part.version.iter().flat_map(|version| [format!("{entry}@{version}"), format!("{entry}:{version}")]);
        // `tools/*` does not name `tools/../x`.
        let is_approved = !part.name.split(['/', '\\']).any(|name| name == "..")
            && context.terms.approves(&versioned.chain([entry.clone()]).collect::<Vec<_>>());
        let subject = Subject { exact: Subject::of([&entry]).exact, ..Subject::of([part.kind, part.shown.as_str()]) };
        let finding = Draft::new(
            Severity::High,
            part.span,
            subject,
            message!("{} uses {}, which is not approved", server.shown_name(), part.shown),
        );
        let is_shown = part.shown.as_str().to_lowercase().contains(&part.name.to_lowercase());
        let help = || message!("have it reviewed, and add {} to `approved`", Safe::name(&format!("\"{entry}\"")));
        (!is_approved).then(|| if is_shown { finding.with_help(help()) } else { finding })
    });
    findings.collect()
}

fn of_step(step: &Step) -> Option<Part> {
    let file = || step.word.text.trim_start_matches("./").to_owned();
    let (kind, name, version) = match &step.action {
        Action::Bridge(_) => return None,
        Action::Dependency(package) if is_bridge(&package.name) => return None,
        Action::Package(package) | Action::Dependency(package) if package.source.is_some() => {
            ("git", package.name.clone(), package.version.clone())
        }
        Action::Package(package) | Action::Dependency(package) => {
            (package.ecosystem.as_str(), package.name.clone(), package.release().map(str::to_owned))
        }
        Action::Image(image) => ("image", image.name.clone(), image.tag.clone()),
        Action::Script(_) | Action::ShellScript => ("script", file(), None),
        Action::Program => ("program", step.word.text.to_string(), None),
        _ => {
            return Some(Part {
                kind: "program",
                name: step.program.to_string(),
                version: None,
                shown: step.program.clone(),
                span: step.word.span,
            });
        }
    };
    Some(Part { kind, name, version, shown: step.word.shown(), span: step.word.span })
}
