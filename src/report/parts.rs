//! What a server is made of, with package URLs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::model::Part;
use crate::client::Server;
use crate::launch::{Ecosystem, Image, Package, Step};
use crate::text::Safe;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b'/').remove(b':');

pub(super) fn of(server: &Server) -> Vec<Part> {
    let packages = server
        .packages()
        .filter(|(step, _)| step.word.is_certain())
        .filter_map(|(step, package)| of_package(step, package));
    let images = server.images().filter_map(|(step, image)| of_image(step, image));
    packages.chain(images).chain(server.addresses().map(|(address, _)| Part::Endpoint(address.shown.clone()))).collect()
}

fn part(kind: &str, name: &str, version: Option<&str>, qualifier: &str) -> Part {
    // Scrubbed before it is escaped, while a token still has its shape.
    let (name, version) = (Safe::harmless(name), version.map(Safe::harmless));
    let at = version
        .iter()
        .map(|version| format!("@{}", utf8_percent_encode(version.as_str(), ESCAPED)))
        .collect::<String>();
    let purl = Safe::harmless(&format!("pkg:{kind}/{}{at}{qualifier}", utf8_percent_encode(name.as_str(), ESCAPED)));
    Part::Package { name, version, purl, is_image: kind == "docker" }
}

fn of_package(step: &Step, package: &Package) -> Option<Part> {
    if package.source.as_ref().is_some_and(|source| source.is_on_forge) {
        let shown = step.word.shown();
        let (repository, revision) = shown
            .as_str()
            .split_once('@')
            .map_or((shown.as_str(), None), |(repository, revision)| (repository, Some(revision)));
        let on_github =
            repository.strip_prefix("github.com/").map(|name| part("github", &name.to_lowercase(), revision, ""));
        return on_github.or_else(|| Some(part("generic", repository, revision, "")));
    }
    let kind = match package.ecosystem {
        Ecosystem::Go => "golang",
        other => other.as_str(),
    };
    // A Go module's version keeps its `v` in a package URL.
    let version = package.release().and(package.version.as_deref()).filter(|_| package.ecosystem == Ecosystem::Go);
    package.is_from_registry().then(|| part(kind, &package.name, version.or(package.release()), ""))
}

fn of_image(step: &Step, image: &Image) -> Option<Part> {
    let is_plain = step.word.is_certain()
        && step.word.shown().as_str() == &*step.word.text
        && !image.name.contains(['$', '%', '{']);
    let (host, name) =
        image.name.split_once('/').filter(|(host, _)| host.contains(['.', ':'])).unwrap_or(("", &image.name));
    let qualifier =
        if host.is_empty() { String::new() } else { format!("?repository_url={}", utf8_percent_encode(host, ESCAPED)) };
    let digest = step.word.text.split_once('@').map(|(_, digest)| digest);
    is_plain.then(|| part("docker", name, digest.or(image.tag.as_deref()), &qualifier))
}
