package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/frontend/testbin"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/syntax/jsonflow"
	"github.com/verifyflow/verifyflow/internal/sys/atomicfile"
	"github.com/verifyflow/verifyflow/internal/workflow/saveflow"
	"github.com/verifyflow/verifyflow/internal/workflow/ticket"
)

type saveArguments struct {
	RunID     string `json:"run_id"`
	SessionID string `json:"session_id"`
	Path      string `json:"path" required:"true" help:"In the project; ends in .feature, _test.go or .json"`
	Name      string `json:"name"`
	Overwrite bool   `json:"overwrite"`
	NoReplay  bool   `json:"no_replay"`
}

type saveReply struct {
	replay
	ContentTrust string   `json:"content_trust,omitempty"`
	ToDo         string   `json:"action_needed,omitempty"`
	Path         string   `json:"path"`
	Secrets      []string `json:"secrets,omitempty"` // the variables that must be set
	LeftOut      []string `json:"left_out,omitempty"`
	Warnings     []string `json:"warnings,omitempty"`
	Text         string   `json:"text,omitempty"`
}

var saveFlowTool = newTool(tool{
	Name: "save_flow", Group: "Author", Destructive: true, Rebuilds: true, Queued: true,
	Description: "Keep a run or a session as a test file, and replay it afresh: status says if the saved test passes. Failed steps of a session are left out; secrets become ${secret:NAME}.",
	Notes: "What a format cannot express is refused. `secrets` names the variables that the test reads, and `action_needed` those that are not set. See [Keeping a test](agents.md#keeping-a-test). " +
		"A Go test must lie in the package that is being served, and makes its Config as the serving test does.",
}, saveFlow)

// ranFlow is a flow as its redacted evidence has it.
type ranFlow struct {
	flow    flows.Flow
	result  flows.FlowResult
	session bool
	// unmasked is the flow as it was given, if that is still remembered.
	unmasked *unmaskedFlow
}

func saveFlow(ctx context.Context, c *call, a saveArguments) (any, error) {
	if count(a.RunID != "", a.SessionID != "") != 1 {
		return nil, errors.New("give exactly one of run_id and session_id")
	}
	path, err := c.savePath(a)
	if err != nil {
		return nil, badArgument("path", "%v", err)
	}
	if open, _ := c.sessions.find(a.SessionID); open != nil {
		return c.withSession(ctx, a.SessionID, func(ctx context.Context, s *session) (any, error) {
			ran := ranFlow{c.redactor.Flow(s.graph().Canonical()), flows.FlowResult{Steps: s.results}, true, unmasked(s.run.ID, s.job.Name, s.graph())}
			for _, outcome := range s.x.State.Checks.Finish(s.patient(ctx)) {
				ran.result.Checks = append(ran.result.Checks, outcome.CheckResult)
			}
			c.redactor.FlowResult(&ran.result)
			return c.save(ctx, a, path, []ranFlow{ran})
		})
	}
	if a.SessionID != "" {
		if a.RunID = c.recordOf(a.SessionID); a.RunID == "" {
			return nil, c.sessionGone(a.SessionID)
		}
	}
	ran, err := c.ranFlows(a.RunID)
	if err != nil {
		return nil, badArgument("run_id", "%v", err)
	}
	return c.save(ctx, a, path, ran)
}

func (c *call) savePath(a saveArguments) (string, error) {
	name := a.Path
	if inPackage := filepath.Join(c.packageDir, name); c.packageDir != "" && filepath.IsLocal(name) &&
		exists(filepath.Dir(inPackage)) && (filepath.Dir(name) == "." || !exists(filepath.Dir(filepath.Join(c.root, name)))) {
		name = inPackage
	}
	path, err := c.projectFile(name)
	if err != nil {
		return "", err
	}
	below, _ := filepath.Rel(c.root, path) // inside says whether there is one
	switch {
	case !inside(c.root, path) || strings.Contains("/"+filepath.ToSlash(below), "/."):
		return "", fmt.Errorf("%s is hidden or lies outside the project; name a file below %s", a.Path, c.root)
	case !slices.ContainsFunc([]string{".feature", ".json", "_test.go"}, func(end string) bool { return strings.HasSuffix(path, end) }):
		return "", errors.New("its ending decides the format; give .feature, _test.go or .json")
	case !exists(path):
		return path, nil
	case !a.Overwrite:
		return "", fmt.Errorf("%s exists; give another path, or set overwrite", a.Path)
	}
	old, err := os.ReadFile(path)
	if filepath.Ext(path) == ".json" && jsonflow.Unrelated(string(old)) || filepath.Ext(path) == ".go" && strings.Contains(string(old), "ServeTest(") {
		return "", fmt.Errorf("%s is no saved flow, so it is never overwritten; give another path", a.Path)
	}
	return path, err
}

