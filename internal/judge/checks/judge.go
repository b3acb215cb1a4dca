package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// inspectLimit bounds one inspection, which may sweep many widths or run many rules.
const inspectLimit = 30 * time.Second

// glanceLimit bounds the measurements between two steps.
const glanceLimit = 5 * time.Second

// Judge applies a policy to one flow. Use it from the flow's goroutine.
type Judge struct {
	Policy flows.CheckPolicy // from Merge
	// Windows are those of all the flow's users, and Window is the current one's.
	Windows []*browser.Window
	Window  *browser.Window
	// Save stores a finding's screenshot, and gives its path in the run.
	Save func(name string, png []byte) string
	// Warn adds a warning to the flow's result. It may be nil.
	Warn func(string)

	named    []string                // by steps, which enforces them
	unjudged map[string]error        // why an inspection could not be done
	seen     map[string]bool         // findings, and pages measured for overflow
	measured map[string]bool         // as in Subject
	glanced  map[*browser.Window]int // each window's count of documents at the last BeforeAction
}

// Outcome is a check's result, with the Seqs of the entries that it objects to.
type Outcome struct {
	flows.CheckResult
	Weight int
	Seqs   []int
}

// Ask enforces checks because a step names them, whether or not it gets to run.
func (j *Judge) Ask(names []string) {
	j.named = append(without(j.named, names), names...)
}

// Step judges the named checks now, for a step. The page must have come to rest.
func (j *Judge) Step(ctx context.Context, stepID string, names []string) error {
	j.Ask(names)
	var failed, skipped []string
	var quoted []int
	for _, check := range all {
		if !slices.Contains(names, check.Name) {
			continue
		}
		if err := j.inspect(ctx, check, stepID, j.Window); verdict.StatusOf(err) == flows.Error {
			return err
		}
		switch outcome := j.judge(check); outcome.Status {
		case flows.Failed:
			failed, quoted = append(failed, check.Name+": "+outcome.Message), append(quoted, outcome.Seqs[:min(len(outcome.Seqs), 1)]...)
		case flows.Skipped:
			skipped = append(skipped, check.Name+" was skipped: "+outcome.Message)
		}
	}
	if len(failed) > 0 {
		return verdict.Failf("%s", strings.Join(failed, "\n")).Quoting(quoted...)
	}
	if len(skipped) > 0 {
		return verdict.Skipf("%s", strings.Join(skipped, "\n"))
	}
	return nil
}

// turnTo has the judge look at a user's window, and gives the function that turns it back.
func (j *Judge) turnTo(w *browser.Window) (back func()) {
	present := j.Window
	j.Window = w
	return func() { j.Window = present }
}

// open lists the windows that show a page.
func (j *Judge) open() []*browser.Window {
	return slices.DeleteFunc(slices.Clone(j.Windows), func(w *browser.Window) bool { return !w.Tabs.HasPage() })
}

// OnWide looks into a page that is wider than its window, before the flow leaves it.
func (j *Judge) OnWide(ctx context.Context, w *browser.Window, excess int) {
	defer j.turnTo(w)()
	page := fmt.Sprint("wide ", slices.Index(j.Windows, w), w.Tabs.URL(), w.Tabs.Viewport(), excess)
	if excess <= *j.Policy.OverflowTolerance || j.isDropped(overflowCheck) || !j.first(page) {
		return
	}
	_ = j.inspectTab(ctx, named(overflowCheck), "") // kept in j.unjudged
}

// BeforeAction measures what would be lost if the coming action left the page.
// Overflow that would only be a warning gets one look for each document.
func (j *Judge) BeforeAction(ctx context.Context) {
	j.awaitPaint(ctx)
	if !j.Window.Tabs.HasPage() || j.Window.Tabs.IsLeaving() {
		return
	}
	ctx = timeout.With(ctx, glanceLimit)
	documents := j.Window.Tabs.Commits()
	if j.isEnforced(overflowCheck) || documents != j.glanced[j.Window] && !j.Window.Settle.HasRested() && !j.isDropped(overflowCheck) {
		j.glanceAtWidth(ctx)
	}
	if j.glanced == nil {
		j.glanced = map[*browser.Window]int{}
	}
	if j.glanced[j.Window] = documents; j.isEnforced(budgetCheck) {
		_ = j.inspectTab(ctx, &Check{Name: budgetCheck, Inspect: inspectVitals}, "") // kept in j.unjudged
	}
}

