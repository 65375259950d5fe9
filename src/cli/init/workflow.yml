name: mcplatch

# No `paths:` filter: a config can be anywhere, and a required check that is skipped stays pending.
on:
  pull_request:
    # A new base fires only `edited`, and the verdict depends on the base.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  push:
    branches: ["DEFAULT_BRANCH"]

permissions: {}

jobs:
  mcplatch:
    name: mcplatch
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # For the comment. `read` is enough for the gate and for approvers' reviews.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/mcplatch@REVISION
