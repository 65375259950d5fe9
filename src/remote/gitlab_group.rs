//! The projects of a group on GitLab, and of the groups within it.

use std::collections::BTreeMap;

use percent_encoding::utf8_percent_encode;
use serde::Deserialize;

use super::forge::{commit_id, whole};
use super::host::{Host, Hosted, MOST_REPOSITORY_PAGES, tree_entry};
use super::{Failure, GitLab, SEGMENT};
use crate::source::snapshot::{MOST_ENTRIES, ObjectId, TreeEntry};

impl Host for GitLab {
    fn repositories(&self, group: &str) -> Result<(Vec<Hosted>, bool), Failure> {
        #[derive(Deserialize)]
        struct Project {
            path_with_namespace: String,
            default_branch: Option<String>,
            archived: Option<bool>,
            empty_repo: Option<bool>,
        }
        // A project that is only shared with the group is somebody else's.
        let query = "include_subgroups=true&with_shared=false&order_by=id&sort=asc";
        let route = format!("groups/{}/projects?{query}", utf8_percent_encode(group, SEGMENT));
        let (projects, is_whole) = self.pages_up_to::<Project>(&route, MOST_REPOSITORY_PAGES)?;
        let hosted = |project: Project| Hosted {
            name: project.path_with_namespace,
            default_branch: project.default_branch,
            is_empty: project.empty_repo == Some(true),
            is_archived: project.archived == Some(true),
        };
        Ok((projects.into_iter().map(hosted).collect(), is_whole))
    }

    fn open(&mut self, project: &Hosted) -> Result<Option<ObjectId>, Failure> {
        #[derive(Deserialize)]
        struct Branch {
            commit: Commit,
        }
        #[derive(Deserialize)]
        struct Commit {
            id: String,
        }
        self.project = utf8_percent_encode(&project.name, SEGMENT).to_string();
        if project.is_empty {
            return Ok(None);
        }
        let branch = project
            .default_branch
            .as_ref()
            .ok_or_else(|| Failure::of("the API names no default branch, so the token may not read its code".into()))?;
        let branch: Branch =
            self.get(&format!("repository/branches/{}", utf8_percent_encode(branch, SEGMENT)))?.json()?;
        commit_id(&branch.commit.id).map(Some)
    }

    fn entries(&self, commit: &ObjectId) -> Result<BTreeMap<String, TreeEntry>, Failure> {
        #[derive(Deserialize)]
        struct Item {
            id: String,
            path: String,
            mode: String,
        }
        let route = self.route(&format!("repository/tree?recursive=true&pagination=keyset&ref={}", commit.as_str()));
        let items = whole(self.pages_up_to::<Item>(&route, MOST_ENTRIES / 100)?)?;
        let entries = items.iter().map(|item| tree_entry(&item.path, &item.mode, &item.id, 0));
        entries.map(|entry| entry.map(|entry| (entry.path.clone(), entry))).collect()
    }

    fn content(&self, blob: &ObjectId) -> Result<Vec<u8>, Failure> {
        let content = self.get(&format!("repository/blobs/{}/raw", blob.as_str()))?.body;
        blob.is_of_blob(&content)
            .then_some(content)
            .ok_or_else(|| Failure::of("the API sent other content than its id stands for".into()))
    }
}
