# Add a pipeline schedule for the default branch that sets MCPLATCH_INVENTORY to the group's path.
# MCPLATCH_GITLAB_TOKEN is a protected variable with a token that has the scope `read_api` for that group.
.mcplatch-inventory:
  stage: "STAGE"
  image:
    name: "STATIC_IMAGE"
    entrypoint: [""]
  inherit:
    default: [tags]
  variables:
    GIT_STRATEGY: empty

mcplatch-inventory-shard:
  extends: .mcplatch-inventory
  needs: []
  parallel: 4
  rules:
    # The log names what is wrong in every project of the group, so a public project does not run it.
    - if: $MCPLATCH_INVENTORY && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PROJECT_VISIBILITY == "private"
  script:
    - |
      : "${MCPLATCH_GITLAB_TOKEN:?is needed to read the group}"
      mkdir -p mcplatch-shards
      file=mcplatch-shards/$CI_NODE_INDEX.json
      # A project that cannot be read is a row, for which the merge fails once it has written the page.
      mcplatch inventory --group "$MCPLATCH_INVENTORY" --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --format json >"$file" ||
        test -s "$file"
  artifacts:
    access: developer
    expire_in: 7 days
    paths: [mcplatch-shards]

mcplatch-inventory:
  extends: .mcplatch-inventory
  needs: [mcplatch-inventory-shard]
  rules:
    - if: $MCPLATCH_INVENTORY && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PROJECT_VISIBILITY == "private"
      when: always
  # The last run's inventory. If the runners lose it, the trend starts afresh.
  cache:
    key: mcplatch-inventory
    paths: [mcplatch-previous.json]
    when: always
  script:
    - |
      set --
      for shard in mcplatch-shards/*.json; do set -- "$@" --from "$shard"; done
      if [ -s mcplatch-previous.json ]; then set -- "$@" --previous mcplatch-previous.json; fi
      status=0
      mcplatch inventory "$@" --output json=inventory.json --output html=inventory.html --output csv=inventory.csv || status=$?
      cp inventory.json mcplatch-previous.json
      exit "$status"
  artifacts:
    access: developer
    when: always
    expire_in: 90 days
    paths: [inventory.json, inventory.html, inventory.csv]
