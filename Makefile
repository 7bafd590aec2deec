SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.PHONY: build dist generate test lint fuzz graphs chaos

# Lint, the binaries that tests run, and releases are compiled alike, so that they share Go's cache.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
lint: export CGO_ENABLED := 0
# The linter's cache names files by their paths, so findings from another checkout would be false here.
lint: export GOLANGCI_LINT_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kith/lint$(CURDIR)

VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST ?= dist
SEEDS ?= 1-20
FUZZ_TIME ?= 1m

# Runs a command with the real servers up and their settings in its environment.
with_servers = scripts/stack up && eval "$$(scripts/stack env)" &&
with_node = bin=$$(scripts/install node) && export PATH="$$bin:$$PATH" &&

## build: the binaries, in bin/
build:
	go build -o bin/ ./cmd/...

## dist: an archive of static binaries for each of PLATFORMS, and their checksums, in DIST
dist:
	scripts/dist "$(DIST)" "$(or $(VERSION),$(error set VERSION))" $(PLATFORMS)

## generate: the TypeScript client from the OpenAPI document, and the demo's compiled copy of it
generate:
	go test ./test/clients -count=1 -run Generated -update
	$(with_node) npm run --silent compile internal/web/kith

## test: lint, then the whole suite with the race detector, embedded and on the real servers
test: lint
	scripts/install chromium && scripts/install shell
	$(with_servers) go test -race -tags servers -count=1 -timeout 20m ./...

## lint: gofmt, go vet and golangci-lint, on tests too; Biome and tsc on the TypeScript and the pages
lint:
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags servers,graphs,chaos ./...
	"$$(scripts/install linter)" run
	$(with_node) npm run --silent lint

## fuzz: each fuzz target for FUZZ_TIME, then every phase of schemathesis, embedded and on the real servers
fuzz:
	scripts/fuzz $(FUZZ_TIME)
	$(with_servers) TEST_SCHEMATHESIS="--max-examples 100" go test -tags servers -count=1 -timeout 1h -v -run Schemathesis ./test/hostile

## graphs: the long checks, on real graphs and at large sizes. DATA is the folder that holds the graphs.
graphs:
	$(with_servers) TEST_GRAPHS="$(abspath $(or $(DATA),$(error set DATA to the folder of graphs: see docs/testing.md)))" \
		go test -tags servers,graphs -count=1 -timeout 3h -p 1 -v -run '$(RUN)' ./test/graphs/...

## chaos: a cluster of its own under load and faults, for each of SEEDS. The services' logs stay in _artifacts/.
chaos: export STACK_NET := 1
chaos:
	scripts/stack down && trap 'scripts/stack down' EXIT && \
		go test -tags servers,chaos -count=1 -timeout 1h -v -artifacts -run 'TestCluster/$(RUN)' ./test/chaos -seeds $(SEEDS)
