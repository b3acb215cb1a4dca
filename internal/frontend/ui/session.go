package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/syntax/diag"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// session is a draft's page, which stays alive between its steps. It is the worker's.
type session struct {
	draft    *draft
	run      *engine.Run
	x        *engine.Execution
	observer *observer
	given    int // how many steps and gestures it has had
	tabs     int
	watched  map[driver.Page]bool
	hand

	// The studio's lock guards these.
	recording bool
	proposals []string
}

func (l *session) window() *browser.Window { return l.x.State.Window }

// byHandTime gives the time for a call that a browser dialog may hold up until the user answers it.
func byHandTime(ctx context.Context) context.Context { return timeout.With(ctx, 24*time.Hour) }

// draftRun makes a run of one job that counts for nothing, and is stored nowhere.
func (s *studio) draftRun(job engine.Job, o *observer) *engine.Run {
	out, _ := os.MkdirTemp(s.scratch, "") // without it, the folder below is made or reported when needed
	return s.engine.NewRun(engine.RunOptions{
		Kind: engine.Draft, Name: job.Name, Out: filepath.Join(cmp.Or(out, s.scratch), "run"), NoApp: true, Trial: true,
		Observe: func(x *engine.Execution, _ *browser.Options) engine.Observer {
			if x.Job.Flow != job.Flow { // a setup
				return unrecorded{}
			}
			o.x = x
			return o
		},
	})
}

func endDraftRun(run *engine.Run) {
	_, _ = run.End() // nobody reads its reports
	_ = os.RemoveAll(filepath.Dir(run.Dir()))
}

// jobOf compiles a draft's flow. The job comes even beside an error, with the steps that could be bound.
func (s *studio) jobOf(flow flows.Flow) (engine.Job, error) {
	var library engine.Library
	s.read(func() { library = s.suite.library })
	flow.Skip = false
	plan, err := library.Compile(flow)
	if len(plan.Flows) == 0 {
		return engine.Job{}, cmp.Or(err, errors.New("the scenario defines a step, and does not run by itself"))
	}
	return engine.Job{Flow: plan.Flows[0], Vocabulary: plan.Vocabulary, Browser: s.engine.Config.Browser, Suite: flow.Source.File, Name: flow.Name}, err
}

// openSession gives a draft a clean browser context, in place of any other draft's.
func (s *studio) openSession(ctx context.Context, d *draft) error {
	s.closeSession()
	var flow flows.Flow
	s.change(func() {
		d.forgetOutcomes()
		d.next, flow, s.tried = 0, d.flow, nil
	})
	job, err := s.jobOf(flow)
	if job.Flow == nil { // else a step's fault shows when it is reached, where it can be mended
		return err
	}
	l := &session{draft: d, tabs: 1, watched: map[driver.Page]bool{}}
	l.observer = &observer{Observer: unrecorded{}, studio: s, film: s.stage.newFilm(d), steps: map[string]*step{}}
	l.run = s.draftRun(job, l.observer)
	if l.x, err = l.run.OpenSession(ctx, job); err != nil {
		endDraftRun(l.run)
		return err
	}
	s.change(func() { s.live = l })
	return nil
}

// afterLimit is how long a session's end waits for the project's After hook.
const afterLimit = 10 * time.Second

func (s *studio) closeSession() {
	l := s.live
	if l == nil {
		return
	}
	s.finishTyping()
	s.change(func() { s.live, s.question, s.tried = nil, nil, nil })
	if s.engine.Config.After != nil {
		ctx, cancel := context.WithTimeout(context.Background(), afterLimit)
		defer cancel()
		l.x.Finish(ctx)
	}
	l.x.Close()
	endDraftRun(l.run)
}

func (s *studio) stop(context.Context, command) error {
	s.closeSession()
	return nil
}

// compile binds one step for the session, or for none.
func (s *studio) compile(written flows.Step, number int) (*engine.Plan, error) {
	var library engine.Library
	s.read(func() { library = s.suite.library })
	plan, err := library.CompileWith(graph.Compiler{FirstStep: number, OpenVariables: true}, flows.Flow{Name: "draft", Steps: []flows.Step{written}})
	return plan, withoutPosition(err)
}

// withoutPosition words the fault of a step that is shown beside it.
func withoutPosition(err error) error {
	if problems, _ := errors.AsType[diag.List](err); len(problems) > 0 {
		return errors.New(problems[0].Message)
	}
	return err
}

// perform runs a step on the live page, and says whether it passed.
func (s *studio) perform(ctx context.Context, st *step) bool {
	l := s.live
	var written flows.Step
	s.change(func() { written, st.outcome, l.proposals = st.parsed, outcome{Status: underWay}, nil })
	l.given++
	plan, err := s.compile(written, l.given)
	if err == nil {
		job := l.x.Job
		job.Flow = &graph.Flow{Nodes: plan.Flows[0].Nodes}
		if !l.window().Tabs.HasPage() { // with one, the step itself says what it lacks
			err = withoutPosition(s.engine.Preflight([]engine.Job{job}))
		}
	}
	if err != nil {
		s.change(func() { st.outcome = outcome{Status: flows.Error, Message: err.Error()} })
		return false
	}
	nodes := plan.Flows[0].Nodes
	for _, node := range nodes {
		l.observer.steps[node.ID] = st
	}
	l.x.State.Vocabulary = plan.Vocabulary
	ctx, cancel := l.x.WithTimeLimit(ctx)
	defer cancel()
	results := l.x.Steps(ctx, nodes)
	l.tabs = l.window().Tabs.Count()
	s.conceal(st, l.x.State.Redactor, fieldOf(plan)) // only the page knows that a field takes a password
	passed := false
	s.change(func() {
		if i := verdict.FirstBad(results); i >= 0 && !st.outcome.isBad() { // a hook's
			st.outcome = outcomeOf(results[i], l.x.State.Redactor.String)
		} else if st.outcome.Status == underWay {
			st.outcome.Status = flows.Skipped
		}
		passed = st.outcome.Status == flows.Passed
	})
	return passed
}

