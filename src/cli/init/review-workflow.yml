name: mcplatch review

# An approver's review changes the verdict, but GitHub keeps the last run's result. So this starts that run again.
# It has a file of its own because a run of mcplatch.yml for a review would be a second check beside the first.
on:
  pull_request_review:
    types: [submitted, dismissed]

permissions: {}

jobs:
  rerun:
    name: mcplatch review
    # On a fork's pull request the token may not start a run.
    if: github.event.review.state != 'commented' && github.event.pull_request.head.repo.id == github.event.repository.id
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: mcplatch-review-${{ github.event.pull_request.number }}
    permissions:
      actions: write # To start the run again. This job checks out nothing.
    steps:
      - name: Run the gate again
        shell: bash
        env:
          TOKEN: ${{ github.token }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          api() {
            curl --silent --show-error --fail --request "$1" --header "Authorization: Bearer $TOKEN" \
              --header "X-GitHub-Api-Version: 2022-11-28" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/$2"
          }
          # A run that is under way may have read the reviews already, and cannot be started again until it ends.
          while true; do
            run=$(api GET "workflows/mcplatch.yml/runs?event=pull_request&head_sha=$COMMIT&per_page=1" | jq '.workflow_runs[0]')
            if [ "$run" = null ]; then exit 0; fi
            if [ "$(jq -r .status <<<"$run")" = completed ]; then break; fi
            sleep 5
          done
          api POST "runs/$(jq .id <<<"$run")/rerun"
