# Tools stay out of go.mod, so that their dependencies never become the product's.
TOOLS := $(CURDIR)/.tools/bin
export PATH := $(CURDIR)/bin:$(TOOLS):$(PATH)
export CGO_ENABLED := 0
# golangci-lint caches findings under absolute paths, and misreads those of another checkout.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache$(CURDIR)

.PHONY: build install test test-clis test-k8s test-repositories test-crowd demo cluster eval bench bench-scale bench-tools bench-embedded lint tools generate
.PHONY: baseline test-kills test-jaeger test-prometheus eval-retrieval bench-retrieval

build:
	GOWORK=off go build -o bin/ ./services/agentloop

install:
	GOWORK=off go install ./services/agentloop

# See docs/install.md. Without a tag on this commit, the archives are marked as a snapshot.
.PHONY: release test-install
release: $(TOOLS)/goreleaser $(TOOLS)/helm python
	GOWORK=off goreleaser release --clean --skip=publish --parallelism 1 --timeout 2h $$(git describe --exact-match --tags >/dev/null 2>&1 || echo --snapshot)
	helm package helm/agentloop --destination dist
	.tools/uv/bin/uv build --quiet sdk/python --out-dir dist

test-install: release
	sh test/install.sh

# The end-to-end tests build the binary themselves, which Go's test cache cannot see.
test:
	go test ./...
	go test -count=1 -parallel 4 -timeout 15m ./test/e2e

# See docs/limits.md.
FUZZTIME := 20s
.PHONY: fuzz growth
fuzz:
	@failed=0; for found in $$(grep -roE --include='*_test.go' '^func Fuzz\w+' services | sed 's/:func /:/'); do \
		echo "$$found"; \
		go test ./$$(dirname $$found) -run '^$$' -fuzz "^$${found#*:}$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x $(ARGS) || failed=1; \
	done; exit $$failed

growth: build
	GOWORK=off go run ./services/agentloop/internal/growth $(ARGS)

# See docs/console.md. These need Node, and the tests Chromium; building the console needs neither.
CONSOLE := services/agentloop/internal/console
NODE_MODULES := test/console/node_modules
.PHONY: test-console lint-console bench-console
test-console: build $(NODE_MODULES)
	node --test --test-reporter spec test/console/console.test.js

lint-console: $(NODE_MODULES)
	$(NODE_MODULES)/.bin/tsc -p $(CONSOLE)
	$(NODE_MODULES)/.bin/eslint -c test/console/eslint.config.js $(CONSOLE)/assets test/console

bench-console: build $(NODE_MODULES)
	node test/console/scale.js $(ARGS)

$(NODE_MODULES): test/console/package-lock.json
	npm ci --prefix test/console --ignore-scripts --no-audit --no-fund

# See docs/coding-clis.md.
test-clis:
	sh test/clis.sh

# Installs the chart on real pods, as root. See docs/kubernetes.md.
test-k8s:
	bash test/k8s/run.sh $(ARGS)

# These need the package registries, and PostgreSQL installed.
test-repositories:
	go test -count=1 -parallel 4 -timeout 15m -tags repositories -run 'Pnpm|OldNyc|EditableInstall|ToolchainsWork|DatabaseOn' ./test/e2e

# See docs/guarantees.md.
test-kills:
	KILLS=500 go test -count=1 -v -timeout 60m -run KilledAtRandom ./test/e2e

test-crowd:
	CROWD=10000 go test -count=1 -v -timeout 30m -run ACrowd ./test/e2e

# See docs/monitoring.md. These need Prometheus installed; Jaeger and the collector take minutes to build.
test-jaeger: $(TOOLS)/jaeger $(TOOLS)/otelcol
	go test -count=1 -v -tags backends -run Jaeger ./test/e2e

test-prometheus: $(TOOLS)/otelcol
	go test -count=1 -v -tags backends -run Prometheus ./test/e2e

demo: build
	GOWORK=off go build -o bin/ ./examples/repair-agent
	@sh examples/demo.sh

# See docs/cluster.md.
cluster: build
	GOWORK=off go build -o bin/nats-server github.com/nats-io/nats-server/v2
	@deploy/cluster.sh

# See docs/chaos.md.
.PHONY: chaos
chaos: build
	GOWORK=off go build -o bin/nats-server github.com/nats-io/nats-server/v2
	GOWORK=off go build -o bin/ ./test/chaos
	bin/chaos $(ARGS)

# See docs/evaluation.md.
eval: build
	GOWORK=off go run ./test/eval -model '$(MODEL)' -base-url '$(BASE_URL)' -agent '$(AGENT)' -quixbugs '$(QUIXBUGS)' $(ARGS)

# See docs/ranking.md.
eval-retrieval: build
	GOWORK=off go run ./test/retrieval -data '$(DATA)' $(ARGS)

bench-retrieval: build
	GOWORK=off go run ./test/retrieval -data '$(DATA)' -speed 100000 $(ARGS)

# See docs/performance.md.
bench: bench-tools
	test/bench/run.sh $(ARGS)

bench-scale: bench-tools
	bin/bench -scale items,loops,workers

