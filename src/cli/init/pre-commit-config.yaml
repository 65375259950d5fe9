repos:
  - repo: https://github.com/OWNER/mcplatch
    rev: "REVISION"
    hooks:
      - id: mcplatch
