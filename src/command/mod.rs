//! What a command line runs, seen through wrappers, shells, package runners and containers.

mod analyser;
mod command_line;
mod container;
mod folder;
mod launch;
mod limit;
mod network;
mod options;
mod package;
mod programs;
mod show;
mod step;
mod syntax;
mod word;

pub(crate) use command_line::split_arguments;
pub(crate) use container::{Container, Image, Opening};
pub(crate) use folder::{Breadth, FolderPath};
pub(crate) use launch::Launch;
pub(crate) use limit::Limit;
pub(crate) use package::{Ecosystem, Package, Revision};
pub(crate) use programs::{is_bridge, is_launcher};
pub(crate) use show::{show_value, show_words};
pub(crate) use step::{Action, Feed, RuntimeOption, RuntimeOptionKind, ScriptKind, Step};
pub(crate) use word::{Origin, Role, Variable, Word, flatten, flatten_all};
