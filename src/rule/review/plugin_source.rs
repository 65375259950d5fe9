//! The checks that `server-added` and `server-replaced` make of plugins and marketplaces.

use super::unapproved_server::unapproved_parts;
use crate::base::Severity;
use crate::base::secret::mask_credentials;
use crate::base::text::message;
use crate::diff::{Change, Delta};
use crate::model::{Draft, Item, Subject};

use crate::rule::prelude::*;

fn is_enabled(item: &Item) -> bool {
    item.facts.plugin.as_ref().is_some_and(|plugin| plugin.enabled_as.is_some())
}

fn publisher(item: &Item) -> Option<&str> {
    item.facts.plugin.as_ref()?.publisher.as_deref()
}

fn is_approved(context: &Context<'_>, item: &Item) -> bool {
    unapproved_parts(context, item).is_some_and(|parts| parts.is_empty())
}

pub(super) fn added(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let item = change.item();
    let message = match &change.delta {
        Delta::Changed(edit) if is_enabled(edit.before.item) => return Vec::new(),
        Delta::Added(_) | Delta::Changed(_) if is_enabled(item) => {
            message!("the plugin {} is switched on", item.shown_name())
        }
        Delta::Added(_) if publisher(item).is_some() => {
            message!("{} is new, and comes from {}", item.shown_name(), item.runs())
        }
        _ => return Vec::new(),
    };
    let severity =
        if is_approved(context, item) { Severity::Low } else { context.terms.by_mode(Severity::Low, Severity::High) };
    vec![Draft::new(severity, item.name.span, Subject::of([item.shown_name().as_str(), item.runs().as_str()]), message)]
}

pub(super) fn moved(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::Changed(edit) = &change.delta else { return Vec::new() };
    let (before, after) = (edit.before.item, edit.after.item);
    let Some(new) = publisher(after).filter(|&new| Some(new) != publisher(before)) else { return Vec::new() };
    let message = message!("{} now comes from {}, and came from {}", after.shown_name(), after.runs(), before.runs());
    let span = after.facts.steps().next().map_or(after.name.span, |step| step.word.span);
    let subject = Subject::of([after.shown_name().as_str(), mask_credentials(new).as_str()]);
    vec![Draft::new(
        if is_approved(context, after) { Severity::Medium } else { Severity::High },
        span,
        subject,
        message,
    )]
}
