name: mcplatch
description: Fail a pull request for the risks that it hands to AI agents, such as MCP servers, hooks and skills. Runs none of them.
branding:
  icon: lock
  color: purple

inputs:
  path:
    description: The folders to scan, one a line, relative to the workspace.
    default: .
  fail-on:
    description: critical, high, medium, low or never. If empty, the policy's, else high; critical where there is no base.
    default: ""
  strict:
    description: If true, use the stricter severities.
    default: "false"
  allow-hosts:
    description: Hosts or *.suffix patterns to trust over TLS, one a line or between commas.
    default: ""
  policy:
    description: An organisation's policy, as a file relative to the workspace or as OWNER/REPO:PATH@REF.
    default: ""
  policy-from:
    description: Whose mcplatch.toml judges a change, base or head. Use head only where CODEOWNERS guards that file.
    default: base
  online:
    description: If true, ask OSV and deps.dev about packages. Sends their names and versions.
    default: "false"
  comment:
    description: auto keeps one comment on the pull request if the token may write; never does not try.
    default: auto
  sarif-file:
    description: Write a SARIF report to this file.
    default: ""
  upload-sarif:
    description: If true, upload the findings to code scanning. Needs the permission security-events write.
    default: "false"
  token:
    description: Reads the base where the clone lacks it, the reviews, teams and a policy in another repository; writes the comment and the upload.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, fail or error.
  new-findings:
    description: The number of new findings, at any severity.
  changes:
    description: The number of changes.
  sarif-file:
    description: The SARIF report, relative to the workspace; empty if none was asked for.

runs:
  using: docker
  # A release tag names the published image here, by digest. Any other revision compiles it, on every run.
  image: Dockerfile
  # A runner in Kubernetes mode does not read the image's own.
  entrypoint: /bin/mcplatch
  args: [ci]