bench-tools: build
	GOWORK=off go build -o bin/nats-server github.com/nats-io/nats-server/v2
	GOWORK=off go build -C test/bench -o ../../bin/bench .

bench-embedded:
	go test -run '^$$' -bench Loop -benchtime 300x ./services/agentloop/internal/embedded
	go test -run '^$$' -bench . -benchtime 20x ./test/e2e
	go test -run '^$$' -bench List -benchtime 10x ./services/gateway

BASELINE := test/e2e/testdata/api.binpb
HTTP := services/gateway/internal/httpapi

lint: tools $(TOOLS)/helm $(TOOLS)/actionlint lint-python
	golangci-lint run ./... ./test/e2e/...
	cd test/bench && GOWORK=off golangci-lint run
	helm lint --strict --quiet helm/agentloop -f test/chart/testdata/images.yaml -f test/chart/testdata/teams.yaml
	actionlint examples/github-actions/*.yml .github/workflows/*.yml
	buf lint
	buf breaking --against $(BASELINE)
	@buf breaking $(BASELINE) --against . >/dev/null || { echo 'the protobuf API has grown; run make baseline'; exit 1; }
	buf format --diff --exit-code
	GOWORK=off go mod tidy -diff
	rm -rf .tools/generated && buf generate --output .tools/generated && diff -r .tools/generated/pkg/api pkg/api
	diff -r .tools/generated/$(HTTP)/servicev1 $(HTTP)/servicev1 && diff .tools/generated/$(HTTP)/openapi.json $(HTTP)/openapi.json

# See docs/upgrades.md.
baseline: tools python
	buf breaking --against $(BASELINE)
	buf build --exclude-source-info -o $(BASELINE)
	go test -count=1 ./test/e2e -run ProgramsRelyOn -extend-surface
	EXTEND_SURFACE=1 $(PYTHON)/bin/python -m pytest -q -p no:cacheprovider sdk/python/tests/test_surface.py

# Rewrites docs/reference. A test fails if that is out of date.
.PHONY: reference
reference:
	GOWORK=off go run ./services/agentloop/internal/reference

generate: tools python
	rm -rf pkg/api/*v1 $(HTTP)/servicev1 && buf format --write && buf generate
	sh sdk/python/generate.sh sdk/python/src

# See docs/sdk-python.md.
PYTHON := .tools/python
PYTHON_CODE := sdk/python examples/langgraph test/sdk test/mcp
.PHONY: python test-python lint-python
python:
	@cmp -s sdk/python/requirements-dev.txt $(PYTHON)/installed || { \
		python3 -m pip install --quiet --upgrade --target .tools/uv uv==0.13.15 && .tools/uv/bin/uv venv --quiet --relocatable --allow-existing --python python3 $(PYTHON) && \
		.tools/uv/bin/uv pip install --quiet --python $(PYTHON) -r sdk/python/requirements-dev.txt && cp sdk/python/requirements-dev.txt $(PYTHON)/installed; }

test-python: python
	$(PYTHON)/bin/python -m pytest -q -p no:cacheprovider sdk/python

lint-python: python
	$(PYTHON)/bin/ruff check --no-cache --config sdk/python/pyproject.toml $(PYTHON_CODE)
	$(PYTHON)/bin/ruff format --no-cache --config sdk/python/pyproject.toml --diff $(PYTHON_CODE)
	$(PYTHON)/bin/python -m mypy --cache-dir $(PYTHON)/mypy-cache$(CURDIR) --config-file sdk/python/pyproject.toml sdk/python/src examples/langgraph
	sh sdk/python/generate.sh $(PYTHON)/generated
	@for part in events service; do diff -r -x __pycache__ $(PYTHON)/generated/agentloop/$$part sdk/python/src/agentloop/$$part || \
		{ echo 'the Python stubs are out of date; run make generate'; exit 1; }; done

tools: $(TOOLS)/golangci-lint $(TOOLS)/buf $(TOOLS)/protoc-gen-go $(TOOLS)/protoc-gen-go-grpc $(TOOLS)/protoc-gen-grpc-gateway $(TOOLS)/protoc-gen-openapiv2

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
$(TOOLS)/jaeger $(TOOLS)/otelcol:
	test/monitoring/build.sh $@
$(TOOLS)/goreleaser:
	GOBIN=$(TOOLS) go install github.com/goreleaser/goreleaser/v2@v2.11.2
$(TOOLS)/helm:
	GOBIN=$(TOOLS) go install helm.sh/helm/v4/cmd/helm@v4.2.0
$(TOOLS)/actionlint:
	GOBIN=$(TOOLS) go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
$(TOOLS)/buf:
	GOBIN=$(TOOLS) go install github.com/bufbuild/buf/cmd/buf@v1.68.4
$(TOOLS)/protoc-gen-go:
	GOBIN=$(TOOLS) go install google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
$(TOOLS)/protoc-gen-go-grpc:
	GOBIN=$(TOOLS) go install google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
$(TOOLS)/protoc-gen-grpc-gateway $(TOOLS)/protoc-gen-openapiv2:
	GOBIN=$(TOOLS) go install github.com/grpc-ecosystem/grpc-gateway/v2/$(@F)@v2.34.0
