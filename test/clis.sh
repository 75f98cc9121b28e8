#!/bin/sh
# Drives the real coding CLIs against a stand-in for their providers. Arguments go to `go test`.
set -eu
cd "$(dirname "$0")/.."

: "${CLIS:=@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5}"
mkdir -p .clis
if [ "$(cat .clis/installed 2>/dev/null)" != "$CLIS" ]; then
	# shellcheck disable=SC2086 # a list of packages
	npm install --prefix .clis --no-audit --no-fund $CLIS
	echo "$CLIS" >.clis/installed
fi
GOWORK=off go mod download

# The CLIs try to call out, so they get a network that holds only loopback.
[ "$(id -u)" = 0 ] || user=--map-root-user
# shellcheck disable=SC2016 # for the inner shell
exec unshare --net ${user:-} sh -ec 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up
	exec go test -tags clis -count=1 -parallel 4 -timeout 20m -run RealCLI "$@" ./test/e2e' sh "$@"
