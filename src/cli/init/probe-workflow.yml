name: mcplatch probe

# This runs the servers' code, so never add `pull_request`. mcplatch refuses unless the branch is protected.
on:
  push:
    branches: ["DEFAULT_BRANCH"]
  workflow_dispatch:
  # For mcplatch-probe-schedule.yml.
  workflow_call:

permissions: {}

jobs:
  probe:
    name: mcplatch probe
    # A manual run can name any branch.
    if: github.ref == 'refs/heads/DEFAULT_BRANCH'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # Not a `container:` job, which would give the servers the runner's Docker socket.
      # For a server's secret: set it under `env`, and add `--env NAME` before the image and `--pass-env NAME` after it.
      - name: Compare what the servers advertise with the lock
        env:
          IMAGE: "LIVE_IMAGE"
        run: |
          reports=$(mktemp -d)
          status=0
          docker run --rm --user "$(id -u):$(id -g)" --cap-drop ALL --security-opt no-new-privileges \
            --volume "$GITHUB_WORKSPACE:/src" --volume "$reports:/reports" --workdir /src \
            --env GITHUB_ACTIONS --env GITHUB_EVENT_NAME --env GITHUB_REF_PROTECTED --env MCPLATCH_STATE=/tmp/state \
            "$IMAGE" probe --base HEAD --allow-project --update --require-sandbox \
            --output markdown=/reports/summary.md || status=$?
          if [ -f "$reports/summary.md" ]; then cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi
          exit "$status"

      # On the schedule, a second job proposes this file in a pull request.
      - name: Keep the updated lock
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7
        with:
          name: mcplatch-lock
          path: mcplatch.lock
          if-no-files-found: ignore
