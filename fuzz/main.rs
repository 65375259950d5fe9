//! One binary for all the targets, which keeps the build short. `TARGET` names the one to run.

#![no_main]

use std::sync::LazyLock;

use mcplatch::fuzz;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("TARGET").as_deref() {
    Ok("document") => fuzz::document,
    Ok("launch") => fuzz::launch,
    Ok("url") => fuzz::url,
    Ok("text") => fuzz::text,
    Ok("framing") => fuzz::framing,
    Ok("permission") => fuzz::permission,
    Ok("markdown") => fuzz::markdown,
    Ok("script") => fuzz::script,
    Ok("workflow") => fuzz::workflow,
    _ => panic!("set TARGET to one of the names in fuzz/main.rs"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
