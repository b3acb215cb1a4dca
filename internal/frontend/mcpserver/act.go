package mcpserver

import (
	"context"
	"slices"
	"strconv"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/syntax/diag"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

type actArguments struct {
	SessionID         string       `json:"session_id" required:"true"`
	Steps             []flows.Step `json:"steps" required:"true" help:"Such as {\"step\": \"I fill the \\\"Email\\\" field with \\\"a\\\"\"}, I click …, I see …; list_steps has all"`
	IncludeScreenshot bool         `json:"include_screenshot"`
}

// actReply is what came of some steps in a session.
type actReply struct {
	Status       flows.Status      `json:"status"` // of these steps
	SessionID    string            `json:"session_id,omitempty"`
	RunID        string            `json:"run_id,omitempty"` // of a session that has ended
	ContentTrust string            `json:"content_trust"`
	StepsPassed  int               `json:"steps_passed"`
	StepsSkipped int               `json:"steps_skipped,omitempty"`
	Steps        []stepReply       `json:"steps,omitempty"`
	Remembered   map[string]string `json:"remembered,omitempty"`
	Changes      *changes          `json:"changes,omitempty"`
	Errors       []flows.Evidence  `json:"errors,omitempty"`           // new since the last reply
	ErrorsAgain  int               `json:"errors_as_before,omitempty"` // that a brief reply does not repeat
	Evidence     []flows.Evidence  `json:"evidence,omitempty"`         // dialogs, downloads and requests for data
	Page         *flows.PageInfo   `json:"page,omitempty"`
	Warnings     []string          `json:"warnings,omitempty"`
	Outline      string            `json:"outline,omitempty"`
}

var actTool = newTool(tool{
	Name: "act", Group: "Explore", Destructive: true, Rebuilds: true,
	Description: "Run any steps in a session. Gives their outcome, new errors, and what changed in the page, with new controls as targets. A failed step does not end the session.",
	Notes:       "`status` is that of these steps alone; read `errors` too. [`changes`](agents.md#what-an-action-changed) is empty if the page is as it was, the values of its fields aside. `remembered` has what `I remember` read. A download is kept only if the same call expects it, or has a Go step.",
}, act)

func act(ctx context.Context, c *call, a actArguments) (any, error) {
	return c.withSession(ctx, a.SessionID, func(ctx context.Context, s *session) (any, error) {
		nodes, err := s.compile(a.Steps)
		if err != nil {
			return nil, err
		}
		c.budget = failureBudget + changesBytes
		reply := c.perform(ctx, s, nodes, a.IncludeScreenshot)
		reply.Changes = s.changesBy(ctx, nodes, s.results[len(s.results)-len(nodes):])
		s.shorten(&reply)
		return reply, nil
	})
}

// compile numbers steps after the session's earlier ones, and counts them as given.
func (s *session) compile(written []flows.Step) ([]graph.Node, error) {
	if len(written) == 0 {
		return nil, badArgument("steps", "the list is empty; add a step")
	}
	taken := func(id string) bool {
		return slices.ContainsFunc(s.nodes, func(n graph.Node) bool { return n.ID == id })
	}
	for i, step := range written {
		if taken(step.ID) { // a step that is tried again
			written[i].ID += "-" + strconv.Itoa(s.written+i+1)
		}
	}
	plan, err := s.engine.CompileWith(graph.Compiler{FirstStep: s.written + 1, OpenVariables: true}, flows.Flow{Name: "act", Steps: written})
	if err != nil {
		return nil, err
	}
	nodes := plan.Flows[0].Nodes
	var problems diag.List
	for _, node := range nodes {
		if taken(node.ID) {
			problems.Addf(node.Step.Source, "an earlier step of the session has the id %q; give another", node.ID)
		}
	}
	if len(s.nodes)+len(nodes) > stepdef.MaxSteps {
		problems.Addf(flows.Position{Path: "steps"}, "a session takes %d steps at most; open a new one", stepdef.MaxSteps)
	}
	// The session's first step stands before them, since it gives relative URLs their base.
	whole := &graph.Flow{Nodes: slices.Concat(s.job.Flow.Nodes[:1], nodes)}
	problems.Add(flows.Position{}, s.engine.Preflight([]engine.Job{{Flow: whole}}))
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	s.written += len(written)
	s.x.State.Vocabulary = plan.Vocabulary
	return nodes, nil
}

// perform runs nodes in a held session, and lets the page react to the last of them.
func (c *call) perform(ctx context.Context, s *session, nodes []graph.Node, picture bool) actReply {
	log := s.x.State.Window.Journal().OfAll()
	before, warned := log.Seq(), len(s.x.State.Warnings())
	s.heard = c.heard
	results := s.x.Steps(ctx, nodes)
	s.nodes, s.results = append(s.nodes, nodes...), append(s.results, results...)

	batch := flows.FlowResult{Steps: s.x.Rest(ctx, results)}
	for _, w := range s.x.State.Windows() {
		w.Diagnose.ReadBodies(s.patient(ctx))
	}
	const shownLines = 10
	logged := report.TellingLines(s.x.HearServer(), shownLines)
	errors := s.newErrors()
	batch.Evidence, batch.Warnings = slices.Concat(errors, noteworthy(log.Since(before)), logged), s.x.State.Warnings()[warned:]
	c.redactor.FlowResult(&batch)
	c.show(batch.Steps)

	compact := compactFlow(batch)
	status, _ := verdict.OfFlow(batch.Steps, nil)
	reply := actReply{
		Status: status, SessionID: s.id, ContentTrust: untrusted,
		StepsPassed: compact.StepsPassed, StepsSkipped: compact.StepsSkipped, Steps: compact.Steps, Remembered: compact.Remembered,
		Errors: merged(batch.Evidence[:len(errors)]), Evidence: merged(batch.Evidence[len(errors):]), Page: s.page(ctx), Warnings: batch.Warnings,
	}
	if picture {
		reply.Warnings = append(reply.Warnings, c.attachViewport(ctx, s)...)
	}
	if s.x.State.Err() != nil {
		reply.RunID, reply.Warnings = s.run.ID, append(reply.Warnings, "the session has ended, since its page is lost; open a new one")
	}
	return reply
}

func (c *call) attachViewport(ctx context.Context, s *session) []string {
	data, err := s.x.State.Window.Capture.Screenshot(s.patient(ctx), driver.Shot{})
	if err == nil {
		_, err = c.attachPicture(data, "png")
	}
	if err != nil {
		return []string{"there is no screenshot: " + c.redactor.String(err.Error())}
	}
	return nil
}

// newErrors gives the faults that no reply has told yet. A request keeps its place
// in the journal when it fails late, so a position would not do.
func (s *session) newErrors() []flows.Evidence {
	var found []flows.Evidence
	reported := map[int]bool{}
	for _, e := range s.x.State.Window.Journal().OfAll().Since(0) {
		if !journal.IsFault(e.Kind) || e.Expected || e.Cancelled {
			continue
		}
		if reported[e.Seq] = true; !s.reported[e.Seq] {
			found = append(found, e.Evidence)
		}
	}
	s.reported = reported
	return found
}

// noteworthy picks what is no fault, but tells what a step did.
func noteworthy(entries []journal.Entry) []flows.Evidence {
	var found []flows.Evidence
	for _, e := range entries {
		data := e.Kind == flows.EvidenceRequest && (e.Navigation || slices.Contains([]string{"fetch", "xhr", "document"}, e.Level))
		if data || e.Kind == flows.EvidenceDialog || e.Kind == flows.EvidenceDownload {
			found = append(found, e.Evidence)
		}
	}
	return found
}

// merged compacts redacted evidence, counts its repeats, and puts the gravest first.
func merged(evidence []flows.Evidence) []flows.Evidence {
	var list []flows.Evidence
	places := map[flows.Evidence]int{}
	for _, e := range evidence {
		e = compactEvidence(e)
		key := e
		key.HandlerMS = 0
		if i, seen := places[key]; seen {
			list[i].Count, list[i].HandlerMS = max(list[i].Count, 1)+max(e.Count, 1), max(list[i].HandlerMS, e.HandlerMS)
		} else {
			places[key], list = len(list), append(list, e)
		}
	}
	slices.SortStableFunc(list, func(a, b flows.Evidence) int { return severity(b) - severity(a) })
	return list
}
