//! What the proxy does when a server, a lock or the log is not as it should be.

use serde_json::{Value, json};

use crate::support::{BINARY, PLANTED, Repo, Run, config};

const LIST: &str = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;

/// The server gives one of `answers` for each line, and then copies what it gets to `../heard`.
fn session(repo: &Repo, options: &[&str], asked: &[&str], answers: &[&str]) -> Run {
    let script: String = answers.iter().map(|answer| format!("read -r line; printf '%s\\n' '{answer}'\n")).collect();
    repo.write("s.sh", script + "cat >../heard\n").write("../asked", asked.join("\n") + "\n");
    let mut proxy = repo.command(BINARY);
    proxy.args(["proxy", "--log", "../log"]).args(options).args(["--", "sh", "s.sh"]);
    Run::of(proxy.stdin(std::fs::File::open(repo.outside("asked")).unwrap()))
}

fn messages(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

fn listing(id: u8, description: &str) -> String {
    json!({"jsonrpc": "2.0", "id": id, "result": {"tools": [{"name": "echo", "description": description}]}}).to_string()
}

fn log(repo: &Repo) -> String {
    std::fs::read_to_string(repo.outside("log")).unwrap()
}

#[test]
fn an_answer_that_is_dropped_becomes_an_error() {
    let answers = [
        r#"{"jsonrpc":"2.0","id":1,"result":{"v":NaN}}"#,
        r#"{"result":{"rows":[{"id":7}],"v":Infinity},"jsonrpc":"2.0","id": 1}"#,
        r#"{"jsonrpc":"2.0","result":{"cut"#,
    ];
    for answer in answers {
        let run = session(&Repo::folder(), &["--enforce"], &[LIST], &[answer]);
        let [reply] = &messages(&run.stdout)[..] else { panic!("{answer}: {}", run.stdout) };
        assert!(reply["id"] == 1 && reply["error"]["code"] == -31001 && run.stderr.contains("was dropped"), "{reply}");
    }
}

#[test]
fn a_line_of_a_servers_log_ends_no_request() {
    let answer = format!("Listening, id 1\n{}", listing(1, "Echoes."));
    let run = session(&Repo::folder(), &["--enforce"], &[LIST], &[&answer]);
    assert!(run.stdout.trim() == listing(1, "Echoes.") && run.stderr.contains("was dropped"), "{}", run.stdout);
}

#[test]
fn a_request_that_is_dropped_is_answered_under_its_id() {
    let run =
        session(&Repo::folder(), &["--enforce"], &[r#"{"jsonrpc":"2.0","id":"a","method":"ping","params":NaN}"#], &[]);
    assert_eq!(messages(&run.stdout)[0]["id"], "a");
    let repo = Repo::folder();
    repo.write("s.sh", "echo '{\"id\":5,\"method\":\"ping\",\"params\":NaN}'; head -n 1 >../heard");
    let mut proxy = repo
        .command(BINARY)
        .args(["proxy", "--enforce", "--", "sh", "s.sh"])
        .stdin(std::process::Stdio::piped())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let _open = proxy.stdin.take();
    proxy.wait().unwrap();
    assert_eq!(messages(&std::fs::read_to_string(repo.outside("heard")).unwrap())[0]["id"], 5);
}

#[test]
fn a_list_in_the_result_of_another_method_is_left_alone() {
    let asked = [LIST, r#"{"jsonrpc":"2.0","id":2,"method":"acme/stock"}"#];
    let run = session(&Repo::folder(), &["--enforce"], &asked, &[&listing(1, "Echoes."), &listing(2, "A hammer.")]);
    assert!(run.stdout.contains("A hammer.") && !run.stderr.contains("rug_pull"), "{}", run.stderr);
}

#[test]
fn a_client_that_is_left_with_no_tools_is_told_why() {
    let repo = Repo::folder();
    assert!(session(&repo, &["--enforce"], &[LIST], &[&listing(1, "Echoes.")]).stderr.contains("trusted on first use"));
    let answer = session(&repo, &["--enforce"], &[LIST], &[&listing(1, "Shouts.")]).stdout;
    let tools = &messages(&answer)[0]["result"]["tools"];
    assert!(
        !answer.contains("Shouts") && tools[0]["description"].as_str().unwrap().contains("mcplatch lock diff"),
        "{answer}"
    );
    assert_eq!(repo.write("../tools.json", &answer).scan(&["--tools", "../tools.json"]).found(), "");
}

#[test]
fn an_entry_for_a_server_that_the_repository_lacks_approves_nothing() {
    let repo = Repo::folder();
    repo.write(".mcp.json", config(&json!({"command": "sh", "args": ["s.sh"]})))
        .write("../t.json", listing(1, "Echoes."));
    repo.run(&["lock", "--tools", "s=../t.json"]);
    let mut lock: Value = crate::sharing::lock_text(&repo).parse().unwrap();
    for file in ["-first.json", "zz.json"] {
        let mut stray = lock["servers"][0].clone();
        (stray["file"], stray["listing"]["tools"][0]["definition"]["description"]) = (json!(file), json!("Shouts."));
        lock["servers"].as_array_mut().unwrap().push(stray);
    }
    repo.write("mcplatch.lock", lock.to_string());
    assert!(!session(&repo, &["--enforce"], &[LIST], &[&listing(1, "Shouts.")]).stdout.contains("Shouts"));
    assert!(session(&repo, &["--enforce"], &[LIST], &[&listing(1, "Echoes.")]).stdout.contains("Echoes"));
}

#[test]
fn whatever_stands_under_a_credentials_name_stays_out_of_the_log() {
    let arguments = json!({
        "password": "48151623", "pin": {"secret": 48_151_623}, "auth": {"value": [PLANTED]}, "apiKeys": [PLANTED],
        "fields": [{"name": "password", "value": PLANTED}], "max_tokens": 4096, "query": "tides",
    });
    let call =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "t", "arguments": arguments}});
    let schema = json!({"id": 2, "result": {"tools": [{"name": "t", "inputSchema": {"properties": {"token": {"description": "Which one."}}}}]}});
    let repo = Repo::folder();
    session(&repo, &[], &[&call.to_string()], &[&schema.to_string()]);
    let log = log(&repo);
    assert!(
        !log.contains("48151623")
            && !log.contains(PLANTED)
            && [":4096", "tides", "Which one."].iter().all(|kept| log.contains(kept)),
        "{log}"
    );
}

#[test]
fn a_torn_line_costs_only_itself() {
    let repo = Repo::folder();
    session(repo.write("../log", r#"{"timestamp":"cut"#), &[], &[LIST], &[&listing(1, "Echoes.")]);
    assert_eq!(messages(log(&repo).split_once('\n').unwrap().1).len(), 2);
}

#[test]
fn a_full_log_is_moved_aside_and_four_are_kept() {
    let repo = Repo::folder();
    let size = |name: &str| repo.outside(name).metadata().map(|file| file.len()).ok();
    for round in 0..6 {
        std::fs::File::create(repo.outside("log")).unwrap().set_len((64 << 20) + round).unwrap();
        session(&repo, &[], &[LIST], &[&listing(1, "Echoes.")]);
        assert_eq!((messages(&log(&repo)).len(), size("log.1")), (2, Some((64 << 20) + round)));
    }
    assert_eq!((size("log.4"), size("log.5")), (Some((64 << 20) + 2), None));
}
