# A config can be any file or symlink, so any change starts the hook, and the scanner finds the files itself.
# Flags stand in `entry`, since a user's `args` would replace ours. `verbose` shows warnings that do not fail.
- id: mcplatch
  name: mcplatch
  description: Stop a commit that brings a risky MCP server. Built from source with Rust 1.95 or later, without Cargo.lock.
  entry: mcplatch scan --staged --hook
  language: rust
  types: []
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

# pre-commit cannot pass `--locked` to cargo, so this is the way to run a build with the locked dependencies.
- id: mcplatch-system
  name: mcplatch
  description: The same, with the mcplatch that is on PATH.
  entry: mcplatch scan --staged --hook
  language: system
  types: []
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: mcplatch-docker
  name: mcplatch
  description: The same, from the container image.
  # A release tag names the published image here, by digest. For any other revision, build it under this name.
  entry: --network none localhost/mcplatch:latest scan --staged --hook
  language: docker_image
  types: []
  pass_filenames: false
  verbose: true
  # The container is not told which commits are pushed, so it has no `pre-push`.
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
