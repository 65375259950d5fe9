//! What an item does. It is worked out once, when the item is read, and rules ask nothing else of the item's text.

use super::{Exposure, Grant, Guard, Loophole};
use crate::base::address::Address;
use crate::base::text::{Digest, Message, Safe, Span, Spanned, listed, path};
use crate::command::{Action, Container, Image, Launch, Package, Step, is_bridge, is_launcher};
use crate::source::SourceFile;

#[derive(Default)]
pub(crate) struct Facts {
    /// The commands that it stands for. There are several if keys are repeated, or if the launch differs by system.
    pub(crate) launches: Vec<Launch>,
    /// Commands that the client runs on its behalf, such as one that prints a header.
    pub(crate) helpers: Vec<Launch>,
    pub(crate) urls: Vec<(Address, Span)>,
    /// What stands between `mcplatch` and `--`, where the proxy wraps the launch.
    pub(crate) proxy_words: Vec<Spanned>,
    /// The files of the repository that a launch names: each as it is written there, and a hash of its content.
    pub(crate) scripts: Vec<(Spanned, Digest)>,
    /// The packages that a server's project depends on.
    pub(crate) declared: super::Declared,
    /// The size of the largest of those, in bytes.
    pub(crate) largest_script: usize,
    /// Files that the client runs for it with no command that names them, such as a skill's scripts. Each is a path from the tree's root.
    pub(crate) code_roots: Vec<Spanned>,
    /// Every file of the repository that decides what its commands do.
    pub(crate) code: super::code::Code,
    /// The texts of it that a model reads.
    pub(crate) texts: Vec<ModelText>,
    /// What a row of the report says of it, where that is neither a command nor a URL.
    pub(crate) summary: Option<Safe>,
    /// The same in words of our own, such as "12 lines", where the file has none to show.
    pub(crate) remark: Option<Message>,
    /// Each variable that its entry or its command line sets, with every reference at its default.
    pub(crate) environment: Vec<(String, Spanned)>,
    pub(crate) registries: Vec<Registry>,
    /// The search for these stops once it has one more than `MOST_ENDPOINTS`.
    pub(crate) endpoints: Vec<Endpoint>,
    /// The variables whose values go to a remote server: in its headers, or as credentials in its URL or a bridge's arguments.
    pub(crate) sent_variables: Vec<String>,
    pub(crate) grants: Vec<Grant>,
    pub(crate) guards: Vec<Guard>,
    pub(crate) loopholes: Vec<Loophole>,
    /// Folders and files outside the project that a setting or an import gives the agent.
    pub(crate) folders: Vec<Spanned>,
    /// Where a setting sends the client's own traffic.
    pub(crate) client_endpoints: Vec<ClientEndpoint>,
    /// The paths of further text for the model, as they are written. They become `texts` once they are read.
    pub(crate) imports: Vec<Spanned>,
    pub(crate) plugin: Option<Box<PluginFacts>>,
    pub(crate) exposure: Option<Box<Exposure>>,
    /// Set if other files change what its entry launches. The launches above then hold both readings.
    pub(crate) filled: Option<Box<Filled>>,
}

/// Text that a client puts before a model.
pub(crate) struct ModelText {
    pub(crate) text: Spanned,
    /// The file that holds it, if the item imports it from another.
    pub(crate) file: Option<std::sync::Arc<SourceFile>>,
}

impl ModelText {
    /// Where a part of the text stands in its file. In a string with escapes, only the whole string can be pointed at.
    pub(crate) fn place(&self, part: &std::ops::Range<usize>) -> Span {
        let Spanned { text, span } = &self.text;
        if text.len() == span.end - span.start {
            Span::new(span.start + part.start, span.start + part.end)
        } else {
            *span
        }
    }
}

pub(crate) struct ClientEndpoint {
    pub(crate) url: Spanned,
    /// The requests to the model go there, and with them the user's key.
    pub(crate) gets_key: bool,
}

/// A plugin or a marketplace.
#[derive(Default)]
pub(crate) struct PluginFacts {
    /// Set if a setting turns it on: its name, such as `review@team`.
    pub(crate) enabled_as: Option<String>,
    /// It says where a plugin or a marketplace is fetched from.
    pub(crate) is_source: bool,
    /// Who decides what is in it: a host and an owner, or a package. `None` if it lies in this repository or is only named.
    pub(crate) publisher: Option<String>,
}

/// What a client makes of an entry once it has filled in variables and merged files.
pub(crate) struct Filled {
    /// A hash of the entry as the client reads it.
    pub(crate) digest: Digest,
    /// The exact and the unversioned fingerprint of the entry as it is written, which is what the lock holds.
    pub(crate) written_fingerprints: [Digest; 2],
    /// The path of the file from whose entry of the same name it takes what it does not say itself.
    pub(crate) inherits_from: Option<String>,
}

/// A registry that a runner is told to use.
pub(crate) struct Registry {
    pub(crate) address: Address,
    pub(crate) span: Span,
}

/// Any URL or public address that is not a package's source, a registry or a bridge's server.
pub(crate) struct Endpoint {
    pub(crate) address: Address,
    pub(crate) span: Span,
    /// The variable or the option that it is given to, if any.
    pub(crate) name: String,
    pub(crate) is_in_environment: bool,
}

/// Whether it is npm's or PyPI's own.
pub(crate) fn is_public_registry(address: &Address) -> bool {
    !address.is_misleading
        && listed(&["registry.npmjs.org", "registry.npmjs.com", "registry.yarnpkg.com", "pypi.org"], &address.host)
}

impl Facts {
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

    /// Where it is reached, directly or through a bridge.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = (&Address, Span)> {
        let bridged = self.steps().filter_map(|step| match &step.action {
            Action::Bridge(address) => Some((address, step.word.span)),
            _ => None,
        });
        self.urls.iter().map(|(address, span)| (address, *span)).chain(bridged)
    }

    pub(crate) fn has_private_registry(&self) -> bool {
        self.registries.iter().any(|registry| !is_public_registry(&registry.address))
    }
}
