# From the repository's root: docker build -f examples/deploy/Dockerfile -t cachectl:0.2.0 .
FROM rust:1.95-bookworm AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
COPY src src
COPY tests tests
COPY benches benches
RUN cargo install --locked --path . --root /out

FROM debian:bookworm-slim
# Authorities for TLS, and the named time zones.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/bin/cachectl /usr/local/bin/
USER 65534:65534
ENTRYPOINT ["cachectl"]
CMD ["--help"]
