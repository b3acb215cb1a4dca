# The scripts that run in a page are ES modules. Each entry is bundled into a *.bundle.js
# that Go embeds, and that is committed so that users need no build step.

TYPESCRIPT := 7.1.2
TSC        := npm exec --yes --package typescript@$(TYPESCRIPT) -- tsc

# These write a bundle to standard output.
bundle = $$esbuild --bundle --minify --log-level=warning
# The runtime is one expression, which does nothing in a document that has it already. It keeps its own
# hold on the globals that pages replace, or hide with a declaration such as `const URL` or `class Node`.
kept_globals := Animation,Element,Event,Map,Node,Promise,Range,Request,Set,Text,URL
runtime = $(bundle) internal/browser/script/main.js --format=esm \
	--banner:js='(()=>{"use strict";if(window.__verifyflow)return;const{$(kept_globals)}=window;' --footer:js='})()'
report = $(bundle) internal/evidence/report/page/run.js --format=iife
# A function expression that calls the function $(2) of the module $(1).
layout = echo "export { $(2) } from './internal/judge/layout/$(1)'" | \
	$(bundle) --format=iife --global-name=layout --banner:js='(arg)=>{' --footer:js='return layout.$(2)(arg)}'

# each_bundle pipes the text of each bundle to the command $(1), with the bundle's path in $path.
one_bundle = path=internal/$(2).bundle.js && text=$$($(3)) && printf '%s\n' "$$text" | $(1)
layout_bundle = $(call one_bundle,$(1),judge/layout/$(3),$(call layout,$(2),$(3)))
each_bundle = esbuild=$$($(TOOL) -n esbuild) && \
	$(call one_bundle,$(1),browser/script/runtime,$(runtime)) && \
	$(call one_bundle,$(1),evidence/report/page/run,$(report)) && \
	$(call layout_bundle,$(1),overflow.js,overflowOnly) && \
	$(call layout_bundle,$(1),scan.js,scanPage) && \
	$(call layout_bundle,$(1),scan.js,showView) && \
	$(call layout_bundle,$(1),veil.js,veil) && \
	$(call layout_bundle,$(1),sweep.js,survey) && \
	$(call layout_bundle,$(1),sweep.js,restore)

.PHONY: lint-scripts
lint-scripts:
	@$(call each_bundle,cmp -s - $$path || { echo "$$path is stale; run make scripts"; exit 1; })
	@$(NEED) node npm
	$(TSC) -p internal/browser
	$(TSC) -p internal/judge
	$(TSC) -p internal/evidence
	$(TSC) -p internal/frontend/ui
