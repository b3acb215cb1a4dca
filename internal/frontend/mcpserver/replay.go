package mcpserver

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/frontend/testbin"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/workflow/saveflow"
)

const secretVariable = "VERIFYFLOW_SECRET_"

// draft is the flows of a file that is to be saved.
type draft struct {
	flows   []flows.Flow
	leftOut []string
	secrets saveflow.Secrets
}

// draftOf tidies flows. With keepActions, a session keeps the failed actions that may have had an effect.
func draftOf(all []ranFlow, keepActions bool, appURL string, earlier map[string]string, compile saveflow.Compile) *draft {
	d := &draft{secrets: saveflow.Secrets{Set: map[string]string{}, Earlier: earlier}}
	for _, name := range stepdef.SecretNames(os.Environ()) {
		d.secrets.Set[name] = os.Getenv(secretVariable + name)
	}
	for _, ran := range all {
		results := slices.Clone(ran.result.Steps)
		for i := range results {
			if keepActions && mayHaveActed(results[i]) {
				results[i].Status = flows.Passed
			}
		}
		// Any name that the flow itself refers to is set, and so is kept apart from those of its masked values.
		tidied := saveflow.Tidy(ran.flow, results, ran.session, appURL, stepdef.SecretNames(os.Environ()), compile)
		var plain flows.Flow
		if ran.unmasked != nil && len(tidied.Secrets) > 0 {
			plain = saveflow.Tidy(ran.unmasked.Flow, ran.unmasked.results(results), ran.session, appURL, nil, compile).Flow
		}
		d.flows, d.leftOut = append(d.flows, d.secrets.Name(tidied, plain)), append(d.leftOut, tidied.LeftOut...)
	}
	return d
}

// mayHaveActed says whether a step is an action that failed, and not for want of its target.
func mayHaveActed(step flows.StepResult) bool {
	return !step.Assertion && (step.Status == flows.Failed || step.Status == flows.Error) && len(step.Closest) == 0
}

// replay is what came of running a draft from a clean start.
type replay struct {
	Status flows.Status `json:"status,omitempty"`
	RunID  string       `json:"run_id,omitempty"`
	Why    string       `json:"message,omitempty"` // it could not be run
	Flows  []flowReply  `json:"flows,omitempty"`   // those that did not pass
}

func (c *call) replay(ctx context.Context, path string, d *draft) replay {
	unrun := func(err error) replay {
		return replay{Status: flows.Incomplete, Why: c.redactor.String("the saved test was not run: " + err.Error())}
	}
	var filled []flows.Flow
	for _, flow := range d.flows {
		filled = append(filled, d.secrets.Filled(flow))
	}
	plan, err := c.engine.Library(fromHere(path)).Compile(filled...)
	if err != nil {
		return unrun(err)
	}
	jobs, err := c.selectJobs(c.engine, plan)
	if err != nil {
		return unrun(err)
	}
	result, _, err := c.runJobs(ctx, c.engine, engine.RunOptions{Kind: "run", Name: fromHere(path), Trial: true}, jobs)
	if err != nil {
		return unrun(err)
	}
	done := replay{Status: result.Status, RunID: result.RunID}
	for _, flow := range result.Flows {
		if flow.Status != flows.Passed {
			c.redactor.FlowResult(&flow) // a session may have learnt secrets that the replay did not
			done.Flows = append(done.Flows, compactFlow(flow))
		}
	}
	return done
}

// compile holds a Go test that has been written to the compiler, since only its steps were replayed.
func (c *call) compile(ctx context.Context, path string, r *replay) {
	c.progress("compiling the test")
	if err := testbin.CompileTest(ctx, path); err != nil {
		r.Status, r.Why = flows.Error, c.redactor.String("the file is written, but go test cannot run it; mend or remove it:\n"+err.Error())
	}
}

// variablesToSet tells an agent what only a person can do, or is "".
func variablesToSet(secrets saveflow.Secrets) string {
	unset := secrets.Unset()
	if len(unset) == 0 {
		return ""
	}
	return fmt.Sprintf("Tell the user: the test cannot run until they set %s%s, wherever it runs, to what was typed", secretVariable, strings.Join(unset, " and "+secretVariable))
}
