//! The `mcplatch` binary.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let code = mcplatch::cli::main();
    // On an ordinary exit the allocator hands its pages back one by one, which takes a tenth of a small scan's time.
    #[cfg(unix)]
    if let Some(number) = (0..=2).find(|number| code == (*number).into()) {
        let _ = std::io::Write::flush(&mut std::io::stdout());
        signal_hook::low_level::exit(number.into());
    }
    code
}
