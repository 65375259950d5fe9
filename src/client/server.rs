use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use super::{Field, Flaw, Slot};
use crate::address::Address;
use crate::document::{Node, Value};
use crate::launch::{Action, Container, Image, Launch, Package, Role, Step, Variable, flatten, is_bridge, is_launcher};
use crate::secret;
use crate::text::{Digest, Hasher, Safe, Span, Spanned, listed, path, reference};

/// All that a file says under one server name, in every copy of it.
pub(crate) struct Server {
    pub(crate) name: Spanned,
    /// The project or plugin that it belongs to, in a file that has several.
    pub(crate) scope: Option<Spanned>,
    /// The key that holds each copy, such as `mcpServers`.
    pub(crate) stands_under: Vec<Arc<str>>,
    pub(crate) fields: Vec<Field>,
    /// Several if keys are repeated, or if the launch differs by system.
    pub(crate) launches: Vec<Launch>,
    /// Commands that the client runs on the server's behalf.
    pub(crate) helpers: Vec<Launch>,
    pub(crate) urls: Vec<(Address, Span)>,
    /// What stands between `mcplatch` and `--`, where that wraps the launch.
    pub(crate) proxy_words: Vec<Spanned>,
    /// The files of the repository that a launch runs: each as it is written there, and its content.
    pub(crate) scripts: Vec<(Spanned, Digest)>,
    /// In bytes.
    pub(crate) largest_script: usize,
    pub(crate) flaws: Vec<Flaw>,
    pub(super) entries: Vec<Node>,
    pub(super) endpoints: std::sync::OnceLock<Vec<super::Endpoint>>,
    /// Waiting for `finish`, which runs on several threads.
    pub(super) unread_entries: Vec<Node>,
    /// Waiting for `finish`, when the environment is known.
    pub(super) command_lines: Vec<CommandLine>,
}

pub(super) struct CommandLine {
    pub(super) command: Spanned,
    pub(super) arguments: Vec<Spanned>,
}

impl CommandLine {
    /// Takes `mcplatch proxy … --` off its front, and gives what stood between. A `./mcplatch` is the repository's, and stays.
    fn unwrap_proxy(&mut self) -> Vec<Spanned> {
        let program = &*self.command.text;
        let name = path::file_name(program);
        let is_installed = name == program || program.starts_with(['/', '~']) || path::has_drive(program);
        let is_proxy = is_installed
            && listed("mcplatch mcplatch.exe", name)
            && self.arguments.first().is_some_and(|first| &*first.text == "proxy");
        let is_plain = |word: &&Spanned| {
            !word.text.contains(['$', '`'])
                || reference::find(&word.text).len() == word.text.matches('$').count() && !word.text.contains('`')
        };
        let end = self.arguments.iter().take_while(is_plain).position(|word| &*word.text == "--");
        let is_whole = |end: &usize| end + 1 < self.arguments.len() && are_proxy_options(&self.arguments[1..*end]);
        let Some(end) = end.filter(|end| is_proxy && is_whole(end)) else { return Vec::new() };
        let mut front: Vec<Spanned> = self.arguments.drain(..end + 2).collect();
        self.command = front.swap_remove(end + 1);
        front.drain(..end).collect()
    }
}

/// Any other word is judged and masked as a program's arguments are.
fn are_proxy_options(words: &[Spanned]) -> bool {
    let mut words = words.iter().map(|word| &*word.text);
    while let Some(word) = words.next() {
        let (name, has_value) = word.split_once('=').map_or((word, false), |(name, _)| (name, true));
        let is_known = word == "--enforce"
            || (listed("--log --policy --lock --server-name --client-id", name)
                && (has_value || words.next().is_some()));
        if !is_known {
            return false;
        }
    }
    true
}

impl Server {
    pub(crate) fn new(name: Spanned, scope: Option<Spanned>) -> Self {
        Self {
            name,
            scope,
            stands_under: Vec::with_capacity(1),
            fields: Vec::new(),
            launches: Vec::with_capacity(1),
            helpers: Vec::new(),
            urls: Vec::new(),
            proxy_words: Vec::new(),
            scripts: Vec::new(),
            largest_script: 0,
            flaws: Vec::new(),
            entries: Vec::with_capacity(1),
            endpoints: std::sync::OnceLock::new(),
            command_lines: Vec::new(),
            unread_entries: Vec::new(),
        }
    }

