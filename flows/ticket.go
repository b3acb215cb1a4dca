package flows

// Ticket is a bug report that can be run: a flow, and the criteria by which the
// bug counts as present or gone.
type Ticket struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`

	// Preconditions run after the URL is opened and before the steps.
	Preconditions      []Step      `json:"preconditions,omitempty"`
	AcceptanceCriteria []Criterion `json:"acceptance_criteria"`

	Flow
}

// Criterion is met when all the assertions that it names hold.
type Criterion struct {
	ID          string   `json:"id"`
	Description string   `json:"description,omitempty"`
	StepIDs     []string `json:"step_ids"`

	Source Position `json:"-"`
}

// Verdict is what a run says about a ticket.
type Verdict string

// The verdicts. The first two come from reproducing, the next two from verifying.
const (
	Reproduced    Verdict = "reproduced"
	NotReproduced Verdict = "not_reproduced"
	Fixed         Verdict = "fixed"
	StillBroken   Verdict = "still_broken"
	Inconclusive  Verdict = "inconclusive"
)

// TicketResult is the outcome of a ticket.
type TicketResult struct {
	ID       string            `json:"id"`
	Title    string            `json:"title"`
	Expected string            `json:"expected,omitempty"`
	Actual   string            `json:"actual,omitempty"`
	Mode     string            `json:"mode"` // "reproduce" or "verify"
	Verdict  Verdict           `json:"verdict"`
	Reason   string            `json:"reason,omitempty"` // why it is inconclusive, or why a fix is unproven
	Hash     string            `json:"hash"`             // of the expanded graph and the criteria
	Criteria []CriterionResult `json:"criteria"`

	// Proven says that this same ticket was reproduced on another revision, in
	// the run that Reproduction names.
	Proven       bool          `json:"proven"`
	Reproduction *Reproduction `json:"reproduction,omitempty"`
}

// CriterionResult is the outcome of one acceptance criterion.
type CriterionResult struct {
	ID          string   `json:"id"`
	Description string   `json:"description,omitempty"`
	Status      Status   `json:"status"`
	Message     string   `json:"message,omitempty"`
	StepIDs     []string `json:"step_ids"`
	EvidenceIDs []string `json:"evidence_ids,omitempty"`
}

// Reproduction is the earlier run that proves a fix. Its files are copied into
// the later run, so that one stands alone.
type Reproduction struct {
	RunID      string `json:"run_id"`
	Revision   string `json:"revision"`
	Message    string `json:"message,omitempty"`    // how the ticket failed then
	Screenshot string `json:"screenshot,omitempty"` // paths below the later run's folder
	Video      string `json:"video,omitempty"`
	Chapters   string `json:"chapters,omitempty"`
}
