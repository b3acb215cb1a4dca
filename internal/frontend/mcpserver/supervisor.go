package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/verifyflow/verifyflow/internal/frontend/testbin"
	"github.com/verifyflow/verifyflow/internal/sys/jsontree"
	"github.com/verifyflow/verifyflow/internal/sys/redact"
)

// Supervisor is a Backend that runs each call in a project's test binary, which it
// rebuilds and restarts as the sources change. It outlives compile errors and crashes.
type Supervisor struct {
	pkg      *testbin.Package
	flags    map[string]string
	log      io.Writer
	redactor *redact.Redactor
	folder   string // private, for binaries and sockets

	dataFiles testbin.DataFiles
	memory    memory // of the children that have ended

	life context.Context
	stop context.CancelFunc

	// refreshing is held while the child is checked or replaced, and guards pkg and the next block.
	refreshing sync.Mutex
	binary     testbin.Binary // the last that was built
	tried      string         // the inputs of the last build
	buildErr   error
	serial     int

	mu       sync.Mutex
	child    *child
	records  *records
	lastCall time.Time
	ended    sessionTable // only remembers
}

// NewSupervisor starts building a package in the background. flags are settings
// for it, by name. The caller must Close the supervisor.
func NewSupervisor(pkg *testbin.Package, flags map[string]string, log io.Writer) (*Supervisor, error) {
	folder, err := os.MkdirTemp("", "verifyflow-mcp-")
	if err != nil {
		return nil, err
	}
	s := &Supervisor{pkg: pkg, flags: flags, log: log, redactor: redact.FromEnvironment(os.Environ()), folder: folder, lastCall: time.Now()}
	// Until a child says where its data folder is.
	s.records = &records{path: cmp.Or(flags["data-dir"], os.Getenv("VERIFYFLOW_DATA_DIR"), filepath.Join(pkg.Root, ".verifyflow"))}
	s.life, s.stop = context.WithCancel(context.Background())
	go s.watch()
	return s, nil
}

// Close ends the child, which ends its sessions with that reason.
func (s *Supervisor) Close(reason string, patience time.Duration) {
	s.stop()
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	if c := s.detach(reason); c != nil {
		c.stop(reason, patience, nil)
	}
	if err := errors.Join(s.currentRecords().close(), os.RemoveAll(s.folder)); err != nil {
		fmt.Fprintln(s.log, err)
	}
}

// Call runs a tool in the child. The child audits what it answers, and the supervisor the rest.
func (s *Supervisor) Call(ctx context.Context, request Request, progress func(string)) Response {
	if a, asked := diffAsked(request); asked {
		return s.proveDiff(ctx, request, a, progress)
	}
	for {
		if response := s.call(ctx, request, progress); response.Outcome != outcomeOutdated {
			return response
		}
	}
}

func (s *Supervisor) call(ctx context.Context, request Request, progress func(string)) Response {
	began := time.Now()
	t := toolNamed(request.Tool)
	fresh := t != nil && t.Rebuilds
	if fresh {
		s.noticeEdits(request)
	}
	c, err := s.acquire(ctx, fresh, progress)
	response := Response{Outcome: outcomeRefused}
	if err == nil {
		if fresh {
			defer s.acceptWrites(c)
		}
		if response, err = s.forward(ctx, c, request, progress); err == nil {
			return response
		}
	}
	if ctx.Err() != nil {
		response.Outcome = outcomeCancelled
	}
	response.Text = clip(s.redactor.String(err.Error()), errorBudget)
	if err := s.currentRecords().audit(ctx, request, response, began, s.redactor, nil); err != nil {
		fmt.Fprintln(s.log, "cannot write the audit log:", err)
	}
	return response
}

func (s *Supervisor) forward(ctx context.Context, c *child, request Request, progress func(string)) (Response, error) {
	if arguments, err := jsontree.Parse(string(request.Arguments)); err == nil {
		_, request.Ended = s.ended.find(sessionNamed(arguments))
	}
	if request.Tool == saveFlowTool.Name {
		request.Earlier = s.memory.recall()
	}
	last, err := c.call(ctx, request, progress)
	s.mu.Lock()
	if c.busy--; err == nil {
		c.sessions = last.Sessions
	}
	s.mu.Unlock()
	c.calls.Done()
	switch {
	case err == nil:
		return *last.Response, nil
	case ctx.Err() != nil:
		return Response{Outcome: outcomeCancelled, Text: "the call was cancelled"}, nil
	}
	c.process.Stop()
	return Response{Outcome: outcomeCrashed}, fmt.Errorf("the project's process ended during the call, so there is no verdict; the next call starts it anew. It printed:\n%s", c.output)
}

func (s *Supervisor) currentRecords() *records {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.records
}

// take counts a call against the child, if one is running.
func (s *Supervisor) take() *child {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.child == nil || !s.child.alive() {
		return nil
	}
	s.child.busy++
	s.child.calls.Add(1)
	return s.child
}

// acquire gives a child for one call: with fresh, one that runs the present sources.
func (s *Supervisor) acquire(ctx context.Context, fresh bool, progress func(string)) (*child, error) {
	s.mu.Lock()
	s.lastCall = time.Now()
	s.mu.Unlock()
	if !fresh {
		if c := s.take(); c != nil {
			return c, nil
		}
	}
	// The build goes on if the call is cancelled, since the next call will want it.
	ready, taken := make(chan error), make(chan struct{})
	defer close(taken)
	go func() {
		s.refreshing.Lock()
		defer s.refreshing.Unlock()
		select {
		case ready <- s.refresh(fresh):
			<-taken
		case <-taken:
		}
	}()
	for {
		select {
		case err := <-ready:
			if err != nil {
				return nil, err
			}
			if c := s.take(); c != nil {
				return c, nil
			}
			return nil, errors.New("the project's process ended as soon as it had started; the server's log has its output")
		case <-time.After(time.Second):
			progress("building the project")
		case <-ctx.Done():
			return nil, errors.New("the call was cancelled while the project was being built")
		}
	}
}