// advance runs the live draft's steps until one does not pass or has a breakpoint, or for count steps if that is not negative.
func (s *studio) advance(ctx context.Context, count int, fresh bool) {
	d := s.live.draft
	for ran := 0; ctx.Err() == nil; ran++ {
		var st *step
		ended := false
		s.read(func() {
			if ended = d.next == len(d.steps); !ended && ran != count && !s.pausing && (!d.steps[d.next].breakpoint || ran == 0 && !fresh) {
				st = d.steps[d.next]
			}
		})
		if st == nil {
			if ended {
				s.judge(ctx)
			}
			return
		}
		passed := s.perform(ctx, st)
		s.change(func() {
			if d.verdict = (verdictView{}); passed {
				d.next = min(d.next+1, len(d.steps))
			} else if ctx.Err() == nil {
				d.verdict.Status = st.outcome.Status
			} else {
				st.outcome = outcome{}
			}
		})
		if !passed {
			return
		}
	}
}

// judge says what the steps and the page checks come to, and leaves the page alive.
func (s *studio) judge(ctx context.Context) {
	l := s.live
	if !l.window().Tabs.HasPage() {
		return
	}
	var results []flows.StepResult
	isNew := false
	s.read(func() {
		for _, st := range l.draft.steps {
			results = append(results, flows.StepResult{Text: st.Text, Status: cmp.Or(st.outcome.Status, flows.Skipped), Message: st.outcome.Message})
		}
		isNew = l.draft.isNew
	})
	results = l.x.Rest(ctx, results)
	var checks []flows.CheckResult
	for _, check := range l.x.State.Checks.Finish(timeout.With(ctx, s.engine.Config.StepTimeout)) {
		checks = append(checks, check.CheckResult)
	}
	status, why := verdict.OfFlow(results, checks)
	if unverified := l.x.State.Unverified(); status == flows.Passed && unverified != "" && l.x.Job.Flow.Setup == "" {
		if status, why = flows.Incomplete, unverified; isNew { // it is still being written
			return
		}
	}
	if ctx.Err() == nil {
		s.change(func() { l.draft.verdict = verdictView{status, l.x.State.Redactor.String(why)} })
	}
}

// runDraft runs the open scenario from a clean start.
func (s *studio) runDraft(ctx context.Context, _ command) error {
	d, err := s.openDraft()
	if err != nil {
		return err
	}
	defer s.busy(running)()
	if err := s.openSession(ctx, d); err != nil {
		return err
	}
	s.advance(ctx, -1, true)
	return nil
}

// needSession gives the open draft a live page, by running it if it has none.
func (s *studio) needSession(ctx context.Context) error {
	d, err := s.openDraft()
	if err == nil && (s.live == nil || s.live.draft != d) {
		err = s.runDraft(ctx, command{})
	}
	return cmp.Or(err, ctx.Err())
}

func (s *studio) goOn(ctx context.Context, count int) error {
	if s.live == nil {
		return errors.New("the page has closed; run the scenario again")
	}
	defer s.busy(running)()
	s.advance(ctx, count, false)
	return nil
}

func (s *studio) resume(ctx context.Context, _ command) error   { return s.goOn(ctx, -1) }
func (s *studio) stepOnce(ctx context.Context, _ command) error { return s.goOn(ctx, 1) }

func (s *studio) skip(ctx context.Context, _ command) error {
	s.change(func() {
		if l := s.live; l != nil && l.draft.next < len(l.draft.steps) {
			l.draft.steps[l.draft.next].outcome.Status, l.draft.verdict = flows.Skipped, verdictView{}
			l.draft.next++
		}
	})
	return s.goOn(ctx, 0)
}

func (s *studio) pause(context.Context, command) error {
	s.pausing = true
	return nil
}

// lookAtPage keeps up with a page that no step is driving.
func (s *studio) lookAtPage(ctx context.Context) error {
	l := s.live
	if l == nil {
		return nil
	}
	w, ctx := l.window(), byHandTime(ctx)
	if err := w.Err(); err != nil {
		s.closeSession()
		return fmt.Errorf("the page is lost, but your steps are kept. Run or Record starts the browser again.\n(%w)", err)
	}
	if !w.Tabs.HasPage() {
		return nil
	}
	if s.stage.swap(nil, l.observer.film) && l.observer.film.follow(ctx, w) {
		s.changed.fire()
	}
	if tab, err := w.Tabs.Current(ctx); err == nil && !l.watched[tab.Page] {
		l.watched[tab.Page] = true
		w.Console.Ask(s.askAboutDialog(l, w))
		tab.OnFileChooser(s.askForFiles(l))
	}
	l.observer.hearServer()
	isRecording := false
	if s.read(func() { isRecording = l.recording }); isRecording {
		_ = w.Locate.WatchHand(ctx) // it is between two pages
	}
	opened := w.Tabs.Count() > l.tabs
	if l.tabs = w.Tabs.Count(); opened {
		return s.act(ctx, flows.Step{Action: "switch_tab"})
	}
	s.propose(ctx)
	return nil
}
