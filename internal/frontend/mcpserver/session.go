package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/step/graph"
)

// session is an execution that an agent feeds a few steps at a time.
type session struct {
	id     string
	opened time.Time
	engine *engine.Engine
	run    *engine.Run
	job    engine.Job
	brief  bool

	// busy holds a token while a call has the session, and guards the next block.
	busy     chan struct{}
	x        *engine.Execution
	nodes    []graph.Node
	results  []flows.StepResult // not redacted
	written  int                // how many steps it was given, before expansion
	reported map[int]bool       // the journal's faults that a reply has told
	cleared  map[string]int     // by kind of diagnostics, the last Seq that is no longer listed
	sights   map[*browser.Window]sight
	toldPage *flows.PageInfo // by a brief session
	toldLost map[string]bool // likewise, the messages of assets that did not load
	idle     *time.Timer
	heard    func(flows.StepResult) // by the call that has it
	ended    bool

	// The table's lock guards these.
	profile string
	url     string
	used    time.Time
}

// sessionTable holds the open sessions, and remembers how the last ones ended.
type sessionTable struct {
	mu    sync.Mutex
	open  map[string]*session
	ended []ending
}

type ending struct{ id, reason string }

const rememberedEndings = 200

// sessionID shares the random end of the run's id, so that any process can find a session's record.
func sessionID(runID string) string { return "s" + runID[strings.LastIndex(runID, "-"):] }

// add takes a place for a session that is still opening.
func (t *sessionTable) add(s *session, limit int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.open) >= limit {
		return fmt.Errorf("%d sessions are open, which is the limit; close one with close_session: %s", len(t.open), strings.Join(slices.Sorted(maps.Keys(t.open)), ", "))
	}
	if t.open == nil {
		t.open = map[string]*session{}
	}
	t.open[s.id] = s
	return nil
}

func (t *sessionTable) remove(id, reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.open, id)
	t.ended = append(t.ended[max(len(t.ended)-rememberedEndings, 0):], ending{id, reason})
}

// find gives an open session, or else why it ended if that is known.
func (t *sessionTable) find(id string) (*session, string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.ended, func(e ending) bool { return e.id == id }); i >= 0 {
		return nil, t.ended[i].reason
	}
	return t.open[id], ""
}

// each visits the open sessions, oldest first, under the table's lock.
func (t *sessionTable) each(visit func(*session)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range slices.SortedFunc(maps.Values(t.open), func(a, b *session) int { return a.opened.Compare(b.opened) }) {
		visit(s)
	}
}

func (t *sessionTable) profileOf(s *session) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return s.profile
}

// errSessionGone is in the error for a session that is not open.
var errSessionGone = errors.New("open a new one with open_url")

