package report

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

type cucumberFeature struct {
	URI         string             `json:"uri"`
	ID          string             `json:"id"`
	Keyword     string             `json:"keyword"`
	Name        string             `json:"name"`
	Description string             `json:"description"`
	Line        int                `json:"line"`
	Elements    []cucumberScenario `json:"elements"`
}

type cucumberScenario struct {
	ID          string         `json:"id"`
	Keyword     string         `json:"keyword"`
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Line        int            `json:"line"`
	Started     string         `json:"start_timestamp,omitempty"`
	Tags        []cucumberTag  `json:"tags,omitempty"`
	Steps       []cucumberStep `json:"steps"`
}

type cucumberTag struct {
	Name string `json:"name"`
}

type cucumberStep struct {
	Keyword string `json:"keyword"`
	Name    string `json:"name"`
	Line    int    `json:"line"`
	Match   struct {
		Location string `json:"location,omitempty"`
	} `json:"match"`
	Result cucumberResult `json:"result"`
	Output []string       `json:"output,omitempty"`
}

type cucumberResult struct {
	Status   flows.Status  `json:"status"`
	Duration time.Duration `json:"duration"` // in nanoseconds
	Message  string        `json:"error_message,omitempty"`
}

func renderCucumber(w io.Writer, r run) error {
	groups := suites(r.Result)
	if r.Interrupted {
		groups = append(groups, suite{"verifyflow run", []*flows.FlowResult{{Name: "reaches its end", Status: flows.Error, Message: interruptedMessage}}})
	}
	features := []cucumberFeature{}
	for _, s := range groups {
		s.name = r.className(s.name)
		feature := cucumberFeature{
			URI: s.name, ID: FolderName("", s.name), Keyword: "Feature", Name: oneLine(cmp.Or(s.flows[0].Feature, s.name)), Line: 1,
		}
		for _, f := range s.flows {
			feature.Elements = append(feature.Elements, cucumberScenarioOf(feature.ID, *f))
		}
		features = append(features, feature)
	}
	return encodeJSON(w, features)
}

// cucumberScenarioOf adds a step for whatever else decided the flow, because
// readers of this format work out a scenario's outcome from its steps alone.
func cucumberScenarioOf(featureID string, f flows.FlowResult) cucumberScenario {
	_, line := splitSource(f.Source)
	scenario := cucumberScenario{
		ID: featureID + ";" + FolderName(f.Suite, f.Name), Keyword: "Scenario", Type: "scenario", Name: oneLine(f.Name), Line: max(line, 1),
	}
	if !f.Started.IsZero() {
		scenario.Started = f.Started.UTC().Format("2006-01-02T15:04:05.000Z")
	}
	for _, tag := range f.Tags {
		scenario.Tags = append(scenario.Tags, cucumberTag{"@" + strings.TrimPrefix(tag, "@")})
	}
	add := func(s flows.StepResult) { scenario.Steps = append(scenario.Steps, cucumberStepOf(s, scenario.Line)) }
	if verdict.Passed(f) && verdict.Bad(f.Status) {
		scenario.Steps = reproductionSteps(f, scenario.Line)
		return scenario
	}
	for _, s := range f.Steps {
		s.Message = joinNonEmpty("\n", s.Message, strings.Join(causeLines(f, s), "\n"))
		add(s)
	}
	for _, c := range f.Checks {
		if c.Enforced && verdict.Bad(c.Status) {
			add(flows.StepResult{Text: `the page passes "` + c.Name + `"`, Status: c.Status, Message: c.Message})
		}
	}
	failed := slices.ContainsFunc(scenario.Steps, func(s cucumberStep) bool { return s.Result.Status == flows.Failed })
	if status := verdict.AsTest(f); verdict.Bad(status) && !failed || len(scenario.Steps) == 0 {
		add(flows.StepResult{Text: "the flow passes", Status: status, Message: joinNonEmpty(": ", Label(f), headline(f))})
	}
	return scenario
}

// reproductionSteps are those of a ticket that passes by failing. Steps that
// did not run are left out, since they would make it read as skipped.
func reproductionSteps(f flows.FlowResult, line int) (steps []cucumberStep) {
	for _, s := range f.Steps {
		if verdict.Bad(s.Status) {
			s.Text, s.Status = s.Text+" (fails, as the ticket reports)", flows.Passed
		}
		if s.Status == flows.Passed {
			steps = append(steps, cucumberStepOf(s, line))
		}
	}
	last := cucumberStepOf(flows.StepResult{Text: "ticket " + f.Ticket.ID + " is " + words(f.Ticket.Verdict), Status: flows.Passed}, line)
	last.Output = []string{headline(f)}
	return append(steps, last)
}

func cucumberStepOf(s flows.StepResult, scenarioLine int) cucumberStep {
	_, line := splitSource(s.Source)
	step := cucumberStep{
		Keyword: cmp.Or(strings.TrimSpace(s.Keyword), "*") + " ", Name: oneLine(s.Text), Line: cmp.Or(line, scenarioLine),
		Result: cucumberResult{Status: s.Status, Duration: time.Duration(s.DurationMS) * time.Millisecond},
	}
	step.Match.Location = s.Source
	if verdict.Bad(s.Status) {
		step.Result.Status, step.Result.Message = flows.Failed, Clean(s.Message)
	}
	return step
}
