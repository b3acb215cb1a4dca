package flows

import (
	"slices"
	"strconv"
	"time"
)

// Flow is a sequence of steps that runs in a fresh browser context. Each option
// can also be written as the tag that its comment gives.
type Flow struct {
	Name        string   `json:"name,omitempty"`
	Description string   `json:"description,omitempty"`
	URL         string   `json:"url,omitempty"` // opened before the first step
	Tags        []string `json:"tags,omitempty"`
	Steps       []Step   `json:"steps"`

	Setup        string       `json:"setup,omitempty"`         // @setup:name: runs once, for the flows that need it
	Needs        string       `json:"needs,omitempty"`         // @needs:name: starts from that setup's cookies and storage
	Profile      string       `json:"profile,omitempty"`       // @profile:name: starts from a saved sign-in
	StorageState string       `json:"storage_state,omitempty"` // @storage-state:file: starts from a Playwright storage-state file
	Serial       bool         `json:"serial,omitempty"`        // @serial: runs with no other flow beside it
	Locks        []string     `json:"locks,omitempty"`         // @lock:name: never beside a flow with the same lock
	Skip         bool         `json:"skip,omitempty"`          // @skip
	TimeoutMS    int          `json:"timeout_ms,omitempty"`    // @timeout:30s: limits the whole flow
	Retries      int          `json:"retries,omitempty"`       // @retries:2: a pass on retry is reported as flaky
	Viewport     *Viewport    `json:"viewport,omitempty"`      // @viewport:360x800
	Checks       *CheckPolicy `json:"checks,omitempty"`        // @check:name, @no-check:name and others

	Source  Position `json:"-"`
	Feature string   `json:"-"` // the title of the Gherkin feature
}

// New makes a flow and notes where it was written.
func New(name string, steps ...Step) Flow {
	return Flow{Name: name, Steps: steps, Source: callSite()}
}

// Tagged adds tags, which may set options as they do in Gherkin:
// Tagged("@smoke", "@lock:db").
func (f Flow) Tagged(tags ...string) Flow { f.Tags = slices.Concat(f.Tags, tags); return f }

// WithTimeout limits the whole flow.
func (f Flow) WithTimeout(d time.Duration) Flow { f.TimeoutMS = milliseconds(d); return f }

// Viewport is the size of the page in CSS pixels.
type Viewport struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// String gives the form "1280x720".
func (v Viewport) String() string { return strconv.Itoa(v.Width) + "x" + strconv.Itoa(v.Height) }
