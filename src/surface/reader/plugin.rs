//! Reads plugins, and the marketplaces that they come from.

use super::hook;
use super::select::select;
use super::target::{Found, Pointee, Target};
use crate::base::address::{Address, UrlParts};
use crate::base::secret::{mask_credentials, mask_key};
use crate::base::text::{Span, Spanned, listed};
use crate::clients::{Located, Trigger};
use crate::model::{Item, ItemKind, PluginFacts, Slot};
use crate::source::document::{Member, Node, Value};
use crate::surface::entry::Entry;

/// On these hosts, the first part of a path says who publishes.
const FORGES: &[&str] = &["github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "raw.githubusercontent.com"];

/// OpenCode installs a plugin with Bun, so it is judged as `bunx` of that package would be.
pub(super) fn package(Target { label, member, .. }: Target<'_>) -> Option<Item> {
    let specifier = member.value.items().first().unwrap_or(&member.value).scalar()?;
    let mut entry = Entry::of_setting(label, specifier.span, &member.value);
    entry.hook_lines.push(vec![Spanned::new("bunx", Span::at(specifier.span.start)), specifier]);
    Some(entry.finish(ItemKind::Plugin))
}

/// The adapters under `@ai-sdk` come with the client.
pub(super) fn provider_package(target: Target<'_>) -> Option<Item> {
    package(target).filter(|_| target.member.value.as_str().is_none_or(|name| !name.starts_with("@ai-sdk/")))
}

/// `"review@team": true`.
pub(super) fn enabled(target: Target<'_>) -> Item {
    let Member { key, value } = target.member;
    let name = value.as_str().filter(|name| name.contains('@')).unwrap_or(&key.text);
    let mut item = named_plugin(Spanned::new(name, key.span), !matches!(value.value, Value::Bool(false) | Value::Null));
    item.entries = vec![value.clone()];
    item
}

pub(super) fn named_plugin(name: Spanned, is_enabled: bool) -> Item {
    let value = Node { value: Value::Bool(is_enabled), span: name.span };
    let mut entry = Entry::of_setting(&name.text, name.span, &value);
    entry.add_field(Slot::Label, "enabled".to_owned(), &Member { key: name.clone(), value });
    let mut item = entry.finish(ItemKind::Plugin);
    item.facts.remark = Some(if is_enabled { "switched on" } else { "switched off" }.into());
    item.facts.plugin =
        Some(Box::new(PluginFacts { enabled_as: is_enabled.then(|| name.text.to_string()), ..PluginFacts::default() }));
    item
}

pub(super) fn marketplace(target: Target<'_>) -> Option<Item> {
    match target.member.value.get("command") {
        Some(_) => hook::one(Trigger::MarketplaceAdded, target.label, &target.member.value),
        None => Some(from_source(target.entry(Slot::Label), ItemKind::Marketplace, &target.member.value)),
    }
}

pub(super) fn listed_in_marketplace(target: Target<'_>, found: &mut Found) {
    let plugin = &target.member.value;
    for source in plugin.all("source") {
        if source.get("command").is_some() {
            found.items.extend(hook::one(Trigger::PluginInstall, &format!("{}.source", target.label), source));
            continue;
        }
        let name = plugin.text("name").unwrap_or_else(|| Spanned::new("", source.span));
        let mut entry = Entry::of_setting(&format!("{}.{}", target.label, mask_key(&name.text)), name.span, source);
        entry.entries = vec![plugin.clone()];
        for member in plugin.members().iter().filter(|member| listed(&["source", "version"], &member.key.text)) {
            entry.take_setting(Slot::Label, member.key.text.to_string(), member, 1);
        }
        found.items.push(from_source(entry, ItemKind::Plugin, source));
        // The entry of a plugin in this repository may stand in for its manifest.
        let in_folder = |path: Spanned| Some(Spanned::new(format!("{}/{}", source.as_str()?, path.text), path.span));
        found.point(
            paths_under(plugin, &["hooks", "lspServers", "monitors"]).filter_map(in_folder),
            Pointee::PluginPart,
        );
    }
}

/// What is fetched is judged as a package from there would be: by the rules for git sources, versions and advisories.
pub(super) fn from_source(mut entry: Entry, kind: ItemKind, source: &Node) -> Item {
    let first = |keys: &[&str]| keys.iter().find_map(|key| source.text(key));
    let url = first(&["url"])
        .or_else(|| source.scalar().filter(|text| text.text.contains("://") || text.text.starts_with("git@")));
    let is_repository = !first(&["source"])
        .is_some_and(|kind| &*kind.text == "archive" || (&*kind.text == "url" && names_json_file(url.as_ref())));
    let place = match (first(&["repo"]), url) {
        (Some(repository), _) => Some(Spanned::new(format!("https://github.com/{}", repository.text), repository.span)),
        (None, Some(url)) => Some(match url.text.strip_prefix("git@") {
            Some(rest) => Spanned::new(format!("ssh://git@{}", rest.replacen(':', "/", 1)), url.span),
            None => url,
        }),
        (None, None) => None,
    };
    let implied = |text: &str| Spanned::new(text, Span::at(source.span.start));
    let suffix = |separator: &str, keys: &[&str]| {
        first(keys).map(|text| format!("{separator}{}", text.text)).unwrap_or_default()
    };
    let (publisher, summary) = match (place, first(&["package"])) {
        (Some(place), _) => {
            let specifier = if is_repository {
                format!("git+{}{}", place.text, suffix("#", &["sha", "ref"]))
            } else {
                place.text.to_string()
            };
            entry.hook_lines.push(vec![implied("npx"), Spanned::new(specifier, place.span)]);
            (Some(publisher_of(&place.text)), mask_credentials(&place.text))
        }
        (None, Some(package)) => {
            let is_python = first(&["source"]).is_some_and(|kind| &*kind.text == "pip");
            let (runner, separator, option) =
                if is_python { ("uvx", "==", "--index-url") } else { ("npx", "@", "--registry") };
            let specifier = Spanned::new(format!("{}{}", package.text, suffix(separator, &["version"])), package.span);
            let registry = first(&["registry"]).into_iter().flat_map(|registry| [implied(option), registry]);
            let shown = mask_credentials(&specifier.text);
            entry.hook_lines.push(std::iter::once(implied(runner)).chain(registry).chain([specifier]).collect());
            (Some(package.text.to_string()), shown)
        }
        (None, None) => (
            None,
            first(&["path"]).or_else(|| source.scalar()).map(|path| mask_credentials(&path.text)).unwrap_or_default(),
        ),
    };
    let mut item = entry.finish(kind);
    item.facts.summary = Some(summary.shortened(160));
    item.facts.plugin = Some(Box::new(PluginFacts { enabled_as: None, is_source: true, publisher }));
    item
}

/// A source of the type `url` is a marketplace's own JSON, or else a git repository.
fn names_json_file(url: Option<&Spanned>) -> bool {
    url.is_some_and(|url| url.text.ends_with(".json"))
}

fn publisher_of(url: &str) -> String {
    let address = Address::read(url);
    let owner = UrlParts::split(url).and_then(|_| url.split('/').nth(3)).filter(|_| listed(FORGES, &address.host));
    // A path that steps back, or a host that can be read in two ways, may lead to anyone.
    if address.is_doubtful || url.contains("..") || url.contains('%') {
        return url.to_owned();
    }
    format!("{}/{}", address.host, owner.unwrap_or_default().to_ascii_lowercase())
}

fn paths_under<'a>(manifest: &'a Node, keys: &'a [&str]) -> impl Iterator<Item = Spanned> {
    let parts = keys.iter().flat_map(|key| manifest.all(key));
    parts.flat_map(|part| std::iter::once(part).chain(part.items())).filter_map(|path| path.as_str().and(path.scalar()))
}

pub(super) fn parts(Target { root, file_is_manifest, .. }: Target<'_>, found: &mut Found) {
    if file_is_manifest {
        found.point(paths_under(root, &["hooks", "lspServers", "monitors"]), Pointee::PluginPart);
        for (key, located) in
            [("commands", Located::Commands), ("agents", Located::Subagents), ("outputStyles", Located::Instructions)]
        {
            // A plugin's folder of that name is loaded whether or not the manifest mentions it.
            let usual = Spanned::new(key, Span::at(root.span.start));
            found.point(paths_under(root, &[key]).chain([usual]), Pointee::Located(located));
        }
        return;
    }
    // A file of monitors or of language servers has no key around them.
    for (label, member) in select(root, "*").iter().filter(|(_, member)| member.value.get("command").is_some()) {
        if label.is_empty() || member.value.get("extensionToLanguage").is_some() {
            let label = if label.is_empty() { "monitors" } else { label };
            found.items.extend(hook::one(Trigger::AgentEvent, label, &member.value));
        }
    }
}