func (c *call) ranFlows(runID string) ([]ranFlow, error) {
	dir, err := c.records.dir()
	if err != nil {
		return nil, err
	}
	result, err := dir.Result(runID)
	if err != nil {
		return nil, err
	}
	var all []ranFlow
	for _, flow := range result.Flows {
		i := slices.IndexFunc(flow.Evidence, func(e flows.Evidence) bool { return e.Kind == flows.EvidenceFlow })
		if i < 0 {
			return nil, fmt.Errorf("the flow %q never started, so there is no record of its steps", flow.Name)
		}
		ran := ranFlow{result: flow, session: result.Kind == "session", unmasked: c.recall().flow(runID, flow.Name)}
		file, err := dir.Artifact(runID, flow.Evidence[i].Path)
		if err != nil {
			return nil, err
		}
		data, err := os.ReadFile(file)
		if err := cmp.Or(err, json.Unmarshal(data, &ran.flow)); err != nil {
			return nil, err
		}
		// A setup is the project's already, and each browser repeats a flow.
		if ran.flow.Setup == "" && !slices.ContainsFunc(all, func(other ranFlow) bool { return other.flow.Name == ran.flow.Name }) {
			all = append(all, ran)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("the run has no flow that has ended; for an open session, give its session_id")
	}
	return all, nil
}

func (c *call) save(ctx context.Context, a saveArguments, path string, all []ranFlow) (any, error) {
	compile := func(written ...flows.Flow) ([]*graph.Flow, error) {
		plan, err := c.engine.Library(fromHere(path)).Compile(written...)
		return plan.Flows[:min(len(written), len(plan.Flows))], err
	}
	appURL, _ := c.engine.AppURL(ctx) // without one, URLs stay whole
	stem := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), "_test.go"), filepath.Ext(path))
	title := strings.Join(strings.Fields(cmp.Or(c.redactor.String(a.Name), strings.NewReplacer("_", " ", "-", " ").Replace(stem))), " ")
	reply := saveReply{Path: path}
	for i, ran := range all {
		if len(ran.flow.Steps) > 0 && ran.flow.Steps[0].Phrase == htmlPhrase {
			return nil, errors.New("raw html is never stored, so a flow on it cannot be saved; serve the page and open its url")
		}
		if len(all) == 1 && (a.Name != "" || ran.session || ran.flow.Name == "flow") {
			all[i].flow.Name = title
		}
		reply.Warnings = append(reply.Warnings, ran.warnings(a.NoReplay)...)
	}
	earlier := c.recall().secretsBeside(path)
	d := draftOf(all, false, appURL, earlier, compile)
	data, err := c.format(path, title, all[0], d.flows, compile)
	if err != nil {
		return nil, err
	}
	if !a.NoReplay {
		reply.replay = c.replay(ctx, path, d)
	}
	if reply.RunID != "" && reply.Status != flows.Passed && all[0].session && slices.ContainsFunc(all[0].result.Steps, mayHaveActed) {
		whole, warning := draftOf(all, true, appURL, earlier, compile), "an action in left_out may have done something that later steps need; do that with steps that pass, in a new session"
		if text, err := c.format(path, title, all[0], whole.flows, compile); err == nil {
			if again := c.replay(ctx, path, whole); again.Status == flows.Passed {
				d, data, reply.replay, warning = whole, text, again, "the actions that failed in the session are kept, since the test passes only with them"
			}
		}
		reply.Warnings = append(reply.Warnings, warning)
	}
	for _, name := range d.secrets.Names {
		reply.Secrets = append(reply.Secrets, secretVariable+name)
	}
	if len(reply.Flows) > 0 {
		reply.ContentTrust = untrusted
	}
	reply.LeftOut, reply.ToDo, reply.Text, c.budget = d.leftOut, variablesToSet(d.secrets), clip(string(data), failureBudget), 3*failureBudget
	if all[0].result.Ticket != nil && filepath.Ext(path) != ".json" {
		reply.Warnings = append(reply.Warnings, "the criteria are comments here, and their assertions run as steps; run_ticket needs the ticket saved as .json")
	}
	if err := atomicfile.Write(path, data, 0o644); err != nil {
		return nil, err
	}
	c.memory.add(recollection{Files: map[string]map[string]string{path: d.secrets.Typed()}})
	if filepath.Ext(path) == ".go" && !a.NoReplay {
		c.compile(ctx, path, &reply.replay)
	}
	if c.brief && reply.Status == flows.Passed {
		reply.Text = ""
	}
	return reply, nil
}

