//! Images, and what a container is given of its host.

use super::folder::{Breadth, FolderPath};
use crate::base::text::{Safe, Span, listed, path, reference};

#[derive(Clone)]
pub(crate) struct Image {
    /// Without tag, digest or the default registry.
    pub(crate) name: String,
    pub(crate) tag: Option<String>,
    pub(crate) has_digest: bool,
}

/// What a container is given of its host.
#[derive(Clone)]
pub(crate) struct Container {
    pub(crate) mounts: Vec<Mount>,
    /// The options that weaken the container, each as it may be shown.
    pub(crate) openings: Vec<(Opening, Safe, Span)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opening {
    /// What runs inside can take over the host.
    Escape,
    /// It shares a namespace with the host, or has no profile.
    Shared,
}

const ENGINE_SOCKETS: &[&str] = &[
    "docker.sock", "docker.sock.raw", "docker.raw.sock", "dockershim.sock", "podman.sock", "containerd.sock",
    "crio.sock", "docker_engine",
];

/// A folder or volume of the host that the container sees.
#[derive(Clone)]
pub(crate) struct Mount {
    pub(crate) source: String,
    pub(crate) target: String,
    pub(crate) is_writable: bool,
    pub(crate) span: Span,
}

impl Image {
    pub(super) fn parse(text: &str) -> Self {
        let (text, has_digest) = text.split_once('@').map_or((text, false), |(name, _)| (name, true));
        let after_references = reference::find(text)
            .iter()
            .rfind(|found| !text[..found.range.start].ends_with(':'))
            .map_or(0, |found| found.range.end);
        let last_part = text.rfind('/').map_or(0, |slash| slash + 1).max(after_references);
        let colon = text[last_part..].find(':').map(|colon| last_part + colon);
        let name = text[..colon.unwrap_or(text.len())].trim_start_matches("docker.io/").trim_start_matches("library/");
        Self { name: name.to_owned(), tag: colon.map(|colon| text[colon + 1..].to_owned()), has_digest }
    }

    /// Whether the name asks for whichever image is newest. A variable may hold a tag of its own.
    pub(crate) fn is_floating(&self) -> bool {
        let ends_in_variable =
            || reference::find(&self.name).last().is_some_and(|last| last.range.end == self.name.len());
        !self.has_digest && self.tag.as_deref().map_or_else(|| !ends_in_variable(), |tag| tag == "latest")
    }
}

impl Mount {
    /// The whole disk, the engine's socket, or the folder that holds it.
    pub(crate) fn gives_host(&self) -> bool {
        let folder = FolderPath::parse(&self.source);
        let holds_socket = ["/var/run", "/run"].iter().any(|run| folder == FolderPath::parse(run));
        holds_socket || listed(ENGINE_SOCKETS, path::file_name(&self.source)) || folder.breadth() == Some(Breadth::Disk)
    }

    /// `SOURCE:TARGET[:OPTIONS]` or `type=bind,source=…,target=…[,readonly]`.
    pub(super) fn parse(text: &str, span: Span) -> Self {
        let field = |names: &[&str]| {
            text.split(',')
                .find_map(|field| field.split_once('=').filter(|(name, _)| listed(names, name)).map(|(_, value)| value))
        };
        let (source, target, options) = match field(&["target", "dst", "destination"]) {
            Some(target) => (field(&["source", "src"]).unwrap_or_default(), target, text),
            None => {
                let parts = split_volume(text);
                let part = |index: usize| parts.get(index).copied().unwrap_or_default();
                (part(0), part(1), part(2))
            }
        };
        let is_writable =
            !options.split(',').any(|option| listed(&["ro", "readonly", "ro=true", "readonly=true"], option));
        Self { source: source.to_owned(), target: target.to_owned(), is_writable, span }
    }
}

/// Splits at the colons that belong to neither a drive nor a reference.
pub(super) fn split_volume(text: &str) -> Vec<&str> {
    let mut references = reference::find(text).into_iter().peekable();
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, _) in text.match_indices(':') {
        while references.next_if(|reference| reference.range.end <= at).is_some() {}
        let in_reference = references.peek().is_some_and(|reference| reference.range.contains(&at));
        let ends_drive = at == start + 1 && path::has_drive(&text[start..]);
        if !in_reference && !ends_drive {
            parts.push(&text[start..at]);
            start = at + 1;
        }
    }
    parts.push(&text[start..]);
    parts
}
