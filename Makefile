export CGO_ENABLED := 0
VERSION = $(patsubst v%,%,$(shell git describe --tags --dirty 2>/dev/null || echo 0.0.0+$$(git describe --always --dirty 2>/dev/null || echo dev)))

.PHONY: build host-binaries install dist test test-programs test-matrix test-promises test-hosts test-agents test-dist lint docs picture soak fuzz bench clean

BUILD = go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
TEST = go test -count=1 -timeout 20m -parallel 6 -vet=off -ldflags '-s -w'

build:
	$(BUILD) -o bin/cuemux ./cmd/cuemux

# The binaries that cuemux copies to hosts of another platform. HOSTS= builds none.
HOSTS ?= linux/amd64 linux/arm64
OWN ?= $(shell go env GOOS)/$(shell go env GOARCH)
HOST_PLATFORMS = $(subst /,-,$(filter-out $(OWN),$(HOSTS)))
host-binaries:
	for p in $(HOST_PLATFORMS); do GOOS=$${p%-*} GOARCH=$${p#*-} $(BUILD) -o bin/cuemux-$$p ./cmd/cuemux || exit; done

# The tests run the built binary, so a cached result would be stale. Most of their
# time is spent waiting, so more run at once than there are cores. The load tests
# run last and alone, or they would starve the others.
test: test-programs
	@bin=$$(mktemp -d /tmp/cuemux-test.XXXXXX) && trap 'rm -rf "$$bin"' EXIT && chmod 755 "$$bin" && \
	go build -ldflags '-s -w' -o "$$bin/" ./cmd/cuemux ./cmd/dev/standin-* && \
	export CUEMUX_TEST_BIN="$$bin" && \
	$(TEST) -p 2 $$(go list ./... | grep -v e2e/soak) && \
	$(TEST) ./cmd/cuemux/e2e/soak

# make test-matrix LEGS='--all newest' runs every test on one leg; see the script.
test-matrix: test-programs
	scripts/test-matrix $(LEGS)

# What the last release offered and stored still works. It needs git's history.
test-promises: test-programs
	go test -tags released -count=1 -timeout 20m -parallel 6 ./cmd/cuemux/e2e/released

# The command, prompt and REPL suites, with every call through a host. FORM=prefix uses no ssh.
test-hosts: test-programs
	CUEMUX_TEST_HOST=$(or $(FORM),ssh) go test -count=1 -timeout 30m -p 1 -parallel 6 $(addprefix ./cmd/cuemux/e2e/,commands prompts repl)

# The real agents, offline against a mock model. Linux only; it needs npm, unshare and ip.
# To try newer ones: make test-agents AGENTS='@anthropic-ai/claude-code @openai/codex @google/gemini-cli'
AGENTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
	@mariozechner/pi-coding-agent@0.73.1 opencode-ai@1.19.5 @github/copilot@1.0.102
test-agents: test-programs
	npm install --prefix .tools/agents --no-audit --no-fund $(AGENTS)
	go mod download
	CUEMUX_AGENTS_BIN='$(CURDIR)/.tools/agents/node_modules/.bin' go test -tags agents -count=1 -timeout 60m -v ./cmd/cuemux/e2e/agents

test-programs:
	@scripts/test-programs

# With empty caches, most of this is compiling. What is compiled for macOS is never
# run, so it is not optimised. golangci-lint's cache names files by their full path:
# shared between checkouts, it reports the findings of one that is gone.
lint: export GOGC := 400
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache
lint:
	GOOS=linux go vet ./...
	GOOS=darwin GOARCH=arm64 go vet -gcflags='all=-N -l -dwarf=false' ./...
	@command -v golangci-lint >/dev/null || scripts/conda-tool .tools/lint golangci-lint
	PATH="$$PATH:$(CURDIR)/.tools/lint/bin" golangci-lint run ./...
	@command -v actionlint >/dev/null && command -v shellcheck >/dev/null || scripts/conda-tool .tools/actionlint actionlint shellcheck
	PATH="$$PATH:$(CURDIR)/.tools/actionlint/bin" sh -c 'actionlint .github/workflows/*.yml && shellcheck .ci/run scripts/*'

docs:
	go test -count=1 ./cmd/cuemux/e2e/protocol -run ToolReference -update

picture: test-programs
	mkdir -p bin
	go run ./cmd/dev/picture > bin/cuemux.svg
	mv bin/cuemux.svg docs/cuemux.svg

# The load tests at full size. make soak SEED=7 runs another mix.
soak: test-programs
	go test -count=1 -timeout 60m -v ./cmd/cuemux/e2e/soak -full -seed $(or $(SEED),1)

# make fuzz FUZZTIME=3m gives each fuzz test that long.
fuzz:
	scripts/fuzz $(or $(FUZZTIME),30s)

bench: test-programs
	go run ./cmd/dev/bench $(BENCH)

PREFIX ?= $(HOME)/.local
# Some shells pass on PREFIX=~/x as it stands.
BINDIR = $(DESTDIR)$(if $(filter ~%,$(firstword $(PREFIX))),$(patsubst ~%,$(HOME)%,$(PREFIX)),$(PREFIX))/bin
LIBDIR = $(BINDIR)/../lib/cuemux
# The rename lets servers that run the old binary carry on.
install: build host-binaries
	mkdir -p '$(BINDIR)'
	install -m 755 bin/cuemux '$(BINDIR)/.cuemux.new'
	mv -f '$(BINDIR)/.cuemux.new' '$(BINDIR)/cuemux'
	for p in $(HOST_PLATFORMS); do \
		mkdir -p '$(LIBDIR)' && install -m 755 bin/cuemux-$$p '$(LIBDIR)/.new' && mv -f '$(LIBDIR)/.new' '$(LIBDIR)'/cuemux-$$p || exit; \
	done
	@command -v cuemux >/dev/null || echo 'Add $(PREFIX)/bin to your PATH.'

# One build at a time: each compiles on all cores.
dist:
	@command -v goreleaser >/dev/null || scripts/conda-tool .tools/dist goreleaser
	VERSION=$(VERSION) PATH="$$PATH:$(CURDIR)/.tools/dist/bin" goreleaser release --snapshot --clean --parallelism 1

test-dist: dist test-programs
	go test -tags dist -count=1 -timeout 20m -run TestPackaged ./cmd/cuemux/e2e/install

clean:
	rm -rf bin dist
