# These jobs run the servers' code, so never for a merge request. mcplatch refuses unless the branch is protected.
# For a server's secret: make it a protected variable, and add `--pass-env NAME`.
#
# To see the tools of a version bump, run a pipeline of the default branch with MCPLATCH_BUMP set to the bump's branch.
.mcplatch-live:
  stage: "STAGE"
  image:
    name: "LIVE_IMAGE"
    entrypoint: [""]
  # A project's defaults may bring credentials, caches and services that the servers should not get.
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0"
  timeout: 30 minutes

mcplatch-probe:
  extends: .mcplatch-live
  needs: []
  rules:
    - if: $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH || $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - if: $CI_PIPELINE_SOURCE == "push" || $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  script:
    - |
      if [ -n "${MCPLATCH_PUSH_TOKEN:-}" ]; then
        echo "Give MCPLATCH_PUSH_TOKEN the environment scope mcplatch-lock, so that no server runs beside it." >&2
        exit 2
      fi
      mkdir -p mcplatch-result
      if [ -n "${MCPLATCH_BUMP:-}" ]; then
        git -c safe.directory="$PWD" fetch origin "refs/heads/$MCPLATCH_BUMP"
        commit=$(git -c safe.directory="$PWD" rev-parse FETCH_HEAD)
        mcplatch probe --bump "$commit" --require-sandbox
        echo "$commit" >mcplatch-result/commit
      else
        mcplatch probe --base HEAD --allow-project --update --require-sandbox
      fi
  artifacts:
    when: always
    expire_in: 30 days
    paths: [mcplatch.lock, mcplatch-result]

# This job may write, so it runs no server. MCPLATCH_PUSH_TOKEN is a project access token with the scope
# `write_repository`, in a protected variable whose environment scope is mcplatch-lock.
mcplatch-lock:
  extends: .mcplatch-live
  needs: [mcplatch-probe]
  environment:
    name: mcplatch-lock
    action: access
  resource_group: mcplatch-lock
  rules:
    - if: $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH || $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - if: $CI_PIPELINE_SOURCE == "web" && $MCPLATCH_BUMP && $MCPLATCH_BUMP != $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  script:
    - |
      export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0="$PWD" GIT_CONFIG_KEY_1=credential.helper
      export GIT_CONFIG_VALUE_1='!f() { echo username=mcplatch; echo "password=$MCPLATCH_PUSH_TOKEN"; }; f'
      export GIT_AUTHOR_NAME=mcplatch GIT_AUTHOR_EMAIL="noreply@$CI_SERVER_HOST"
      export GIT_COMMITTER_NAME=mcplatch GIT_COMMITTER_EMAIL="noreply@$CI_SERVER_HOST"
      if [ -n "${MCPLATCH_BUMP:-}" ]; then
        # The branch is not checked out: only its index is, and the lock is added to that.
        git fetch origin "refs/heads/$MCPLATCH_BUMP"
        if [ "$(git rev-parse FETCH_HEAD)" != "$(cat mcplatch-result/commit)" ]; then
          echo "The branch has moved since it was probed." >&2
          exit 1
        fi
        git reset --quiet FETCH_HEAD
      fi
      git add mcplatch.lock
      if git diff --cached --quiet; then exit 0; fi
      : "${MCPLATCH_PUSH_TOKEN:?is needed to push the new lock}"
      if [ -n "${MCPLATCH_BUMP:-}" ]; then
        git commit --message 'Record what the new versions advertise'
        git push "$CI_PROJECT_URL.git" "HEAD:refs/heads/$MCPLATCH_BUMP"
      elif ! git fetch origin mcplatch/lock || ! git diff --cached --quiet FETCH_HEAD -- mcplatch.lock; then
        git commit --message 'Record what the servers advertise now'
        git push --force -o merge_request.create -o "merge_request.target=$CI_DEFAULT_BRANCH" \
          -o merge_request.remove_source_branch "$CI_PROJECT_URL.git" HEAD:refs/heads/mcplatch/lock
      fi
