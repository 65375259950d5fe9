//! What a server is made of, with package URLs.

use packageurl::PackageUrl;

use super::model::Part;
use crate::base::text::Safe;
use crate::command::{Ecosystem, Image, Package, Step};
use crate::model::Item;

pub(super) fn of(server: &Item) -> Vec<Part> {
    let packages = server
        .facts
        .packages()
        .filter(|(step, _)| step.word.is_certain())
        .filter_map(|(_, package)| of_package(package));
    let images = server.facts.images().filter_map(|(step, image)| of_image(step, image));
    packages
        .chain(images)
        .chain(server.facts.addresses().map(|(address, _)| Part::Endpoint(address.shown.clone())))
        .collect()
}

/// The package URL of a component, if its kind has one.
pub(crate) fn package_url(kind: &str, name: &str, version: Option<&str>) -> Option<Safe> {
    let part = match (kind, name.split_once('/')) {
        ("image", _) => image_part(name, version),
        ("git", Some(("github.com", path))) => part("github", &path.to_lowercase(), version, None),
        ("go", _) => part("golang", name, version.map(|version| format!("v{version}")).as_deref(), None),
        _ => part(["npm", "pypi", "nuget", "jsr"].into_iter().find(|known| *known == kind)?, name, version, None),
    };
    if let Some(Part::Package { purl, .. }) = part { Some(purl) } else { None }
}

/// `registry` is the host of an image that is not on Docker Hub.
fn part(kind: &'static str, name: &str, version: Option<&str>, registry: Option<&str>) -> Option<Part> {
    // Tokens are masked before the URL is escaped, while they still have their shape.
    let (name, version) = (Safe::name(name), version.map(Safe::version));
    let (namespace, own_name) = name.as_str().rsplit_once('/').unwrap_or(("", name.as_str()));
    let mut purl = PackageUrl::new(kind, own_name).ok()?;
    if !namespace.is_empty() {
        purl.with_namespace(namespace).ok()?;
    }
    if let Some(version) = &version {
        purl.with_version(version.as_str()).ok()?;
    }
    if let Some(host) = registry {
        purl.add_qualifier("repository_url", host).ok()?;
    }
    let purl = Safe::masked(&purl.to_string());
    Some(Part::Package { name, version, purl, is_image: kind == "docker" })
}

fn of_package(package: &Package) -> Option<Part> {
    if let Some(source) = &package.source
        && let Some(repository) = &source.on_forge
    {
        let revision = repository.revision.as_deref();
        return match source.address.host.as_str() {
            "github.com" => part("github", &repository.path.to_lowercase(), revision, None),
            host => part("generic", &format!("{host}/{}", repository.path), revision, None),
        };
    }
    let kind = match package.ecosystem {
        Ecosystem::Go => "golang",
        other => other.as_str(),
    };
    // A Go module's version keeps its `v` in a package URL.
    let version = package.release().and(package.version.as_deref()).filter(|_| package.ecosystem == Ecosystem::Go);
    package.is_from_registry().then(|| part(kind, &package.name, version.or(package.release()), None))?
}

fn of_image(step: &Step, image: &Image) -> Option<Part> {
    let is_plain = step.word.is_certain()
        && step.word.shown().as_str() == &*step.word.text
        && !image.name.contains(['$', '%', '{']);
    let digest = step.word.text.split_once('@').map(|(_, digest)| digest);
    is_plain.then(|| image_part(&image.name, digest.or(image.tag.as_deref())))?
}

fn image_part(name: &str, version: Option<&str>) -> Option<Part> {
    let with_host = name.split_once('/').filter(|(host, _)| host.contains(['.', ':']));
    let (host, name) = with_host.map_or((None, name), |(host, name)| (Some(host), name));
    part("docker", name, version, host)
}
