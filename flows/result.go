package flows

import "time"

// ResultFormat is the version of result.json that this package describes.
const ResultFormat = 1

// Status is the outcome of a run, flow, step or check. Only Passed passes.
type Status string

// The statuses. A flow has the first of these that applies.
const (
	Failed     Status = "failed"     // a step or an enforced check failed
	Error      Status = "error"      // it could not be judged
	Incomplete Status = "incomplete" // nothing failed, but an enforced check was skipped or no assertion ran
	Passed     Status = "passed"     // every step ran and held
	Skipped    Status = "skipped"    // it did not run
)

// Result is one run, as result.json stores it.
type Result struct {
	Format  int     `json:"format"`
	RunID   string  `json:"run_id"`
	Status  Status  `json:"status"`
	Verdict Verdict `json:"verdict,omitempty"` // of a run that is one ticket

	Kind    string `json:"kind,omitempty"`    // "run", "test", "check", "ticket", "session", "audit" or "merge"
	Name    string `json:"name,omitempty"`    // what was run, such as a test's name
	Summary string `json:"summary,omitempty"` // what the caller said of the run; no part of the verdict

	// Revision is the state of the app that the run saw, or empty if unknown.
	// RevisionSource is "tree", "setting", "header", "meta" or "tool".
	Revision       string `json:"revision"`
	RevisionSource string `json:"revision_source,omitempty"`

	Started    time.Time `json:"started,omitzero"`
	DurationMS int64     `json:"duration_ms"`
	// Interrupted marks a run that has not reached its end; Flows holds what had ended.
	Interrupted bool     `json:"interrupted,omitempty"`
	Shard       string   `json:"shard,omitempty"` // such as "2/4"
	Warnings    []string `json:"warnings,omitempty"`
	// Timings is a hash of the timings file by which the shards were split, if there was one.
	Timings string `json:"timings,omitempty"`
	// Folder is where the flows' relative paths start, named from the Go module's root, such as "./e2e".
	Folder string `json:"folder,omitempty"`
	// LeftOut lists the flows that the run was given and did not start, as by a filter or a shard.
	LeftOut []LeftOut `json:"left_out,omitempty"`
	// Tests names the Go tests that got as far as giving the run all their flows, such as "./e2e TestFeatures".
	Tests []string `json:"tests,omitempty"`

	Flows []FlowResult `json:"flows"`
}

// FlowResult is the outcome of one flow in one browser.
type FlowResult struct {
	// Suite and Name together are unique in a run and the same in every run.
	// Suite is the flow's file or Go test.
	Name    string   `json:"name"`
	Suite   string   `json:"suite,omitempty"`
	Feature string   `json:"feature,omitempty"`
	Source  string   `json:"source,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Origin  *Origin  `json:"origin,omitempty"` // nil for what is no flow of the project's suite

	Status Status `json:"status"`
	// Message says in one line why the flow did not pass.
	Message string `json:"message,omitempty"`
	// FailedSetup is the setup that did not pass, and so kept the flow from running.
	FailedSetup *FlowName `json:"failed_setup,omitempty"`
	// Score is the weighted share of enforced checks that passed, from 0 to
	// 100; nil if there were none, or one was skipped or could not be judged.
	// It is 0 for a flow that did not pass for a reason other than its checks.
	Score *int `json:"score"`
	// Flaky marks a pass that took a retry. Attempts are the earlier tries.
	Flaky    bool         `json:"flaky,omitempty"`
	Attempts []FlowResult `json:"attempts,omitempty"`
	// Repeat counts from 1 when the repeat setting ran the flow several times. Name then ends in "(repeat N)".
	Repeat int `json:"repeat,omitempty"`

	Browser    string    `json:"browser,omitempty"`
	Viewport   string    `json:"viewport,omitempty"`
	Started    time.Time `json:"started,omitzero"`
	DurationMS int64     `json:"duration_ms"`
	Page       *PageInfo `json:"page,omitempty"`
	Rerun      string    `json:"rerun,omitempty"` // a command that runs this flow alone

	Steps    []StepResult  `json:"steps"`
	Checks   []CheckResult `json:"checks"`
	Evidence []Evidence    `json:"evidence"`
	Policy   *CheckPolicy  `json:"policy,omitempty"`    // the policy used, defaults filled in
	SettleMS int64         `json:"settle_ms,omitempty"` // how long the checks would wait for the page to come to rest
	Warnings []string      `json:"warnings,omitempty"`
	Ticket   *TicketResult `json:"ticket,omitempty"`
}

// PageInfo describes the page on which a flow ended or a step failed.
type PageInfo struct {
	URL    string `json:"url"`
	Title  string `json:"title,omitempty"`
	Status int    `json:"http_status,omitempty"`
	LoadMS int64  `json:"load_ms,omitempty"`
	User   string `json:"user,omitempty"` // whose page it is, in a flow that has several users
}

// StepResult is the outcome of one step.
type StepResult struct {
	ID        string `json:"id"`
	Keyword   string `json:"keyword,omitempty"`
	Text      string `json:"text"` // the step as a phrase, without its keyword
	Source    string `json:"source,omitempty"`
	Assertion bool   `json:"assertion,omitempty"`
	// Table or DocString is what stands under the step.
	Table     [][]string `json:"table,omitempty"`
	DocString string     `json:"doc_string,omitempty"`
	// User is whose page the step ended on, in a flow that has several users.
	User string `json:"user,omitempty"`
	// Via lists the steps, outermost first, through whose Gherkin definitions
	// this one was reached, each as "position: text".
	Via []string `json:"via,omitempty"`

	Status Status `json:"status"`
	// Message explains a step that did not pass. It stands alone: Wanted, Found
	// and Closest repeat parts of it for programs.
	Message string   `json:"message,omitempty"`
	Wanted  string   `json:"wanted,omitempty"`
	Found   string   `json:"found,omitempty"`
	Closest []string `json:"closest,omitempty"` // targets on the page, as phrases
	// QuotedIDs names the evidence whose message is a part of Message, so that a report need not repeat it.
	QuotedIDs []string `json:"quoted_ids,omitempty"`
	// Differences are the cells of Table that made the step fail.
	Differences []CellDifference `json:"differences,omitempty"`
	// Page is where a step that did not pass left the flow, and Causes are what may explain it.
	Page   *PageInfo `json:"page,omitempty"`
	Causes []Cause   `json:"causes,omitempty"`

	// Remembered has the variable that the step set, with its value. Only an agent's runs record it.
	Remembered map[string]string `json:"remembered,omitempty"`

	StartMS     int64    `json:"start_ms,omitempty"` // since the flow started
	DurationMS  int64    `json:"duration_ms,omitempty"`
	EvidenceIDs []string `json:"evidence_ids,omitempty"`
}

// CheckResult is the outcome of one page check.
type CheckResult struct {
	Name     string   `json:"name"`
	Severity Severity `json:"severity"`
	Status   Status   `json:"status"`
	// Enforced checks decide the flow's status. The failure of another is a warning.
	Enforced    bool     `json:"enforced"`
	Message     string   `json:"message,omitempty"`
	EvidenceIDs []string `json:"evidence_ids,omitempty"`
}

// StatusOf folds the outcomes of flows into that of their run: the first of
// Failed, Error, Incomplete and Passed that any has, else Skipped.
func StatusOf(results []FlowResult) Status {
	for _, status := range []Status{Failed, Error, Incomplete, Passed} {
		for i := range results {
			if results[i].Status == status {
				return status
			}
		}
	}
	return Skipped
}
