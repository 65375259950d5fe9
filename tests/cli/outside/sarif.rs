//! Our SARIF through Microsoft's validator, with the rules that GitHub ingests by.

use serde_json::{Value, json};

use super::{offline, outcome};
use crate::forge::github::Job;
use crate::reports::seven_changes;
use crate::support::Repo;
use crate::tools::installed;

/// The validator exits with 0 whatever it finds, so its lines decide.
fn errors_in(log: &Value) -> Vec<String> {
    let repo = Repo::folder();
    repo.write("log.sarif", log.to_string());
    let mut validator =
        repo.command(installed("platforms/node_modules/@microsoft/sarif-multitool-linux/Sarif.Multitool"));
    validator.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    let (has_run, said) = outcome(validator.args(["validate", "log.sarif", "--rule-kind", "Sarif;Gh;Ghas"]));
    assert!(has_run && said.contains("Analysis completed successfully"), "{said}");
    said.lines().filter(|line| line.contains(": error ")).map(str::to_owned).collect()
}

#[test]
#[ignore = "needs root and npm's @microsoft/sarif-multitool-linux"]
fn the_validator_finds_no_error_in_a_scan_or_an_upload() {
    offline(|| {
        let mut job = Job::hostile();
        job.state().may_write = true;
        job.set("INPUT_UPLOAD-SARIF", "true").run();
        let mut uploaded = job.state().uploads.remove(0)["sarif"].take();
        let compared = seven_changes().run(&["scan", "--base", "main", "--format", "sarif"]).stdout.parse().unwrap();
        let clean = Repo::folder().run(&["--format", "sarif"]).stdout.parse().unwrap();
        for log in [&uploaded, &compared, &clean] {
            assert_eq!(errors_in(log), [""; 0]);
        }

        uploaded["runs"][0]["results"][0]["locations"] = json!([]);
        assert!(errors_in(&uploaded).iter().any(|error| error.contains("GH")), "GitHub's rules are not applied");
    });
}
