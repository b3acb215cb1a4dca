package engine_test

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/steps"
)

// outcomeOf runs steps that are joined by "; ".
func outcomeOf(t *testing.T, site http.Handler, steps string) flows.FlowResult {
	c := config.Config{Handler: site, Viewport: flows.Viewport{Width: 400, Height: 300}}
	result, _ := flowtest.Feature(t, c, "Feature: a\nScenario: b\n* "+strings.ReplaceAll(steps, "; ", "\n* "))
	return result.Flows[0]
}

func siteWithDeadEnd(pages map[string]string) *http.ServeMux {
	site := flowtest.Site(pages)
	site.HandleFunc("/dead", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	return site
}

func TestTheStatusIsThatOfThePageShown(t *testing.T) {
	t.Parallel()
	site := siteWithDeadEnd(map[string]string{"/": `<a href=/status/204>Stay</a> <a target=_blank href=/missing>Pop up</a>`})
	for steps, want := range map[string]int{
		`I open "/dead"`:               0,
		`I click "Stay"; I see "Stay"`: 200,
		`I click "Pop up"; I switch to the new browser tab; I see "not found"`: 404,
	} {
		flow := outcomeOf(t, site, `I open "/"; `+steps)
		require.NotNil(t, flow.Page, flow.Message)
		assert.Equal(t, want, flow.Page.Status, steps)
	}
}

func TestAFaultThatAStepQuotesIsToldOnce(t *testing.T) {
	t.Parallel()
	site := siteWithDeadEnd(map[string]string{"/": `<script>console.error('out of "tea"')</script><div style="width:900px">Wide</div>`})
	for steps, fault := range map[string]string{
		`I open "/dead"`: "GET /dead failed",
		`I open "/"; the console has no errors within 100ms`:            "out of",
		`I open "/"; the page passes "no_horizontal_overflow"`:          "Wide",
		`I open "/status/503"; the response status is 200 within 100ms`: "returned 503",
	} {
		text := report.Failure(outcomeOf(t, site, steps), "")
		assert.Equal(t, 1, strings.Count(text, fault), text)
	}
}

func TestOnlyAScriptThatDoesNotParseIsUnparsed(t *testing.T) {
	t.Parallel()
	flow := outcomeOf(t, flowtest.Site(map[string]string{"/": `Hi<script>let = = 1</script><script>JSON.parse("{")</script>
		<script>document.querySelector("##")</script><script>throw new Error("a SyntaxError")</script>
		<script>console.error("Blocked script execution in the till")</script>`}), `I open "/"; I see "Hi"`)
	var unparsed []bool
	for _, e := range flow.Evidence {
		if e.Kind == flows.EvidencePageError {
			unparsed = append(unparsed, e.Unparsed)
		}
	}
	assert.Equal(t, []bool{true, false, false, false}, unparsed)
	assert.Contains(t, strings.Join(report.Warnings(flow), "\n"), "in the till", "the page's own words are no remark of the browser's")
}

func TestAnElementInAFrameIsMarked(t *testing.T) {
	t.Parallel()
	site := flowtest.Site(map[string]string{
		"/":      `<iframe src=/inner style="position:absolute;left:40px;top:50px;border:4px solid;padding:6px"></iframe>`,
		"/inner": `<button disabled style="position:absolute;left:10px;top:20px;width:90px;height:30px">Checkout</button>`,
	})
	for name, shows := range map[string]string{"Checkout": "the step's element", "Chekout": "the nearest match"} {
		flow := outcomeOf(t, site, `I open "/"; I click the "`+name+`" button within 100ms`)
		i := slices.IndexFunc(flow.Evidence, func(e flows.Evidence) bool { return e.Kind == flows.EvidenceScreenshot })
		require.GreaterOrEqual(t, i, 0)
		assert.Equal(t, &flows.Box{X: 60, Y: 80, Width: 90, Height: 30, Shows: shows}, flow.Evidence[i].Box)
	}
}

func TestAPageWhoseSandboxAllowsNoScripts(t *testing.T) {
	t.Parallel()
	site := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox allow-forms")
		_, _ = io.WriteString(w, `<!doctype html><form><label>Name <input name=n></label><button>Send</button></form><p>Hello `+r.FormValue("n"))
	})
	flowtest.Cases(t, config.Config{Handler: site}, []flowtest.Case{{Name: "is used like any other", Tags: "@budget:lcp=1m", Steps: `
		I open "/"
		I fill "Name" with "Ann"
		I click "Send"
		I see "Hello Ann"
		the page passes "performance_budget, no_console_errors"
		! I see "Hello Bob"`}})
}

func TestGoingBackInFirefox(t *testing.T) {
	t.Parallel()
	flowtest.Cases(t, config.Config{Browser: "firefox"}, []flowtest.Case{{Name: "shows the page before", HTML: "First", More: map[string]string{"/next": "Second"}, Steps: `
		I open "/next"
		I go back
		I see "First"`}})
}

func TestASetupThatFailsInTheMiddleOfAFlowIsNamed(t *testing.T) {
	t.Parallel()
	registry := steps.Builtin()
	registry.Define("Bob signs in", "Fails.", func() error { return errors.New("no such customer") })
	e := flowtest.Engine(t, config.Config{Handler: flowtest.Site(nil), Steps: registry}, engine.Options{})
	plan, err := flowtest.Load(t, e, `Feature: a
		@setup:bob
		Scenario: Bob's setup
		* Bob signs in
		Scenario: begun
		* I remember "x" as "y"
		Scenario: added later
		* I act as "Bob" from the setup "bob"`)
	require.NoError(t, err)
	jobs, run := e.Select(plan).Jobs, e.NewRun(engine.RunOptions{Kind: "run"})
	x, err := run.Open(t.Context(), jobs[1])
	require.NoError(t, err)
	defer x.Close()
	x.Steps(t.Context(), jobs[2].Flow.Nodes)
	flow := x.Finish(t.Context())
	assert.Equal(t, flows.Error, flow.Status, flow.Message)
	assert.Equal(t, &flows.FlowName{Suite: jobs[0].Suite, Name: "Bob's setup"}, flow.FailedSetup)
	_, err = run.End()
	assert.NoError(t, err)
}
