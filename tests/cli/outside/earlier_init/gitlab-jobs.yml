# mcplatch for GitLab CI, as a component or as a plain include. Every input is optional.
spec:
  inputs:
    job-name:
      default: mcplatch
    stage:
      default: test
    image:
      default: localhost/mcplatch:latest
    path:
      description: The folder to scan.
      default: .
    fail-on:
      description: critical, high, medium, low or never. If empty, the policy's, else high; critical where there is no base.
      default: ""
---
# It runs on the default branch too: GitLab shows a merge request's report only against that one's.
".$[[ inputs.job-name ]]-defaults":
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  needs: []
  # A project's defaults expect tools that this image does not have.
  before_script: []
  after_script: []
  variables:
    GIT_DEPTH: "0"
    MCPLATCH_PATH: "$[[ inputs.path ]]"
    MCPLATCH_FAIL_ON: "$[[ inputs.fail-on ]]"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

"$[[ inputs.job-name ]]":
  extends: ".$[[ inputs.job-name ]]-defaults"
  script:
    - mcplatch ci
  artifacts:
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
    paths: [gl-sast-report.json]
    reports:
      sast: gl-sast-report.json
