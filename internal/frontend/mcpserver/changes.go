package mcpserver

import (
	"context"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/diagnose"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/match/aria"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
)

// The bounds on what a reply says has changed.
const (
	changesBytes  = 1000
	changeBytes   = 160 // for one text
	freshControls = 20
)

// changes is how a user's page differs from when a reply last told of it.
type changes struct {
	URL      string   `json:"url,omitempty"`
	Notices  []string `json:"notices,omitempty"` // what the browser or the page said of the last action
	Came     []string `json:"came,omitempty"`
	Controls []string `json:"controls,omitempty"` // new ones, as targets
	States   []string `json:"states,omitempty"`
	Went     []string `json:"went,omitempty"`
	Focus    string   `json:"focus,omitempty"`
	Omitted  int      `json:"omitted,omitempty"`
}

// sight is a page as a reply last told of it.
type sight struct {
	locate.View
	url  string
	tabs int
}

// look notes how the current user's page is now, and gives that with how it was.
func (s *session) look(ctx context.Context, controls int) (then, now sight, err error) {
	w := s.x.State.Window
	then = s.sights[w]
	// A call that overruns costs the session its page, so a very large one gets the longer limit.
	ctx = timeout.With(ctx, max(s.engine.Config.StepTimeout, s.engine.Config.NavigationTimeout))
	if now.View, err = w.Locate.View(ctx, then.View, controls); err == nil {
		now.url, now.tabs = w.Tabs.URL(), w.Tabs.Count()
		s.sights[w] = now
	}
	return then, now, err
}

// changesBy says what has changed, once nodes have run. It is nil if the page cannot be read.
func (s *session) changesBy(ctx context.Context, nodes []graph.Node, results []flows.StepResult) *changes {
	if !s.x.State.Window.Diagnose.CanAsk(ctx) || s.x.State.Err() != nil {
		return nil
	}
	then, now, err := s.look(ctx, freshControls)
	if err != nil {
		return nil
	}
	mask := s.x.State.Redactor.String
	diff := aria.Diff(then.Nodes, now.Nodes, mask)
	found := &changes{Notices: s.notices(ctx, nodes, results), States: diff.States, Went: diff.Went, Omitted: now.More}
	if now.url != then.url {
		found.URL = clip(mask(now.url), changeBytes)
	}
	if w := s.x.State.Window; now.tabs > max(then.tabs, 1) && w.Tabs.Position() < now.tabs {
		found.Notices = append(found.Notices, "a browser tab has opened; to go on there: I switch to the new browser tab")
	}
	if pageOf(now.url) != pageOf(then.url) { // all of a page that was left has gone
		found.Went, found.States = nil, nil
	}
	for _, target := range now.Fresh {
		found.Controls = append(found.Controls, target.String())
	}
	found.Came = slices.DeleteFunc(diff.Came, func(text string) bool {
		text = strings.TrimPrefix(text, "alert: ")
		return slices.ContainsFunc(found.Notices, func(told string) bool { return strings.Contains(told, `"`+text+`"`) }) ||
			slices.ContainsFunc(now.Fresh, func(t flows.Target) bool { return t.Name+t.Label+t.Text == text })
	})
	slices.SortStableFunc(found.Came, func(a, b string) int { return count(isUrgent(b)) - count(isUrgent(a)) })
	// That the focus is on what was just clicked or filled is no news.
	if now.Focus != nil && (then.Focus == nil || then.Focus.String() != now.Focus.String()) && !isLastTarget(*now.Focus, nodes) {
		found.Focus = clip(now.Focus.String(), changeBytes)
	}
	found.trim()
	return found
}

func pageOf(url string) string { return url[:strings.IndexAny(url+"?", "?#")] }

func isUrgent(text string) bool {
	return strings.HasPrefix(text, "alert") || strings.HasPrefix(text, `dialog "`)
}

func isLastTarget(focus flows.Target, nodes []graph.Node) bool {
	name := func(t flows.Target) string {
		return strings.ToLower(strings.TrimRight(t.Name+t.Label+t.Text+t.Placeholder, " :*"))
	}
	for _, node := range slices.Backward(nodes) {
		if target := node.Step.Target; node.Kind == stepdef.Action {
			return target != nil && (target.String() == focus.String() || name(focus) != "" && name(*target) == name(focus))
		}
	}
	return false
}

// notices gives what would explain a failure after the last action, unless a step has failed and says so itself.
func (s *session) notices(ctx context.Context, nodes []graph.Node, results []flows.StepResult) (told []string) {
	var scope diagnose.Scope
	for _, node := range nodes {
		if scope.Steps = append(scope.Steps, node.ID); node.Kind == stepdef.Action {
			scope.LastAction = node.ID
		}
	}
	if scope.LastAction == "" || slices.ContainsFunc(results, func(r flows.StepResult) bool { return len(r.Causes) > 0 }) {
		return nil
	}
	for _, cause := range s.x.State.Window.Diagnose.Causes(s.patient(ctx), scope) {
		told = append(told, s.x.State.Redactor.String(cause.Message))
	}
	return told
}

// trim keeps within the budget. The lists take turns, so that a long one crowds out no other.
func (c *changes) trim() {
	lists := []*[]string{&c.Notices, &c.Came, &c.Controls, &c.States, &c.Went}
	const names = 90 // of the fields
	room, kept := changesBytes-names-len(c.URL)-len(c.Focus), make([]int, len(lists))
	for turn, grew := 0, true; grew; turn++ {
		grew = false
		for i, list := range lists {
			if kept[i] != turn || turn == len(*list) {
				continue
			}
			if list != &c.Controls { // a target that is cut matches nothing
				(*list)[turn] = clip((*list)[turn], changeBytes)
			}
			if size := len((*list)[turn]) + strings.Count((*list)[turn], `"`) + len(`"",`); size <= room {
				room, kept[i], grew = room-size, turn+1, true
			}
		}
	}
	for i, list := range lists {
		c.Omitted, *list = c.Omitted+len(*list)-kept[i], (*list)[:kept[i]]
	}
}
