export CGO_ENABLED := 0

.PHONY: build test test-programs lint bench clean

build:
	go build -trimpath -ldflags '-s -w' -o bin/cuemux ./cmd/cuemux

# The tests build the binary themselves, so a cached result would be stale.
test: test-programs
	scripts/with-tools go test -count=1 -timeout 20m ./...

test-programs:
	@scripts/test-programs

lint:
	GOOS=linux go vet ./...
	GOOS=darwin GOARCH=arm64 go vet ./...
	@command -v golangci-lint >/dev/null || scripts/conda-tool lint golangci-lint
	PATH="$$PATH:$(CURDIR)/.tools/lint/bin" golangci-lint run ./...

bench: test-programs
	go run ./cmd/bench $(BENCH)

clean:
	rm -rf bin dist
