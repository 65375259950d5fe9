//! CycloneDX 1.6. Each repository is a component, and depends on one for each version of each thing that it uses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::analysis::advisory::Exposed;
use crate::base::Severity;
use crate::base::text::Safe;
use crate::inventory::census::{Census, Component, Repository};
use crate::report::cyclonedx::{capabilities_property, document, property};
use crate::report::package_url;

pub(super) fn bom(census: &Census) -> Value {
    let mut needs: BTreeMap<&Safe, BTreeSet<String>> =
        census.repositories.iter().map(|each| (&each.name, BTreeSet::new())).collect();
    let mut releases = BTreeMap::new();
    let mut flaws: BTreeMap<(&Safe, Severity), BTreeMap<String, Exposed>> = BTreeMap::new();
    for (component, used) in census.components.iter().flat_map(|each| each.uses.iter().map(move |used| (each, used))) {
        let version = used.version.as_ref().map(Safe::as_str);
        let reference = format!("{}/{}@{}", component.kind.noun(), component.id, version.unwrap_or_default());
        releases.entry(reference.clone()).or_insert_with(|| of_release(component, version, &reference));
        for advisory in used.advisories.iter().filter(|advisory| advisory.status != Exposed::NotAffected) {
            flaws.entry((&advisory.id, advisory.severity)).or_default().insert(reference.clone(), advisory.status);
        }
        needs.entry(&used.repository).or_default().insert(reference);
    }
    let components = census.repositories.iter().map(of_repository).chain(releases.into_values()).collect();
    let dependencies =
        needs.into_iter().map(|(name, needs)| json!({"ref": format!("repository/{name}"), "dependsOn": needs}));
    let notices = census.gaps.iter().chain(&census.notices).map(|notice| ("notice", notice.to_string()));
    let mut bom = document(
        [("complete", census.complete.to_string())].into_iter().chain(notices),
        components,
        dependencies.collect(),
    );
    bom["vulnerabilities"] = flaws
        .into_iter()
        .map(|((id, severity), affected)| {
            let affects = affected.into_iter().map(|(reference, status)| {
                let status = if status == Exposed::Affected { "affected" } else { "unknown" };
                let version = reference.rsplit('@').next().filter(|version| !version.is_empty());
                let versions = version.map_or_else(
                    || json!({"range": "vers:all/*", "status": status}),
                    |version| json!({"version": version, "status": status}),
                );
                json!({"ref": reference, "versions": [versions]})
            });
            json!({"id": id, "ratings": [{"severity": severity}], "affects": Value::from_iter(affects)})
        })
        .collect();
    bom
}

fn of_repository(repository: &Repository) -> Value {
    let problem = repository.problem.iter().map(|problem| ("problem", problem.to_string()));
    let properties = [("kind", "repository".to_owned()), ("status", repository.status.as_str().to_owned())]
        .into_iter()
        .chain(problem);
    let mut value = json!({
        "type": "application",
        "bom-ref": format!("repository/{}", repository.name),
        "name": repository.name,
        "properties": Value::from_iter(properties.map(property)),
    });
    repository.commit.iter().for_each(|commit| value["version"] = json!(commit));
    value
}

fn of_release(component: &Component, version: Option<&str>, reference: &str) -> Value {
    let (source, name) = component.source_and_name();
    let purl = package_url(source, name, version);
    let kind = match (source, &purl) {
        ("image", _) => "container",
        (_, Some(_)) => "library",
        (_, None) => "application",
    };
    let properties = [
        ("kind", component.kind.noun().to_owned()),
        ("id", component.id.to_string()),
        capabilities_property(&component.capabilities),
    ];
    let mut value = json!({"type": kind, "bom-ref": reference, "name": name, "properties": properties.map(property)});
    version.iter().for_each(|version| value["version"] = json!(version));
    purl.iter().for_each(|purl| value["purl"] = json!(purl));
    value
}
