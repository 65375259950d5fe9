//! What an item is made of, under the names that a policy's lists and the inventory use: `KIND:NAME`.

use std::borrow::Cow;

use crate::base::address::{Address, Reach};
use crate::base::secret::mask_path;
use crate::base::text::{Safe, Span};
use crate::command::{Action, Revision, Step, is_bridge};
use crate::model::Item;

/// A package, an image, a host, a script, a program or a plugin.
pub(crate) struct Component<'a> {
    pub(crate) kind: &'static str,
    pub(crate) name: Cow<'a, str>,
    pub(crate) version: Option<&'a str>,
    pub(crate) span: Span,
    pub(crate) origin: Origin<'a>,
}

/// The part of an item that names a component.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Step(&'a Step),
    /// A step whose word is code or a URL, so that only its program has a name.
    Interpreter(&'a Step),
    Address(&'a Address),
    /// A file of the repository that goes by a runner's name.
    Impostor,
    Plugin(&'a Item),
}

/// The components that `item` needs approval for. A bridge counts as the host that it leads to.
pub(crate) fn of_item(item: &Item) -> impl Iterator<Item = Component<'_>> {
    let facts = &item.facts;
    let steps = facts.steps().filter(|step| !is_of_a_bridge(step)).filter_map(Component::of_step);
    let impostors =
        facts.impostors().map(|(file, _)| Component::new("program", &*file.text, file.span, Origin::Impostor));
    let hosts = facts.addresses().map(|(address, span)| Component::of_address(address, span));
    let enabled = facts.plugin.as_ref().and_then(|plugin| plugin.enabled_as.as_deref());
    let plugin = enabled.map(|name| Component::new("plugin", name, item.name.span, Origin::Plugin(item)));
    steps.chain(impostors).chain(hosts).chain(plugin)
}

/// The packages of its bridges, which need no approval of their own and can still have advisories.
pub(crate) fn bridges_of(item: &Item) -> impl Iterator<Item = Component<'_>> {
    item.facts.steps().filter(|step| is_of_a_bridge(step)).filter_map(Component::of_step)
}

/// The package or image that a server is, as opposed to one that is installed beside it.
pub(crate) fn main_package(server: &Item) -> Option<Component<'_>> {
    let mut steps = server.facts.steps();
    Component::of_step(steps.find(|step| matches!(step.action, Action::Package(_) | Action::Image(_)))?)
}

fn is_of_a_bridge(step: &Step) -> bool {
    matches!(&step.action, Action::Dependency(package) if is_bridge(&package.name))
}

impl<'a> Component<'a> {
    fn new(kind: &'static str, name: impl Into<Cow<'a, str>>, span: Span, origin: Origin<'a>) -> Self {
        Self { kind, name: name.into(), version: None, span, origin }
    }

    pub(crate) fn of_address(address: &'a Address, span: Span) -> Self {
        let name = match address.reach {
            Reach::Local => "localhost",
            _ if address.is_doubtful => "?",
            _ => &address.host,
        };
        Self::new("host", name, span, Origin::Address(address))
    }

    fn of_step(step: &'a Step) -> Option<Self> {
        let (kind, name, version) = match &step.action {
            Action::Bridge(_) => return None,
            Action::Package(package) | Action::Dependency(package) if package.source.is_some() => {
                ("git", package.name.as_str(), package.version.as_deref())
            }
            Action::Package(package) | Action::Dependency(package) => {
                (package.ecosystem.as_str(), package.name.as_str(), package.release())
            }
            Action::Image(image) => ("image", image.name.as_str(), image.tag.as_deref()),
            Action::Script(_) | Action::ShellScript => ("script", step.word.text.trim_start_matches("./"), None),
            Action::Program => ("program", &*step.word.text, None),
            _ => return Some(Self::new("program", step.program.as_str(), step.word.span, Origin::Interpreter(step))),
        };
        Some(Self { version, ..Self::new(kind, name, step.word.span, Origin::Step(step)) })
    }

    pub(crate) fn entry(&self) -> String {
        format!("{}:{}", self.kind, self.name)
    }

    /// Each way in which a policy may write it: with its version, and without.
    pub(crate) fn spellings(&self) -> Vec<String> {
        let entry = self.entry();
        let versioned =
            self.version.iter().flat_map(|version| [format!("{entry}@{version}"), format!("{entry}:{version}")]);
        versioned.chain([entry.clone()]).collect()
    }

    /// The text that names it in the config, masked.
    pub(crate) fn shown(&self) -> Safe {
        match self.origin {
            Origin::Step(step) => step.word.shown(),
            Origin::Interpreter(step) => step.program.clone(),
            Origin::Address(address) => address.shown.clone(),
            Origin::Impostor => mask_path(&self.name),
            Origin::Plugin(item) => item.shown_name(),
        }
    }

    /// Its name and version, each only as far as a report would show it anyway.
    pub(crate) fn shown_name_and_version(&self) -> (Safe, Option<Safe>) {
        let shown = self.shown();
        // A registry's spelling of a name may differ from the config's in letter case and separators.
        let loosely = |text: &str| text.to_ascii_lowercase().replace(['_', '.'], "-");
        let is_shown = |text: &str| shown.as_str().contains(text) || loosely(shown.as_str()).contains(&loosely(text));
        let version =
            self.version.filter(|version| is_shown(version)).map(|version| Safe::version(version).shortened(100));
        let is_ours = self.kind == "host" && ["localhost", "?"].contains(&&*self.name);
        let name = if is_ours || is_shown(&self.name) { Safe::name(&self.name) } else { shown };
        (name.shortened(200), version)
    }

    /// What a package is asked for by, if that is neither one release nor simply the latest.
    pub(crate) fn range(&self) -> Option<&'a str> {
        let Origin::Step(Step { action: Action::Package(package) | Action::Dependency(package), .. }) = self.origin
        else {
            return None;
        };
        package.version.as_deref().filter(|range| package.is_floating() && *range != "latest")
    }

    /// Whether each launch gets the same code. `None` for what has no releases, such as a host or a script.
    pub(crate) fn is_pinned(&self) -> Option<bool> {
        let Origin::Step(step) = self.origin else { return None };
        match &step.action {
            Action::Package(package) | Action::Dependency(package) => match &package.source {
                Some(source) => Some(matches!(source.revision, Revision::Commit | Revision::Tag)),
                None => package.is_from_registry().then(|| !package.is_floating()),
            },
            Action::Image(image) => Some(!image.is_floating()),
            _ => None,
        }
    }
}
