package flows

// CheckPolicy says which page checks a flow enforces, and how. A flow's policy
// is laid over the project's, which is laid over the default: no_page_errors
// and no_http_5xx.
type CheckPolicy struct {
	Enforce []string `json:"enforce,omitempty"` // checks that fail the flow
	Drop    []string `json:"drop,omitempty"`    // checks that neither fail it nor warn

	// Ignore hides findings whose URL or message holds one of these patterns,
	// in which * stands for any text.
	Ignore []string `json:"ignore,omitempty"`
	// TolerateStatuses are HTTP statuses that are no fault, such as 401.
	TolerateStatuses []int `json:"tolerate_statuses,omitempty"`
	// OverflowTolerance is how many pixels too wide a page may be; 1 when nil.
	OverflowTolerance *int `json:"overflow_tolerance,omitempty"`

	Rules []CheckRule `json:"rules,omitempty"`
}

// CheckRule tunes one check.
type CheckRule struct {
	Name     string   `json:"name"`
	Severity Severity `json:"severity,omitempty"`
	Weight   int      `json:"weight,omitempty"` // its share of the score; by severity when 0
	Ignore   []string `json:"ignore,omitempty"` // as in CheckPolicy, for this check alone
	Only     []string `json:"only,omitempty"`   // keeps the check to findings whose URL matches one of these URL patterns
}

// Severity weighs a check in the score. It never turns a failure into a pass.
type Severity string

// The severities, heaviest first.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
)
