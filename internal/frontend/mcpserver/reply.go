package mcpserver

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// untrusted is the content_trust of a reply that holds text from a page.
const untrusted = "untrusted"

// runReply is a run as result.json has it, less what passed. A tool's own reply may embed it.
type runReply struct {
	Status       flows.Status  `json:"status"`
	Verdict      flows.Verdict `json:"verdict,omitempty"`
	RunID        string        `json:"run_id"`
	Revision     string        `json:"revision,omitempty"`
	Interrupted  bool          `json:"interrupted,omitempty"`
	ContentTrust string        `json:"content_trust,omitempty"`
	// Totals counts the flows by status when there are several, since the list may be trimmed.
	Totals   map[flows.Status]int `json:"totals,omitempty"`
	Flows    []flowReply          `json:"flows"`
	Warnings []string             `json:"warnings,omitempty"`
	JUnit    string               `json:"junit,omitempty"`
	Report   string               `json:"report,omitempty"`
}

type flowReply struct {
	Name         string              `json:"name"`
	Status       flows.Status        `json:"status"`
	Message      string              `json:"message,omitempty"` // when no step or check says it
	Score        *int                `json:"score,omitempty"`
	Flaky        bool                `json:"flaky,omitempty"`
	Ticket       *flows.TicketResult `json:"ticket,omitempty"`
	StepsPassed  int                 `json:"steps_passed"`
	StepsSkipped int                 `json:"steps_skipped,omitempty"`
	Steps        []stepReply         `json:"steps,omitempty"`
	Remembered   map[string]string   `json:"remembered,omitempty"`
	Checks       []flows.CheckResult `json:"checks,omitempty"`
	Evidence     []flows.Evidence    `json:"evidence,omitempty"`
	Page         *flows.PageInfo     `json:"page,omitempty"`
	Warnings     []string            `json:"warnings,omitempty"`
	Screenshot   string              `json:"screenshot,omitempty"`      // a name for get_artifact
	ScreenshotOf string              `json:"screenshot_user,omitempty"` // whose page that shows
	Outline      string              `json:"outline_file,omitempty"`    // a name for get_artifact
	DurationMS   int64               `json:"duration_ms"`
}

type stepReply struct {
	flows.StepResult
	Hint string `json:"hint,omitempty"`
}

// runReply makes the compact reply for a redacted result in dir, and gives the
// call the budget that goes with it. Flows that did not pass come first.
func (c *call) runReply(result flows.Result, dir string) runReply {
	reply := runReply{
		Status: result.Status, Verdict: result.Verdict, RunID: result.RunID, Revision: result.Revision, Interrupted: result.Interrupted,
		Warnings: result.Warnings, JUnit: filepath.Join(dir, report.JUnitFile), Flows: []flowReply{},
	}
	totals := map[flows.Status]int{}
	for _, flow := range result.Flows {
		compact := compactFlow(flow)
		reply.Flows = append(reply.Flows, compact)
		totals[flow.Status]++
		if flow.Status != flows.Passed || len(compact.Checks)+len(compact.Warnings)+len(compact.Remembered) > 0 {
			reply.ContentTrust = untrusted
		}
	}
	slices.SortStableFunc(reply.Flows, func(a, b flowReply) int { return count(verdict.Bad(b.Status)) - count(verdict.Bad(a.Status)) })
	if len(result.Flows) > 1 {
		reply.Totals = totals
	}
	if result.Status != flows.Passed {
		reply.Report = filepath.Join(dir, report.HTMLFile)
	}
	c.budget = failureBudget * min(max(len(result.Flows), 1), 4)
	return reply
}

