//! The programs that tests start beside the binary: where they are installed, and waiting for them.

use std::time::{Duration, Instant};

pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// A path in the folder that `.ci/install` fills.
pub(crate) fn installed(path: &str) -> String {
    let tools =
        std::env::var("MCPLATCH_TEST_TOOLS").unwrap_or_else(|_| panic!("set MCPLATCH_TEST_TOOLS, as .ci/run does"));
    format!("{tools}/{path}")
}

pub(crate) fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
