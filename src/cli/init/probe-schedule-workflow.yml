name: mcplatch probe schedule

# This has a file of its own because GitHub turns off a whole workflow that has a schedule,
# in a fork and in a public repository that has been idle for 60 days.
on:
  schedule:
    - cron: "43 4 * * *"

permissions: {}

jobs:
  probe:
    name: mcplatch probe schedule
    permissions:
      contents: read
    uses: ./.github/workflows/mcplatch-probe.yml # zizmor: ignore[self-repository]
    # For a server's secret: add `secrets: inherit`.
