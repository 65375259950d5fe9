name: mcplatch schedule

# Catches what was pushed with [skip ci]. It has a file of its own because GitHub turns off a whole workflow
# that has a schedule, in a fork and in a public repository that has been idle for 60 days.
on:
  schedule:
    - cron: "17 4 * * 1"

permissions: {}

jobs:
  mcplatch:
    name: mcplatch schedule
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/mcplatch@REVISION
