//! Puts `mcplatch proxy` in front of a server's command, and takes it away.
//!
//! The command is moved as it is written, with its own quotes, so that unwrapping gives back the very bytes.

use std::ops::Range;

use super::Rewrite;
use super::layout::Splice;
use super::places::Places;
use crate::base::Sorting as _;
use crate::base::text::{Message, replace_ranges};
use crate::model::{Config, Inventory, Item, Slot};
use crate::source::document::{Member, Node, Syntax, Value};
use crate::surface::read_edited;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wrapping {
    Enforcing,
    Watching,
    Off,
}

const PROGRAM: &str = "mcplatch";
const UNSAFE: &str = "the way it is written does not allow a safe edit";

/// A server, and why it stays as it is if it does.
type Outcome<'a> = (&'a Item, Result<(), Message>);

/// What becomes of each of `servers` that is not yet as it should be, and the file's new text.
pub(crate) fn rewrap<'a>(
    inventory: &Inventory,
    config: &Config,
    servers: impl Iterator<Item = &'a Item>,
    wrapping: Wrapping,
) -> (Vec<Outcome<'a>>, Option<Rewrite>) {
    let is_due = |server: &&Item| server.facts.proxy_words.is_empty() != (wrapping == Wrapping::Off);
    let (mut outcomes, mut splices) = (Vec::new(), Vec::new());
    for server in servers.filter(is_due) {
        let own = obstacle(inventory, config, server, wrapping)
            .map_or_else(|| edit(config, server, wrapping).ok_or(UNSAFE), Err);
        outcomes.push((server, own.map(|own| splices.extend(own)).map_err(Message::from)));
    }
    splices.order_by_key(|(range, _): &Edit| (range.start, range.end));
    let edited = Vec::from_iter(outcomes.iter().filter(|(_, outcome)| outcome.is_ok()).map(|(server, _)| *server));
    let text = splices
        .windows(2)
        .all(|pair| pair[0].0.end <= pair[1].0.start)
        .then(|| replace_ranges(&config.file.text, splices.iter().cloned()));
    let Some(text) = text.filter(|text| !edited.is_empty() && holds(config, text, &edited, wrapping)) else {
        outcomes
            .iter_mut()
            .filter(|(_, outcome)| outcome.is_ok())
            .for_each(|(_, outcome)| *outcome = Err(UNSAFE.into()));
        return (outcomes, None);
    };
    let splices = splices.into_iter().map(|(range, text)| Splice { range, text, copies_file: true }).collect();
    (outcomes, Some(Rewrite { splices, text }))
}

fn obstacle(inventory: &Inventory, config: &Config, server: &Item, wrapping: Wrapping) -> Option<&'static str> {
    let inherits_from = |item: &Item| item.facts.filled.as_ref().and_then(|filled| filled.inherits_from.clone());
    let is_heir = |(_, other): (&Config, &Item)| {
        other.key() == server.key() && inherits_from(other).as_ref() == Some(&config.file.path)
    };
    let spec = config.client.map(|client| client.spec());
    Some(match server.transport() {
        _ if inherits_from(server).is_some()
            || (spec.is_some_and(|spec| spec.merges_entries) && inventory.servers().any(is_heir)) =>
        {
            "its client merges it with an entry in another file, whose `args` would replace the proxy's"
        }
        _ if wrapping == Wrapping::Off => return None,
        _ if spec.is_some_and(|spec| spec.runs_in_ci || spec.is_for_other_machines) => {
            "it is started on other people's machines, which may lack mcplatch"
        }
        "stdio" => return None,
        "unknown" => "it has no command",
        _ => {
            "no client starts a proxy for a URL. Launch it through a bridge such as `mcp-remote`, or run `mcplatch proxy --target`"
        }
    })
}

/// Whether `text` launches the same servers as before, with the proxy around the `edited` ones or gone from them.
fn holds(config: &Config, text: &str, edited: &[&Item], wrapping: Wrapping) -> bool {
    let summary = |text: &str, has_proxy: &dyn Fn(&Item) -> bool| {
        let read = read_edited(config, text).filter(Config::is_read)?;
        Some(Vec::from_iter(
            read.servers()
                .map(|server| (server.name.text.clone(), server.fingerprint(), server.flaws.len(), has_proxy(server))),
        ))
    };
    let has_proxy = |server: &Item| !server.facts.proxy_words.is_empty();
    let edited: std::collections::HashSet<_> = edited.iter().map(|server| server.key()).collect();
    let is_to_have =
        |server: &Item| if edited.contains(&server.key()) { wrapping != Wrapping::Off } else { has_proxy(server) };
    summary(text, &has_proxy).is_some_and(|after| Some(after) == summary(&config.file.text, &is_to_have))
}

type Edit = (Range<usize>, String);

