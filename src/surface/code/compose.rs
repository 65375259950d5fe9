//! What a Compose file says of a service.

use super::excerpt::{Excerpt, use_of};
use crate::base::text::{Digest, Spanned};
use crate::command::UseKind;
use crate::source::document::Node;

/// An empty `name` stands for all services. `file` is this file's own name.
pub(super) fn service(root: &Node, file: &str, name: &str) -> Option<Excerpt> {
    let services = root.all("services").flat_map(Node::members);
    let services: Vec<_> = services.filter(|service| name.is_empty() || *service.key.text == *name).collect();
    let of_files = |file: &str, service| use_of(UseKind::Service { files: vec![file.to_owned()] }, service);
    let mut excerpt = Excerpt::default();
    let included = root.all("include").flat_map(Node::scalars);
    excerpt.uses.extend(included.map(|other| of_files(&other.text, Spanned::new(name, other.span))));
    for service in services.iter().map(|service| &service.value) {
        let needed = service.all("depends_on").flat_map(|needs| {
            let by_key = needs.members().iter().map(|member| member.key.clone());
            by_key.chain(needs.items().iter().filter_map(Node::scalar))
        });
        excerpt.uses.extend(needed.map(|other| of_files(file, other)));
        excerpt.uses.extend(service.all("extends").filter_map(|base| {
            let other = base.get("file").and_then(Node::as_str).unwrap_or(file);
            Some(of_files(other, base.text("service").or_else(|| base.scalar())?))
        }));
        let settings = service.all("env_file").flat_map(Node::scalars).chain(service.get("build").and_then(dockerfile));
        excerpt.uses.extend(settings.map(|file| use_of(UseKind::File, file)));
        excerpt.uses.extend(service.all("volumes").flat_map(Node::items).filter_map(|volume| {
            let short = || volume.as_str()?.split(':').next().zip(volume.as_str()?.split(':').nth(1));
            let (source, target) =
                short().or_else(|| volume.get("source")?.as_str().zip(volume.get("target")?.as_str()))?;
            Some(use_of(UseKind::Mount { target: target.to_owned() }, Spanned::new(source, volume.span)))
        }));
        excerpt.uses.extend(service.text("working_dir").map(|folder| use_of(UseKind::Folder, folder)));
        let parts: Vec<&Node> = ["entrypoint", "command"].iter().filter_map(|key| service.get(key)).collect();
        let line = parts.iter().map(|part| command_line(part)).collect::<Vec<_>>().join(" ");
        excerpt.commands.extend(parts.last().map(|last| Spanned::new(line, last.span)));
    }
    excerpt.content = Digest::of_parts(services.iter().map(|service| service.value.digest()));
    (!services.is_empty() || !excerpt.uses.is_empty()).then_some(excerpt)
}

fn dockerfile(build: &Node) -> Option<Spanned> {
    let context = build.as_str().or_else(|| build.get("context")?.as_str()).unwrap_or(".");
    let file = build.get("dockerfile").map_or(Some("Dockerfile"), Node::as_str)?;
    Some(Spanned::new(format!("{context}/{file}"), build.span))
}

fn command_line(part: &Node) -> String {
    let joined = || shlex::try_join(part.items().iter().filter_map(Node::as_str)).unwrap_or_default();
    part.as_str().map_or_else(joined, str::to_owned).replace("$$", "$")
}
