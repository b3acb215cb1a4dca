package mcpserver

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/judge/checks"
	"github.com/verifyflow/verifyflow/internal/syntax/diag"
	"github.com/verifyflow/verifyflow/internal/workflow"
)

// runOptions is what an agent may choose for a run.
type runOptions struct {
	Viewport            *flows.Viewport    `json:"viewport"`
	Browser             string             `json:"browser" enum:"chromium,firefox,webkit"`
	TimeoutMS           int                `json:"timeout_ms" help:"For the whole run"`
	StepTimeoutMS       int                `json:"step_timeout_ms"`
	NavigationTimeoutMS int                `json:"navigation_timeout_ms"`
	SettleMS            int                `json:"settle_ms"`
	Revision            string             `json:"revision" enum:"tree"`
	Screenshots         string             `json:"screenshots" enum:"off,on,on-failure"`
	Video               string             `json:"video" enum:"off,on,on-failure"`
	Trace               string             `json:"trace" enum:"off,on,on-failure"`
	HAR                 bool               `json:"har"`
	Checks              *flows.CheckPolicy `json:"checks" schema:"brief" help:"Lists: enforce, drop, ignore, tolerate_statuses"`
}

// engineWith gives the engine with an agent's options, which must keep within the operator's limits.
func (c *call) engineWith(o runOptions) (*engine.Engine, error) {
	base := c.engine.Config
	var problems diag.List
	settings := base
	set := func(field, setting, value string) {
		if value == "" {
			return
		}
		changed, err := config.With(settings, map[string]string{setting: value})
		if problems.Add(flows.Position{Path: "options." + field}, err); err == nil {
			settings = changed
		}
	}
	duration := func(field, setting string, ms int) {
		if most := base.MaxRunTimeout.Milliseconds(); ms < 0 || int64(ms) > most {
			problems.Addf(flows.Position{Path: "options." + field}, "give from 1 to %d milliseconds", most)
		} else if ms > 0 {
			set(field, setting, (time.Duration(ms) * time.Millisecond).String())
		}
	}
	if o.Viewport != nil {
		set("viewport", "viewport", o.Viewport.String())
	}
	if o.Browser != "" && !strings.EqualFold(o.Browser, base.Browser) {
		settings.BrowserPath = "" // that is another browser's
		set("browser", "browser", o.Browser)
	}
	duration("timeout_ms", "run-timeout", o.TimeoutMS)
	duration("step_timeout_ms", "step-timeout", o.StepTimeoutMS)
	duration("navigation_timeout_ms", "navigation-timeout", o.NavigationTimeoutMS)
	if o.SettleMS > 0 && int64(o.SettleMS) < base.Settle.Milliseconds() {
		problems.Addf(flows.Position{Path: "options.settle_ms"}, "it can only be raised; give %d or more", base.Settle.Milliseconds())
	}
	duration("settle_ms", "settle", o.SettleMS)
	// An agent that could name revisions could prove a fix without making one.
	if o.Revision != "" && o.Revision != "tree" {
		problems.Addf(flows.Position{Path: "options.revision"}, `give "tree", which is the hash of the project's files`)
	} else if base.Revision == "" {
		set("revision", "revision", o.Revision)
	}
	set("screenshots", "screenshots", o.Screenshots)
	set("video", "video", o.Video)
	set("trace", "trace", o.Trace)
	settings.HAR = settings.HAR || o.HAR
	if o.Checks != nil {
		policy, err := checks.Normalize(*o.Checks)
		at := flows.Position{Path: "options.checks"}
		problems.Add(at, err)
		problems = append(problems, c.loosened(at, policy)...)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return c.engine.With(settings)
}

// applyTo lays the options' viewport and check policy over a flow's own.
func (o runOptions) applyTo(flow flows.Flow) flows.Flow {
	flow.Viewport = cmp.Or(o.Viewport, flow.Viewport)
	if o.Checks != nil {
		policy, _ := checks.Normalize(*o.Checks) // engineWith has checked it
		own := cmp.Or(flow.Checks, &flows.CheckPolicy{})
		merged := checks.Merge(own, &policy)
		// Merge adds the defaults, which in a flow would undo the operator's settings.
		merged.OverflowTolerance = cmp.Or(policy.OverflowTolerance, own.OverflowTolerance)
		merged.Enforce = slices.DeleteFunc(merged.Enforce, func(name string) bool {
			return !slices.Contains(own.Enforce, name) && !slices.Contains(policy.Enforce, name)
		})
		flow.Checks = &merged
	}
	return flow
}

// loosened finds where a normalized policy weakens a check that the checks setting enforces.
func (c *call) loosened(at flows.Position, policy flows.CheckPolicy) diag.List {
	var problems diag.List
	enforced, _ := checks.CanonicalList(c.engine.Config.Checks) // checked with the settings
	if len(enforced) > 0 && (len(policy.Ignore) > 0 || len(policy.TolerateStatuses) > 0 || policy.OverflowTolerance != nil) {
		problems.Addf(at, "the operator enforces %s, so nothing can be ignored or tolerated for all checks; give another check a rule of its own", strings.Join(enforced, ", "))
	}
	for _, name := range enforced {
		if slices.Contains(policy.Drop, name) {
			problems.Addf(at, "the operator enforces the check %s, so it cannot be dropped", name)
		}
		if slices.ContainsFunc(policy.Rules, func(rule flows.CheckRule) bool { return rule.Name == name }) {
			problems.Addf(at, "the operator enforces the check %s, so it cannot be given a rule", name)
		}
	}
	return problems
}

// withinLimits refuses flows that ask for more than the operator allows: a longer
// time, or to drop a check that the checks setting enforces.
func (c *call) withinLimits(jobs []engine.Job) error {
	var problems diag.List
	for _, job := range jobs {
		flow := job.Flow
		if most := c.engine.Config.MaxRunTimeout; int64(flow.TimeoutMS) > most.Milliseconds() {
			problems.Addf(flow.Source, "the flow's timeout is longer than an agent may ask for; give %s at most", most)
		}
		if flow.Checks != nil && flow.Source.File == "" { // the project's files speak for the operator
			problems = append(problems, c.loosened(flow.Source, *flow.Checks)...)
		}
	}
	return problems.Err()
}

// runJobs runs jobs under the hard limit, reporting progress, and gives the result
// with its folder. A fault in storing it is among its warnings. The error says why nothing ran.
func (c *call) runJobs(ctx context.Context, e *engine.Engine, options engine.RunOptions, jobs []engine.Job) (flows.Result, string, error) {
	if err := e.Preflight(jobs); err != nil {
		return flows.Result{}, "", err
	}
	if err := e.Ready(ctx); err != nil {
		return flows.Result{}, "", err
	}
	limit := e.Config.RunTimeout
	for _, job := range jobs {
		limit = max(limit, time.Duration(job.Flow.TimeoutMS)*time.Millisecond)
	}
	ctx, cancel := limited(ctx, min(limit, e.Config.MaxRunTimeout))
	defer cancel()
	options.OnStep = func(_ engine.Job, step flows.StepResult) { c.heard(step) }
	options.NoApp = options.NoApp || e.OpensOnlyRemoteHosts(jobs)
	options.Altered = options.Altered || e.Config.Revision != c.engine.Config.Revision // nothing shows that the app runs that tree
	run := workflow.NewRun(e, options)
	for _, job := range jobs {
		c.memory.addFlow(run.ID, job.Name, job.Flow)
	}
	run.All(ctx, jobs)
	result := endRun(run)
	for _, flow := range result.Flows {
		c.show(flow.Steps)
	}
	return result, run.Dir(), nil
}
