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

  # This job may write, so it runs no server. The repository has to allow Actions to create pull requests.
  propose:
    name: mcplatch propose lock
    needs: probe
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    concurrency: mcplatch-propose-lock
    permissions:
      actions: read # To fetch the lock.
      contents: write # To push it to a branch of its own.
      pull-requests: write # To open the pull request.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Open or update the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh run download "$GITHUB_RUN_ID" --name mcplatch-lock --dir "$RUNNER_TEMP/lock"
          cp --remove-destination "$RUNNER_TEMP/lock/mcplatch.lock" mcplatch.lock
          git add mcplatch.lock
          if git diff --cached --quiet; then exit 0; fi
          gh auth setup-git
          # Pushing the same lock again would undo the reviews of it.
          if ! git fetch origin mcplatch/lock || ! git diff --cached --quiet FETCH_HEAD -- mcplatch.lock; then
            git config user.name 'github-actions[bot]'
            git config user.email 'github-actions[bot]@users.noreply.github.com'
            git commit --message 'Record what the servers advertise now'
            git push --force origin HEAD:refs/heads/mcplatch/lock
          fi
          if [ "$(gh pr list --head mcplatch/lock --json isCrossRepository --jq 'map(select(.isCrossRepository | not)) | length')" = 0 ]; then
            gh pr create --head mcplatch/lock --base 'DEFAULT_BRANCH' --title 'A server advertises something new' \
              --body 'A live server differs from the lock. Approve the runs of this pull request, and mcplatch will show how.'
          fi