// glanceAtWidth costs one small call unless the page is too wide.
func (j *Judge) glanceAtWidth(ctx context.Context) {
	excess, err := j.Window.Capture.ExcessWidth(ctx)
	if err == nil && excess > *j.Policy.OverflowTolerance {
		excess, err = j.Window.Capture.SteadyExcessWidth(ctx) // it may be on its way to another layout
	}
	if err != nil {
		j.skip(named(overflowCheck), verdict.Errorf("%s could not be judged: %v", overflowCheck, err))
		return
	}
	j.OnWide(ctx, j.Window, excess)
}

func named(name string) *Check {
	return all[slices.IndexFunc(all, func(c *Check) bool { return c.Name == name })]
}

func (j *Judge) isEnforced(name string) bool {
	return slices.Contains(j.Policy.Enforce, name) || slices.Contains(j.named, name)
}

func (j *Judge) first(key string) bool {
	if j.seen == nil {
		j.seen = map[string]bool{}
	}
	first := !j.seen[key]
	j.seen[key] = true
	return first
}

func (j *Judge) isDropped(name string) bool {
	return slices.Contains(j.Policy.Drop, name) && !slices.Contains(j.named, name)
}

// Finish judges the flow. The page must have come to rest, if there still is one.
func (j *Judge) Finish(ctx context.Context) []Outcome {
	var outcomes []Outcome
	for _, check := range all {
		byPolicy, byStep := slices.Contains(j.Policy.Enforce, check.Name), slices.Contains(j.named, check.Name)
		if !byPolicy && !byStep && (!check.Basic || j.isDropped(check.Name)) {
			continue
		}
		switch {
		case check.Name == overflowCheck && !byPolicy && !byStep && len(j.Windows) == 1 && j.Window.Tabs.HasPage() && j.Window.Tabs.Count() == 1:
			j.glanceAtWidth(ctx)
		case check.Basic || byPolicy:
			_ = j.inspect(ctx, check, "", j.open()...) // kept in j.unjudged
		case j.first("inspected " + check.Name):
			j.skip(check, verdict.Skipf("the step that asks for it did not run"))
		}
		outcomes = append(outcomes, j.judge(check))
	}
	return outcomes
}

func (j *Judge) skip(check *Check, why error) {
	if j.unjudged == nil {
		j.unjudged = map[string]error{}
	}
	j.unjudged[check.Name] = why
}

// inspect puts what a check sees on the windows' pages into the journal.
func (j *Judge) inspect(ctx context.Context, check *Check, stepID string, windows ...*browser.Window) (err error) {
	if check.Inspect == nil {
		return nil
	}
	j.first("inspected " + check.Name)
	if len(windows) == 0 || !windows[0].Tabs.HasPage() {
		j.skip(check, verdict.Skipf("there was no page to look at"))
		return nil
	}
	for _, w := range windows {
		back := j.turnTo(w)
		if check.InEveryTab {
			err = cmp.Or(err, w.Tabs.Each(func() error { return j.inspectTab(ctx, check, stepID) }))
		} else {
			err = cmp.Or(err, j.inspectTab(ctx, check, stepID))
		}
		back()
	}
	return err
}