fn edit(config: &Config, server: &Item, wrapping: Wrapping) -> Option<Vec<Edit>> {
    let sole = |slot| {
        let mut fields =
            server.fields_in(slot).map(|field| Member { key: field.key.clone(), value: field.value.clone() });
        let first = fields.next();
        fields.next().is_none().then_some(first)
    };
    let (command, arguments) = (sole(Slot::Command)??, sole(Slot::Arguments)?);
    let launch = Written {
        places: Places { text: &config.file.text, syntax: config.syntax? },
        entry: server.entries.first()?,
        command,
        arguments,
    };
    if wrapping == Wrapping::Off {
        return launch.unwrapped(server.facts.proxy_words.len());
    }
    // The proxy starts a program, and would not split a command that holds its own arguments.
    let is_one_program = launch.command.value.as_str().is_none_or(|program| {
        server.facts.launches.first().and_then(|own| own.words.first()).is_some_and(|word| *word.written == *program)
    });
    let name = &*server.name.text;
    let is_plain_name =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || " ._-/@".contains(c));
    (is_one_program && is_plain_name).then(|| launch.wrapped(name, wrapping))?
}

/// A launch as its file has it.
struct Written<'a> {
    places: Places<'a>,
    entry: &'a Node,
    command: Member,
    arguments: Option<Member>,
}

impl Written<'_> {
    fn raw(&self, node: &Node) -> &str {
        &self.places.text[node.span.start..node.span.end]
    }

    fn wrapped(&self, name: &str, wrapping: Wrapping) -> Option<Vec<Edit>> {
        let command = &self.command.value;
        let is_list = matches!(command.value, Value::List(_));
        // The name is joined to its option where the entry had no `args`, which tells `unwrap` to take that key away again.
        let named = if self.arguments.is_some() || is_list {
            vec!["--server-name".to_owned(), name.to_owned()]
        } else {
            vec![format!("--server-name={name}")]
        };
        let front =
            [is_list.then_some(PROGRAM), Some("proxy"), (wrapping == Wrapping::Enforcing).then_some("--enforce")];
        let words = front.into_iter().flatten().chain(named.iter().map(String::as_str)).chain(["--"]);
        let mut words: Vec<String> = words.map(|word| format!("\"{word}\"")).collect();
        if is_list {
            return Some(vec![self.prepended(command, &words)?]);
        }
        words.push(self.raw(command).to_owned());
        let list = match &self.arguments {
            Some(arguments) => self.prepended(&arguments.value, &words)?,
            None => self.added(&words),
        };
        Some(vec![(command.span.start..command.span.end, format!("\"{PROGRAM}\"")), list])
    }

    fn prepended(&self, list: &Node, words: &[String]) -> Option<Edit> {
        matches!(list.value, Value::List(_)).then_some(())?;
        let Some(first) = list.items().first().map(|first| first.span.start) else {
            return Some((list.span.start + 1..list.span.start + 1, words.join(", ")));
        };
        let (lead, line_end) = (self.places.lead(first), self.places.line_end());
        let separator = match self.places.is_flow(list) {
            true if lead.trim().is_empty() => format!(",{line_end}{lead}"),
            true => ", ".to_owned(),
            false => format!("{line_end}{lead}"),
        };
        Some((first..first, words.join(&separator) + &separator))
    }

    /// `args`, right after the command.
    fn added(&self, words: &[String]) -> Edit {
        let Places { text, syntax } = self.places;
        let key = match syntax {
            Syntax::Json => "\"args\":",
            Syntax::Toml => "args =",
            _ => "args:",
        };
        let (pair, end) = (format!("{key} [{}]", words.join(", ")), self.command.value.span.end);
        let (lead, line_end) = (self.places.lead(self.command.key.span.start), self.places.line_end());
        if syntax == Syntax::Json || self.places.is_flow(self.entry) {
            return (
                end..end,
                if lead.trim().is_empty() { format!(",{line_end}{lead}{pair}") } else { format!(", {pair}") },
            );
        }
        // TOML's lead may be dotted keys, and YAML's a dash.
        let lead = if syntax == Syntax::Toml { lead.to_owned() } else { " ".repeat(lead.len()) };
        let at = text[end..].find(['\r', '\n']).map_or(text.len(), |offset| end + offset);
        (at..at, format!("{line_end}{lead}{pair}"))
    }

    /// `count` is that of the proxy's own words before `--`.
    fn unwrapped(&self, count: usize) -> Option<Vec<Edit>> {
        let command = &self.command.value;
        if let [first, rest @ ..] = command.items() {
            return Some(vec![(first.span.start..rest.get(count + 1)?.span.start, String::new())]);
        }
        let arguments = self.arguments.as_ref()?;
        let items = arguments.value.items();
        let (first, program) = (items.first()?.span.start, items.get(count + 1)?);
        let was_added =
            items[..count].iter().any(|word| word.as_str().is_some_and(|word| word.starts_with("--server-name=")));
        let removed = match items.get(count + 2) {
            Some(next) => first..next.span.start,
            None => self.whole_key(arguments).filter(|_| was_added).unwrap_or(first..program.span.end),
        };
        Some(vec![(command.span.start..command.span.end, self.raw(program).to_owned()), (removed, String::new())])
    }

    /// What [`Self::added`] would have added, if `arguments` still stands there.
    fn whole_key(&self, arguments: &Member) -> Option<Range<usize>> {
        let start = self.added(&[]).0.start;
        let gap = self.places.text.get(start..arguments.key.span.start)?.trim_start_matches(',').trim();
        (gap.is_empty() || gap == self.places.lead(self.command.key.span.start).trim())
            .then(|| start..self.places.end(&arguments.value))
    }
}
