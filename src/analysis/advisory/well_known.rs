//! MCP packages that are used widely enough to be worth imitating.

use std::sync::LazyLock;

use crate::base::text::listed;
use crate::base::text::similar::{is_one_typo_apart, skeleton};
use crate::command::Ecosystem;

const NPM: &[&str] = &[
    "@modelcontextprotocol/inspector",
    "@modelcontextprotocol/server-aws-kb-retrieval",
    "@modelcontextprotocol/server-brave-search",
    "@modelcontextprotocol/server-everart",
    "@modelcontextprotocol/server-everything",
    "@modelcontextprotocol/server-filesystem",
    "@modelcontextprotocol/server-gdrive",
    "@modelcontextprotocol/server-github",
    "@modelcontextprotocol/server-gitlab",
    "@modelcontextprotocol/server-google-maps",
    "@modelcontextprotocol/server-memory",
    "@modelcontextprotocol/server-postgres",
    "@modelcontextprotocol/server-puppeteer",
    "@modelcontextprotocol/server-redis",
    "@modelcontextprotocol/server-sequential-thinking",
    "@modelcontextprotocol/server-slack",
    "@playwright/mcp",
    "@executeautomation/playwright-mcp-server",
    "@upstash/context7-mcp",
    "chrome-devtools-mcp",
    "mcp-remote",
    "supergateway",
    "@supabase/mcp-server-supabase",
    "@notionhq/notion-mcp-server",
    "@sentry/mcp-server",
    "@stripe/mcp",
    "@azure/mcp",
    "@azure-devops/mcp",
    "@eslint/mcp",
    "@angular/cli",
    "@brave/brave-search-mcp-server",
    "@browserbasehq/mcp",
    "@browserbasehq/mcp-server-browserbase",
    "@browsermcp/mcp",
    "@postman/postman-mcp-server",
    "@antv/mcp-server-chart",
    "@apify/actors-mcp-server",
    "@mobilenext/mobile-mcp",
    "@cyanheads/git-mcp-server",
    "@mcpjam/inspector",
    "@mastra/mcp-docs-server",
    "@jetbrains/mcp-proxy",
    "@bytebase/dbhub",
    "@smithery/cli",
    "@wonderwhy-er/desktop-commander",
    "@21st-dev/magic",
    "@shopify/dev-mcp",
    "@netlify/mcp",
    "@heroku/mcp-server",
    "@neondatabase/mcp-server-neon",
    "@cloudflare/mcp-server-cloudflare",
    "@circleci/mcp-server-circleci",
    "@zereight/mcp-gitlab",
    "figma-developer-mcp",
    "firecrawl-mcp",
    "tavily-mcp",
    "exa-mcp-server",
    "mongodb-mcp-server",
    "mcp-server-kubernetes",
    "kubernetes-mcp-server",
    "next-devtools-mcp",
    "task-master-ai",
    "xcodebuildmcp",
    "ios-simulator-mcp",
    "firebase-tools",
    "n8n-mcp",
    "nx-mcp",
];
const PYPI: &[&str] = &[
    "mcp-server-fetch",
    "mcp-server-git",
    "mcp-server-time",
    "mcp-server-sqlite",
    "mcp-server-sentry",
    "mcp-server-qdrant",
    "mcp-server-docker",
    "mcp-atlassian",
    "mcp-proxy",
    "mcp-clickhouse",
    "mcp-neo4j-cypher",
    "mcp-obsidian",
    "markitdown-mcp",
    "postgres-mcp",
    "blender-mcp",
    "excel-mcp-server",
    "semgrep-mcp",
    "chroma-mcp",
    "arxiv-mcp-server",
    "duckduckgo-mcp-server",
    "elevenlabs-mcp",
    "redis-mcp-server",
    "awslabs-core-mcp-server",
    "awslabs-aws-api-mcp-server",
    "awslabs-aws-documentation-mcp-server",
];
/// Among shorter names, honest ones lie a letter apart.
const SHORTEST: usize = 9;

fn names(ecosystem: Ecosystem) -> &'static [&'static str] {
    match ecosystem {
        Ecosystem::Npm => NPM,
        Ecosystem::PyPi => PYPI,
        _ => &[],
    }
}

pub(crate) fn is_well_known(ecosystem: Ecosystem, name: &str) -> bool {
    listed(names(ecosystem), name)
}

fn scope(name: &str) -> Option<&str> {
    name.starts_with('@').then(|| name.split('/').next()).flatten()
}

/// The one of `originals` that `name` is easily taken for. Only its owner can publish in a scope.
pub(crate) fn look_alike<'a>(name: &str, originals: impl IntoIterator<Item = (&'a str, &'a str)>) -> Option<&'a str> {
    let (shape, widest_letter) = (skeleton(name), if name.is_ascii() { 1 } else { 4 });
    let found = originals.into_iter().find(|(original, its_shape)| {
        let is_near = *its_shape == shape
            || (original.len() >= SHORTEST
                && original.len().abs_diff(name.len()) <= widest_letter
                && is_one_typo_apart(name, original));
        is_near && *original != name && (scope(name).is_none() || scope(name) != scope(original))
    });
    found.map(|(original, _)| original)
}

/// The well-known package that `name` imitates.
pub(crate) fn imitated(ecosystem: Ecosystem, name: &str) -> Option<&'static str> {
    type Shapes = Vec<(&'static str, String)>;
    static SHAPES: LazyLock<[Shapes; 2]> =
        LazyLock::new(|| [NPM, PYPI].map(|names| names.iter().copied().map(|name| (name, skeleton(name))).collect()));
    if names(ecosystem).is_empty() {
        return None;
    }
    look_alike(
        name,
        SHAPES[usize::from(ecosystem == Ecosystem::PyPi)].iter().map(|(name, shape)| (*name, shape.as_str())),
    )
    .filter(|_| !is_well_known(ecosystem, name))
}
