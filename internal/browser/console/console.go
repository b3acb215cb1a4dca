// Package console records what a page says beside its requests: console lines,
// uncaught errors, browser dialogs and downloads. It ends a flow that floods the driver with them.
package console

import (
	"fmt"
	"strings"
	"sync"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/clipboard"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/netpolicy"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
)

// Recorder feeds one window's journal.
type Recorder struct {
	tabs *tabs.Set

	mu       sync.Mutex // events change the rest
	answers  []Answer
	ask      func(driver.Dialog) (Answer, bool)
	consoles floodGate
	dialogs  floodGate
}

// New records from the set's first context on.
func New(set *tabs.Set) *Recorder {
	r := &Recorder{tabs: set}
	set.Hook(tabs.Hooks{
		Open: func(c *driver.Context) error {
			c.OnMessage(r.onMessage)
			c.OnDialog(r.onDialog)
			c.OnDownload(r.onDownload)
			return nil
		},
		Tab: func(tabs.Tab) {
			if set.Count() > maxTabs {
				set.Abort(errTabFlood)
			}
		},
		Stuck: r.whyStuck,
	})
	return r
}

func (r *Recorder) record(page driver.Page, e flows.Evidence, handle any) {
	text := r.tabs.Text
	e.Message, e.Detail, e.URL = text.Clip(e.Message), text.Clip(e.Detail), text.Clip(e.URL)
	r.tabs.Journal.Add(journal.Entry{Evidence: e, PageURL: page.URL(), Handle: handle})
}

func (r *Recorder) onMessage(m driver.Message) {
	if m.Text == tabsNotice {
		r.tabs.Abort(errTabFlood)
	}
	what := "console messages"
	if m.Thrown {
		what = "errors"
	}
	if r.consoleFlooded(what, m.Text == floodNotice) || strings.HasPrefix(m.Text, clipboard.Notice) {
		return
	}
	e := flows.Evidence{Kind: flows.EvidenceConsole, Level: m.Level, Message: m.Text, Detail: m.Stack, URL: m.URL, Unparsed: m.Unparsed}
	if m.Line > 0 {
		e.Message += fmt.Sprintf(" (%s:%d)", r.tabs.Text.URL(m.URL), m.Line)
	}
	switch m.Severity {
	case driver.Logged:
		e.Kind = flows.EvidenceConsoleError
	case driver.Uncaught:
		e.Kind, e.Message = flows.EvidencePageError, "uncaught "+e.Message
	case driver.LocalURL:
		e = flows.Evidence{Kind: flows.EvidenceBlocked, URL: m.Text, Message: netpolicy.BlockedScheme("not " + m.Text).Error()}
	}
	r.record(m.Page, e, nil)
}
