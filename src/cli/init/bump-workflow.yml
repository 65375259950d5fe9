name: mcplatch bump

# Start this by hand for a branch that moves servers to another version. Its pull request then shows how their tools change.
# The branch is only read. What runs is the default branch's launch, with the new version.
on:
  workflow_dispatch:
    inputs:
      branch:
        description: The branch of the pull request
        required: true

permissions: {}

concurrency: mcplatch-bump-${{ inputs.branch }}

jobs:
  probe:
    name: mcplatch bump probe
    if: github.ref == 'refs/heads/DEFAULT_BRANCH' && inputs.branch != 'DEFAULT_BRANCH'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      commit: ${{ steps.branch.outputs.commit }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Find the branch's commit
        id: branch
        env:
          BRANCH: ${{ inputs.branch }}
        run: |
          commit=$(git rev-parse --verify "refs/remotes/origin/$BRANCH")
          echo "commit=$commit" >>"$GITHUB_OUTPUT"

      # A secret that you pass here goes to a release that nobody has reviewed.
      - name: List the new versions' tools
        env:
          IMAGE: "LIVE_IMAGE"
          COMMIT: ${{ steps.branch.outputs.commit }}
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --cap-drop ALL --security-opt no-new-privileges \
            --volume "$GITHUB_WORKSPACE:/src" --workdir /src \
            --env GITHUB_ACTIONS --env GITHUB_EVENT_NAME --env GITHUB_REF_PROTECTED --env MCPLATCH_STATE=/tmp/state \
            "$IMAGE" probe --bump "$COMMIT" --require-sandbox

      - name: Keep the branch's new lock
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7
        with:
          name: mcplatch-lock
          path: mcplatch.lock

  # This job may write, so it runs no server and nothing of the branch's.
  commit:
    name: mcplatch bump commit
    needs: probe
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read # To fetch the lock.
      contents: write # To push it.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ needs.probe.outputs.commit }}
          persist-credentials: false

      - name: Commit the lock to the branch
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: ${{ inputs.branch }}
        run: |
          gh run download "$GITHUB_RUN_ID" --name mcplatch-lock --dir "$RUNNER_TEMP/lock"
          cp --remove-destination "$RUNNER_TEMP/lock/mcplatch.lock" mcplatch.lock
          git add mcplatch.lock
          if git diff --cached --quiet; then exit 0; fi
          git config user.name 'github-actions[bot]'
          git config user.email 'github-actions[bot]@users.noreply.github.com'
          git commit --message 'Record what the new versions advertise'
          gh auth setup-git
          # This is refused if the branch has moved since it was probed.
          git push origin "HEAD:refs/heads/$BRANCH"
