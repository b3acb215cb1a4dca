package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Failure explains a flow that did not pass, for a terminal: where, what was
// wanted and found, what went wrong before, where the evidence is below dir,
// and how to run it again. It has no final line feed, and is "" when there is
// nothing to explain.
func Failure(f flows.FlowResult, dir string) string {
	if !verdict.Bad(f.Status) && !verdict.Bad(verdict.AsTest(f)) {
		return ""
	}
	return Clean(strings.Join(explain(f, dir).lines, "\n"))
}

func explain(f flows.FlowResult, dir string) failureText {
	t := failureText{flow: f, faults: faultsOf(f)}
	t.steps()
	t.checks()
	t.reason()
	t.serverSide()
	if t.page == "" {
		t.add(1, pageLine(f.Page))
	}
	t.ticket()
	t.files(dir)
	if f.Rerun != "" {
		t.add(1, "rerun: "+f.Rerun)
	}
	return t
}

// Outcome is [Failure], and for a ticket that is fixed says whether that is proven.
func Outcome(f flows.FlowResult, dir string) string {
	if f.Ticket == nil || f.Ticket.Verdict != flows.Fixed {
		return Failure(f, dir)
	}
	t := failureText{flow: f}
	t.ticket()
	t.files(dir)
	return Clean(strings.Join(t.lines, "\n"))
}

type failureText struct {
	flow   flows.FlowResult
	faults []fault  // those not yet told
	told   bool     // a step or a check has said what went wrong
	cited  []string // the ids of the faults that have been told
	page   string   // the last line that named one
	lines  []string
}

