//! Refreshes the built-in advisories from OSV's dumps: `cargo run --example refresh_feed -- npm.zip PyPI.zip`.

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::io::{BufReader, Read, Seek, Write as _};

use serde_json::{Value, json};

const FEED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/advisory/feed.jsonl");
type Feed = BTreeMap<String, Value>;

fn main() -> Result<(), Box<dyn Error>> {
    let dumps: Vec<String> = std::env::args().skip(1).collect();
    if dumps.is_empty() {
        return Err("name one or more of OSV's all.zip files".into());
    }
    let mut feed = Feed::new();
    for line in std::fs::read_to_string(FEED)?.lines() {
        let record: Value = serde_json::from_str(line)?;
        feed.insert(text(&record["id"]).to_owned(), record);
    }
    let before = feed.len();
    for dump in &dumps {
        let file = std::fs::File::open(dump).map_err(|error| format!("{dump}: {error}"))?;
        merge_dump(&mut feed, BufReader::new(file)).map_err(|error| format!("{dump}: {error}"))?;
    }
    std::fs::write(FEED, feed.values().map(|record| format!("{record}\n")).collect::<String>())?;
    Ok(writeln!(
        std::io::stdout(),
        "The feed had {before} records and has {}. Read the diff, then run the tests.",
        feed.len()
    )?)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn ids(record: &Value) -> impl Iterator<Item = &str> {
    std::iter::once(&record["id"]).chain(items(&record["aliases"])).map(text)
}

fn merge_dump(feed: &mut Feed, dump: impl Read + Seek) -> Result<(), Box<dyn Error>> {
    let packages = feed.values().flat_map(|record| items(&record["affected"]));
    let known: HashSet<String> = packages.map(|affected| affected["package"]["name"].to_string()).collect();
    let is_wanted = |affected: &&Value| {
        let package = &affected["package"];
        let name = text(&package["name"]).to_lowercase();
        let is_mcp = name.contains("mcp")
            || name.contains("modelcontextprotocol")
            || known.contains(&package["name"].to_string());
        is_mcp && ["npm", "PyPI", "NuGet", "Go"].contains(&text(&package["ecosystem"]))
    };
    let mut archive = zip::ZipArchive::new(dump)?;
    for index in 0..archive.len() {
        let record: Value = serde_json::from_reader(BufReader::new(archive.by_index(index)?))?;
        let affected: Vec<Value> = items(&record["affected"])
            .iter()
            .filter(is_wanted)
            .map(|affected| kept(affected, &["package", "ranges", "versions"]))
            .collect();
        if !affected.is_empty() {
            merge(feed, &record, affected);
        }
    }
    Ok(())
}

fn kept(object: &Value, keys: &[&str]) -> Value {
    keys.iter().filter(|key| !object[key].is_null()).map(|key| ((*key).to_owned(), object[key].clone())).collect()
}

/// A record that we have keeps its id, since findings' ids come from it.
fn merge(feed: &mut Feed, new: &Value, mut affected: Vec<Value>) {
    let same =
        feed.iter().find(|(_, old)| ids(old).any(|id| ids(new).any(|other| other == id))).map(|(id, _)| id.clone());
    let id = same.unwrap_or_else(|| text(&new["id"]).to_owned());
    let old = feed.remove(&id).unwrap_or_default();
    if !new["withdrawn"].is_null() {
        // A duplicate is withdrawn too, and says nothing against the flaw.
        feed.extend((!old.is_null() && new["id"] != id).then_some((id, old)));
        return;
    }
    let is_replaced = |item: &Value| {
        affected.iter().any(|new| {
            new["package"]["name"] == item["package"]["name"]
                && new["package"]["ecosystem"] == item["package"]["ecosystem"]
        })
    };
    let others: Vec<Value> = items(&old["affected"]).iter().filter(|item| !is_replaced(item)).cloned().collect();
    let has_fix = Value::from(affected.clone()).to_string().contains("\"fixed\"");
    affected.extend(others);
    let marks = items(&old["database_specific"]["mcplatch"])
        .iter()
        .filter(|mark| *mark != "unverified" && !(has_fix && *mark == "no-fix"));
    let aliases: std::collections::BTreeSet<&str> =
        ids(&old).chain(ids(new)).filter(|alias| !alias.is_empty() && *alias != id).collect();
    let either = |value: &Value, other: &Value| if value.is_null() { other.clone() } else { value.clone() };
    let mut record = kept(new, &["id", "modified", "severity"]);
    record["id"] = json!(id);
    record["aliases"] = json!(aliases);
    record["summary"] = either(&either(&old["summary"], &new["summary"]), &json!(id));
    record["affected"] = json!(affected);
    record["references"] =
        either(&old["references"], &json!(items(&new["references"]).first().into_iter().collect::<Vec<_>>()));
    record["database_specific"] = json!({
        "severity": either(&new["database_specific"]["severity"], &old["database_specific"]["severity"]),
        "mcplatch": marks.collect::<Vec<_>>(),
    });
    feed.insert(id, record);
}

#[test]
fn a_dump_adds_updates_and_withdraws_only_mcp_records() {
    let record = |id: &str, name: &str| json!({"id": id, "affected": [{"package": {"ecosystem": "npm", "name": name}, "versions": ["1.0.0"]}]});
    let with = |mut record: Value, key: &str, value: Value| {
        record[key] = value;
        record
    };
    let ours = with(record("CVE-1", "gateway"), "database_specific", json!({"mcplatch": ["unverified", "http-mode"]}));
    let mut feed = Feed::from([("CVE-1".to_owned(), ours), ("MAL-2".to_owned(), record("MAL-2", "b-mcp"))]);
    let mut dump = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for new in [
        with(record("GHSA-1", "gateway"), "aliases", json!(["CVE-1"])),
        with(record("MAL-2", "b-mcp"), "withdrawn", json!("2026-01-01T00:00:00Z")),
        record("MAL-3", "c-mcp"),
        record("MAL-4", "left-pad"),
    ] {
        dump.start_file(format!("{}.json", text(&new["id"])), zip::write::SimpleFileOptions::default()).unwrap();
        dump.write_all(new.to_string().as_bytes()).unwrap();
    }
    merge_dump(&mut feed, dump.finish().unwrap()).unwrap();
    assert_eq!(feed.keys().collect::<Vec<_>>(), ["CVE-1", "MAL-3"]);
    assert_eq!(
        (&feed["CVE-1"]["aliases"], &feed["CVE-1"]["database_specific"]["mcplatch"]),
        (&json!(["GHSA-1"]), &json!(["http-mode"]))
    );
}
