paths:
  .github/workflows/ci.yml:
    ignore:
      # actionlint looks for the Action's entrypoint in this repository, but it is a file of the image.
      - 'file "/bin/mcplatch" does not exist'
