package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/mxschmitt/playwright-go"
)

// Tape is Playwright's own recordings of a window: its trace and its HAR. What
// it writes is not redacted, and so stays in a private folder until Discard.
// Set its fields, and have Options.OnOpen call Start.
type Tape struct {
	Trace, HAR bool
	Title      string

	mu        sync.Mutex // Start runs on a goroutine of the window's
	dir       string
	discarded bool
	reel      *reel
	reels     int
	group     string // the step under way
}

// reel records one browser context.
type reel struct {
	tracing playwright.Tracing
	files   Recorded
}

// Recorded names a tape's files; "" for one that was not written.
type Recorded struct{ Trace, HAR string }

// Start begins to record a new browser context.
func (t *Tape) Start(browserContext playwright.BrowserContext) error {
	r, group, err := t.newReel(browserContext.Tracing())
	if err == nil && t.HAR {
		err = r.tracing.StartHar(r.files.HAR)
	}
	if err == nil && t.Trace {
		// Playwright's film strip is left out: nothing could mask a secret in it.
		err = r.tracing.Start(playwright.TracingStartOptions{Title: &t.Title, Snapshots: new(true), Screenshots: new(false)})
	}
	if err == nil && t.Trace && group != "" {
		err = r.tracing.Group(group)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reel = nil; err == nil {
		t.reel = r
	}
	return err
}

func (t *Tape) newReel(tracing playwright.Tracing) (r *reel, group string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.discarded {
		return nil, "", errors.New("the flow has ended")
	}
	if t.dir == "" {
		if t.dir, err = os.MkdirTemp("", "verifyflow-tape-"); err != nil {
			return nil, "", err
		}
	}
	t.reels++
	stem := filepath.Join(t.dir, fmt.Sprint(t.reels))
	return &reel{tracing, Recorded{Trace: stem + ".zip", HAR: stem + ".har"}}, t.group, nil
}

// Group puts what follows under a title in the trace, or with "" under none.
func (t *Tape) Group(ctx context.Context, title string) {
	t.mu.Lock()
	r, open := t.reel, t.group != ""
	t.group = title
	t.mu.Unlock()
	if r == nil || !t.Trace {
		return
	}
	// A browser that has gone is for the step to report.
	_, _ = await(ctx, func() (_ struct{}, err error) {
		if open {
			err = r.tracing.GroupEnd()
		}
		if err == nil && title != "" {
			err = r.tracing.Group(title)
		}
		return struct{}{}, err
	})
}

// Stop ends the present context's recordings. The trace is written only if it is wanted.
func (t *Tape) Stop(ctx context.Context, wantTrace bool) (Recorded, error) {
	t.mu.Lock()
	r := t.reel
	t.reel = nil
	t.mu.Unlock()
	if r == nil {
		return Recorded{}, nil
	}
	written, err := await(ctx, func() (written Recorded, err error) {
		if t.HAR {
			if err := r.tracing.StopHar(); err != nil {
				return written, err
			}
			written.HAR = r.files.HAR
		}
		if t.Trace && wantTrace {
			if err := r.tracing.Stop(r.files.Trace); err != nil {
				return written, err
			}
			written.Trace = r.files.Trace
		}
		return written, nil
	})
	if err != nil {
		err = errors.New(Reason(err))
	}
	return written, err
}

// Discard deletes what the tape wrote. It is safe from any goroutine, and more than once.
func (t *Tape) Discard() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.discarded = true; t.dir != "" {
		_ = os.RemoveAll(t.dir) // it is the system's temporary folder
	}
}
