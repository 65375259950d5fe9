//! What a server's command line and variables say of its reach.

use crate::analysis::{Mode, Profile};
use crate::base::text::{Words, listed, path};
use crate::command::{Role, flatten};
use crate::model::Item;

const DATABASE_SCHEMES: Words = &[
    "postgres", "postgresql", "mysql", "mariadb", "mongodb", "mongodb+srv", "redis", "rediss", "sqlite", "mssql",
    "sqlserver", "clickhouse", "neo4j", "neo4j+s", "bolt", "snowflake",
];
/// Parts of the names of variables that say where a database is.
const DATABASE_VARIABLES: Words = &[
    "DATABASE_UR", "DB_UR", "DB_HOST", "DB_PATH", "CONNECTION_STRING", "PGHOST", "POSTGRES_", "MYSQL_", "MONGODB_",
    "REDIS_",
];

/// Whether it is given a database, a folder or a mount.
pub(super) fn reaches_private_data(server: &Item) -> bool {
    let facts = &server.facts;
    let arguments = facts.launches.iter().flat_map(|launch| flatten(&launch.words));
    let mut arguments = arguments.filter(|word| matches!(word.role, Role::Argument | Role::Variable));
    // A profile takes time to make, and most launches have no word that could be a folder.
    let may_have_folder = arguments.clone().any(|word| path::is_explicit(&word.text) || word.text.contains(['$', '=']));
    arguments.any(|word| names_database(&word.written))
        || facts.environment.iter().any(|(name, value)| names_database(name) || names_database(&value.text))
        || facts.containers().any(|container| !container.mounts.is_empty())
        || (may_have_folder && !Profile::of(server).folders.is_empty())
}

fn names_database(text: &str) -> bool {
    let scheme = || text.split_once("://")?.0.rsplit(['=', ':']).next();
    let mut from_each_capital =
        text.char_indices().filter(|(_, letter)| letter.is_ascii_uppercase()).map(|(at, _)| &text[at..]);
    (text.contains(':') && scheme().is_some_and(|scheme| listed(DATABASE_SCHEMES, scheme)))
        || from_each_capital.any(|rest| {
            DATABASE_VARIABLES.iter().any(|name| rest.as_bytes()[0] == name.as_bytes()[0] && rest.starts_with(name))
        })
}

pub(super) fn is_read_only(server: &Item) -> bool {
    let modes = Profile::of(server).modes;
    modes.iter().any(|mode| mode.detail == Mode::Restricts) && modes.iter().all(|mode| mode.detail != Mode::Grants)
}