// refresh leaves a child running. Unless fresh, the last binary will do while the sources do not compile.
func (s *Supervisor) refresh(fresh bool) error {
	if s.pkg.Inputs() != s.tried || s.buildErr != nil && (fresh || s.binary.Path == "") {
		s.build()
	}
	if s.buildErr != nil && (fresh || s.binary.Path == "") {
		return s.buildErr
	}
	return s.restart()
}

const rebuilt = "the project's code changed, and it was rebuilt"

func (s *Supervisor) build() {
	var leaving sync.WaitGroup
	defer leaving.Wait()
	if c := s.detachIdle(); c != nil {
		leaving.Go(func() { c.stop(rebuilt, time.Minute, s.life.Done()) })
	}
	s.serial++
	folder := filepath.Join(s.folder, strconv.Itoa(s.serial))
	binary, err := s.pkg.Build(s.life, folder)
	if s.tried, s.buildErr = binary.Inputs, err; err == nil {
		binary, s.binary = s.binary, binary
	}
	if binary.Path != "" {
		_ = os.RemoveAll(filepath.Dir(binary.Path)) // where a running one cannot go, Close removes it
	}
}

// restart replaces the child unless it is up to date. Two never run at once, since an app may hold a port or a lock.
func (s *Supervisor) restart() error {
	s.mu.Lock()
	c := s.child
	s.mu.Unlock()
	if c != nil && c.alive() && !s.isStale(c) {
		return nil
	}
	reason := rebuilt
	if c != nil && !c.alive() {
		reason = "the project's process crashed"
	}
	if c = s.detach(reason); c != nil {
		c.stop(reason, time.Minute, s.life.Done())
	}
	if err := s.life.Err(); err != nil {
		return errors.New("the server is stopping")
	}
	s.serial++
	assets := s.pkg.Assets(s.pkg.Root, false)
	c, err := s.startChild(s.binary, filepath.Join(s.folder, strconv.Itoa(s.serial)+".sock"))
	if err != nil {
		return err
	}
	c.assets, c.commandSources = assets, s.commandSources(c) // a Command starts with the first flow
	c.data = s.dataOf(c)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.child = c; s.records.path != c.DataDir {
		_ = s.records.close() // its calls are committed
		s.records = &records{path: c.DataDir}
	}
	return nil
}

func (s *Supervisor) isStale(c *child) bool {
	s.mu.Lock()
	outdated := c.outdated
	s.mu.Unlock()
	return outdated || c.inputs != s.binary.Inputs || c.InProcess && c.assets != s.pkg.Assets(s.pkg.Root, false) || c.commandSources != s.commandSources(c)
}

func (s *Supervisor) commandSources(c *child) string {
	switch {
	case c.CommandDir == "":
		return ""
	case inside(s.pkg.Root, c.CommandDir):
		return s.pkg.Assets(s.pkg.Root, true)
	}
	return s.pkg.Assets(s.pkg.Root, true) + s.pkg.Assets(c.CommandDir, true)
}

// detach takes the child out of service, lets its calls end, and notes why its sessions will.
func (s *Supervisor) detach(reason string) *child {
	s.mu.Lock()
	c := s.child
	s.child = nil
	s.mu.Unlock()
	if c == nil {
		return nil
	}
	drained := make(chan struct{})
	go func() { c.calls.Wait(); close(drained) }()
	select {
	case <-drained:
	case <-s.life.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range c.sessions {
		s.ended.remove(id, reason)
	}
	return c
}

// detachIdle is detach for a child that nobody would miss.
func (s *Supervisor) detachIdle() *child {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.child
	if c == nil || c.busy > 0 || len(c.sessions) > 0 {
		return nil
	}
	s.child = nil
	return c
}

// watch builds ahead of the next call while an agent is at work, so that the time
// in which it thinks also warms the browser. Calls check for themselves all the same.
func (s *Supervisor) watch() {
	const pause, awake = 300 * time.Millisecond, 15 * time.Minute
	seen := ""
	for first := true; s.life.Err() == nil; first = false {
		s.mu.Lock()
		resting := time.Since(s.lastCall) > awake
		s.mu.Unlock()
		var took time.Duration
		if !resting && s.refreshing.TryLock() {
			began := time.Now()
			inputs := s.pkg.Inputs()
			if took = time.Since(began); inputs != s.tried && (first || inputs == seen) { // the edits have paused
				s.prepare()
			}
			seen = inputs
			s.refreshing.Unlock()
		}
		select {
		case <-time.After(max(pause, 50*took)):
		case <-s.life.Done():
		}
	}
}

// prepare builds, and starts a child unless that would end a session.
func (s *Supervisor) prepare() {
	s.build()
	s.mu.Lock()
	vacant := s.child == nil
	s.mu.Unlock()
	err := s.buildErr
	if err == nil && vacant {
		err = s.restart()
	}
	if err != nil && s.life.Err() == nil {
		fmt.Fprintln(s.log, s.redactor.String(err.Error()))
	}
}
