VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
PREFIX ?=
# The last release, whose Go examples must still compile.
RELEASED ?= d9b84eead3a5ac8ef668112021a3bf3729000611
# The benchmarks to run, as in folders|cluster: folders, peer, warm, releases, repository, edits, registry, scaling, template,
# wide, findings, proofs, discovery, cluster or namespace. Empty means all.
ROWS ?=
# A command to compare with in place of the plain loop. It is given the catalog and the folder of bundles.
PEER ?=
EDGES ?= 100
SEED ?= 1
# The OLM on which corpus-olm replays edges: v0, v1, or both.
OLM ?= both
BINARY := bin/catalog-audit
LDFLAGS := -s -w -X github.com/catalog-audit/catalog-audit/internal/version.release=$(VERSION)

.PHONY: build demo install test race e2e controller e2e-olm corpus-olm corpus lint released-examples bench dist clean

build:
	go build -ldflags '$(LDFLAGS)' -o $(BINARY) ./cmd/catalog-audit

demo: build
	$(BINARY) check testdata/catalogs/demo --offline --fail-on never

# Into PREFIX/bin if that is given, and otherwise where go install puts programs.
install:
	$(if $(PREFIX),GOBIN='$(abspath $(PREFIX))/bin') go install -ldflags '$(LDFLAGS)' ./cmd/catalog-audit

test:
	go test -timeout 30m -skip '^TestCorpus' ./...

race:
	go test -race -timeout 30m -skip '^TestCorpus' ./...

e2e:
	cd e2e && go test -timeout 30m -skip '^TestCorpus' ./...

# OLM v1's controller and its manifest, at the release that e2e/olm/controller names.
CONTROLLER := github.com/operator-framework/operator-controller
controller: bin/operator-controller
bin/operator-controller: e2e/olm/controller/go.mod
	cd $(<D) && CGO_ENABLED=0 go build -tags containers_image_openpgp -ldflags '-s -w' -o '$(CURDIR)/$@' $(CONTROLLER)/cmd/operator-controller
	install -m 644 "$$(cd $(<D) && go list -m -f '{{.Dir}}' $(CONTROLLER))/manifests/standard.yaml" $@.yaml

# Each test that runs at a time has a cluster of its own, which mostly waits.
e2e-olm: build controller
	cd e2e/olm && go test -count 1 -timeout 45m -parallel 8 -skip '^TestCorpus' ./...

corpus-olm: build controller
	$(if $(CORPUS),,$(error usage: make corpus-olm CORPUS=DIR [EDGES=100] [SEED=1] [OLM=both]))
	cd e2e/olm && CORPUS='$(abspath $(CORPUS))' go test -count 1 -timeout 3h -parallel 4 -v -run '^TestCorpus' . -edges $(EDGES) -seed $(SEED) -olm $(OLM)

corpus:
	$(if $(and $(CORPUS),$(EXPECTED)),,$(error usage: make corpus CORPUS=DIR EXPECTED=DIR))
	CORPUS='$(abspath $(CORPUS))' EXPECTED='$(abspath $(EXPECTED))' go test -count 1 -timeout 60m -run '^TestCorpus' \
		$$(grep -rl --include '*_test.go' '^func TestCorpus' ./cmd ./internal ./pkg | xargs -n 1 dirname | sort -u)

# golangci-lint remembers results with their paths, so a cache shared with another checkout misses nolint lines.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint:
	golangci-lint run ./...
	cd e2e && golangci-lint run ./...
	cd e2e/olm && golangci-lint run ./...
	cd e2e/olm/controller && golangci-lint run ./... && go mod tidy -diff
	actionlint
	shellcheck .ci/run scripts/*

released-examples:
	scripts/check-examples '$(RELEASED)'

bench: build
	BINARY='$(abspath $(BINARY))' CORPUS='$(abspath $(CORPUS))' PEER='$(PEER)' go test -run '^$$' -bench 'Table/($(ROWS))' -benchtime 1x -timeout 2h ./internal/testing/bench

dist:
	scripts/dist '$(VERSION)' '$(LDFLAGS)' $(PLATFORMS)

clean:
	rm -rf bin dist
