package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// faultKinds are the kinds of evidence that can explain a failure, gravest first.
var faultKinds = []flows.EvidenceKind{
	flows.EvidencePageError, flows.EvidenceHTTPError, flows.EvidenceBlocked,
	flows.EvidenceNetworkFailure, flows.EvidenceConsoleError, flows.EvidenceFinding,
}

// fault is all the evidence with one message.
type fault struct {
	kind    flows.EvidenceKind
	step    int // from 1, where it first happened; 0 when tied to no step
	user    string
	level   string
	message string
	body    string
	count   int
	stack   []string
	ids     []string
	steps   []string // the ids of all that it followed
}

func (f fault) String() string {
	s := "on " + oneLine(verdict.PageOf(f.user)) + ": "
	if f.step > 0 && f.user != "" {
		s = fmt.Sprintf("after step %d, %s", f.step, s)
	} else if f.step > 0 {
		s = after(f.step)
	}
	s += oneLine(clip(f.message, 400))
	if f.count > 1 {
		s += fmt.Sprintf(" (%d times)", f.count)
	}
	return s
}

// after names a step by its number, and is "" for 0.
func after(step int) string {
	if step == 0 {
		return ""
	}
	return fmt.Sprintf("after step %d: ", step)
}

func (f fault) isAmong(ids []string) bool {
	return slices.ContainsFunc(f.ids, func(id string) bool { return slices.Contains(ids, id) })
}

func (f fault) isCitedBy(c flows.CheckResult) bool { return f.isAmong(c.EvidenceIDs) }

// isToldBy says whether a step's message has the fault's.
func (f fault) isToldBy(step flows.StepResult) bool { return f.isAmong(step.QuotedIDs) }

// bearsOn says whether the fault is told with the flow's i-th step, which failed. What is only a
// warning must have come with the actions before that step, and be able to change what a page does.
func (f fault) bearsOn(flow flows.FlowResult, i int) bool {
	citedBy := func(enforced bool) bool {
		return slices.ContainsFunc(flow.Checks, func(c flows.CheckResult) bool { return c.Enforced == enforced && f.isCitedBy(c) })
	}
	switch {
	case f.step > i+1, f.kind == flows.EvidenceFinding:
		return false
	case citedBy(true) || !citedBy(false):
		return true
	case slices.Contains([]string{"image", "font", "media", "manifest"}, f.level):
		return false
	}
	suspects := verdict.LastActions(flow.Steps[:i])
	if f.kind == flows.EvidenceConsoleError {
		suspects = suspects[:min(len(suspects), 1)]
	}
	return slices.ContainsFunc(f.steps, func(id string) bool { return id == flow.Steps[i].ID || slices.Contains(suspects, id) })
}

func faultsOf(f flows.FlowResult) []fault {
	numbers := map[string]int{}
	for i, s := range f.Steps {
		numbers[s.ID] = i + 1
	}
	delete(numbers, "")
	var faults []fault
	index := map[[2]string]int{}
	for _, e := range f.Evidence {
		if e.Message == "" || !slices.Contains(faultKinds, e.Kind) {
			continue
		}
		key := [2]string{e.User, e.Message}
		at, ok := index[key]
		if !ok {
			at, index[key] = len(faults), len(faults)
			faults = append(faults, fault{kind: e.Kind, step: numbers[e.StepID], user: e.User, level: e.Level, message: e.Message, stack: shortStack(e)})
		}
		faults[at].count += max(e.Count, 1)
		faults[at].body, faults[at].steps = cmp.Or(e.Body, faults[at].body), append(faults[at].steps, e.StepID)
		faults[at].ids = append(faults[at].ids, e.ID)
	}
	return faults
}

// gravest keeps at most limit faults, in the order of their steps, so that a
// noisy console cannot crowd out a panic.
func gravest(faults []fault, limit int) []fault {
	faults = slices.Clone(faults)
	if len(faults) > limit {
		slices.SortStableFunc(faults, func(a, b fault) int {
			return cmp.Or(len(b.stack)-len(a.stack), slices.Index(faultKinds, a.kind)-slices.Index(faultKinds, b.kind))
		})
		faults = faults[:limit]
	}
	slices.SortStableFunc(faults, func(a, b fault) int { return a.step - b.step })
	return faults
}

// shortStack gives the top of the stack of a page error or a handler's panic.
func shortStack(e flows.Evidence) []string {
	const limit = 4
	var frames []string
	if e.Kind == flows.EvidencePageError {
		frames = scriptFrames(e.Detail)
	} else {
		frames = goFrames(e.Detail)
	}
	frames = frames[:min(len(frames), limit)]
	for i := range frames {
		frames[i] = oneLine(clip(frames[i], 240))
	}
	return frames
}

// scriptFrames reads "at f (url:1:2)" as well as Firefox's and WebKit's "f@url:1:2".
func scriptFrames(stack string) []string {
	var frames []string
	for line := range strings.Lines(stack) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "at ") || strings.Contains(line, "@http") {
			frames = append(frames, line)
		}
	}
	return frames
}

// goFrames gives a panic's value, if the text starts with it, and the frames
// below the panic, less those of the runtime and of net/http.
func goFrames(stack string) []string {
	var frames []string
	lines := strings.Split(stack, "\n")
	for i := 1; i < len(lines); i++ {
		if !strings.HasPrefix(lines[i], "\t") || !strings.Contains(lines[i], ".go:") {
			continue
		}
		function := lines[i-1]
		if open := strings.LastIndex(function, "("); open > 0 && strings.HasSuffix(function, ")") {
			function = function[:open]
		}
		position, _, _ := strings.Cut(strings.TrimSpace(lines[i]), " +0x")
		switch {
		case function == "panic":
			frames = nil // what came before only recovered it
		case strings.HasPrefix(function, "runtime."), strings.HasPrefix(function, "runtime/"),
			strings.HasPrefix(function, "net/http."), strings.HasPrefix(function, "created by "):
		default:
			frames = append(frames, fmt.Sprintf("at %s (%s)", function[strings.LastIndex(function, "/")+1:], position))
		}
	}
	if len(frames) > 0 && lines[0] != "" && !strings.HasPrefix(lines[0], "goroutine ") && !strings.HasPrefix(lines[1], "\t") {
		frames = slices.Insert(frames, 0, lines[0])
	}
	return frames
}
