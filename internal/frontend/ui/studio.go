package ui

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/verifyflow/verifyflow/internal/engine"
)

// What the studio may be busy with.
const (
	running   = "running"   // the steps of a draft
	batch     = "batch"     // several scenarios, as the command would
	replaying = "replaying" // a draft that is to be saved
)

// studio is all that the page shows. One goroutine, the worker, drives the browser.
type studio struct {
	life    context.Context
	engine  *engine.Engine
	scratch string // for the files of draft runs
	stage   stage
	past    archive

	changed, queued signal
	inSteps         atomic.Bool // the engine has the page, so the user is asked nothing
	answering       atomic.Bool // but for the dialogs of a step that carries out their choice
	reading         sync.Mutex  // keeps an older reading of the disk from replacing a newer one

	mu        sync.Mutex // guards the rest, and all drafts
	queue     []task
	interrupt context.CancelFunc // ends the worker's present task
	suite     *suite
	paths     []string
	drafts    map[string]*draft // by scenario
	created   []*draft          // those that are in no file yet
	open      *draft
	serial    int // numbers steps and new scenarios

	// Only the worker sets live, so it may read that without the lock.
	live     *session
	workedAt time.Time // at anything but following the pointer; the worker's alone
	activity string
	pausing  bool
	notice   string
	summary  string // of the last batch
	report   string // and its file
	appDown  bool
	question *question
	tried    *step // at the prompt, and not yet part of the draft
	saving   *saving
	typed    typed
	secrets  map[string]bool // those that only this process has, and whether a file uses them
}

type task struct {
	command
	handler
}

func newStudio(life context.Context, e *engine.Engine, paths []string, scratch string) *studio {
	if len(paths) == 0 {
		paths = e.Config.Features
	}
	s := &studio{life: life, engine: e, scratch: scratch, paths: paths, drafts: map[string]*draft{}, secrets: map[string]bool{}, interrupt: func() {}}
	s.readDisk()
	return s
}

// change runs fn under the lock, and has the page shown the outcome.
func (s *studio) change(fn func()) {
	s.read(fn)
	s.changed.fire()
}

func (s *studio) read(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
}

// glance is how often the worker looks at an idle page.
const glance = 200 * time.Millisecond

func (s *studio) work() {
	defer s.closeSession()
	if err := s.engine.Ready(s.life); err != nil {
		s.complain(s.life, err)
	}
	for s.life.Err() == nil {
		queued := s.queued.next()
		if s.workOnce(false) {
			continue
		}
		select {
		case <-queued:
		case <-s.life.Done():
		case <-time.After(time.Until(s.workedAt.Add(glance))):
			s.workOnce(true)
		}
	}
}

// workOnce carries out the next task, and says whether there was one. With none, it may look at the page.
func (s *studio) workOnce(look bool) (worked bool) {
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	var next task
	s.read(func() {
		if s.interrupt, worked = cancel, len(s.queue) > 0; worked {
			next, s.queue = s.queue[0], s.queue[1:]
		}
	})
	if worked {
		if next.when < byHand {
			s.finishTyping()
			s.change(func() { s.notice = "" })
		}
		s.complain(ctx, next.run(s, ctx, next.command))
	}
	if look || worked && next.when < byHand {
		s.complain(ctx, s.lookAtPage(ctx))
	}
	if look || worked && next.when != latest {
		s.workedAt = time.Now()
	}
	return worked
}

func (s *studio) complain(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.change(func() { s.notice = s.engine.Redactor.String(err.Error()) })
	}
}

// busy shows an activity until the function that it gives is called.
func (s *studio) busy(activity string) (done func()) {
	s.inSteps.Store(true)
	s.change(func() { s.activity, s.pausing, s.question = activity, false, nil })
	return func() {
		s.inSteps.Store(false)
		s.change(func() { s.activity = "" })
	}
}

var errNoScenario = errors.New("choose a scenario first, or record a new one")

func (s *studio) openDraft() (d *draft, err error) {
	if s.read(func() { d = s.open }); d == nil {
		err = errNoScenario
	}
	return d, err
}

func (s *studio) dismiss(context.Context, command) error {
	s.notice, s.tried, s.saving = "", nil, nil
	if s.question != nil && s.question.answer == nil {
		s.question = nil
	}
	return nil
}

// watchApp tells when nothing listens at the app's address. Behind a proxy or a remote browser, that cannot be known from here.
func (s *studio) watchApp() {
	c := s.engine.Config
	app, err := url.Parse(c.URL)
	if err != nil || app.Host == "" || len(c.BrowserEndpoints) > 0 {
		return
	}
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: app}); proxy != nil {
		return
	}
	port := app.Port()
	if port == "" {
		port = app.Scheme
	}
	s.every(time.Second, func() {
		conn, err := (&net.Dialer{Timeout: 5 * time.Second}).DialContext(s.life, "tcp", net.JoinHostPort(app.Hostname(), port))
		if err == nil {
			conn.Close()
		}
		s.change(func() { s.appDown = err != nil })
	})
}

func (s *studio) every(period time.Duration, do func()) {
	for s.life.Err() == nil {
		do()
		select {
		case <-time.After(period):
		case <-s.life.Done():
		}
	}
}
