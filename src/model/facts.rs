//! What an item does. It is worked out once, when the item is read, and rules ask nothing else of the item's text.

use super::Grant;
use crate::base::address::Address;
use crate::base::text::{Digest, Span, Spanned, listed, path};
use crate::command::{Action, Container, Image, Launch, Package, Step, is_bridge, is_launcher};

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
    /// The size of the largest of those, in bytes.
    pub(crate) largest_script: usize,
    /// Each variable that its entry or its command line sets, with every reference at its default.
    pub(crate) environment: Vec<(String, Spanned)>,
    pub(crate) registries: Vec<Registry>,
    /// The search for these stops once it has one more than `MOST_ENDPOINTS`.
    pub(crate) endpoints: Vec<Endpoint>,
    /// The variables whose values go to a remote server: in its headers, or as credentials in its URL or a bridge's arguments.
    pub(crate) sent_variables: Vec<String>,
    pub(crate) grants: Vec<Grant>,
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
