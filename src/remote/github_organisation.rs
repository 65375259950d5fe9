//! The repositories of an organisation on GitHub.

use std::collections::BTreeMap;

use percent_encoding::utf8_percent_encode;
use serde::Deserialize;

use super::github::Object;
use super::host::{Host, Hosted, MOST_REPOSITORY_PAGES};
use super::{Failure, GitHub, PATH, SEGMENT};
use crate::source::snapshot::{ObjectId, TreeEntry};

impl Host for GitHub {
    fn repositories(&self, organisation: &str) -> Result<(Vec<Hosted>, bool), Failure> {
        #[derive(Deserialize)]
        struct Item {
            full_name: String,
            default_branch: Option<String>,
            #[serde(default)]
            archived: bool,
        }
        // In this order, a repository that is created during the run comes last and shifts no page.
        let route = format!("orgs/{}/repos?sort=created&direction=asc", utf8_percent_encode(organisation, SEGMENT));
        let (items, is_whole) =
            self.pages_up_to::<Item>(&format!("{}/{route}", self.api_url), MOST_REPOSITORY_PAGES)?;
        let hosted = |item: Item| Hosted {
            name: item.full_name,
            default_branch: item.default_branch,
            is_empty: false,
            is_archived: item.archived,
        };
        Ok((items.into_iter().map(hosted).collect(), is_whole))
    }

    fn open(&mut self, repository: &Hosted) -> Result<Option<ObjectId>, Failure> {
        #[derive(Deserialize)]
        struct Reference {
            object: Object,
        }
        self.repository = utf8_percent_encode(&repository.name, PATH).to_string();
        let branch =
            repository.default_branch.as_ref().ok_or_else(|| Failure::of("the API names no default branch".into()))?;
        match self.get(&format!("git/ref/heads/{}", utf8_percent_encode(branch, PATH))) {
            // The same status stands for a repository that is not available yet.
            Err(Failure { status: Some(409), cause }) if cause.as_str().contains("empty") => Ok(None),
            reply => reply?.json::<Reference>()?.object.id().map(Some),
        }
    }

    fn entries(&self, commit: &ObjectId) -> Result<BTreeMap<String, TreeEntry>, Failure> {
        self.whole_tree(commit.as_str(), None)
    }

    fn content(&self, blob: &ObjectId) -> Result<Vec<u8>, Failure> {
        self.blob(blob)
    }
}