// add indents text. Its later lines go deeper, so none can pass for one of ours.
func (t *failureText) add(depth int, text string) {
	if text != "" {
		indent := strings.Repeat("    ", depth)
		t.lines = append(t.lines, indent+strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  "+indent))
	}
}

func (t *failureText) message(depth int, prefix, message string) {
	t.told = t.told || message != ""
	t.add(depth, joinNonEmpty(": ", prefix, clip(message, 8000)))
}

func (t *failureText) steps() {
	depth := 0
	for i, s := range t.flow.Steps {
		if !verdict.Bad(s.Status) {
			continue
		}
		t.add(depth, oneLine(joinNonEmpty(": ", cmp.Or(s.Source, t.flow.Source), phrase(s))))
		t.message(depth+1, asUser(s.User), s.Message)
		t.tellFaults(depth+1, s, func(f fault) bool { return f.isToldBy(s) })
		for _, via := range s.Via {
			t.add(depth+1, "via "+oneLine(via))
		}
		for _, line := range causeLines(t.flow, s) {
			t.add(depth+1, line)
		}
		t.tellFaults(depth+1, s, func(f fault) bool { return f.bearsOn(t.flow, i) })
		if page := pageLine(s.Page); page != "" && page != t.page {
			t.page = page
			t.add(depth+1, page)
		}
		depth = 1
	}
	if depth == 0 {
		t.add(0, oneLine(joinNonEmpty(": ", cmp.Or(t.flow.Source, t.flow.Suite), cmp.Or(t.flow.Name, "the flow"))))
	}
}

func (t *failureText) checks() {
	for _, c := range t.flow.Checks {
		if !c.Enforced || c.Status == flows.Passed || c.Status == flows.Skipped && c.Message == "" {
			continue
		}
		isCited := func(f fault) bool { return f.isCitedBy(c) }
		switch heading := "check " + c.Name + " " + string(c.Status); {
		case verdict.FirstBad(t.flow.Steps) >= 0 && t.covers(c):
			continue
		case t.covers(c) || slices.ContainsFunc(t.faults, isCited): // its message is the first of these faults
			t.told = true
			t.add(1, heading)
		default:
			t.message(1, heading, c.Message)
		}
		t.tellFaults(2, flows.StepResult{}, isCited)
	}
}

// covers says whether all that a check objects to has been told.
func (t *failureText) covers(c flows.CheckResult) bool {
	return len(c.EvidenceIDs) > 0 && !slices.ContainsFunc(c.EvidenceIDs, func(id string) bool { return !slices.Contains(t.cited, id) })
}

// reason gives the flow's own message, unless a step or a check decided its status and has been told.
func (t *failureText) reason() {
	f := t.flow
	ofSteps, _ := verdict.OfFlow(f.Steps, nil)
	ofAll, _ := verdict.OfFlow(f.Steps, f.Checks)
	switch repeats := t.told && ofAll == f.Status; {
	case !verdict.Bad(f.Status), repeats && f.Status != flows.Incomplete:
	case repeats && ofSteps == flows.Passed:
		t.add(1, "incomplete: a check that the flow enforces was skipped")
	default:
		t.add(1, joinNonEmpty(": ", string(f.Status), clip(f.Message, 8000)))
	}
	if !t.told {
		t.tellFaults(1, flows.StepResult{}, func(f fault) bool { return f.kind != flows.EvidenceFinding })
	}
	if len(f.Attempts) > 0 {
		t.add(1, fmt.Sprintf("tried %d times", len(f.Attempts)+1))
	}
}

// tellFaults tells the wanted faults, below a step if there is one. Of a fault that the step has told, it adds the details alone.
func (t *failureText) tellFaults(depth int, step flows.StepResult, wanted func(fault) bool) {
	const limit = 5
	var now, later []fault
	for _, f := range t.faults {
		if wanted(f) {
			now, t.cited = append(now, f), append(t.cited, f.ids...)
		} else {
			later = append(later, f)
		}
	}
	t.faults = later
	for _, f := range gravest(now, limit) {
		if !f.isToldBy(step) {
			t.add(depth, f.String())
		}
		if f.body != "" {
			t.add(depth+1, "body: "+oneLine(clip(f.body, 1300)))
		}
		for _, frame := range f.stack {
			t.add(depth+1, frame)
		}
	}
	if len(now) > limit {
		t.add(depth, fmt.Sprintf("and %d more in %s", len(now)-limit, ResultFile))
	}
}

func (t *failureText) ticket() {
	ticket := t.flow.Ticket
	if ticket == nil {
		return
	}
	verdict := "ticket " + ticket.ID + " is " + words(ticket.Verdict)
	switch before := ticket.Reproduction; {
	case ticket.Proven && before != nil:
		verdict += ", and proven: run " + before.RunID + " reproduced it on revision " + before.Revision
	case ticket.Verdict == flows.Fixed:
		verdict += ", but unproven"
	}
	t.add(1, joinNonEmpty(": ", verdict, clip(ticket.Reason, 8000)))
	for _, c := range ticket.Criteria {
		t.add(2, oneLine(joinNonEmpty(": ", c.ID+" "+string(c.Status), cmp.Or(c.Description, c.Message))))
	}
}

func (t *failureText) files(dir string) {
	name := func(label, path string) {
		if path != "" {
			if user := UserOf(t.flow, path); user != "" {
				label += " of " + oneLine(verdict.PageOf(user))
			}
			t.add(1, label+": "+oneLine(filepath.Join(dir, filepath.FromSlash(path))))
		}
	}
	name("screenshot", failureScreenshot(t.flow))
	for _, kind := range []flows.EvidenceKind{flows.EvidenceOutline, flows.EvidenceDiff, flows.EvidenceVideo, flows.EvidenceTrace} {
		for _, e := range t.flow.Evidence {
			if e.Kind == kind {
				name(string(kind), e.Path)
			}
		}
	}
}

// failureScreenshot is the picture of the first step that failed, else the last one taken.
func failureScreenshot(f flows.FlowResult) string {
	failed := verdict.FirstBad(f.Steps)
	last, user := "", FaultyUser(f)
	for _, e := range f.Evidence {
		if e.Path == "" || e.Kind != flows.EvidenceScreenshot && e.Kind != flows.EvidenceFullPage {
			continue
		}
		if failed >= 0 && (e.StepID == f.Steps[failed].ID || slices.Contains(f.Steps[failed].EvidenceIDs, e.ID)) {
			return e.Path
		}
		if user == "" || e.User == user || last == "" {
			last = e.Path
		}
	}
	return last
}
