//! What a sandboxed server still needs of the home folder.

/// Folders of the home that hold programs and no credentials. A server can read them, in its own home too.
pub(super) const TOOLCHAINS: &[&str] = &[
    ".nvm", ".fnm", ".volta", ".bun", ".deno/bin", ".pyenv", ".rbenv", ".asdf", ".rustup", ".cargo/bin", ".sdkman",
    ".dotnet", ".nix-profile", "go/bin", ".local/bin", ".local/lib", ".local/pipx", ".local/share/uv/python",
    ".local/share/mise", ".local/share/fnm", ".local/share/pnpm", ".local/share/pipx", ".npm-global", ".tool-versions",
    ".python-version", "miniconda3", "anaconda3", "miniforge3", "micromamba",
];
