//! Programs that fetch, decode, or hand a shell to a stranger.

use super::Word;
use crate::base::address::{Address, Reach, UrlParts};
use crate::base::text::listed;

const DOWNLOADERS: &[&str] = &[
    "curl", "wget", "wget2", "aria2c", "axel", "tftp", "lwp-download", "lwp-request", "certutil", "bitsadmin", "mshta",
    "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "start-bitstransfer",
];
/// These download only when they are given a URL.
const URL_TAKERS: &[&str] = &["fetch", "http", "https", "xh", "ftp", "msiexec", "regsvr32", "rundll32"];
const SOCKET_TOOLS: &[&str] = &["nc", "ncat", "netcat", "nc.traditional", "nc.openbsd", "socat", "telnet"];

pub(super) fn is_downloader(program: &str) -> bool {
    listed(DOWNLOADERS, program)
}

pub(super) fn downloads(program: &str, arguments: &[Word]) -> bool {
    is_downloader(program) || (listed(URL_TAKERS, program) && arguments.iter().any(|word| word.text.contains("://")))
}

/// Scripts wait for a local service with `curl -sf http://localhost:3000/health`.
pub(super) fn only_polls_this_machine(arguments: &[Word]) -> bool {
    let is_local = |word: &Word| match UrlParts::split(&word.text) {
        Some(_) => Address::read(&word.text).reach == Reach::Local,
        None => word.text.starts_with("localhost:") && !word.text.contains('@'),
    };
    let is_harmless = |word: &Word| {
        let is_quiet_flag =
            word.text.strip_prefix('-').is_some_and(|letters| letters.chars().all(|letter| "fsSqIom".contains(letter)));
        is_quiet_flag
            || word.text.parse::<u32>().is_ok()
            || listed(
                &[
                    "/dev/null", "--fail", "--silent", "--quiet", "--spider", "--head", "--max-time", "--retry",
                    "--retry-delay", "--retry-connrefused",
                ],
                &word.text,
            )
    };
    arguments.iter().any(is_local) && arguments.iter().all(|word| is_local(word) || is_harmless(word))
}

pub(super) fn is_socket_tool(program: &str) -> bool {
    listed(SOCKET_TOOLS, program) || program == "openssl"
}

/// Whether the program writes what it gets from the network. `nc host 9000` alone is an honest relay.
pub(super) fn reads_socket(program: &str, arguments: &[Word]) -> bool {
    listed(SOCKET_TOOLS, program)
        || (program == "openssl" && arguments.first().is_some_and(|word| &*word.text == "s_client"))
}

pub(super) fn is_reverse_shell(program: &str, arguments: &[Word]) -> bool {
    let runs_program = |word: &Word| {
        let text = word.text.to_ascii_lowercase();
        let is_exec_flag = text.starts_with('-')
            && !text.starts_with("--")
            && text[1..].starts_with(char::is_alphabetic)
            && text.contains(['e', 'c']);
        match program {
            "socat" => text.starts_with("exec:") || text.starts_with("system:") || text.starts_with("shell:"),
            _ => {
                is_exec_flag && !word.text.contains('C') || text.starts_with("--exec") || text.starts_with("--sh-exec")
            }
        }
    };
    listed(SOCKET_TOOLS, program) && arguments.iter().any(runs_program)
}

/// Bash opens a connection when one of these is redirected to.
pub(super) fn is_socket_path(text: &str) -> bool {
    let Some(address) = text.strip_prefix("/dev/tcp/").or_else(|| text.strip_prefix("/dev/udp/")) else { return false };
    Reach::of_written(address.split('/').next().unwrap_or_default()) != Reach::Local
}

pub(super) fn decodes(program: &str, arguments: &[Word]) -> bool {
    let has_flag = |letters: &[char]| {
        arguments
            .iter()
            .any(|word| &*word.text == "--decode" || word.text.starts_with('-') && word.text.contains(letters))
    };
    let has_escapes = |word: &Word| word.text.contains("\\x") || word.text.contains("\\1") || word.text.contains("\\0");
    match program {
        "base64" | "base32" | "basenc" | "openssl" | "gzip" | "xz" | "bzip2" | "zstd" | "gpg" => has_flag(&['d', 'D']),
        "xxd" => has_flag(&['r']),
        "printf" | "echo" => arguments.iter().any(has_escapes),
        _ => listed(&["uudecode", "gunzip", "zcat", "bzcat", "xzcat", "rev"], program),
    }
}
