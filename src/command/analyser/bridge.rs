//! Programs that relay a client to a server that it cannot reach by itself.

use super::{Analyser, Next};
use crate::base::address::{Address, UrlParts};
use crate::base::text::{Safe, listed, reference};
use crate::command::options::Place;
use crate::command::{Action, Word};

const URL_OPTIONS: &[&str] = &["--sse", "--streamableHttp", "--url", "--remote"];
/// Their URLs are about the bridge itself.
const OTHER_URL_OPTIONS: &[&str] = &["--baseUrl", "--cors", "--allow-origin", "--resource", "--token-url"];
/// Gives the command line of a local server for the bridge to start.
const COMMAND_OPTION: &[&str] = &["--stdio"];

pub(super) fn has_target(arguments: &[Word]) -> bool {
    server_url(arguments).is_some() || local_command(arguments).is_some()
}

/// The bridge's arguments are `words[start..]`.
pub(super) fn follow(analyser: &mut Analyser<'_>, bridge: &Safe, words: &mut [Word], start: usize) -> Next {
    let arguments = &mut words[start..];
    if let Some(place) = server_url(arguments) {
        let word = place.word(arguments);
        arguments[place.index].is_concealed |= place.start == 0;
        analyser.step(bridge, &word, Action::Bridge(Address::read(&word.written)));
    }
    if let Some(place) = local_command(arguments) {
        analyser.script_at(arguments, place, bridge, None);
    }
    Next::Arguments(start)
}

fn server_url(arguments: &[Word]) -> Option<Place> {
    let is_url = |text: &str| UrlParts::split(text.trim()).is_some();
    let named = option_value(arguments, URL_OPTIONS).filter(|place| {
        let text = &arguments[place.index].text[place.start..];
        is_url(text) || reference::leading(text).is_some()
    });
    let first_url = || {
        let is_about_bridge = |index: usize| index > 0 && listed(OTHER_URL_OPTIONS, &arguments[index - 1].text);
        (0..arguments.len()).find(|&index| is_url(&arguments[index].text) && !is_about_bridge(index))
    };
    let first_variable = || arguments.first().and_then(|word| reference::leading(&word.text)).map(|_| 0);
    named.or_else(|| first_url().or_else(first_variable).map(Place::whole))
}

fn local_command(arguments: &[Word]) -> Option<Place> {
    option_value(arguments, COMMAND_OPTION)
}

fn option_value(arguments: &[Word], names: &[&str]) -> Option<Place> {
    arguments.iter().enumerate().find_map(|(index, word)| match word.text.split_once('=') {
        Some((name, _)) => listed(names, name).then_some(Place { index, start: name.len() + 1 }),
        None => (listed(names, &word.text) && index + 1 < arguments.len()).then_some(Place::whole(index + 1)),
    })
}
