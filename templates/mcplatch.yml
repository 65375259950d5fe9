# mcplatch for GitLab CI, as a component or as a plain include. Every input is optional.
spec:
  inputs:
    job-name:
      default: mcplatch
    stage:
      description: One of the project's stages.
      default: test
    image:
      default: $CI_REGISTRY_IMAGE/mcplatch:latest
    path:
      description: The folder to scan.
      default: .
    fail-on:
      description: critical, high, medium, low or never. If empty, the policy's, else high; critical where there is no base.
      default: ""
---
".$[[ inputs.job-name ]]-defaults":
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  needs: []
  # A project's defaults expect tools that this image does not have, and a restored cache would be scanned.
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0"
    MCPLATCH_PATH: "$[[ inputs.path ]]"
    MCPLATCH_FAIL_ON: "$[[ inputs.fail-on ]]"
  rules:
    # GitLab shows a merge request's report only against the default branch's.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    # Set this variable only if the project's own jobs run in merge request pipelines. Otherwise these jobs would
    # start such a pipeline by themselves, and GitLab would merge on its result even if the project's tests failed.
    - if: $MCPLATCH_MR_PIPELINES == "true" && $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $MCPLATCH_MR_PIPELINES == "true" && $CI_OPEN_MERGE_REQUESTS
      when: never
    - if: $CI_COMMIT_BRANCH

"$[[ inputs.job-name ]]":
  extends: ".$[[ inputs.job-name ]]-defaults"
  script:
    - mcplatch ci
  artifacts:
    # The reports say where credentials are.
    access: developer
    when: always
    expire_in: never
    paths: [gl-code-quality-report.json]
    reports:
      codequality: gl-code-quality-report.json

# GitLab takes security findings only from a job that succeeded, so a second one reports and does not gate,
# not even under a locked policy.
"$[[ inputs.job-name ]]-sast":
  extends: ".$[[ inputs.job-name ]]-defaults"
  script:
    - MCPLATCH_COMMENT=never mcplatch ci --fail-on never || test $? = 1
  artifacts:
    access: developer
    paths: [gl-sast-report.json]
    reports:
      sast: gl-sast-report.json
