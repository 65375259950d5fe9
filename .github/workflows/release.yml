# Releases the version in Cargo.toml. The tag is on a commit of its own that names
# the image by digest, because that digest is not known until the image has been built.
# The tag does not wait for the binaries, since the Action and the hooks do not need them.
name: Release

on:
  workflow_dispatch:

permissions: {}

concurrency:
  group: release

defaults:
  run:
    shell: bash

jobs:
  plan:
    name: Name the release
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      tag: ${{ steps.names.outputs.tag }}
      image: ${{ steps.names.outputs.image }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0
      - id: names
        run: |
          tag=v$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          if git rev-parse --quiet --verify "refs/tags/$tag"; then
            echo "::error::$tag is released already"
            exit 1
          fi
          printf 'tag=%s\nimage=ghcr.io/%s\n' "$tag" "${GITHUB_REPOSITORY,,}" >>"$GITHUB_OUTPUT"

  binaries:
    name: Binary for ${{ matrix.target }}
    needs: plan
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, flags: "" }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, flags: "" }
          - { runner: macos-15, target: aarch64-apple-darwin, flags: "" }
          - { runner: macos-15, target: x86_64-apple-darwin, flags: "" }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
      TAG: ${{ needs.plan.outputs.tag }}
      MCPLATCH_SOURCE: ${{ github.repository }}@${{ needs.plan.outputs.tag }}
      MCPLATCH_IMAGE: ${{ needs.plan.outputs.image }}:${{ needs.plan.outputs.tag }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # A static glibc loads the host's name-service modules, and can crash on them. So these link it dynamically,
      # against Debian 12's, which is older than the runner's.
      - name: Build for Linux
        if: runner.os == 'Linux'
        run: |
          docker run --rm --volume "$PWD:/build" --workdir /build --env MCPLATCH_SOURCE --env MCPLATCH_IMAGE \
            rust:1.95-bookworm cargo build --profile dist --locked --target "$TARGET"
      - name: Build
        if: runner.os != 'Linux'
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          cargo +1.95 build --profile dist --locked --target "$TARGET"
      - name: Pack
        run: |
          name=mcplatch-$TAG-$TARGET
          mkdir dist "$name"
          cp README.md LICENSE-* "$name"
          if [[ $TARGET == *windows* ]]; then
            cp "target/$TARGET/dist/mcplatch.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/dist/mcplatch" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  images:
    name: Image for ${{ matrix.architecture }}
    needs: plan
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, architecture: amd64 }
          - { runner: ubuntu-24.04-arm, architecture: arm64 }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write # To push the image.
    env:
      TAG: ${{ needs.plan.outputs.tag }}
      IMAGE: ${{ needs.plan.outputs.image }}
      ARCHITECTURE: ${{ matrix.architecture }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build and try
        run: |
          docker build --tag "$IMAGE:$TAG-$ARCHITECTURE" \
            --build-arg "MCPLATCH_SOURCE=$GITHUB_REPOSITORY@$TAG" --build-arg "MCPLATCH_IMAGE=$IMAGE:$TAG" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker build --target live --tag "$IMAGE:$TAG-live-$ARCHITECTURE" \
            --build-arg "MCPLATCH_SOURCE=$GITHUB_REPOSITORY@$TAG" --build-arg "MCPLATCH_IMAGE=$IMAGE:$TAG" .
          docker run --rm --read-only --network none -v "$PWD:/src:ro" "$IMAGE:$TAG-$ARCHITECTURE"
      - name: Push
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$IMAGE:$TAG-$ARCHITECTURE"
          docker push "$IMAGE:$TAG-live-$ARCHITECTURE"

  tag:
    name: Join the images and tag
    needs: [plan, images]
    runs-on: ubuntu-latest
    permissions:
      contents: write # For the tag, and the merge that records it.
      packages: write # For the image of both architectures.
      id-token: write # To sign the provenance.
      attestations: write # To store it.
    env:
      TAG: ${{ needs.plan.outputs.tag }}
      IMAGE: ${{ needs.plan.outputs.image }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0
      - name: Join the images
        id: join
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$IMAGE:$TAG" --tag "$IMAGE:latest" "$IMAGE:$TAG-amd64" "$IMAGE:$TAG-arm64"
          docker buildx imagetools create --tag "$IMAGE:$TAG-live" "$IMAGE:$TAG-live-amd64" "$IMAGE:$TAG-live-arm64"
          digest=$(docker buildx imagetools inspect "$IMAGE:$TAG" --format '{{json .Manifest}}' | jq -r .digest)
          echo "digest=$digest" >>"$GITHUB_OUTPUT"
      # A private repository can attest only on Enterprise Cloud.
      - uses: actions/attest-build-provenance@977bb373ede98d70efdf65b84cb5f73e068dcc2a # v3
        if: ${{ !github.event.repository.private }}
        with:
          subject-name: ${{ needs.plan.outputs.image }}
          subject-digest: ${{ steps.join.outputs.digest }}
          push-to-registry: true
      - name: Check that users can pull the image
        env:
          DIGEST: ${{ steps.join.outputs.digest }}
        run: |
          docker logout ghcr.io
          if ! docker pull "$IMAGE@$DIGEST"; then
            echo "::error::Make the package $IMAGE public in its settings, then re-run the failed jobs."
            exit 1
          fi
      - name: Tag
        env:
          GH_TOKEN: ${{ github.token }}
          DIGEST: ${{ steps.join.outputs.digest }}
        run: |
          gh auth setup-git
          scripts/tag-release "$TAG" "$IMAGE@$DIGEST" "$GITHUB_REF_NAME"

  publish:
    name: Publish the binaries
    needs: [plan, binaries, tag]
    runs-on: ubuntu-latest
    permissions:
      actions: read # To download the binaries.
      contents: write # For the release.
      id-token: write # To sign the provenance.
      attestations: write # To store it.
    env:
      TAG: ${{ needs.plan.outputs.tag }}
      GH_REPO: ${{ github.repository }}
    steps:
      - name: Collect
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh run download "$GITHUB_RUN_ID" --dir built
          mkdir dist && mv built/*/* dist
          (cd dist && sha256sum mcplatch-* >SHA256SUMS)
      - uses: actions/attest-build-provenance@977bb373ede98d70efdf65b84cb5f73e068dcc2a # v3
        if: ${{ !github.event.repository.private }}
        with:
          subject-path: dist/mcplatch-*
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$TAG" dist/* --verify-tag --generate-notes
