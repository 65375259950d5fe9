name: mcplatch

# No `paths:` filter: a config can be anywhere, and a required check that is skipped stays pending.
on:
  pull_request:
  merge_group:
  push:
    branches: ["main"]
  # Catches what was pushed with [skip ci].
  schedule:
    - cron: "17 4 * * 1"

permissions: {}

jobs:
  mcplatch:
    name: mcplatch
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # For the comment only; the gate works without it.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: acme/mcplatch@v1
