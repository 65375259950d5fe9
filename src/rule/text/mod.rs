//! Rules on the text that a repository puts before a model: skills, commands, subagents, instruction files and prompts.

mod hidden_text;
mod instruction_injection;
mod leads;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[&hidden_text::RULE, &instruction_injection::RULE];
