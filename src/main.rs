//! The `mcplatch` binary.

fn main() -> std::process::ExitCode {
    mcplatch::cli::main()
}