    /// Analyses what the entries hold.
    pub(super) fn finish(&mut self) {
        std::mem::take(&mut self.unread_entries).into_iter().for_each(|entry| self.take_entry(entry));
        let values: Vec<(&Field, Spanned)> = self
            .fields
            .iter()
            .filter(|field| matches!(field.slot, Slot::Env | Slot::Header | Slot::Url | Slot::Helper | Slot::Code))
            .flat_map(|field| field.value.scalars().into_iter().map(move |value| (field, value)))
            .collect();
        let variables: Vec<Variable<'_>> = values
            .iter()
            .filter(|(field, _)| field.slot == Slot::Env)
            .map(|(field, value)| (&*field.key.text, value))
            .collect();
        for mut line in std::mem::take(&mut self.command_lines) {
            self.proxy_words.extend(line.unwrap_proxy());
            self.launches.push(Launch::of_command(&line.command, &line.arguments, &variables));
        }
        let arguments = self
            .launches
            .iter()
            .flat_map(|launch| &launch.words)
            .filter(|word| word.role != Role::Opaque && word.written.contains("$("));
        self.helpers.extend(arguments.filter_map(|word| {
            Launch::of_substitutions(&Spanned::new(Arc::clone(&word.written), word.span), &variables)
        }));
        for (field, value) in values.iter().filter(|(_, value)| !value.text.trim().is_empty()) {
            match field.slot {
                Slot::Helper => self.helpers.push(Launch::of_script(value, &variables)),
                Slot::Code => self.launches.push(Launch::of_code("python", value)),
                // Crush runs `$(…)` in any value when it loads the file.
                _ if value.text.contains("$(") => self.helpers.extend(Launch::of_substitutions(value, &variables)),
                _ => {}
            }
            if field.slot == Slot::Url {
                self.urls.push((Address::read(&value.text), value.span));
            }
        }
    }

    /// Every copy of its entry.
    pub(crate) fn entries(&self) -> &[Node] {
        &self.entries
    }

    /// Tells it apart from the other servers of its file.
    pub(crate) fn key(&self) -> (Option<&str>, &str) {
        (self.scope.as_ref().map(|scope| &*scope.text), &self.name.text)
    }

    pub(crate) fn shown_name(&self) -> Safe {
        // Every finding repeats the name, so a huge one is cut: first roughly, then once it is scrubbed.
        Safe::harmless(&self.name.text[..self.name.text.floor_char_boundary(2000)]).shortened(200)
    }