func (j *Judge) inspectTab(ctx context.Context, check *Check, stepID string) error {
	ctx = timeout.With(ctx, max(timeout.Left(ctx), inspectLimit))
	if j.measured == nil {
		j.measured = map[string]bool{}
	}
	findings, err := check.Inspect(ctx, Subject{Window: j.Window, Policy: j.Policy, Rule: ruleFor(j.Policy, check.Name), Warn: j.warn, measured: j.measured})
	if err != nil {
		if verdict.StatusOf(err) == flows.Failed {
			err = verdict.Errorf("%s could not be judged: %v", check.Name, err)
		}
		j.skip(check, err)
	}
	for _, finding := range findings {
		url := cmp.Or(finding.URL, j.Window.Tabs.URL())
		if !j.first(check.Name + cmp.Or(finding.Key, url+finding.Message)) {
			continue
		}
		e := flows.Evidence{Kind: flows.EvidenceFinding, Level: check.Name, StepID: stepID, URL: url, Message: finding.Message, Detail: finding.Detail}
		if finding.Screenshot != nil {
			e.Path = j.Save(check.Name+".png", finding.Screenshot)
		}
		j.Window.Journal().Add(journal.Entry{Evidence: e, PageURL: url})
	}
	return err
}

func (j *Judge) warn(warning string) {
	if j.Warn != nil {
		j.Warn(warning)
	}
}

// Faults lists what the named check objects to so far on any user's page, and says whether history is missing.
func (j *Judge) Faults(name string) (faults []journal.Entry, lost bool) {
	check := named(name)
	excused := excuser(j.Policy, ruleFor(j.Policy, name))
	kinds := append(slices.Clone(check.Kinds), flows.EvidenceFinding)
	for _, e := range j.Window.Journal().OfAll().Since(0, kinds...) {
		mine := e.Level == name
		if e.Kind != flows.EvidenceFinding {
			mine = check.Fault == nil || check.Fault(e)
		}
		if mine && !excused(e) {
			faults = append(faults, e)
		}
	}
	return faults, j.Window.Journal().LostSince(0, kinds...)
}

func (j *Judge) judge(check *Check) Outcome {
	o := Outcome{CheckResult: flows.CheckResult{Name: check.Name, Status: flows.Passed, Severity: flows.SeverityWarning}}
	if o.Enforced = j.isEnforced(check.Name); o.Enforced {
		o.Severity = flows.SeverityError
	}
	rule := ruleFor(j.Policy, check.Name)
	o.Severity = cmp.Or(rule.Severity, o.Severity)
	o.Weight = cmp.Or(rule.Weight, weights[o.Severity])

	faults, lost := j.Faults(check.Name)
	for _, e := range faults {
		o.Seqs = append(o.Seqs, e.Seq)
	}
	unanswered := slices.DeleteFunc(j.Window.Journal().OfAll().UnderWay(), func(e journal.Entry) bool {
		return e.Answered || check.Awaits == nil || !check.Awaits(e) || excuser(j.Policy, rule)(e)
	})
	switch why := j.unjudged[check.Name]; {
	case len(faults) > 0:
		o.Status, o.Message = flows.Failed, faults[0].Message
		if user := faults[0].User; user != "" {
			o.Message = "on " + verdict.PageOf(user) + ": " + o.Message
		}
		if len(faults) > 1 {
			o.Message += fmt.Sprintf(" (and %d more)", len(faults)-1)
		}
	case why != nil:
		o.Status, o.Message = verdict.StatusOf(why), why.Error()
	case len(unanswered) > 0:
		o.Status, o.Message = flows.Skipped, unanswered[0].Message
	case lost:
		o.Status, o.Message = flows.Skipped, "part of the history was cleared or did not fit, so a fault may have gone unseen"
	case slices.ContainsFunc(j.Windows, func(w *browser.Window) bool { return w.Err() != nil }):
		o.Status, o.Message = flows.Skipped, "the page was lost before it had come to rest"
	}
	return o
}

// Score is the weighted share of checks that passed, or nil if any could not be judged.
func Score(outcomes []Outcome) *int {
	passed, total := 0, 0
	for _, o := range outcomes {
		switch o.Status {
		case flows.Passed:
			passed += o.Weight
		case flows.Skipped, flows.Error:
			return nil
		}
		total += o.Weight
	}
	if total == 0 {
		return nil
	}
	return new(100 * passed / total) // rounded down, so that only a clean sheet is 100
}
