//! What we send to GitHub and read from it, held to GitHub's own API description and example events.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::installed_json;
use crate::forge::PullRequest;
use crate::forge::github::Job;
use crate::forge::server::Request;
use crate::support::{PLANTED, argv, pinned, piped};

/// GitHub's OpenAPI description.
struct Description(Value);

impl Description {
    fn resolve<'a>(&'a self, item: &'a Value) -> &'a Value {
        item["$ref"].as_str().map_or(item, |pointer| self.0.pointer(&pointer[1..]).unwrap())
    }

    fn operation(&self, request: &Request) -> Option<&Value> {
        let mut route = request.route("/api/v3")?;
        // A reference is one parameter, though it has slashes.
        if route.get(4..6) == Some(&["git", "ref"]) {
            route.truncate(7);
        }
        let fits = |template: &str| {
            let parts: Vec<&str> = template.split('/').collect();
            parts.len() == route.len()
                && parts.iter().zip(&route).all(|(part, own)| part == own || part.starts_with('{'))
        };
        let paths = self.0["paths"].as_object()?.iter().filter(|(template, _)| fits(template));
        // A fixed segment wins over a parameter.
        paths.min_by_key(|(template, _)| template.matches('{').count())?.1.get(request.method.to_lowercase())
    }

    /// The description allows any key, but GitHub would pass over a misspelt one in silence.
    fn closed(&self, schema: &Value) -> Value {
        let mut schema = self.resolve(schema).clone();
        if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
            properties.values_mut().for_each(|property| *property = self.closed(property));
            schema["additionalProperties"] = json!(false);
        }
        if let Some(items) = schema.get_mut("items") {
            *items = self.closed(items);
        }
        schema
    }

    /// The name of the operation that the request is a valid call of.
    fn check(&self, request: &Request) -> Result<&str, String> {
        let operation = self.operation(request).ok_or("there is no such operation")?;
        let validate = |schema: &Value, value: &Value| {
            jsonschema::draft4::validate(&self.closed(schema), value).map_err(|error| error.to_string())
        };
        let query = request.path.split_once('?').into_iter().flat_map(|(_, query)| query.split('&'));
        for (name, text) in query.map(|pair| pair.split_once('=').unwrap()) {
            let mut parameters = operation["parameters"].as_array().into_iter().flatten().map(|one| self.resolve(one));
            let parameter = parameters.find(|one| one["in"] == "query" && one["name"] == name);
            let schema = &parameter.ok_or(format!("there is no parameter {name}"))?["schema"];
            let value = if schema["type"] == "string" { json!(text) } else { text.parse().unwrap() };
            validate(schema, &value)?;
        }
        match operation.pointer("/requestBody/content/application~1json/schema") {
            Some(schema) => validate(schema, &request.json())?,
            None if request.body.is_empty() => {}
            None => return Err("it takes no body".to_owned()),
        }
        Ok(operation["operationId"].as_str().unwrap())
    }
}

/// Runs that between them use every route that we know.
fn requests() -> Vec<Request> {
    let leaky = json!({"command": "demo", "env": {"DB_PASSWORD": PLANTED}});
    let pr = PullRequest::with(&[], json!({"setup": piped(), "leaky": leaky}));
    pr.check_out(&pr.tip, &["--depth=1"]);
    let mut job = Job::new(pr, None);
    job.state().may_write = true;
    job.set("INPUT_UPLOAD-SARIF", "true").run();
    job.set("INPUT_FAIL-ON", "never").run();
    job.event = json!({"before": job.pr.fork_point});
    job.set("GITHUB_EVENT_NAME", "push").set("GITHUB_REF", "refs/heads/pr").run();
    let mut reviewed =
        Job::checked_out(PullRequest::under("approvers = ['@o/security']", json!({"inline": argv("node -e 1")})));
    reviewed.state().central_policy = Some("");
    reviewed.state().merged_as = Some(reviewed.pr.merge.clone());
    reviewed.event = json!({"before": reviewed.pr.target});
    reviewed.set("GITHUB_EVENT_NAME", "push").set("INPUT_POLICY", "o/central:policy.toml@main").run();
    let hosted = crate::inventory_hosted::Hosted::new();
    hosted.run("--org", "acme");
    [job.server, reviewed.server, hosted.server].map(|server| server.all_requests()).concat()
}

