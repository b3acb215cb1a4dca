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

	Axe    *AxeOptions `json:"axe,omitempty"`    // for accessible
	Budget *Budget     `json:"budget,omitempty"` // for performance_budget
}

// AxeOptions says what the accessible check asks of axe-core. The zero value is
// WCAG 2.2 AA on the whole page.
type AxeOptions struct {
	Tags    []string `json:"tags,omitempty"`    // @axe-tags: the groups of rules to run, such as "best-practice"
	Rules   []string `json:"rules,omitempty"`   // @axe-rules: single rules to run, beside those of Tags; with no Tags, only these
	Skip    []string `json:"skip,omitempty"`    // @axe-skip: rules not to run
	Include []string `json:"include,omitempty"` // @axe-include: CSS selectors of the only parts to look at
	Exclude []string `json:"exclude,omitempty"` // @axe-exclude: CSS selectors of parts to leave out
}

// Budget is the most that any one page of a flow may cost. A zero field sets no
// limit. The tag is @budget:lcp=2.5s,cls=0.1,inp=200ms,bytes=500kB,requests=30.
type Budget struct {
	LCPMS    int      `json:"lcp_ms,omitempty"`   // Largest Contentful Paint
	CLS      *float64 `json:"cls,omitempty"`      // Cumulative Layout Shift; a pointer, since 0 is a limit
	INPMS    int      `json:"inp_ms,omitempty"`   // Interaction to Next Paint
	Bytes    int      `json:"bytes,omitempty"`    // transferred, headers included
	Requests int      `json:"requests,omitempty"` // the document's own included
}

// Severity weighs a check in the score. It never turns a failure into a pass.
type Severity string

// The severities, heaviest first.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
)
