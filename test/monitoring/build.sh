#!/bin/sh
# Builds jaeger or otelcol from its Go modules: build.sh FOLDER/NAME
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export GOWORK=off CGO_ENABLED=0

case $(basename "$1") in
jaeger)
  # Its go.mod has a replace, so `go install` refuses it. This module's cmd/jaeger is Jaeger 2.12.
  cd "$(go mod download -json github.com/jaegertracing/jaeger@v1.75.0 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')/cmd/jaeger"
  ;;
otelcol)
  go run go.opentelemetry.io/collector/cmd/builder@v0.165.0 --config "$here/collector.yaml" --skip-compilation
  cd otelcol
  ;;
esac
# Without optimising, it builds sooner.
go build -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' -o "$1" .
