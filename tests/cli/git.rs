//! Snapshots of real repositories, in the forms that CI systems and developers have them.

use std::fs;

use crate::support::{BINARY, Repo, Run, Scan, argv, config, pinned, piped};

/// A branch that swaps a pinned server for a hostile one.
fn hostile_branch() -> Repo {
    Repo::with_branch(&[("app/.mcp.json", &config(&pinned()))], &[("app/.mcp.json", &config(&piped()))])
}

fn assert_sees_the_swap(scan: &Scan) {
    assert_eq!((scan.code, scan.list("changes", &["kind", "file"])), (1, vec!["changed:app/.mcp.json".to_owned()]));
}

fn clone(repo: &mut Repo, options: &[&str]) {
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    repo.git(&[&["clone", "-q"], options, &[&format!("file://{}", repo.root.display()), "../clone"]].concat());
    repo.root = repo.outside("clone");
}

#[test]
fn the_base_is_where_the_branch_left_it() {
    let repo = Repo::with_branch(&[(".mcp.json", &config(&piped()))], &[(".mcp.json", &config(&piped())), ("a", "")]);
    let fork = repo.git(&["rev-parse", "main"]);
    repo.git(&["checkout", "-q", "main"]);
    repo.commit(&[(".mcp.json", &config(&pinned()))]);
    repo.git(&["checkout", "-q", "pr"]);
    let scan = repo.diff();
    assert_eq!((scan.code, scan.changes(), scan.report["base"]["commit"].as_str()), (0, vec![], Some(fork.as_str())));
}

#[test]
fn tracked_and_unignored_files_are_scanned() {
    let repo = Repo::new();
    let text = config(&pinned());
    repo.commit(&[
        (".gitignore", "tracked/\nprivate/\n*.local.json\n"),
        ("tracked/.mcp.json", &text),
        ("node_modules/a/.mcp.json", &text),
        ("deleted/.mcp.json", &text),
    ]);
    repo.write("new/.mcp.json", &text)
        .write("private/.mcp.json", &text)
        .write("tracked/mcp.json", &text)
        .write(".claude/settings.local.json", &text);
    fs::remove_file(repo.root.join("deleted/.mcp.json")).unwrap();
    assert_eq!(
        repo.scan(&[]).list("files", &["path"]),
        ["new/.mcp.json", "node_modules/a/.mcp.json", "tracked/.mcp.json"]
    );
    assert_eq!(repo.scan(&["private"]).list("files", &["path"]), ["private/.mcp.json"], "a folder that is asked for");
}

#[test]
fn paths_are_relative_to_the_root_from_any_folder() {
    let mut repo = hostile_branch();
    repo.write("other/.mcp.json", config(&piped()));
    repo.root = repo.root.join("app");
    assert_sees_the_swap(&repo.diff());
    assert_sees_the_swap(&repo.scan(&["--base", "main", ".mcp.json"]));
}

#[test]
fn a_linked_worktree_works() {
    let mut repo = hostile_branch();
    repo.git(&["worktree", "add", "-q", "--detach", "../linked", "pr"]);
    repo.git(&["checkout", "-q", "main"]);
    repo.root = repo.outside("linked");
    assert_sees_the_swap(&repo.diff());

    // As in a container that has only the worktree mounted.
    fs::remove_dir_all(repo.outside("repo")).unwrap();
    assert_eq!(repo.scan(&[]).code, 1);
    repo.run(&["--base", "main"]).assert_refused("--base-dir");
}

#[test]
#[ignore = "needs root, to give the repository away"]
fn a_repository_of_another_user_works() {
    let repo = hostile_branch();
    assert!(repo.command("chown").args(["-R", "1001:1001", "."]).status().unwrap().success());
    assert!(!repo.command("git").arg("status").output().unwrap().status.success(), "git itself should refuse");
    assert_sees_the_swap(&repo.diff());
}

#[test]
fn a_sparse_checkout_removes_nothing() {
    let repo = hostile_branch();
    repo.git(&["sparse-checkout", "set", "--no-sparse-index", "elsewhere"]);
    assert!(!repo.root.join("app").exists());
    assert_sees_the_swap(&repo.diff());
}

#[test]
fn a_sparse_checkout_of_a_partial_clone_names_the_option_to_drop() {
    let mut repo = hostile_branch();
    clone(&mut repo, &["--filter=blob:none", "--sparse"]);
    let run = repo.run(&[]);
    run.assert_refused("`sparse-checkout`");
    assert!(!run.stderr.contains("--base-dir"), "the Action has no such input: {}", run.stderr);
}

#[test]
fn an_index_of_version_4_works() {
    let repo = hostile_branch();
    repo.git(&["config", "feature.manyFiles", "true"]);
    repo.git(&["update-index", "--index-version", "4"]);
    assert_sees_the_swap(&repo.diff());
}

#[test]
fn a_missing_object_is_never_a_new_file() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let mut repo = hostile_branch();
        clone(&mut repo, &[filter]);
        repo.run(&["--base", "origin/main"]).assert_refused("lacks the git object");
    }
}

#[test]
fn a_base_that_is_not_there_says_what_to_do() {
    let mut repo = hostile_branch();
    repo.run(&["--base", "no-such"]).assert_refused("`no-such` is not a branch");
    clone(&mut repo, &["--depth=1", "--no-single-branch"]);
    repo.run(&["--base", "main"]).assert_refused("but `origin/main` is");
    repo.run(&["--base", "origin/main"]).assert_refused("fetch-depth");
    Repo::folder().run(&["--base", "main"]).assert_refused("--base-dir");
}

