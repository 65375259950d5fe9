# Releases the version in Cargo.toml. The tag is made last, on a commit of its own that names
# the image by digest, because that digest is not known until the image has been built.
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
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, flags: -C target-feature=+crt-static }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, flags: -C target-feature=+crt-static }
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
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET"
      - run: cargo +1.95 build --release --locked --target "$TARGET"
      - name: Pack
        run: |
          name=mcplatch-$TAG-$TARGET
          mkdir dist "$name"
          cp README.md LICENSE-* "$name"
          if [[ $TARGET == *windows* ]]; then
            cp "target/$TARGET/release/mcplatch.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/release/mcplatch" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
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

  publish:
    name: Attest, tag and publish
    needs: [plan, binaries, images]
    runs-on: ubuntu-latest
    permissions:
      actions: read # To download the binaries.
      contents: write # For the tag and the release.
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
      - name: Collect the binaries and join the images
        id: collect
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh run download "$GITHUB_RUN_ID" --dir built
          mkdir dist && mv built/*/* dist
          (cd dist && sha256sum mcplatch-* >SHA256SUMS)
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$IMAGE:$TAG" --tag "$IMAGE:latest" "$IMAGE:$TAG-amd64" "$IMAGE:$TAG-arm64"
          docker buildx imagetools create --tag "$IMAGE:$TAG-live" "$IMAGE:$TAG-live-amd64" "$IMAGE:$TAG-live-arm64"
          digest=$(docker buildx imagetools inspect "$IMAGE:$TAG" --format '{{json .Manifest}}' | jq -r .digest)
          echo "digest=$digest" >>"$GITHUB_OUTPUT"
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: dist/mcplatch-*
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ needs.plan.outputs.image }}
          subject-digest: ${{ steps.collect.outputs.digest }}
          push-to-registry: true
      - name: Check that users can pull the image
        env:
          DIGEST: ${{ steps.collect.outputs.digest }}
        run: docker logout ghcr.io && docker pull "$IMAGE@$DIGEST"
      - name: Tag and publish
        env:
          GH_TOKEN: ${{ github.token }}
          DIGEST: ${{ steps.collect.outputs.digest }}
        run: |
          scripts/pin-image "$IMAGE@$DIGEST"
          git -c user.name=mcplatch -c user.email=release@invalid commit --all --message "Name the image of $TAG by digest"
          gh auth setup-git
          git push origin "HEAD:refs/tags/$TAG"
          gh release create "$TAG" dist/* --verify-tag --generate-notes
