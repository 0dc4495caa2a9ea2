.PHONY: build install demo test lint bench dist

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/...

install:
	CGO_ENABLED=0 go install ./cmd/...

demo:
	@.ci/setup demo
	CGO_ENABLED=0 go build -o bin/ ./cmd/sentinel ./cmd/hookgate
	bin/sentinel demo

test:
	@.ci/setup test
	GORACE=atexit_sleep_ms=0 go test -race -vet=off -timeout 12m ./...

lint:
	@.ci/setup lint
	.tools/lint/bin/golangci-lint run ./...

bench:
	@.ci/setup test && .ci/setup bench
	go test -p 1 -run '^$$' -bench . -timeout 30m ./...

dist:
	.ci/dist
