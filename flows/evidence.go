package flows

// Evidence is something that the browser reported, or a file that a flow left.
// Each line of console.jsonl, network.jsonl and server.jsonl is one of these too.
type Evidence struct {
	ID     string       `json:"id,omitempty"`
	Kind   EvidenceKind `json:"kind"`
	StepID string       `json:"step_id,omitempty"` // the step that caused it
	User   string       `json:"user,omitempty"`    // on whose page, in a flow that has several users
	AtMS   int64        `json:"at_ms,omitempty"`   // since the flow started

	Message string `json:"message,omitempty"` // one line that says what happened
	Detail  string `json:"detail,omitempty"`  // such as a stack
	Count   int    `json:"count,omitempty"`   // how often it happened, if more than once

	Level      string `json:"level,omitempty"` // of a console line or an app's; the type of a dialog or a request
	Method     string `json:"method,omitempty"`
	URL        string `json:"url,omitempty"`
	Status     int    `json:"status,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`
	// HandlerMS is how long a request was inside an in-process handler, or had been when the flow ended.
	HandlerMS float64 `json:"handler_ms,omitempty"`
	// Unparsed marks the page error of a script that did not parse.
	Unparsed bool `json:"unparsed,omitempty"`
	// Shared marks a line of the app's log that may be another flow's.
	Shared bool `json:"shared,omitempty"`
	// Body is the start of an HTTP error's body, as text. A flow that passes has none.
	Body string `json:"body,omitempty"`

	// Path names a file below the run's folder, with forward slashes.
	Path string `json:"path,omitempty"`
	// Box is the part of a picture that a failure is about: an element, or in a diff the first change.
	Box *Box `json:"box,omitempty"`
}

// EvidenceKind says what a piece of evidence is. Later versions may add kinds.
type EvidenceKind string

// What the browser reported.
const (
	EvidenceConsole        EvidenceKind = "console"
	EvidenceConsoleError   EvidenceKind = "console_error"
	EvidencePageError      EvidenceKind = "page_error"
	EvidenceRequest        EvidenceKind = "request"
	EvidenceHTTPError      EvidenceKind = "http_error"
	EvidenceNetworkFailure EvidenceKind = "network_failure"
	EvidenceBlocked        EvidenceKind = "blocked" // by the network policy
	EvidenceDialog         EvidenceKind = "dialog"
	EvidenceDownload       EvidenceKind = "download"
	EvidenceFinding        EvidenceKind = "finding" // of a check that looks at the page
	EvidenceAnnotation     EvidenceKind = "annotation"
)

// EvidenceAppLog is a line that the app logged, or that its command printed.
// Its Method and URL are those of the request that it was logged for.
const EvidenceAppLog EvidenceKind = "app_log"

// Files.
const (
	EvidenceScreenshot EvidenceKind = "screenshot" // the viewport after a step
	EvidenceFullPage   EvidenceKind = "full_page"
	EvidenceOutline    EvidenceKind = "outline"  // of the page at a failure, by ARIA roles and names
	EvidenceBaseline   EvidenceKind = "baseline" // with the next two, one visual comparison
	EvidenceActual     EvidenceKind = "actual"
	EvidenceDiff       EvidenceKind = "diff"
	EvidenceConsoleLog EvidenceKind = "console_log"
	EvidenceNetworkLog EvidenceKind = "network_log"
	EvidenceServerLog  EvidenceKind = "server_log" // the lines of the kind app_log
	EvidenceHAR        EvidenceKind = "har"
	EvidenceTrace      EvidenceKind = "trace"
	EvidenceVideo      EvidenceKind = "video"
	EvidenceChapters   EvidenceKind = "chapters" // WebVTT, with a cue for each step
	EvidenceFlow       EvidenceKind = "flow"     // the flow as it ran
	EvidenceSettings   EvidenceKind = "settings" // those of the run
)
