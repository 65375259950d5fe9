# This runs the servers' code, so never for a merge request. mcplatch refuses unless the branch is protected.
# For a server's secret: make it a protected variable, and add `--pass-env NAME`.
mcplatch-probe:
  stage: "STAGE"
  image:
    name: "LIVE_IMAGE"
    entrypoint: [""]
  needs: []
  # A project's defaults may bring credentials, caches and services that the servers should not get.
  inherit:
    default: [tags]
  timeout: 30 minutes
  rules:
    - if: $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH || $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - if: $CI_PIPELINE_SOURCE == "push" || $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  script:
    - mcplatch probe --base HEAD --allow-project --update --require-sandbox
  # To accept a change, commit this file in a merge request.
  artifacts:
    when: always
    expire_in: 30 days
    paths: [mcplatch.lock]