func compactFlow(flow flows.FlowResult) flowReply {
	reply := flowReply{
		Name: flow.Name, Status: flow.Status, Score: flow.Score, Flaky: flow.Flaky, Ticket: flow.Ticket,
		Warnings: flow.Warnings, DurationMS: flow.DurationMS,
	}
	var cited []string
	for i, step := range flow.Steps {
		switch step.Status {
		case flows.Passed:
			reply.StepsPassed++
			if reply.Remembered == nil {
				reply.Remembered = map[string]string{}
			}
			maps.Copy(reply.Remembered, step.Remembered)
		case flows.Skipped:
			reply.StepsSkipped++
		default:
			reply.Steps = append(reply.Steps, stepReply{compactStep(step), quietAction(flow, i)})
			cited = append(cited, step.EvidenceIDs...)
		}
	}
	for _, check := range flow.Checks {
		if check.Status == flows.Failed || check.Enforced && check.Status != flows.Passed {
			cited = append(cited, check.EvidenceIDs...)
			check.EvidenceIDs = nil
			reply.Checks = append(reply.Checks, check)
		}
	}
	if flow.Status == flows.Passed {
		return reply
	}
	if len(reply.Steps) == 0 {
		reply.Message = flow.Message
	}
	reply.Page, reply.Screenshot = flow.Page, screenshotOf(flow)
	reply.ScreenshotOf = report.UserOf(flow, reply.Screenshot)
	for i, step := range reply.Steps {
		if step.Page != nil && flow.Page != nil && step.Page.URL == flow.Page.URL && step.Page.Title == flow.Page.Title {
			reply.Steps[i].Page = nil
		}
	}
	for _, e := range flow.Evidence {
		if e.Kind == flows.EvidenceOutline {
			reply.Outline = cmp.Or(reply.Outline, e.Path)
		} else if (slices.Contains(cited, e.ID) || e.Kind == flows.EvidenceAppLog) && e.Kind != flows.EvidenceScreenshot && e.Kind != flows.EvidenceFullPage {
			reply.Evidence = append(reply.Evidence, compactEvidence(e))
		}
	}
	slices.SortStableFunc(reply.Evidence, func(a, b flows.Evidence) int { return severity(b) - severity(a) })
	return reply
}

func compactStep(step flows.StepResult) flows.StepResult {
	step.Keyword, step.Assertion, step.StartMS, step.DurationMS, step.EvidenceIDs, step.QuotedIDs = "", false, 0, 0, nil, nil
	return step
}

func compactEvidence(e flows.Evidence) flows.Evidence {
	e.AtMS, e.DurationMS, e.Detail = 0, 0, clip(e.Detail, 600)
	if e.Kind == flows.EvidenceAppLog {
		e.Method, e.URL, e.Message = "", "", clip(e.Message, 400)
	}
	return e
}

// severity orders evidence, so that trimming drops chatter before causes.
func severity(e flows.Evidence) int {
	switch {
	case e.Kind == flows.EvidenceRequest || e.Kind == flows.EvidenceAppLog && !report.IsAlarming(e):
		return 0
	case e.Kind == flows.EvidenceConsoleError || !journal.IsFault(e.Kind):
		return 1
	}
	return 2
}

// quietAction points at the action before a failed assertion, if no request, error or dialog is recorded for it.
// Whether it changed the page is not known here.
func quietAction(flow flows.FlowResult, failed int) string {
	for _, step := range slices.Backward(flow.Steps[:failed]) {
		if step.Assertion {
			continue
		}
		caused := slices.ContainsFunc(flow.Evidence, func(e flows.Evidence) bool { return e.StepID == step.ID && e.Path == "" && !e.Shared })
		if caused || len(flow.Steps[failed].Causes) > 0 || step.Status != flows.Passed || !flow.Steps[failed].Assertion {
			return ""
		}
		return step.ID + " (" + step.Text + ") passed, and no request or error was recorded for it"
	}
	return ""
}

// screenshotOf names the picture of a flow's first failed step, else its last picture.
func screenshotOf(flow flows.FlowResult) string {
	var failed, last, whole string
	if i := verdict.FirstBad(flow.Steps); i >= 0 {
		failed = flow.Steps[i].ID
	}
	user := report.FaultyUser(flow)
	for _, e := range flow.Evidence {
		switch {
		case e.Kind == flows.EvidenceScreenshot && e.StepID == failed && failed != "":
			return e.Path
		case e.Kind == flows.EvidenceScreenshot && (user == "" || e.User == user):
			last = e.Path
		case e.Kind == flows.EvidenceFullPage:
			whole = e.Path
		}
	}
	return cmp.Or(last, whole)
}