// warnings say why the saved flow may not pass. A replay finds most of that out.
func (r ranFlow) warnings(unreplayed bool) []string {
	var warnings []string
	if unreplayed && !r.session && r.result.Status != flows.Passed {
		warnings = append(warnings, fmt.Sprintf("%q did not pass, and neither will the saved flow until that is mended: %s", r.flow.Name, r.result.Message))
	}
	profiles := []string{r.flow.Profile}
	for _, step := range r.flow.Steps {
		profiles = append(profiles, step.Profile)
	}
	for _, profile := range profiles {
		if profile != "" {
			warnings = append(warnings, "the flow starts from the profile "+profile+", which other machines do not have")
		}
	}
	if !r.session {
		return warnings
	}
	if !slices.ContainsFunc(r.result.Steps, func(s flows.StepResult) bool { return s.Assertion && s.Status == flows.Passed }) {
		warnings = append(warnings, "no assertion held in the session, so the saved flow is incomplete and does not pass; add one")
	}
	for _, check := range r.result.Checks {
		if unreplayed && check.Enforced && check.Status == flows.Failed {
			warnings = append(warnings, fmt.Sprintf("the check %s failed in the session, and may fail the saved flow: %s", check.Name, check.Message))
		}
	}
	return warnings
}

// format writes a file's flows. If the first is a ticket's, its criteria go with it.
func (c *call) format(path, title string, first ranFlow, written []flows.Flow, compile saveflow.Compile) ([]byte, error) {
	data, err := c.formatFlows(path, title, written, compile)
	if err != nil || first.result.Ticket == nil || len(written) > 1 {
		return data, err
	}
	kept, err := saveflow.TicketOf(*first.result.Ticket, first.flow, written[0], compile)
	if err != nil {
		return nil, err
	}
	switch filepath.Ext(path) {
	case ".feature":
		return kept.InFeature(data), nil
	case ".json":
		return kept.InJSON(data, c.preconditions(kept, written[0], first.result.Ticket.Hash)), nil
	}
	return kept.InGo(data, saveflow.TestName(title)), nil
}

// preconditions finds how many of a ticket's steps came before its own, which only its hash records.
// If no number gives that hash, the one that opens its page counts.
func (c *call) preconditions(kept saveflow.Ticket, flow flows.Flow, hash string) int {
	const most = 50
	for n := range min(len(flow.Steps), most) {
		written := flows.Ticket{ID: kept.ID, Title: kept.Title, AcceptanceCriteria: kept.Criteria, Preconditions: flow.Steps[:n], Flow: flow}
		if written.Steps = flow.Steps[n:]; ticket.Check(c.engine, written, nil).Hash == hash {
			return n
		}
	}
	return count(len(flow.Steps) > 1 && flow.Steps[0].URL != "")
}

func (c *call) formatFlows(path, title string, written []flows.Flow, compile saveflow.Compile) ([]byte, error) {
	switch filepath.Ext(path) {
	case ".feature":
		return saveflow.Feature(title, written, compile)
	case ".json":
		return saveflow.JSON(written, compile)
	}
	harness, err := c.harness(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	test := saveflow.TestName(title)
	if other := testbin.TestFile(filepath.Dir(path), test); other != "" && other != path {
		return nil, badArgument("name", "%s is already declared in %s; give another name", test, filepath.Base(other))
	}
	return saveflow.Go(test, harness, written, compile)
}

func (c *call) harness(dir string) (saveflow.Harness, error) {
	if c.packageDir == "" {
		config := fmt.Sprintf("verifytest.Config{URL: %q}", c.redactor.String(c.engine.Config.URL))
		return saveflow.Harness{Package: testbin.TestPackage(dir), T: "t", Config: config}, nil
	}
	if dir != c.packageDir {
		return saveflow.Harness{}, badArgument("path", "a Go test needs the package's app and steps; put it in %s", c.packageDir)
	}
	entry, err := testbin.FindEntry(dir)
	if err != nil {
		return saveflow.Harness{}, err
	}
	return entry.Harness()
}
