//! What several rules have in common.

use crate::advisory::Record;
use crate::client::{Config, Field, Server};
use crate::finding::{Finding, Severity, Subject};
use crate::launch::{Launch, Opening};
use crate::listing::{Definition, Primitive};
use crate::secret::{self, Kind, Secret, mask_key};
use crate::text::{Digest, Message, Safe, Span, Spanned, message};

/// For code, the subject is the whole command: a swapped payload is a new finding.
/// The variables that it uses are part of it, since the payload may be in one of them.
pub(super) fn command_subject(server: &Server, launch: &Launch) -> Subject {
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
    config: &Config,
    server: &Server,
    field: &Field,
    place: fn(Safe) -> Message,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, value) in field.named_scalars() {
        let place = Place { field: &field.path, shown: place, name, value: &value };
        findings
            .extend(secret::find(Some(name), &value.text).iter().map(|secret| place.finding(config, server, secret)));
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
    pub(super) fn finding(&self, config: &Config, server: &Server, secret: &Secret) -> Finding {
        let (severity, what) = match secret.kind {
            Kind::Shaped(name) => (Severity::High, name),
            Kind::UrlPassword { is_local_database: true } => (Severity::Low, "the password of a local database"),
            Kind::UrlPassword { .. } => (Severity::High, "a URL's password"),
            Kind::Named => (Severity::High, "a literal credential"),
        };
        let text = &self.value.text[secret.range.clone()];
        let subject = Subject {
            exact: Digest::of_parts([self.field, text]),
            public: Digest::of_parts([self.field, &secret::hint(text)]),
        };
        let message = message!("{} has {} in {}", server.shown_name(), what, (self.shown)(mask_key(self.name)));
        let name = if matches!(secret.kind, Kind::UrlPassword { .. }) { "password" } else { self.name };
        let help = message!(
            "rotate it, since git keeps it, and {}",
            config.advice_for_secret(&secret::variable_for(name, &server.name.text))
        );
        Finding::new(severity, self.value.span, subject, message).with_help(help)
    }
}

pub(super) fn container_openings(
    server: &Server,
    wanted: Opening,
    severity: Severity,
    effect: &'static str,
) -> Vec<Finding> {
    let openings =
        server.containers().flat_map(|container| &container.openings).filter(|(opening, ..)| *opening == wanted);
    // What is accepted for one image is not for another.
    let images = std::cell::LazyCell::new(|| {
        Digest::of_parts(server.images().filter(|(step, _)| step.word.is_certain()).map(|(_, image)| &image.name))
    });
    let finding = |(_, shown, span): &(Opening, Safe, Span)| {
        Finding::new(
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
    let id = Safe::harmless(&record.id);
    record
        .summary
        .as_ref()
        .map_or_else(|| message!("{}", id), |summary| message!("{} ({})", id, Safe::harmless(summary).shortened(120)))
}

/// "the tool `read` of `docs`".
pub(super) fn definition_of(server: &Server, definition: &Definition) -> Message {
    match definition.primitive {
        Primitive::Server => message!("what {} says of itself", server.shown_name()),
        primitive => message!("the {} {} of {}", primitive.noun(), definition.shown_name(), server.shown_name()),
    }
}
