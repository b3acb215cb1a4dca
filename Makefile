# Each target does its own set-up; Go and make are all that a machine needs.

GO       ?= go
TOOL     := $(GO) tool -modfile=tools/tools.mod
GOLANGCI ?= $(TOOL) golangci-lint
PKG      ?= ./...
BROWSERS ?= chromium
TIMEOUT  ?= 12m

# Programs that the distribution lacks go here.
export PROGRAMS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/verifyflow-ci
export PATH     := $(PROGRAMS)/bin:$(PATH)
NEED            := sh tools/programs.sh

# Cucumber's and Jenkins's test data, if a copy lies beside the checkout. Its tests skip without it.
export VERIFYFLOW_CONFORMANCE_DIR ?= $(abspath $(wildcard ../shared/conformance))

.DEFAULT_GOAL := help
.PHONY: help journeys install-deps test-deps test lint scripts fixtures demo soak delays diff-trials bench gallery themes

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-14s%s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# Where Node cannot be installed, verifyflow install downloads one.
install-deps: ## Get the driver, browsers, fonts, ffmpeg and axe (BROWSERS=chromium,firefox)
	@$(NEED) node || true
	$(GO) run ./cmd/verifyflow install --browser $(BROWSERS)

test-deps:
	@$(NEED) node git xmllint nvim $(if $(filter 1,$(RACE)),gcc)
	$(GO) run ./cmd/verifyflow install --browser chromium,firefox

# Few packages at a time, because each one drives a browser of its own. The fault
# tests go alone: they hold flows to deadlines, and their pages spin on every core.
GOTEST = $(TOOL) gotestsum --format pkgname -- -count=1 -timeout $(TIMEOUT) $(if $(filter 1,$(RACE)),-race) $(TESTFLAGS)
test: test-deps ## Run the tests (RACE=1 adds the race detector; PKG and TESTFLAGS narrow them)
	@all=$$($(GO) list $(PKG)) || exit 1; status=0; \
		for group in "$$(echo "$$all" | grep -v '/faulttest$$')" "$$(echo "$$all" | grep '/faulttest$$')"; do \
			[ -z "$$group" ] || $(GOTEST) -p 3 $$group || status=1; \
		done; exit $$status

lint: lint-scripts ## Check the scripts and the formatting, then run go vet and golangci-lint
	@files=$$("$$($(GO) env GOROOT)/bin/gofmt" -l .) || exit 1; \
		if [ -n "$$files" ]; then echo "not formatted; run gofmt -w on:"; echo "$$files"; exit 1; fi
	$(GO) vet $(PKG)
	$(GOLANGCI) run --allow-parallel-runners $(PKG)

scripts: ## Bundle the scripts that run in the page; commit the result
	@$(call each_bundle,cat >$$path)

fixtures: ## Serve the demo shop
	$(GO) run ./fixtures/cmd/shop

demo: install-deps ## Verify the demo shop, catch a planted defect, and prove a change
	@$(NEED) git
	$(GO) run ./tools/demo

soak: install-deps ## Run 2,000 flows over MCP while killing the browser (Linux; SOAKFLAGS='-flows 400' for fewer)
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
		$(GO) build -o "$$dir/" ./cmd/verifyflow ./internal/testkit/soak && \
		"$$dir/soak" -binary "$$dir/verifyflow" $(SOAKFLAGS)

delays: test-deps ## Judge 2,000 generated pages that react late (DELAYFLAGS='-load 2 -browser firefox -cases 200')
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
		$(GO) build -o "$$dir/" ./cmd/verifyflow ./internal/testkit/delays && \
		"$$dir/delays" -binary "$$dir/verifyflow" $(DELAYFLAGS)

diff-trials: test-deps ## Prove changes to small apps of several kinds with prove --diff
	$(GO) test -count=1 -timeout 30m -tags trials ./internal/frontend/provediff

bench: install-deps ## Measure speed beside the peers (BENCHFLAGS='-only suite' narrows it)
	$(GO) run ./bench $(BENCHFLAGS)

bundle_gallery = $(TOOL) esbuild tools/gallery/pages/* --bundle --minify --jsx=automatic --log-level=error \
	--loader:.woff=file --loader:.woff2=file --outdir="$$dir/site"

gallery: install-deps ## Judge true and false claims about real component libraries (GALLERYFLAGS='claims/ant.feature' narrows it)
	@$(NEED) node npm
	cd tools/gallery && npm ci --ignore-scripts --no-audit --no-fund
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
		$(bundle_gallery) && \
		$(GO) build -o "$$dir/" ./cmd/verifyflow ./tools/gallery && \
		cd tools/gallery && "$$dir/gallery" -binary "$$dir/verifyflow" -site "$$dir/site" $(GALLERYFLAGS)

journeys: install-deps ## Record journeys in the live page, on the shop and on component libraries, and replay them; time its input
	@$(NEED) node npm
	cd tools/gallery && npm ci --ignore-scripts --no-audit --no-fund
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
		$(bundle_gallery) && \
		$(GO) test -count=1 -v -tags trials -run Trial ./internal/frontend/ui -site "$$dir/site"

THEMES ?= themes
themes: install-deps ## Sweep the layout of themes from npm, and save a screenshot of each finding (THEMES=planted adds faults)
	@$(NEED) node npm
	@out=$$(mktemp -d) && \
		$(GO) test -count=1 -v -timeout 40m -tags trials -run TestThemes ./internal/judge/layout \
			-themes testdata/$(THEMES).txt -packages "$(PROGRAMS)/themes" -out "$$out" -refine 33s && \
		echo "The screenshots are in $$out"

include scripts.mk
-include dist.mk
