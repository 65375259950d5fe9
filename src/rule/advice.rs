//! "Why" and "Fix" for the kinds of item that a rule's own words, which are about servers, do not fit.

use super::Rule;
use super::check::{Kinds, PLUGINS};
use crate::clients::Trigger;
use crate::model::{ItemKind, RuleId};

#[derive(Clone, Copy)]
pub(crate) struct Advice {
    pub(crate) why: &'static str,
    pub(crate) fix: &'static str,
}

const NO_SERVER: Kinds = |kind| kind != ItemKind::Server;

const PROMPTS: Kinds = |kind| matches!(kind, ItemKind::Skill | ItemKind::Command | ItemKind::Subagent);

/// A rule, the kinds that a row is for, why, and the fix. The first row that fits counts, and `None` keeps the rule's words.
const BY_KIND: &[(RuleId, Kinds, Option<&str>, Option<&str>)] = &[
    (
        "access-widened",
        |kind| kind == ItemKind::Permission || PROMPTS(kind),
        Some("What is approved runs with no prompt for everyone, also when an injected instruction asks for it."),
        Some("keep only what cannot write, send or run code, and leave the rest to each user's own settings"),
    ),
    (
        "access-widened",
        NO_SERVER,
        Some("The limit held back every teammate's agent, and a prompt injection can use all that the agent can."),
        Some("keep the limit, unless the team has agreed to do without it"),
    ),
    (
        "auto-approve",
        PROMPTS,
        Some("While it is in use these tools run with no prompt, also when an injected instruction asks for them."),
        Some("list only the commands that it needs, such as `Bash(git status:*)`"),
    ),
    (
        "auto-run",
        PLUGINS,
        Some("A plugin is code that the client runs with the user's rights."),
        Some("check who publishes it, and pin it to a release"),
    ),
    (
        "auto-run",
        PROMPTS,
        Some("It runs with the user's rights whenever the text is loaded, before the model has read a word."),
        Some("check that it only gathers what the text needs"),
    ),
    (
        "auto-run",
        |kind| kind == ItemKind::Hook(Trigger::InContainer),
        Some("It runs as the container is set up, and reaches all that is mounted or passed into it."),
        None,
    ),
    (
        "auto-run",
        |kind| matches!(kind, ItemKind::Hook(_)),
        Some("It runs with each teammate's rights, and nobody is asked first."),
        None,
    ),
    (
        "broad-filesystem",
        NO_SERVER,
        Some("Whatever the agent can read, a prompt injection can ask it for, keys and browser profiles included."),
        None,
    ),
    ("container-escape", NO_SERVER, None, Some("drop the option, and mount only the folders that are needed")),
    (
        "container-isolation",
        NO_SERVER,
        Some("What runs in it can reach the host's loopback, or see its processes, as if it were not contained."),
        None,
    ),
    ("deprecated-package", NO_SERVER, None, Some("move to a package that is maintained")),
    (
        "env-hijack",
        NO_SERVER,
        Some(
            "The commands that get this variable still read as they did, and the code that really runs is named here.",
        ),
        None,
    ),
    (
        "exfiltration-endpoint",
        NO_SERVER,
        Some("What is sent to this address goes to whoever made it, and anyone can make one."),
        None,
    ),
    (
        "insecure-transport",
        NO_SERVER,
        Some("Anyone on the network path can read what is sent, and can change what comes back."),
        None,
    ),
    (
        "known-vulnerable",
        NO_SERVER,
        Some("The package runs with the user's rights, on input that an agent chooses."),
        None,
    ),
    (
        "malicious-package",
        NO_SERVER,
        Some("It has run on every machine that started it, with that user's files and credentials."),
        None,
    ),
    (
        "remote-server",
        NO_SERVER,
        Some("What the client sends there, which can be prompts, commands and code, leaves the machine."),
        Some("check that you trust the host with it"),
    ),
    (
        "server-added",
        PLUGINS,
        Some("A plugin can bring servers, hooks and skills, and none of them is in this change."),
        Some("check that it is the one you mean, from a source that you trust"),
    ),
    (
        "server-replaced",
        PLUGINS,
        Some("Everyone who trusted the name gets the new owner's code with the next update."),
        Some("check who owns the new source, and give it a name of its own"),
    ),
    (
        "suspicious-command",
        NO_SERVER,
        Some("It runs without being asked for, and does something that is hard to review from the config."),
        Some("commit what it does as a script, so that it can be reviewed"),
    ),
    ("unapproved-server", PLUGINS, Some("The list is how a team says which plugins it has reviewed."), None),
];

impl Rule {
    /// For a finding about an item of this kind, or about a whole file.
    pub(crate) fn advice(&self, kind: Option<ItemKind>) -> Advice {
        let row = BY_KIND.iter().find(|(rule, is_for, ..)| *rule == self.id && kind.is_some_and(is_for));
        let (why, fix) = row.map_or((None, None), |&(_, _, why, fix)| (why, fix));
        Advice { why: why.unwrap_or(self.why), fix: fix.unwrap_or(self.fix) }
    }

    /// Whether its findings stop nothing once the policy's `approved` list names what the server runs.
    pub(crate) fn yields_to_approval(&self) -> bool {
        matches!(self.id, "server-added" | "server-replaced")
    }
}

#[cfg(test)]
#[test]
fn each_row_is_for_a_rule_that_exists() {
    for (id, ..) in BY_KIND {
        assert!(super::RULES.iter().any(|rule| rule.id == *id), "{id}");
    }
}
