# Two images, built from the repository's root:
#
#   docker build -f deploy/Dockerfile --target services -t REGISTRY/agentloop:TAG .
#   docker build -f deploy/Dockerfile --target worker -t REGISTRY/agentloop-worker:TAG .

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY pkg pkg
COPY services services
ARG TARGETARCH
# What `agentloop version` prints: --build-arg VERSION=v1.2.3
ARG VERSION
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath \
    -ldflags="-s -X github.com/agentloop-dev/agentloop/services/internal/telemetry.release=$VERSION" -o /out/agentloop ./services/agentloop

# A base to extend with your toolchains, as docs/kubernetes.md shows. tini reaps what git leaves running.
FROM debian:trixie-slim AS worker
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git tini && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 65532 --user-group --create-home --no-log-init agentloop && install -d -o agentloop -g agentloop /work
COPY --from=build /out/agentloop /usr/local/bin/agentloop
ENV HOME=/home/agentloop AGENTLOOP_WORK_DIR=/work LANG=C.UTF-8
WORKDIR /opt/agentloop
USER 65532:65532
ENTRYPOINT ["/usr/bin/tini", "--", "/usr/local/bin/agentloop"]

FROM scratch AS services
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /out/agentloop /usr/local/bin/agentloop
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/agentloop"]
