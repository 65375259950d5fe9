ARG BUILDER=rust:1.95-bookworm
ARG LIVE_BASE=node:22-bookworm-slim

FROM ${BUILDER} AS build
# GitLab runs a job's script with the image's own sh and grep.
RUN test -x /bin/busybox || (apt-get update && apt-get install -y --no-install-recommends busybox-static)
WORKDIR /build
# With an explicit target, the flags apply to the binary and not to build scripts.
# On x86-64, where Rust links with LLD, folding equal functions and packing the relocations keeps the image small.
ENV CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS="-C target-feature=+crt-static" \
    CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUSTFLAGS="-C target-feature=+crt-static -C link-arg=-Wl,--icf=all,-O2,-z,pack-relative-relocs"

# The dependencies get a layer of their own, which outlasts a change to the source.
COPY Cargo.toml Cargo.lock ./
RUN mkdir src examples && touch examples/refresh_feed.rs && echo 'fn main() {}' > src/main.rs \
    && cargo build --profile dist --locked --no-default-features --target "$(uname -m)-unknown-linux-gnu" \
    && rm -r src

COPY src src
COPY templates templates
# What `mcplatch init` names in the files that it writes. The release workflow sets both.
ARG MCPLATCH_SOURCE=
ARG MCPLATCH_IMAGE=
RUN touch src/main.rs \
    && cargo build --profile dist --locked --no-default-features --target "$(uname -m)-unknown-linux-gnu" \
    && mkdir -p /out/bin /out/etc/ssl/certs /out/src \
    && mkdir -m 1777 /out/tmp \
    && cp target/*-unknown-linux-gnu/dist/mcplatch /bin/busybox /out/bin/ \
    && for applet in $(/bin/busybox --list); do [ -e "/out/bin/$applet" ] || ln -s busybox "/out/bin/$applet"; done \
    && cp /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/

FROM build AS build-live
RUN cargo build --profile dist --locked --target "$(uname -m)-unknown-linux-gnu" \
    && cp target/*-unknown-linux-gnu/dist/mcplatch /out/bin/

# `--target live`: for `probe` and `proxy`, with what most servers need to start.
FROM ${LIVE_BASE} AS live
RUN command -v uv || (apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git python3 python3-pip \
    && pip install --no-cache-dir --break-system-packages uv==0.13.15 \
    && rm -r /var/lib/apt/lists)
# For a user that it does not know, Podman would make /src the home: the sandbox would hide the
# project, and the project's files would pass for the user's settings.
RUN mkdir -m 1777 /home/mcplatch
ENV HOME=/home/mcplatch
COPY --from=build-live /out/bin/mcplatch /usr/local/bin/
COPY LICENSE-MIT LICENSE-APACHE /usr/share/doc/mcplatch/
WORKDIR /src
ENTRYPOINT ["/usr/local/bin/mcplatch"]

# The last stage is the default: the build that has no code to start a process.
FROM scratch AS static
LABEL org.opencontainers.image.title="mcplatch" \
      org.opencontainers.image.description="A security gate for what a repository hands to AI agents" \
      org.opencontainers.image.licenses="MIT OR Apache-2.0"
COPY --from=build /out/ /
COPY LICENSE-MIT LICENSE-APACHE /usr/share/doc/mcplatch/
ENV PATH=/bin
# No USER: GitHub's mounts are writable only by root. Any `--user` works.
WORKDIR /src
ENTRYPOINT ["/bin/mcplatch"]
