package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/engine/config"
)

// Server runs tools on one engine. It is safe for concurrent use.
type Server struct {
	engine *engine.Engine
	root   string // the project's folder, with links resolved
	// packageDir is the folder of the test that serves, or "".
	packageDir string
	log        io.Writer
	records    *records

	turns    chan struct{} // holds a token for each queued tool that is running
	waiting  atomic.Int32
	sessions sessionTable
	memory   memory

	life    context.Context
	stop    context.CancelCauseFunc
	running sync.RWMutex // read-locked by each call
}

// New makes a server from a resolved Config, and starts the browser in the
// background. Agents can read and write files below root. The caller must Close it.
func New(c config.Config, root string, log io.Writer) (*Server, error) {
	// What selects or redirects an operator's own runs has no bearing on an agent's.
	config.SelectAll(&c)
	c.Out, c.FailFast, c.Repeat = "", false, 1
	c.RunTimeout = min(c.RunTimeout, c.MaxRunTimeout)
	var err error
	if c.DataDir, err = filepath.Abs(c.DataDir); err != nil {
		return nil, err
	}
	s := &Server{log: log, records: &records{path: c.DataDir}, turns: make(chan struct{}, c.MaxRuns)}
	if s.root, err = resolve(root); err != nil {
		return nil, err
	}
	if s.engine, err = engine.New(c, engine.Options{Untrusted: true, AppOutput: log}); err != nil {
		return nil, err
	}
	s.life, s.stop = context.WithCancelCause(context.Background())
	go func() { _ = s.engine.Warm(s.life) }() // the first flow reports a fault
	return s, nil
}

// Close cancels the calls under way, ends the sessions with that reason, and
// stops the app. It gives up on what has not ended when its patience runs out.
func (s *Server) Close(reason string, patience time.Duration) {
	s.stop(errors.New(reason))
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.running.Lock()
		defer s.running.Unlock()
		s.endSessions(reason, patience*3/4)
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
	if err := errors.Join(s.engine.Close(), s.records.close()); err != nil {
		fmt.Fprintln(s.log, s.engine.Redactor.String(err.Error()))
	}
}

// ExitPatience is the patience with which a server that is told to end keeps within five seconds.
const ExitPatience = 2 * time.Second
