#!/bin/sh
# Installs the last commit in each way that docs/install.md gives, and runs a loop with each outside the checkout.
# `make test-install` fills dist/ first.
set -eu
root=$(pwd) scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT

runs_a_loop() (
	mkdir "$scratch/$1/project" && cd "$scratch/$1/project"
	cat > hello.yaml <<'EOF'
agents: {default: {command: "echo Hello > hello.txt"}}
stages: [{id: greet, role: Greeter, outputs: [hello.txt], gates: [file: {path: hello.txt, contains: Hello}]}]
EOF
	# The binary needs nothing of the environment that built it.
	env -i HOME="$scratch/$1" PATH=/usr/bin:/bin ../agentloop run hello.yaml "Say hello" --apply
	grep -q Hello hello.txt
	ls .loop-memory/positive-cases/CASE-001-*.md > /dev/null
	../agentloop pipelines bugfix | grep -q red_green
	echo "ok: $1: $(../agentloop version)"
)

git clone --quiet . "$scratch/clone"
GOBIN=$scratch/make make -C "$scratch/clone" install
runs_a_loop make

(
	cd "$scratch"
	GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$scratch/clone.insteadOf" GIT_CONFIG_VALUE_0=https://github.com/agentloop-dev/agentloop \
		GOPRIVATE=github.com/agentloop-dev GOBIN=$scratch/go \
		go install "github.com/agentloop-dev/agentloop/services/agentloop@$(git -C clone rev-parse HEAD)"
)
runs_a_loop go

(cd dist && shasum -a 256 --check checksums.txt)
mkdir "$scratch/archive"
tar -xzf dist/agentloop_*_"$(go env GOOS)_$(go env GOARCH)".tar.gz -C "$scratch/archive"
grep -q nats-server "$scratch/archive/THIRD-PARTY-LICENSES"
runs_a_loop archive
"$scratch/archive/agentloop" version | grep -q "^agentloop v[0-9]"

helm lint --strict --quiet dist/agentloop-*.tgz -f test/chart/testdata/images.yaml -f test/chart/testdata/teams.yaml
echo "ok: chart"

cd "$scratch"
"$root/.tools/uv/bin/uv" run --quiet --no-project --isolated --with "$(echo "$root"/dist/agentloop-*.whl)" \
	python -c 'import agentloop, importlib.resources as r; assert agentloop.Client and r.files(agentloop).joinpath("py.typed").is_file()'
echo "ok: wheel"
