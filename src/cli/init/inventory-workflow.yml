name: mcplatch inventory

# The secret MCPLATCH_INVENTORY_TOKEN needs read access to the contents of all the organisation's repositories.
# Whoever can read this repository can read the inventory, so the jobs refuse to run in a public one.
on:
  schedule:
    - cron: "29 3 * * 1"
  workflow_dispatch:

permissions: {}

concurrency: mcplatch-inventory

env:
  IMAGE: "STATIC_IMAGE"

jobs:
  shard:
    name: mcplatch inventory shard
    runs-on: ubuntu-latest
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    permissions:
      contents: read
    steps:
      - name: Refuse a public repository
        env:
          GH_TOKEN: ${{ github.token }}
        run: test "$(gh api "repos/$GITHUB_REPOSITORY" --jq .private)" = true

      - name: Read this share of the repositories
        env:
          GH_TOKEN: ${{ secrets.MCPLATCH_INVENTORY_TOKEN }} # zizmor: ignore[secrets-outside-env]
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          : "${GH_TOKEN:?set the secret MCPLATCH_INVENTORY_TOKEN}"
          # A repository that cannot be read is a row, for which the merge fails once it has written the page.
          docker run --rm --env GH_TOKEN --env GITHUB_API_URL "$IMAGE" inventory --org "$GITHUB_REPOSITORY_OWNER" \
            --shard "$SHARD/$SHARDS" --format json >"$SHARD.json" || test -s "$SHARD.json"

      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7
        with:
          name: mcplatch-shard-${{ matrix.shard }}
          path: ${{ matrix.shard }}.json
          overwrite: true
          retention-days: 7

  merge:
    name: mcplatch inventory
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read # To fetch the shards and the last run's inventory.
    steps:
      - name: Merge the shards, and compare with the last run
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh run download "$GITHUB_RUN_ID" --pattern 'mcplatch-shard-*' --dir shards
          options=()
          for shard in shards/*/*.json; do options+=(--from "$shard"); done
          for run in $(gh run list --workflow mcplatch-inventory.yml --branch 'DEFAULT_BRANCH' --status completed \
            --json databaseId,event --jq '.[] | select(.event == "schedule" or .event == "workflow_dispatch") | .databaseId'); do
            if gh run download "$run" --name mcplatch-inventory --dir previous; then
              options+=(--previous previous/inventory.json)
              break
            fi
          done
          docker run --rm --network none --user "$(id -u):$(id -g)" --volume "$PWD:/src" "$IMAGE" inventory "${options[@]}" \
            --output json=inventory.json --output html=inventory.html --output csv=inventory.csv

      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7
        if: ${{ !cancelled() }}
        with:
          name: mcplatch-inventory
          path: inventory.*
          overwrite: true