#[test]
#[ignore = "needs npm's @octokit/openapi"]
fn every_request_is_one_that_githubs_description_allows() {
    let description =
        Description(installed_json("platforms/node_modules/@octokit/openapi/generated/api.github.com.json"));
    let requests = requests();
    let check = |request| description.check(request).unwrap_or_else(|fault| panic!("{}: {fault}", request.path));
    let expected = [
        "code-scanning/get-sarif",
        "code-scanning/upload-sarif",
        "git/get-blob",
        "git/get-commit",
        "git/get-ref",
        "git/get-tree",
        "repos/list-for-org",
        "issues/create-comment",
        "issues/list-comments",
        "issues/update-comment",
        "pulls/create-review",
        "pulls/list-files",
        "pulls/list-review-comments",
        "repos/compare-commits-with-basehead",
        "users/get-authenticated",
        "pulls/get",
        "pulls/list-reviews",
        "repos/get-content",
        "repos/list-pull-requests-associated-with-commit",
        "teams/list-members-in-org",
    ];
    assert_eq!(requests.iter().map(check).collect::<BTreeSet<_>>(), expected.into());

    let mut upload = requests.into_iter().find(|request| request.path.ends_with("/sarifs")).unwrap();
    let valid = upload.json();
    for (key, value) in [("commit_sha", "main"), ("tool", "mcplatch")] {
        let mut body = valid.clone();
        body[key] = json!(value);
        upload.body = body.to_string().into();
        assert!(description.check(&upload).is_err(), "a wrong `{key}` went unseen");
    }
}

/// Only the commits and the pull request's number are ours, and each goes where the example has its own.
fn with_our_commits(name: &str, example: &Value, pr: &PullRequest) -> Value {
    let mut event = example.clone();
    let mut put = |pointer: &str, value: Value| *event.pointer_mut(pointer).unwrap() = value;
    match name {
        "merge_group" => put("/merge_group/base_sha", json!(pr.target)),
        "push" if example["created"] == true => {}
        "push" => put("/before", json!(pr.target)),
        _ => {
            put("/pull_request/number", json!(7));
            put("/pull_request/base/sha", json!(pr.fork_point));
            put("/pull_request/head/sha", json!(pr.tip));
        }
    }
    event
}

#[test]
#[ignore = "needs npm's @octokit/webhooks-examples"]
fn each_of_githubs_example_events_gets_its_base_and_its_verdict() {
    let index = installed_json("platforms/node_modules/@octokit/webhooks-examples/api.github.com/index.json");
    for (entry, code) in [(piped(), 1), (pinned(), 0)] {
        let mut job = Job::checked_out(PullRequest::with(&[], json!({"new": entry})));
        job.pr.check_out(&job.pr.merge, &["--depth=2"]);
        for name in ["pull_request", "pull_request_review", "pull_request_review_comment", "merge_group", "push"] {
            let kind = index.as_array().unwrap().iter().find(|kind| kind["name"] == name).unwrap();
            let examples = kind["examples"].as_array().unwrap();
            assert!(!examples.is_empty(), "{name}");
            for example in examples {
                job.event = with_our_commits(name, example, &job.pr);
                job.set("GITHUB_EVENT_NAME", name);
                if example["deleted"] == true {
                    let run = job.run();
                    assert!(run.code == 0 && run.stdout.contains("nothing to scan"), "{}", run.stdout);
                    continue;
                }
                // A new branch has no base, so the target's own critical server fails it.
                let expected = if example["created"] == true { (1, Value::Null) } else { (code, json!(job.pr.target)) };
                let scan = job.scan();
                assert_eq!(
                    (scan.code, scan.report["base"]["commit"].clone()),
                    expected,
                    "{name} {}",
                    example["action"]
                );
            }
        }
    }
}
