//! Well-known servers and what they can do with their usual tools. The table is model-labelled.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::sets::{EXECUTES, PRIVATE, SENDS, UNTRUSTED, WEB};
use crate::analysis::component::Component;
use crate::base::text::Words;
use crate::model::Capabilities;

const SERVERS: &[(Capabilities, Words)] = &[
    // These compute, or serve one vendor's own documentation.
    (
        Capabilities::NONE,
        &[
            "npm:@modelcontextprotocol/server-sequential-thinking",
            "image:mcp/sequentialthinking",
            "pypi:mcp-server-time",
            "image:mcp/time",
            "npm:@mastra/mcp-docs-server",
            "npm:@shopify/dev-mcp",
            "pypi:awslabs-aws-documentation-mcp-server",
            "host:knowledge-mcp.global.api.aws",
            "host:learn.microsoft.com",
            "host:developers.openai.com",
        ],
    ),
    // These read local files, databases and private stores.
    (
        PRIVATE,
        &[
            "npm:@modelcontextprotocol/server-filesystem",
            "image:mcp/filesystem",
            "npm:@modelcontextprotocol/server-memory",
            "image:mcp/memory",
            "npm:@modelcontextprotocol/server-postgres",
            "image:mcp/postgres",
            "npm:@modelcontextprotocol/server-redis",
            "npm:@modelcontextprotocol/server-gdrive",
            "npm:@modelcontextprotocol/server-aws-kb-retrieval",
            "pypi:mcp-server-git",
            "image:mcp/git",
            "pypi:mcp-server-sqlite",
            "image:mcp/sqlite",
            "pypi:postgres-mcp",
            "image:crystaldba/postgres-mcp",
            "pypi:mcp-clickhouse",
            "pypi:mcp-neo4j-cypher",
            "pypi:mcp-server-qdrant",
            "pypi:chroma-mcp",
            "pypi:redis-mcp-server",
            "pypi:mcp-obsidian",
            "pypi:excel-mcp-server",
            "npm:@bytebase/dbhub",
            "npm:mongodb-mcp-server",
            "npm:figma-developer-mcp",
            "host:mcp.figma.com",
            "npm:@neondatabase/mcp-server-neon",
            "host:mcp.neon.tech",
            "npm:@eslint/mcp",
        ],
    ),
    // These search text that anyone can publish.
    (
        UNTRUSTED,
        &[
            "npm:@upstash/context7-mcp",
            "host:mcp.context7.com",
            "host:mcp.deepwiki.com",
            "host:huggingface.co",
            "npm:@modelcontextprotocol/server-brave-search",
            "npm:@brave/brave-search-mcp-server",
            "image:mcp/brave-search",
            "npm:@modelcontextprotocol/server-google-maps",
            "pypi:arxiv-mcp-server",
        ],
    ),
    // These fetch any page.
    (
        WEB,
        &[
            "pypi:mcp-server-fetch",
            "image:mcp/fetch",
            "npm:firecrawl-mcp",
            "npm:tavily-mcp",
            "host:mcp.tavily.com",
            "npm:exa-mcp-server",
            "host:mcp.exa.ai",
            "pypi:duckduckgo-mcp-server",
            "npm:@apify/actors-mcp-server",
            "host:mcp.brightdata.com",
            "npm:@browserbasehq/mcp",
            "npm:@browserbasehq/mcp-server-browserbase",
        ],
    ),
    // These drive a browser of their own, and run scripts in it.
    (
        WEB.and(EXECUTES),
        &[
            "npm:@playwright/mcp",
            "image:mcp/playwright",
            "npm:@executeautomation/playwright-mcp-server",
            "npm:@modelcontextprotocol/server-puppeteer",
            "image:mcp/puppeteer",
            "npm:chrome-devtools-mcp",
        ],
    ),
    // These hold private data into which outsiders write, such as error reports and customers' rows.
    (
        PRIVATE.and(UNTRUSTED),
        &[
            "npm:@sentry/mcp-server",
            "pypi:mcp-server-sentry",
            "host:mcp.sentry.dev",
            "npm:@supabase/mcp-server-supabase",
            "host:mcp.supabase.com",
            "npm:@stripe/mcp",
            "host:mcp.stripe.com",
        ],
    ),
    // Forges, trackers, wikis and chats have all three by themselves. So has whatever opens both files or sessions and URLs.
    (
        PRIVATE.and(WEB),
        &[
            "npm:@modelcontextprotocol/server-github",
            "image:ghcr.io/github/github-mcp-server",
            "image:mcp/github",
            "host:api.githubcopilot.com",
            "npm:@modelcontextprotocol/server-gitlab",
            "npm:@zereight/mcp-gitlab",
            "host:gitlab.com",
            "npm:@azure-devops/mcp",
            "npm:@modelcontextprotocol/server-slack",
            "host:mcp.slack.com",
            "pypi:mcp-atlassian",
            "host:mcp.atlassian.com",
            "host:mcp.linear.app",
            "npm:@notionhq/notion-mcp-server",
            "host:mcp.notion.com",
            "npm:@browsermcp/mcp",
            "pypi:markitdown-mcp",
        ],
    ),
    // These run commands on the user's machine or cloud.
    (
        PRIVATE.and(SENDS).and(EXECUTES),
        &[
            "npm:@wonderwhy-er/desktop-commander",
            "npm:mcp-server-kubernetes",
            "npm:kubernetes-mcp-server",
            "pypi:mcp-server-docker",
            "pypi:awslabs-aws-api-mcp-server",
            "npm:@azure/mcp",
            "npm:@heroku/mcp-server",
            "npm:@netlify/mcp",
            "npm:@cloudflare/mcp-server-cloudflare",
            "npm:firebase-tools",
            "pypi:blender-mcp",
            "npm:@jetbrains/mcp-proxy",
            "npm:@cyanheads/git-mcp-server",
        ],
    ),
    // These build and run the project.
    (PRIVATE.and(EXECUTES), &["npm:xcodebuildmcp", "npm:nx-mcp"]),
];

pub(super) fn of(component: &Component<'_>) -> Option<Capabilities> {
    static BY_NAME: LazyLock<FxHashMap<(&str, &str), Capabilities>> = LazyLock::new(|| {
        let rows = SERVERS.iter().flat_map(|(capabilities, ids)| ids.iter().map(move |id| (id, *capabilities)));
        rows.filter_map(|(id, capabilities)| Some((id.split_once(':')?, capabilities))).collect()
    });
    BY_NAME.get(&(component.kind, &*component.name)).copied()
}
