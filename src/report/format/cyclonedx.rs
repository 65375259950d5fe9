//! CycloneDX 1.6. Each server is a component, and depends on the packages and images that it runs and the services that it reaches.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::base::Sorting as _;
use crate::model::Capability;
use crate::report::model::Part;
use crate::report::{Report, Server};

pub(super) fn bom(report: &Report) -> Value {
    let (mut packages, mut services) = (BTreeMap::new(), BTreeMap::new());
    let (mut components, mut dependencies) = (Vec::new(), Vec::new());
    let mut servers: Vec<&Server> = report.servers.iter().collect();
    servers.order_by_key(|server| (&server.file, &server.scope, &server.name));
    for (index, server) in servers.into_iter().enumerate() {
        let reference = format!("server:{}", index + 1);
        let mut needs = BTreeSet::new();
        for part in &server.parts {
            needs.insert(match part {
                Part::Package { name, version, purl, is_image } => {
                    let mut component = json!({"type": if *is_image { "container" } else { "library" }, "bom-ref": purl, "name": name, "purl": purl});
                    version.iter().for_each(|version| component["version"] = json!(version.clone().shortened(1000)));
                    packages.insert(purl, component);
                    purl.to_string()
                }
                Part::Endpoint(shown) => {
                    let origin = shown.as_str().trim_end_matches("/…");
                    let mut service = json!({"bom-ref": format!("service:{origin}"), "name": origin});
                    if url::Url::parse(origin).is_ok() && !origin.contains(['$', '{', '*']) {
                        service["endpoints"] = json!([origin]);
                    }
                    services.insert(origin, service);
                    format!("service:{origin}")
                }
            });
        }
        let values = [
            ("file", server.file.to_string()),
            ("transport", server.transport.to_owned()),
            ("runs", server.runs.to_string()),
            ("fingerprint", server.fingerprint.clone()),
            ("grade", server.grade.to_string()),
        ];
        let optional = [("scope", &server.scope), ("package", &server.package), ("version", &server.version)];
        let optional = optional.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?.to_string())));
        let properties = values.into_iter().chain(optional).chain([capabilities_property(&server.capabilities)]);
        components.push(json!({"type": "application", "bom-ref": reference, "name": server.name, "properties": properties.map(property).collect::<Vec<_>>()}));
        dependencies.push(json!({"ref": reference, "dependsOn": needs}));
    }
    components.extend(packages.into_values());
    let notices = report.notices.iter().map(|notice| ("notice", notice.to_string()));
    let unread = report
        .files
        .iter()
        .filter(|file| file.status == crate::report::FileStatus::Unreadable)
        .map(|file| ("unreadable-config", file.path.to_string()));
    let properties = [("complete", report.complete.to_string())].into_iter().chain(unread).chain(notices);
    let mut bom = document(properties, components, dependencies);
    bom["services"] = services.into_values().collect();
    bom
}

/// `properties` are those of the whole document.
pub(crate) fn document(
    properties: impl Iterator<Item = (&'static str, String)>,
    components: Vec<Value>,
    dependencies: Vec<Value>,
) -> Value {
    let tool = json!({"type": "application", "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
    let mut bom = json!({
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {"tools": {"components": [tool]}, "properties": Value::from_iter(properties.map(property))},
    });
    (bom["components"], bom["dependencies"]) = (components.into(), dependencies.into());
    bom
}

pub(crate) fn capabilities_property(capabilities: &[Capability]) -> (&'static str, String) {
    ("capabilities", Vec::from_iter(capabilities.iter().map(|capability| capability.as_str())).join(" "))
}

pub(crate) fn property((name, value): (&str, String)) -> Value {
    json!({"name": format!("mcplatch:{name}"), "value": value})
}
