//! What several rules have in common.

use super::check::Context;
use crate::analysis::advisory::Record;
use crate::base::Severity;
use crate::base::secret::{self, Secret, SecretKind, mask_key};
use crate::base::text::{Digest, Message, Safe, Span, Spanned, message};
use crate::clients::Variables;
use crate::command::{Launch, Opening};
use crate::listing::{Definition, Primitive};
use crate::model::{Config, Draft, Field, Flaw, Item, Owner, Subject};

/// For code, the subject is the whole command: a swapped payload is a new finding.
/// The variables that it uses are part of it, since the payload may be in one of them.
pub(super) fn command_subject(server: &Item, launch: &Launch) -> Subject {
    let digest = |stand_in: fn(&str) -> String| {
        let used = server
            .variables_used_by(launch)
            .map(|(name, value)| secret::redact(Some(name), &value.text, stand_in).into_owned());
        Digest::of_parts([launch.digest(stand_in), Digest::of_parts(used)])
    };
    Subject { exact: digest(str::to_owned), public: digest(secret::hint) }
}

/// One finding for each literal credential in `field`. `place` says where that is, given its name.
pub(super) fn secrets_in_field(
    context: &Context<'_>,
    server: &Item,
    field: &Field,
    place: fn(Safe) -> Message,
) -> Vec<Draft> {
    let mut findings = Vec::new();
    for (name, value) in field.named_scalars() {
        let place = Place { field: &field.path, shown: place, name, value: &value };
        findings
            .extend(secret::find(Some(name), &value.text).iter().map(|secret| place.finding(context, server, secret)));
    }
    findings
}

/// A value that may hold a credential.
pub(super) struct Place<'a> {
    /// Enters the finding's subject.
    pub(super) field: &'a str,
    pub(super) shown: fn(Safe) -> Message,
    /// The variable, header, flag or key that the value is given to.
    pub(super) name: &'a str,
    pub(super) value: &'a Spanned,
}

impl Place<'_> {
    pub(super) fn finding(&self, context: &Context<'_>, server: &Item, secret: &Secret) -> Draft {
        let (severity, what) = match secret.kind {
            SecretKind::Shaped(name) => (Severity::High, name),
            SecretKind::UrlPassword { is_local_database: true } => (Severity::Low, "the password of a local database"),
            SecretKind::UrlPassword { .. } => (Severity::High, "a URL's password"),
            SecretKind::Named => (Severity::High, "a literal credential"),
        };
        let text = &self.value.text[secret.range.clone()];
        let subject = Subject {
            exact: Digest::of_parts([self.field, text]),
            public: Digest::of_parts([self.field, &secret::hint(text)]),
        };
        let message = message!("{} has {} in {}", server.shown_name(), what, (self.shown)(mask_key(self.name)));
        let name = if matches!(secret.kind, SecretKind::UrlPassword { .. }) { "password" } else { self.name };
        let help = message!(
            "rotate it, since git keeps it, and {}",
            advice_for_secret(context, &secret::variable_for(name, &server.name.text))
        );
        Draft::new(severity, self.value.span, subject, message).with_help(help)
    }
}

/// How to keep the variable `name` out of the file that is being checked.
fn advice_for_secret(context: &Context<'_>, name: &str) -> Message {
    match context.config.map_or(Variables::Unknown, |config| config.variables) {
        Variables::Reference(open, close) => {
            message!("write {} in its place", Safe::name(&format!("{open}{name}{close}")))
        }
        Variables::Field(forwarding) => message!("pass it by name through {}", forwarding.fields()),
        Variables::Unknown => {
            "keep it out of the repository: in the environment, or in the client's user-level config".into()
        }
    }
}

/// What `judge` makes of the flaws of a file and of each item in it.
pub(super) fn of_flaws(config: &Config, judge: fn(&Flaw) -> Option<Draft>) -> Vec<Draft> {
    let owner = |item: &Item| Owner::new(&config.file, Some(item.label(&config.file)));
    let of_items = config
        .items
        .iter()
        .flat_map(|item| item.flaws.iter().filter_map(judge).map(move |draft| draft.owned_by(owner(item))));
    config.flaws.iter().filter_map(judge).chain(of_items).collect()
}

pub(super) fn container_openings(
    server: &Item,
    wanted: Opening,
    severity: Severity,
    effect: &'static str,
) -> Vec<Draft> {
    let openings =
        server.facts.containers().flat_map(|container| &container.openings).filter(|(opening, ..)| *opening == wanted);
    // What is accepted for one image is not for another.
    let images = std::cell::LazyCell::new(|| {
        Digest::of_parts(server.facts.images().filter(|(step, _)| step.word.is_certain()).map(|(_, image)| &image.name))
    });
    let finding = |(_, shown, span): &(Opening, Safe, Span)| {
        Draft::new(
            severity,
            *span,
            Subject::of([images.as_ref(), shown.as_str().as_bytes()]),
            message!("{} runs in a container that {}, by {}", server.shown_name(), effect, shown),
        )
    };
    openings.map(finding).collect()
}

/// An advisory's id and summary. A database's text is a stranger's too.
pub(super) fn advisory(record: &Record) -> Message {
    let id = Safe::name(&record.id);
    record
        .summary
        .as_ref()
        .map_or_else(|| message!("{}", id), |summary| message!("{} ({})", id, Safe::prose(summary).shortened(120)))
}

/// "the tool `read` of `docs`".
pub(super) fn definition_of(server: &Item, definition: &Definition) -> Message {
    match definition.primitive {
        Primitive::Server => message!("what {} says of itself", server.shown_name()),
        primitive => message!("the {} {} of {}", primitive.noun(), definition.shown_name(), server.shown_name()),
    }
}