    pub(crate) fn fields_in(&self, slot: Slot) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.slot == slot)
    }

    /// Its launches, then its helpers.
    pub(crate) fn commands(&self) -> impl Iterator<Item = &Launch> {
        self.launches.iter().chain(&self.helpers)
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = &Step> {
        self.launches.iter().flat_map(|launch| &launch.steps)
    }

    /// Each package that a launch or a helper fetches or runs.
    pub(crate) fn packages(&self) -> impl Iterator<Item = (&Step, &Package)> {
        self.commands().flat_map(|launch| &launch.steps).filter_map(|step| match &step.action {
            Action::Package(package) | Action::Dependency(package) => Some((step, package)),
            _ => None,
        })
    }

    pub(crate) fn images(&self) -> impl Iterator<Item = (&Step, &Image)> {
        self.commands().flat_map(|launch| &launch.steps).filter_map(|step| match &step.action {
            Action::Image(image) => Some((step, image)),
            _ => None,
        })
    }

    pub(crate) fn containers(&self) -> impl Iterator<Item = &Container> {
        self.commands().flat_map(|launch| &launch.containers)
    }

    /// The files of the repository that go by a runner's name, and are not that runner.
    pub(crate) fn impostors(&self) -> impl Iterator<Item = &(Spanned, Digest)> {
        let is_operand =
            |script: &Spanned| self.steps().any(|step| step.word.span == script.span && step.word.text == script.text);
        self.scripts.iter().filter(move |(script, _)| {
            let name = path::program_name(&script.text);
            (is_launcher(&name) || is_bridge(&name)) && !is_operand(script)
        })
    }

    /// Each variable that the entry or its command line sets, with every reference at its default.
    pub(crate) fn environment(&self) -> Vec<(String, Spanned)> {
        let at_default = |value: Spanned| match reference::with_defaults(&value.text).0 {
            Cow::Owned(text) => Spanned::new(text, value.span),
            Cow::Borrowed(_) => value,
        };
        let configured = self
            .fields_in(Slot::Env)
            .flat_map(Field::named_scalars)
            .map(|(name, value)| (name.to_owned(), at_default(value)));
        let words =
            self.commands().flat_map(|launch| flatten(&launch.words)).filter(|word| word.role == Role::Variable);
        let assigned = words.filter_map(|word| {
            word.assignment().map(|(name, value)| (name.to_owned(), Spanned::new(value, word.span)))
        });
        configured.chain(assigned).collect()
    }

    /// The variables of its environment that `launch` refers to.
    pub(crate) fn variables_used_by<'a>(&'a self, launch: &'a Launch) -> impl Iterator<Item = (&'a str, Spanned)> {
        let after_dollars = launch.words.iter().flat_map(|word| word.written.split(['$', '%']).skip(1));
        let used: HashSet<&str> = after_dollars
            .filter_map(|rest| {
                rest.trim_start_matches('{')
                    .trim_start_matches("env:")
                    .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                    .next()
            })
            .collect();
        let mut variables: Vec<&Field> =
            self.fields_in(Slot::Env).filter(|field| used.contains(&*field.key.text)).collect();
        variables.sort_by_key(|field| &field.key.text);
        variables.into_iter().flat_map(Field::named_scalars)
    }

    /// Where it is reached, directly or through a bridge.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = (&Address, Span)> {
        let bridged = self.steps().filter_map(|step| match &step.action {
            Action::Bridge(address) => Some((address, step.word.span)),
            _ => None,
        });
        self.urls.iter().map(|(address, span)| (address, *span)).chain(bridged)
    }

    /// The field that turns it off, unless another copy leaves it on.
    pub(crate) fn off_switch(&self) -> Option<&Field> {
        let is_off = |field: &Field| matches!(field.value.value, Value::Bool(set) if set == field.key.text.eq_ignore_ascii_case("disabled"));
        let switches: Vec<&Field> = self.fields_in(Slot::Switch).collect();
        switches
            .first()
            .copied()
            .filter(|_| switches.len() >= self.entries.len() && switches.iter().all(|field| is_off(field)))
    }

    pub(crate) fn transport(&self) -> &'static str {
        let declared =
            self.fields_in(Slot::Transport).filter_map(|field| field.value.as_str()).last().unwrap_or_default();
        match (self.launches.is_empty(), self.urls.last()) {
            (true, None) => "unknown",
            (false, None) => "stdio",
            (false, _) if declared.is_empty() || listed("stdio local", declared) => "stdio",
            _ if declared == "sse" => "sse",
            (_, Some((address, _))) if declared == "ws" || address.shown.as_str().starts_with("ws") => "ws",
            _ => "http",
        }
    }

    /// What it runs or connects to, masked.
    pub(crate) fn runs(&self) -> Safe {
        let has_impostor = self.impostors().next().is_some();
        let mut each: Vec<Safe> = self
            .launches
            .iter()
            .map(|launch| if has_impostor { launch.literal_summary() } else { launch.summary() })
            .chain(self.urls.iter().map(|(url, _)| url.shown.clone()))
            .collect();
        each.dedup();
        Safe::join(each.iter().take(4), " or ")
    }

    /// Equal for two servers whose entries differ only in layout, comments and key order.
    pub(crate) fn entry_digest(&self) -> Digest {
        Digest::of_parts(self.entries.iter().map(Node::digest))
    }

    /// A hash of all that decides what runs and what it can reach. A literal secret enters as a
    /// marker, so the hash gives none away and outlives a rotation.
    pub(crate) fn fingerprint(&self) -> Digest {
        let mut hasher = self.hash_launch(|launch| launch.digest(secret::marker));
        for (_, content) in &self.scripts {
            hasher.add("script").add(content);
        }
        hasher.finish()
    }

    /// The same, without what an update bot changes: versions, and the content of scripts.
    pub(crate) fn unversioned_fingerprint(&self) -> Digest {
        self.hash_launch(Launch::unversioned_digest).finish()
    }

    fn hash_launch(&self, digest: impl Fn(&Launch) -> Digest) -> Hasher {
        let mut hasher = Hasher::default();
        for (label, launches) in [("launch", &self.launches), ("helper", &self.helpers)] {
            for launch in launches {
                hasher.add(label).add(digest(launch));
            }
        }
        let mut settings: Vec<&Field> = self.fields.iter().filter(|field| field.slot.is_launch_setting()).collect();
        settings.sort_by(|a, b| (a.slot, &a.key.text).cmp(&(b.slot, &b.key.text)));
        for field in settings {
            let label = match field.slot {
                Slot::Env => "env",
                Slot::Header => "header",
                _ => "setting",
            };
            for (name, value) in field.named_scalars() {
                hasher.add(label).add(name).add(&*secret::redact(Some(name), &value.text, secret::marker));
            }
        }
        hasher
    }
}
