//! `docker run` and its kin.

use super::analyser::{Analyser, Next};
use super::options::Place;
use super::tool::Call;
use super::{Action, Breadth, FolderPath, Role, tools};
use crate::secret;
use crate::text::{Safe, Span, listed, path, reference};

pub(crate) struct Image {
    /// Without tag, digest or the default registry.
    pub(crate) name: String,
    pub(crate) tag: Option<String>,
    pub(crate) has_digest: bool,
}

/// What a container is given of its host.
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

const DANGEROUS_CAPABILITIES: &str = "all sys_admin sys_module sys_ptrace sys_rawio sys_boot dac_read_search bpf";
const ENGINE_SOCKETS: &str =
    "docker.sock docker.sock.raw docker.raw.sock dockershim.sock podman.sock containerd.sock crio.sock docker_engine";

/// A folder or volume of the host that the container sees.
pub(crate) struct Mount {
    pub(crate) source: String,
    pub(crate) target: String,
    pub(crate) is_writable: bool,
    pub(crate) span: Span,
}

impl Image {
    fn parse(text: &str) -> Self {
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

pub(super) fn follow(analyser: &mut Analyser<'_>, mut call: Call<'_>, place: Place) -> Next {
    let image = Image::parse(&call.words[place.index].text);
    read_options(analyser, &mut call, place);
    let shown = secret::mask_path(&call.words[place.index].text);
    call.name(place, &shown, &image.name);
    analyser.step(&call.program, &call.words[place.index], Action::Image(image));

    // What follows the image is the container's own command line.
    let entrypoint = call.scan.values("--entrypoint").last().map(|value| value.word(call.words).program());
    let first_argument = call.words.get(place.index + 1).map(super::Word::program);
    match (entrypoint, first_argument) {
        (Some(program), _) if tools::is_launcher(&program) => Next::As(place.index, program),
        (None, Some(program)) if tools::is_launcher(&program) && program != "start" => Next::At(place.index + 1),
        _ => Next::Done(None),
    }
}

/// What the options before the image, the service or the container at `place` give it of the host.
pub(super) fn read_options(analyser: &mut Analyser<'_>, call: &mut Call<'_>, place: Place) {
    let mut mounts = Vec::new();
    for value in call.scan.values("-v --volume --mount") {
        let word = value.word(call.words);
        mounts.push(Mount::parse(&word.text, word.span));
        call.words[value.index].role = Role::Mount;
        if value.start == 0 {
            call.words[value.index - 1].role = Role::Mount;
        }
    }
    for value in call.scan.values("-e --env").into_iter().filter(|value| value.start == 0) {
        call.words[value.index].role = Role::Variable;
    }
    if call.words[place.index - 1].role == Role::Variable {
        call.words[place.index].conceal_if_random();
    }
    analyser.containers.push(Container { openings: openings(call, &mounts), mounts });
}

fn openings(call: &Call<'_>, mounts: &[Mount]) -> Vec<(Opening, Safe, Span)> {
    let of_options = call.scan.given.iter().filter_map(|given| {
        let word = given.value.map_or_else(|| call.words[given.at].clone(), |value| value.word(call.words));
        let value = given.value.map(|_| word.text.to_ascii_lowercase()).unwrap_or_default();
        let is_dangerous = |name: &&str| listed(DANGEROUS_CAPABILITIES, name.trim().trim_start_matches("cap_"));
        let (opening, detail) = match given.name.as_str() {
            "--privileged" | "--use-api-socket" if !listed("false f 0", &value) => (Opening::Escape, ""),
            "--cap-add" => (Opening::Escape, value.split(',').find(is_dangerous)?),
            "--network" | "--net" | "--pid" | "--ipc" | "--userns" | "--uts" | "--cgroupns"
                if listed("host name=host", &value) =>
            {
                (Opening::Shared, "host")
            }
            "--security-opt" if value.ends_with("unconfined") => (Opening::Shared, "unconfined"),
            "--security-opt" if listed("label=disable label:disable", &value) => (Opening::Shared, "label=disable"),
            _ => return None,
        };
        Some((opening, Safe::harmless(format!("{} {detail}", given.name).trim_end()), word.span))
    });
    let of_mounts = mounts
        .iter()
        .filter(|mount| mount.gives_host())
        .map(|mount| (Opening::Escape, secret::mask_path(&mount.source), mount.span));
    of_options.chain(of_mounts).collect()
}

impl Mount {
    /// The whole disk, the engine's socket, or the folder that holds it.
    pub(crate) fn gives_host(&self) -> bool {
        let folder = FolderPath::parse(&self.source);
        let holds_socket = ["/var/run", "/run"].iter().any(|run| folder == FolderPath::parse(run));
        holds_socket || listed(ENGINE_SOCKETS, path::file_name(&self.source)) || folder.breadth() == Some(Breadth::Disk)
    }

    /// `SOURCE:TARGET[:OPTIONS]` or `type=bind,source=…,target=…[,readonly]`.
    fn parse(text: &str, span: Span) -> Self {
        let field = |names: &str| {
            text.split(',')
                .find_map(|field| field.split_once('=').filter(|(name, _)| listed(names, name)).map(|(_, value)| value))
        };
        let (source, target, options) = match field("target dst destination") {
            Some(target) => (field("source src").unwrap_or_default(), target, text),
            None => {
                let parts = split_volume(text);
                let part = |index: usize| parts.get(index).copied().unwrap_or_default();
                (part(0), part(1), part(2))
            }
        };
        let is_writable = !options.split(',').any(|option| listed("ro readonly ro=true readonly=true", option));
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
