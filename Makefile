.DEFAULT_GOAL := help

# Where sqlc, templ and protodeps are. They are built from tools/ unless this names a folder of prebuilt ones.
TOOLS_BIN ?= .cache/bin
# What `make test` runs, and how: make test PACKAGES=./internal/... TESTFLAGS=-race
PACKAGES ?= work
TESTFLAGS ?=
BENCH ?= .

GENERATORS := $(TOOLS_BIN)/protodeps $(TOOLS_BIN)/sqlc $(TOOLS_BIN)/templ
GENERATED := gen ':(glob)**/sqlgen/**' ':(glob)**/*_templ.go'

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: run
run: ## Start everything in one process, with the Toss simulator and a demo shop (needs only Go)
	@GOWORK=off go build -o bin/ ./cmd/hanbeon
	@bin/hanbeon dev

.PHONY: build
build: ## Build the four binaries into bin/
	GOWORK=off go build -o bin/ ./cmd/...

.PHONY: test
test: .cache/bin/gotestsum ## Run the tests; those that need PostgreSQL, Redis or Chromium are listed as skipped if it is missing
	.cache/bin/gotestsum --format pkgname --format-hide-empty-pkg -- -count=1 -timeout 20m $(TESTFLAGS) $(PACKAGES)

.PHONY: bench
bench: ## Measure the built binaries, for half an hour or more (needs PostgreSQL and Redis); BENCH=Checkout picks some
	go test -p 1 -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 2h ./test/bench ./test/backoffice

.PHONY: simulate
simulate: ## Run the seeded simulation: SEEDS=10000 [FROM=1] of them, or SEED=7 alone with its trace
	go test ./test/simulation -count=1 -timeout=0 -v -run='^TestSeeds$$' -seeds=$(or $(SEEDS),1000) -from=$(or $(FROM),1) -seed=$(or $(SEED),0)

.PHONY: chaos
chaos: ## Shop through kills and outages, then check the books (needs PostgreSQL and Redis): CHECKOUTS=50000 KILLS=100 SEED=1 LOCK=true
	HANBEON_TEST_NO_SKIP=1 go test ./test/chaos -count=1 -timeout=0 -v -run=TestChaos \
		-checkouts=$(or $(CHECKOUTS),50000) -kills=$(or $(KILLS),100) -seed=$(or $(SEED),1) -lock=$(or $(LOCK),true) -within=$(or $(WITHIN),1h)

.PHONY: guards
guards: ## Remove each guard, one at a time, and require a test to fail (needs PostgreSQL); GUARD=stock picks some
	HANBEON_TEST_NO_SKIP=1 go test ./test/guards -count=1 -timeout=0 -v -remove -run='$(if $(GUARD),TestWithout$$/$(GUARD),.)'

.PHONY: generate
generate: $(GENERATORS) .cache/protodeps ## Regenerate code from the .proto, .sql and .templ files (needs buf)
	GOWORK=off go build -o .cache/bin/ tool
	buf generate
	$(TOOLS_BIN)/sqlc generate
	$(TOOLS_BIN)/templ generate -log-level warn

.PHONY: lint
lint: .cache/protodeps ## Check the Go and .proto files (needs golangci-lint and buf)
	go vet work
	golangci-lint run ./... ./test/...
	buf lint
	buf format --diff --exit-code proto

.PHONY: check-generated
check-generated: generate ## Fail if the generated code differs from what git has staged or committed
	@git diff --stat --exit-code -- $(GENERATED) && ! git ls-files --others --exclude-standard -- $(GENERATED) | grep . \
		|| { echo 'Generated code is out of date: run make generate and commit the result.'; exit 1; }

.cache/protodeps: $(TOOLS_BIN)/protodeps
	rm -rf $@
	$< $@

# The tools module stays outside go.work, so that it cannot move the product's dependencies.
.cache/bin/%: tools/go.mod tools/go.sum tools/protodeps/main.go
	cd tools && export GOWORK=off CGO_ENABLED=0 && go build -o ../$@ $$(go list tool | grep '/$*$$')
	@touch $@
