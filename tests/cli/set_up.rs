//! `mcplatch init`, and the files by which others install mcplatch.

use std::fs;
use std::path::Path;

use crate::support::Repo;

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
    insta::assert_snapshot!("init", repo.run(&["init"]).stdout);
    let workflow = read(&repo, "../.github/workflows/mcplatch.yml");
    assert!(
        ["pull_request:", "merge_group:", "branches: [\"trunk\"]", "cron:"]
            .iter()
            .all(|trigger| workflow.contains(trigger))
    );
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

fn copy_of_what_we_ship() -> Repo {
    let repo = Repo::new();
    let workflows = [".github/workflows/ci.yml", ".github/workflows/release.yml", ".github/zizmor.yml"];
    for file in
        ["action.yml", "Dockerfile", ".pre-commit-hooks.yaml", "templates/mcplatch.yml"].iter().chain(&workflows)
    {
        repo.write(file, fs::read(Path::new(PROJECT).join(file)).unwrap());
    }
    repo
}

fn pin_image(repo: &Repo, image: &str) -> bool {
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
            "check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/ci.yml .github/workflows/release.yml .github/workflows/mcplatch.yml .github/workflows/mcplatch-probe.yml",
            "check-jsonschema --builtin-schema vendor.gitlab-ci --regex-variant nonunicode .gitlab-ci.yml .gitlab/mcplatch-probe.yml ../header.yml ../jobs.yml",
            "pre-commit validate-manifest .pre-commit-hooks.yaml",
            "pre-commit validate-config .pre-commit-config.yaml",
        ] {
            succeed(&repo, line);
        }
    }
}
