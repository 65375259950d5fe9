//! Follows `docker run` and its kin to the image, and to what the container is given of its host.

use super::{Analyser, Call, Next};
use crate::base::secret;
use crate::base::text::{Safe, Span, listed};
use crate::command::container::{Container, Image, Mount, Opening};
use crate::command::options::Place;
use crate::command::{Action, Role, UseKind, Word, programs};

const DANGEROUS_CAPABILITIES: &[&str] =
    &["all", "sys_admin", "sys_module", "sys_ptrace", "sys_rawio", "sys_boot", "dac_read_search", "bpf"];

pub(super) fn follow(analyser: &mut Analyser<'_>, mut call: Call<'_>, place: Place) -> Next {
    let image = Image::parse(&call.words[place.index].text);
    read_options(analyser, &mut call, place);
    let shown = secret::mask_path(&call.words[place.index].text);
    call.name(place, &shown, &image.name);
    analyser.step(&call.program, &call.words[place.index], Action::Image(image));

    // What follows the image is the container's own command line.
    let entrypoint = call.scan.values(&["--entrypoint"]).last().map(|value| value.word(call.words).program());
    let first_argument = call.words.get(place.index + 1).map(Word::program);
    match (entrypoint, first_argument) {
        (Some(program), _) if programs::is_launcher(&program) => Next::As(place.index, program),
        (None, Some(program)) if programs::is_launcher(&program) && program != "start" => Next::At(place.index + 1),
        _ => {
            let entrypoint = call.scan.values(&["--entrypoint"]).last().map(|value| value.word(call.words));
            if let Some(program) = entrypoint.or_else(|| call.words.get(place.index + 1).cloned()) {
                analyser.note_use(UseKind::Program, program.text, program.span);
            }
            Next::Done(None)
        }
    }
}

/// What the options before the image, the service or the container at `place` give it of the host.
pub(super) fn read_options(analyser: &mut Analyser<'_>, call: &mut Call<'_>, place: Place) {
    let mut mounts = Vec::new();
    for value in call.scan.values(&["-v", "--volume", "--mount"]) {
        let word = value.word(call.words);
        mounts.push(Mount::parse(&word.text, word.span));
        let Mount { source, target, .. } = Mount::parse(&analyser.value(&word), word.span);
        analyser.note_use(UseKind::Mount { target }, source.into(), word.span);
        call.words[value.index].role = Role::Mount;
        if value.start == 0 {
            call.words[value.index - 1].role = Role::Mount;
        }
    }
    for value in call.scan.values(&["-w", "--workdir"]) {
        let word = value.word(call.words);
        analyser.note_use(UseKind::Folder, word.text, word.span);
    }
    for value in call.scan.values(&["-e", "--env"]).into_iter().filter(|value| value.start == 0) {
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
            "--privileged" | "--use-api-socket" if !listed(&["false", "f", "0"], &value) => (Opening::Escape, ""),
            "--cap-add" => (Opening::Escape, value.split(',').find(is_dangerous)?),
            "--network" | "--net" | "--pid" | "--ipc" | "--userns" | "--uts" | "--cgroupns"
                if listed(&["host", "name=host"], &value) =>
            {
                (Opening::Shared, "host")
            }
            "--security-opt" if value.ends_with("unconfined") => (Opening::Shared, "unconfined"),
            "--security-opt" if listed(&["label=disable", "label:disable"], &value) => {
                (Opening::Shared, "label=disable")
            }
            _ => return None,
        };
        Some((opening, Safe::name(format!("{} {detail}", given.name).trim_end()), word.span))
    });
    let of_mounts = mounts
        .iter()
        .filter(|mount| mount.gives_host())
        .map(|mount| (Opening::Escape, secret::mask_path(&mount.source), mount.span));
    of_options.chain(of_mounts).collect()
}