fn assert_scans_without_a_base(repo: &Repo) {
    let scan = repo.scan(&[]);
    assert_eq!((scan.code, scan.found()), (1, "pipe-to-shell:critical".to_owned()));
    assert!(scan.report["notices"][0].as_str().unwrap().contains("plain folder"));
    repo.run(&["--base", "main"]).assert_refused("--base-dir");
    repo.run(&["--staged"]).assert_refused("--base-dir");
    repo.write("../base/.mcp.json", config(&piped()));
    assert_eq!(repo.scan(&["--base-dir", "../base"]).code, 0);
}

#[test]
fn what_libgit2_cannot_open_is_scanned_without_a_base() {
    let files = [(".mcp.json", &*config(&piped())), ("other/file", "")];
    let repo = Repo::new();
    repo.commit(&files);
    repo.git(&["update-index", "--split-index"]);
    assert_scans_without_a_base(&repo);
    let repo = Repo::folder();
    repo.git(&["init", "-q", "-b", "main", "--object-format=sha256"]);
    repo.commit(&files);
    assert_scans_without_a_base(&repo);
}

#[test]
#[ignore = "needs git 2.45 or later"]
fn a_reftable_repository_is_scanned_without_a_base() {
    let repo = Repo::folder();
    repo.git(&["init", "-q", "-b", "main", "--ref-format=reftable"]);
    repo.commit(&[(".mcp.json", &config(&piped()))]);
    assert_scans_without_a_base(&repo);
}

#[test]
fn staged_compares_the_index_with_head() {
    let repo = Repo::new();
    repo.write(".mcp.json", config(&argv("npx a"))).git(&["add", "-A"]);
    assert_eq!(repo.scan(&["--staged"]).changes(), ["added:s"], "before the first commit");

    repo.commit(&[]);
    let nothing_staged = repo.scan(&["--staged"]);
    assert_eq!(
        (nothing_staged.report["base"].is_null(), nothing_staged.found()),
        (true, "floating-version:medium".to_owned())
    );

    repo.write(".mcp.json", config(&piped())).git(&["add", "-A"]);
    repo.write(".mcp.json", config(&pinned())).write("untracked/.mcp.json", config(&piped()));
    let scan = repo.scan(&["--staged"]);
    assert_eq!((scan.code, scan.changes()), (1, vec!["changed:s".to_owned()]));
}

#[test]
fn staged_takes_the_base_that_pre_commit_names() {
    let repo = hostile_branch();
    assert_sees_the_swap(
        &Run::of(repo.command(BINARY).args(["--staged", "--format", "json"]).env("PRE_COMMIT_FROM_REF", "main")).into(),
    );
}

#[cfg(unix)]
#[test]
fn a_hook_sees_what_commit_all_is_about_to_commit() {
    use std::os::unix::fs::PermissionsExt as _;
    let mut repo = Repo::new();
    repo.commit(&[(".mcp.json", &config(&pinned()))]);
    repo.write(".git/hooks/pre-commit", format!("#!/bin/sh\nexec '{BINARY}' scan --staged\n"));
    fs::set_permissions(repo.root.join(".git/hooks/pre-commit"), fs::Permissions::from_mode(0o755)).unwrap();
    repo.git(&["worktree", "add", "-q", "--detach", "../linked"]);
    for root in ["repo", "linked"] {
        repo.root = repo.outside(root);
        repo.write(".mcp.json", config(&piped()));
        for how in ["-a", ".mcp.json"] {
            let refused = Run::of(repo.command("git").args(["commit", "-m", "x", how]));
            assert!(refused.code == 1 && refused.stderr.contains("pipe-to-shell"), "{root} {how}: {}", refused.stderr);
        }
        repo.write(".mcp.json", config(&argv("npx -y acme-mcp@1.2.4"))).git(&["commit", "-qam", "bump"]);
    }
}

#[test]
fn a_missing_index_file_is_refused() {
    let repo = hostile_branch();
    Run::of(repo.command(BINARY).arg("--staged").env("GIT_INDEX_FILE", "gone")).assert_refused("GIT_INDEX_FILE");
}

#[test]
fn a_base_folder_may_mirror_the_root_or_the_scanned_folder() {
    let repo = hostile_branch();
    repo.write("export/app/.mcp.json", config(&pinned()));
    for arguments in
        [&["--base-dir", "export"][..], &["--base-dir", "export", "app"], &["--base-dir", "export/app", "app"]]
    {
        assert_sees_the_swap(&repo.scan(arguments));
    }
    repo.run(&["--base-dir", "gone"]).assert_refused("cannot open `gone`");
}

#[test]
fn a_submodule_at_a_clients_path_is_unauditable() {
    let repo = Repo::new();
    let id = repo.commit(&[]);
    for path in [".claude", "vendor/lib"] {
        repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{id},{path}")]);
        repo.write(format!("{path}/.mcp.json"), config(&piped()));
    }
    for arguments in [&[][..], &["--staged"]] {
        let scan = repo.scan(arguments);
        assert_eq!(scan.list("findings", &["rule", "file"]), ["unauditable:.claude"]);
        assert_eq!(scan.report["complete"], false);
    }
}
