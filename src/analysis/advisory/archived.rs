//! The reference servers that the Model Context Protocol project archived in May 2025.

use super::Release;
use crate::base::text::listed;

const NPM_PREFIX: &str = "@modelcontextprotocol/server-";
const ON_NPM: &[&str] = &[
    "aws-kb-retrieval", "brave-search", "everart", "gdrive", "github", "gitlab", "google-maps", "postgres",
    "puppeteer", "redis", "slack",
];
const ON_PYPI: &[&str] = &["mcp-server-sentry", "mcp-server-sqlite"];
/// Only those that the project itself names.
const SUCCESSORS: [(&str, &str); 3] = [
    ("brave-search", "brave/brave-search-mcp-server"),
    ("github", "github/github-mcp-server"),
    ("slack", "zencoderai/slack-mcp-server"),
];

/// `Some` if it is archived, with the GitHub repository that carries on its work, if any does.
pub(crate) fn archived(release: &Release) -> Option<Option<&'static str>> {
    let short = match release.ecosystem {
        "npm" => release.name.strip_prefix(NPM_PREFIX).filter(|short| listed(ON_NPM, short))?,
        "PyPI" if listed(ON_PYPI, &release.name) => "",
        _ => return None,
    };
    Some(SUCCESSORS.iter().find(|(name, _)| *name == short).map(|(_, successor)| *successor))
}
