package browser

import (
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/internal/verdict"
)

// A flood stalls the driver for every flow, so the flow that causes one is ended.
// The limits are on bursts and not on rates, since a busy machine is slow to deliver a flood.
const (
	maxConsole = 5000
	consoleGap = 100 * time.Millisecond
	// A page that logs fewer lines than this in each consoleGap may go on for ever.
	consoleTrickle = 30

	maxDialogs = 50 // for one action
	dialogGap  = 2 * time.Second

	maxTabs = 20
)

// floodGate counts the events of a burst.
type floodGate struct {
	last   time.Time
	count  int
	action int // where the journal's window stood
}

// page/2_flood.js logs one of these as it begins to hold a flood back.
const (
	floodNotice = "__verifyflow: console flood"
	tabsNotice  = "__verifyflow: tab flood"
)

var errTabFlood = verdict.Errorf("the page was closed for a flood of browser tabs: more than %d at once", maxTabs)

func (w *Window) consoleFlooded(what string, noticed bool) bool {
	w.mu.Lock()
	gate := &w.consoles
	if gaps := time.Since(gate.last) / consoleGap; gaps > 0 {
		gate.last, gate.count = time.Now(), max(gate.count-int(min(gaps, maxConsole))*consoleTrickle, 0)
	}
	if action := w.Journal().Window(); action != gate.action {
		gate.action, gate.count = action, 0
	}
	gate.count++
	over := noticed || gate.count > maxConsole
	w.mu.Unlock()
	if over {
		w.end(verdict.Errorf("the page was closed for a flood of %s: more than %d in one burst", what, maxConsole))
	}
	return over
}

func (w *Window) dialogsFlooded() bool {
	w.mu.Lock()
	gate := &w.dialogs
	if action := w.Journal().Window(); action != gate.action || time.Since(gate.last) > dialogGap {
		*gate = floodGate{action: action}
	}
	gate.last = time.Now()
	gate.count++
	count := gate.count
	w.mu.Unlock()
	if count > maxDialogs {
		w.end(dialogStorm(count))
	}
	return count > maxDialogs
}

func (w *Window) limitTabs(playwright.Page) {
	if w.TabCount() > maxTabs {
		w.end(errTabFlood)
	}
}

func dialogStorm(count int) error {
	return verdict.Errorf("the page was closed for a flood of browser dialogs: %d in a row", count)
}

// whyStuck words a page that has not answered for a while, which a flood that is still arriving may explain.
func (w *Window) whyStuck(silent time.Duration) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.dialogs.count > 2 && time.Since(w.dialogs.last) < dialogGap:
		return dialogStorm(w.dialogs.count)
	case w.consoles.count > maxConsole/50 && time.Since(w.consoles.last) < grace:
		return verdict.Errorf("the page stopped responding for %s in a flood of console messages", silent.Round(time.Second))
	}
	return verdict.Errorf("the page stopped responding for %s: a script is probably stuck in a loop", silent.Round(time.Second))
}
