# The verifyflow command with a browser, for flows against an app given by --url. See docs/install.md.

FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/verifyflow ./cmd/verifyflow

FROM debian:trixie-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      ca-certificates chromium-headless-shell ffmpeg fontconfig fonts-liberation fonts-noto-cjk fonts-noto-color-emoji nodejs tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 verifyflow \
 && install -d -o verifyflow /opt/verifyflow /work
COPY --from=build /out/verifyflow /usr/local/bin/verifyflow

# The cache lies outside any home, and all may read it, so that `docker run --user` works with any id.
ENV VERIFYFLOW_CACHE_DIR=/opt/verifyflow
USER 1000
RUN verifyflow install && verifyflow doctor && chmod -R a+rX /opt/verifyflow
ENV VERIFYFLOW_NO_DOWNLOAD=true HOME=/tmp
WORKDIR /work

# tini passes signals on, and reaps the processes that browsers leave.
ENTRYPOINT ["tini", "--", "verifyflow"]
CMD ["help"]