// withSession gives use a session to itself, under the hard limit.
func (c *call) withSession(ctx context.Context, id string, use func(context.Context, *session) (any, error)) (any, error) {
	s, _ := c.sessions.find(id)
	if s == nil {
		return nil, c.sessionGone(id)
	}
	c.sessionID = id
	select {
	case s.busy <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	defer c.release(s)
	if s.ended {
		return nil, c.sessionGone(id)
	}
	c.redactor, c.brief = s.x.State.Redactor, s.brief
	ctx, cancel := limited(ctx, s.engine.Config.RunTimeout)
	defer cancel()
	return use(ctx, s)
}

// release hands a session back. One whose page is lost is ended, so that it takes no place.
func (s *Server) release(held *session) {
	if held.ended {
		<-held.busy
		return
	}
	w := held.x.State.Window
	if err := held.x.State.Err(); err != nil && s.life.Err() == nil {
		s.endQuietly(held, held.x.State.Redactor.String(err.Error()), time.Minute)
		<-held.busy
		return
	}
	s.sessions.mu.Lock()
	held.url, held.used = clip(held.x.State.Redactor.String(w.Tabs.URL()), 300), time.Now()
	s.sessions.mu.Unlock()
	held.idle.Reset(s.engine.Config.SessionIdle)
	<-held.busy
}

func (c *call) sessionGone(id string) error {
	_, reason := c.sessions.find(id)
	reason = cmp.Or(reason, c.request.Ended)
	record := ""
	if runID := c.recordOf(id); runID != "" {
		record = "; its record is the run " + runID
	} else if reason == "" {
		return fmt.Errorf("session_id: there is no session %q; server_info lists the open ones, or %w", id, errSessionGone)
	}
	return fmt.Errorf("session_id: the session %s has ended: %s%s; %w", id, cmp.Or(reason, "it is no longer open here"), record, errSessionGone)
}

// recordOf finds the run of a session, or gives "".
func (s *Server) recordOf(id string) string {
	dir, err := s.records.dir()
	if err != nil {
		return ""
	}
	runs, _ := dir.Runs() // then there is none to name
	for _, run := range runs {
		if strings.Contains(run.ID, "-") && sessionID(run.ID) == id {
			return run.ID
		}
	}
	return ""
}

// expire ends a session that has been idle for too long.
func (s *Server) expire(idle *session) {
	s.running.RLock()
	defer s.running.RUnlock()
	idle.busy <- struct{}{}
	defer func() { <-idle.busy }()
	if limit := s.engine.Config.SessionIdle; !idle.ended && time.Since(idle.used) >= limit {
		s.endQuietly(idle, "it was idle for "+limit.String(), time.Minute)
	}
}

// endSessions ends them all, while no call is running.
func (s *Server) endSessions(reason string, patience time.Duration) {
	var ending sync.WaitGroup
	s.sessions.each(func(open *session) { ending.Go(func() { s.endQuietly(open, reason, patience) }) })
	ending.Wait()
}

func (s *Server) endQuietly(held *session, reason string, patience time.Duration) {
	ctx, cancel := limited(context.Background(), patience)
	defer cancel()
	held.run.Update(func(r *flows.Result) { r.Warnings = append(r.Warnings, "the session ended because "+reason) })
	s.end(ctx, held, reason, "")
}

// end stores a held session's profile and its record. Faults in that are among the result's warnings.
func (s *Server) end(ctx context.Context, held *session, reason, summary string) flows.Result {
	held.ended = true
	held.idle.Stop()
	defer s.sessions.remove(held.id, reason)
	defer held.x.Close()
	var warnings []string
	if name := s.sessions.profileOf(held); name != "" {
		if err := s.saveProfile(ctx, held, name); err != nil {
			warnings = append(warnings, "the profile was not saved: "+err.Error())
		}
	}
	s.memory.addFlow(held.run.ID, held.job.Name, held.graph())
	held.run.Add(held.job, held.x.Finish(ctx))
	held.x.Close()
	held.run.Update(func(r *flows.Result) {
		r.Summary, r.Warnings = held.x.State.Redactor.String(summary), append(r.Warnings, warnings...)
	})
	return endRun(held.run)
}

// endRun makes a warning of a fault in storing the run.
func endRun(run *engine.Run) flows.Result {
	result, err := run.End()
	if err != nil {
		result.Warnings = append(result.Warnings, "the run could not be stored: "+err.Error())
	}
	return result
}

func (s *Server) saveProfile(ctx context.Context, held *session, name string) error {
	data, err := held.x.Profile(held.patient(ctx))
	if err != nil {
		return err
	}
	dir, err := s.records.dir()
	if err != nil {
		return err
	}
	return dir.SaveProfile(name, data)
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// graph has all the steps that the session was given.
func (s *session) graph() *graph.Flow { return &graph.Flow{Flow: s.job.Flow.Flow, Nodes: s.nodes} }

func (s *session) patient(ctx context.Context) context.Context {
	return timeout.With(ctx, s.engine.Config.StepTimeout)
}

// page describes the current page, redacted, or is nil if there is none to describe.
func (s *session) page(ctx context.Context) *flows.PageInfo {
	if !s.x.State.Window.Tabs.HasPage() {
		return nil
	}
	info, _, _, err := s.x.State.Window.Info(s.patient(ctx), false)
	if err != nil {
		return nil
	}
	info.URL, info.Title = clip(s.x.State.Redactor.String(info.URL), 1000), clip(s.x.State.Redactor.String(info.Title), 300)
	info.User = s.x.State.Redactor.String(info.User)
	return &info
}
