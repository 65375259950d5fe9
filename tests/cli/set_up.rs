//! `mcplatch init`, and the files by which others install mcplatch.

use std::fs;
use std::path::Path;

use crate::support::{Repo, check_all};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn read(repo: &Repo, file: &str) -> String {
    fs::read_to_string(repo.root.join(file)).unwrap()
}

fn succeed(repo: &Repo, line: &str) {
    let words: Vec<&str> = line.split(' ').collect();
    let output = repo.command(words[0]).args(&words[1..]).output().unwrap_or_else(|error| panic!("{line}: {error}"));
    assert!(
        output.status.success(),
        "{line}\n{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn init_writes_the_workflow_for_the_default_branch() {
    let mut repo = Repo::folder();
    repo.git(&["init", "-q", "-b", "trunk"]);
    repo.write("sub/file", "");
    repo.root = repo.root.join("sub");
    insta::assert_snapshot!("init", repo.run(&["init"]).stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    let workflow = read(&repo, "../.github/workflows/mcplatch.yml");
    let triggers = ["types: [opened, synchronize, reopened, edited]", "merge_group:", "branches: [\"trunk\"]"];
    assert!(triggers.iter().all(|trigger| workflow.contains(trigger)), "{workflow}");
}

#[test]
fn no_workflow_has_a_schedule_beside_another_trigger() {
    let repo = Repo::new();
    repo.run(&["init", "github", "--probe"]);
    for name in ["mcplatch", "mcplatch-probe"] {
        assert!(!read(&repo, &format!(".github/workflows/{name}.yml")).contains("schedule:"));
        let scheduled = read(&repo, &format!(".github/workflows/{name}-schedule.yml"));
        let triggers = scheduled.split_once("\non:\n").unwrap().1.split_once("\n\n").unwrap().0;
        assert!(triggers.starts_with("  schedule:\n    - cron:") && triggers.lines().count() == 2, "{triggers}");
    }
}

#[test]
fn an_earlier_probe_workflow_gets_no_schedule_that_would_call_it() {
    let repo = Repo::new();
    repo.write(".github/workflows/mcplatch-probe.yml", "on: {schedule: [{cron: '43 4 * * *'}]}");
    assert_eq!(repo.run(&["init", "github", "--probe"]).code, 0);
    assert!(!repo.root.join(".github/workflows/mcplatch-probe-schedule.yml").exists());
}

#[test]
fn a_build_from_source_names_the_tag_of_its_version() {
    let repo = Repo::new();
    repo.run(&["init", "github", "pre-commit"]);
    let tag = concat!("v", env!("CARGO_PKG_VERSION"));
    assert!(read(&repo, ".github/workflows/mcplatch.yml").contains(&format!("OWNER/mcplatch@{tag}\n")));
    assert!(read(&repo, ".pre-commit-config.yaml").contains(&format!("rev: \"{tag}\"\n")));
}

#[test]
fn the_lines_for_gitlab_fit_the_projects_own_pipeline() {
    let for_requests = "workflow:\n  rules:\n    - if: $CI_PIPELINE_SOURCE == 'merge_request_event'\n";
    let cases = [
        ("unit: {script: [make]}".to_owned(), ""),
        ("stages: [build, test]".to_owned(), ""),
        ("stages: [build, ship]".to_owned(), "stage: \"build\""),
        ("stages: [\"a \\e b\"]".to_owned(), "stage: \".pre\""),
        (for_requests.to_owned(), "MCPLATCH_MR_PIPELINES: \"true\""),
        (format!("{for_requests}      when: never\n    - when: always\n"), ""),
        ("# No merge_requests here.".to_owned(), ""),
    ];
    check_all(cases, |pipeline| {
        let said = Repo::new().write(".gitlab-ci.yml", pipeline).run(&["init", "gitlab"]).stdout;
        assert!(said.contains("if, and only if, your own jobs run in merge request"), "{said}");
        let is_extra = |line: &&str| line.starts_with("stage:") || line.starts_with("MCPLATCH_MR_PIPELINES:");
        said.lines().map(str::trim).filter(is_extra).collect()
    });
    let repo = Repo::new();
    repo.write(".gitlab-ci.yml", "stages: [build]").run(&["init", "gitlab", "--probe"]);
    assert!(read(&repo, ".gitlab/mcplatch-probe.yml").contains("  stage: \"build\"\n"));
}

#[test]
fn the_action_names_the_images_entrypoint() {
    let entrypoint = include_str!("../../Dockerfile").rsplit_once("ENTRYPOINT [\"").unwrap().1;
    let entrypoint = entrypoint.split_once('"').unwrap().0;
    assert!(include_str!("../../action.yml").lines().any(|line| line == format!("  entrypoint: {entrypoint}")));
}

#[test]
fn init_overwrites_nothing_and_says_what_to_add() {
    let repo = Repo::new();
    repo.write(".gitlab-ci.yml", "ours")
        .write(".pre-commit-config.yaml", "ours")
        .write(".github/workflows/mcplatch.yml", "ours");
    insta::assert_snapshot!(
        "init-existing",
        repo.run(&["init", "--source", "acme/mcplatch@v1", "--image", "registry.acme.example/mcplatch:1"]).stdout
    );
    assert!(repo.run(&["init", "github"]).stdout.starts_with("Left .github/workflows/mcplatch.yml as it is\n"));
    assert!(
        [".gitlab-ci.yml", ".pre-commit-config.yaml", ".github/workflows/mcplatch.yml"]
            .iter()
            .all(|file| read(&repo, file) == "ours")
    );
    assert!(read(&repo, ".gitlab/mcplatch.yml").contains("default: registry.acme.example/mcplatch:1\n"));
    repo.run(&["init", "--source", "a/b@v1\nrun: x"]).assert_refused("only letters");
}

#[test]
fn init_writes_the_probe_jobs_only_when_asked() {
    let repo = Repo::new();
    repo.run(&["init", "github", "gitlab"]);
    assert!(!repo.root.join(".github/workflows/mcplatch-probe.yml").exists());
    let said =
        repo.run(&["init", "github", "gitlab", "--probe", "--live-image", "images.example/mcplatch:live"]).stdout;
    assert!(said.contains("  - local: .gitlab/mcplatch-probe.yml"), "{said}");
    for file in [".github/workflows/mcplatch-probe.yml", ".gitlab/mcplatch-probe.yml"] {
        assert!(read(&repo, file).contains("\"images.example/mcplatch:live\""));
    }
    repo.run(&["init", "policy", "--probe"]).assert_refused("neither is named");
}

pub(crate) fn copy_of_what_we_ship() -> Repo {
    let repo = Repo::new();
    let workflows = [".github/workflows/ci.yml", ".github/workflows/release.yml", ".github/actionlint.yaml"];
    for file in
        ["action.yml", "Dockerfile", ".pre-commit-hooks.yaml", "templates/mcplatch.yml"].iter().chain(&workflows)
    {
        repo.write(file, fs::read(Path::new(PROJECT).join(file)).unwrap());
    }
    repo
}

pub(crate) fn pin_image(repo: &Repo, image: &str) -> bool {
    repo.command(Path::new(PROJECT).join("scripts/pin-image")).arg(image).output().unwrap().status.success()
}

fn digest() -> String {
    format!("registry.acme.example/mcplatch@sha256:{}", "0".repeat(64))
}

#[cfg(unix)]
#[test]
fn a_release_names_its_image_by_digest() {
    let repo = copy_of_what_we_ship();
    assert!(!pin_image(&repo, "registry.acme.example/mcplatch:1") && pin_image(&repo, &digest()));
    assert!(read(&repo, "action.yml").contains(&format!("  image: docker://{}\n", digest())));
    assert!(read(&repo, ".pre-commit-hooks.yaml").contains(&format!("none {} scan", digest())));
    assert!(read(&repo, "templates/mcplatch.yml").contains(&format!("default: {}\n", digest())));
    assert!(!pin_image(&repo, &digest()), "there is nothing left to replace");
}

/// A copy whose origin has `hook` as its `update` hook, after `scripts/tag-release` has run in it.
#[cfg(unix)]
fn released(hook: &str) -> Repo {
    let repo = copy_of_what_we_ship();
    repo.commit(&[]);
    repo.git(&["clone", "-q", "--bare", ".", "../origin"]);
    repo.git(&["remote", "add", "origin", "../origin"]);
    // The branch moves on while the images are built.
    repo.commit(&[("later.txt", "")]);
    repo.git(&["push", "-q", "origin", "main"]);
    repo.git(&["reset", "-q", "--hard", "HEAD~"]);
    repo.write("../origin/hooks/update", format!("#!/bin/sh\n{hook}\n"));
    succeed(&repo, "chmod +x ../origin/hooks/update");
    let mut script = repo.command(Path::new(PROJECT).join("scripts/tag-release"));
    let output = script.args(["v1.0.0", &digest(), "main"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    repo
}

#[cfg(unix)]
#[test]
fn a_releases_tag_becomes_an_ancestor_of_a_branch_that_keeps_its_files() {
    for (hook, branch) in [("true", "main"), ("test \"$1\" != refs/heads/main", "record-v1.0.0")] {
        let repo = released(hook);
        let on_origin = |arguments: &[&str]| repo.git(&[&["-C", "../origin"], arguments].concat());
        assert_eq!(on_origin(&["describe", "--tags", "--abbrev=0", branch]), "v1.0.0");
        assert!(on_origin(&["show", "v1.0.0:action.yml"]).contains(&digest()));
        assert!(on_origin(&["show", &format!("{branch}:action.yml")]).contains("image: Dockerfile"));
        on_origin(&["show", &format!("{branch}:later.txt")]);
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs pre-commit"]
fn autoupdate_stays_on_the_release() {
    let (copy, user) = (released("true"), Repo::new());
    let origin = copy.outside("origin");
    let config = format!("repos:\n  - repo: {}\n    rev: v1.0.0\n    hooks: [id: mcplatch]\n", origin.display());
    succeed(user.write(".pre-commit-config.yaml", &config), "pre-commit autoupdate");
    assert_eq!(read(&user, ".pre-commit-config.yaml"), config);
}

#[test]
fn no_linux_release_links_glibc_statically_and_all_that_ships_has_the_dist_profile() {
    let repo = copy_of_what_we_ship();
    let (release, dockerfile) = (read(&repo, ".github/workflows/release.yml"), read(&repo, "Dockerfile"));
    let linux: Vec<&str> = release.lines().filter(|line| line.contains("-linux-gnu")).collect();
    assert!(linux.len() == 2 && linux.iter().all(|line| !line.contains("crt-static")), "{linux:?}");
    let builds: Vec<&str> =
        release.lines().chain(dockerfile.lines()).filter(|line| line.contains("--locked")).collect();
    assert!(!builds.is_empty() && builds.iter().all(|line| line.contains("--profile dist")), "{builds:?}");
}

#[test]
fn gitlabs_reports_are_for_developers_only() {
    let template = include_str!("../../templates/mcplatch.yml");
    assert_eq!(
        [template.matches("\n  artifacts:\n").count(), template.matches("\n    access: developer\n").count()],
        [2, 2]
    );
}

#[test]
#[ignore = "needs actionlint, zizmor, check-jsonschema and pre-commit"]
fn what_we_ship_and_what_init_writes_pass_the_linters() {
    let repo = copy_of_what_we_ship();
    let commit = repo.commit(&[]);
    assert_eq!(
        repo.run(&[
            "init",
            "github",
            "gitlab",
            "pre-commit",
            "--probe",
            "--source",
            &format!("acme/mcplatch@{commit}")
        ])
        .code,
        0
    );
    assert_eq!(["github", "gitlab"].map(|forge| repo.run(&["init", "inventory", forge]).code), [0, 0]);
    // GitLab puts the inputs in before it reads the jobs.
    let template = read(&repo, "templates/mcplatch.yml");
    let (header, jobs) = template.split_once("\n---\n").unwrap();
    let inputs = [("job-name", "mcplatch"), ("stage", "test"), ("image", "mcplatch:1"), ("path", "."), ("fail-on", "")];
    let jobs = inputs
        .iter()
        .fold(jobs.to_owned(), |jobs, (name, value)| jobs.replace(&format!("$[[ inputs.{name} ]]"), value));
    assert!(!jobs.contains("$[[") && inputs.iter().all(|(name, _)| header.contains(&format!("    {name}:\n"))));
    repo.write("../header.yml", header).write("../jobs.yml", jobs);
    for is_release in [false, true] {
        assert!(!is_release || pin_image(&repo, &digest()));
        for line in [
            "actionlint",
            "zizmor --offline --strict-collection --no-progress .",
            "check-jsonschema --builtin-schema vendor.github-actions action.yml",
            "check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/ci.yml .github/workflows/release.yml .github/workflows/mcplatch.yml .github/workflows/mcplatch-probe.yml .github/workflows/mcplatch-schedule.yml .github/workflows/mcplatch-probe-schedule.yml .github/workflows/mcplatch-bump.yml .github/workflows/mcplatch-review.yml .github/workflows/mcplatch-inventory.yml",
            "check-jsonschema --builtin-schema vendor.gitlab-ci --regex-variant nonunicode .gitlab/mcplatch-inventory.yml .gitlab-ci.yml .gitlab/mcplatch-probe.yml ../header.yml ../jobs.yml",
            "pre-commit validate-manifest .pre-commit-hooks.yaml",
            "pre-commit validate-config .pre-commit-config.yaml",
        ] {
            succeed(&repo, line);
        }
    }
}

#[test]
fn init_renovate_hides_no_config_that_the_project_has() {
    let repo = Repo::new();
    let said = repo.write(".github/renovate.json5", "{}").run(&["init", "renovate"]).stdout;
    assert!(said.contains("customManagers") && !repo.root.join("renovate.json").exists(), "{said}");
}
