package verdict

import (
	"errors"
	"fmt"
	"image"
	"strconv"
	"time"

	"github.com/verifyflow/verifyflow/flows"
)

// Failure says that the page is not as a step wanted.
type Failure struct {
	Message string // stands alone; made from Wanted and Found when empty
	Cause   Cause  // zero for any other
	Wanted  string
	Found   string
	Closest []string
	Box     image.Rectangle        // the element concerned, in the viewport; may be empty
	Lapsed  bool                   // the claim held for a while, and Message says so
	Cells   []flows.CellDifference // of the step's table
	Quotes  []int                  // the Seqs of the journal's entries whose messages are in this one
}

// Cause is a kind of failure that bears on what the failure means.
type Cause int

// The causes.
const (
	// NoMatch says that nothing matches the target, not even a hidden element.
	NoMatch Cause = iota + 1
	// NoScope says that the element or frame to look in is missing.
	NoScope
)

func (f *Failure) Error() string {
	if f.Message != "" {
		return f.Message
	}
	return "wanted " + f.Wanted + ", found " + f.Found
}

// Failf makes a Failure from a message.
func Failf(format string, args ...any) *Failure {
	return &Failure{Message: fmt.Sprintf(format, args...)}
}

// Mismatch makes a Failure from what was wanted and what was found.
func Mismatch(wanted, found string) *Failure { return &Failure{Wanted: wanted, Found: found} }

// Quoting notes, by their Seqs, the journal's entries whose messages are in the failure's.
func (f *Failure) Quoting(seqs ...int) *Failure {
	f.Quotes = append(f.Quotes, seqs...)
	return f
}

// Unjudged says that the flow cannot be judged, which is no fault of the page as far as is known.
type Unjudged struct {
	Message string
	Closest []string
	Quotes  []int // as in Failure
}

func (u *Unjudged) Error() string { return u.Message }

// Errorf makes an Unjudged.
func Errorf(format string, args ...any) *Unjudged {
	return &Unjudged{Message: fmt.Sprintf(format, args...)}
}

// Skip says that an assertion could not look at what it is about. The flow goes on, and cannot pass.
type Skip struct{ Reason string }

func (s *Skip) Error() string { return s.Reason }

// Skipf makes a Skip.
func Skipf(format string, args ...any) *Skip { return &Skip{Reason: fmt.Sprintf(format, args...)} }

// StatusOf gives the status of a step that returned err.
func StatusOf(err error) flows.Status {
	if err == nil {
		return flows.Passed
	}
	if _, ok := errors.AsType[*Unjudged](err); ok {
		return flows.Error
	}
	_, failed := errors.AsType[*Failure](err)
	if _, ok := errors.AsType[*Skip](err); ok && !failed {
		return flows.Skipped
	}
	return flows.Failed
}

// Waited words how long a step kept looking: " within 5s", or nothing after a single look.
func Waited(timeout time.Duration) string {
	if timeout <= 0 {
		return ""
	}
	return " within " + timeout.Round(time.Millisecond).String()
}

// Quote puts text in quotes for a message, cut to a readable length. Redact it
// first: a secret that is cut in two is no longer recognised.
func Quote(text string) string {
	const limit = 240
	runes := []rune(text)
	if len(runes) <= limit {
		return strconv.Quote(text)
	}
	return fmt.Sprintf("%s… (%d characters)", strconv.Quote(string(runes[:limit])), len(runes))
}
