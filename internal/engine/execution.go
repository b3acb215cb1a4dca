package engine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/engine/app"
	"github.com/verifyflow/verifyflow/internal/judge/checks"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/verdict"
	"github.com/verifyflow/verifyflow/steps"
)

// Execution is one flow under way, with a browser context for each user. A flow gives it
// all its steps at once, and a session a few at a time. Use it from one goroutine.
type Execution struct {
	Run *Run
	Job Job
	// Attempt counts the earlier tries of the job, none of which passed.
	Attempt int
	State   *stepdef.State
	Files   *Files

	instance *app.Instance
	server   serverSide
	observer Observer
	result   flows.FlowResult
	causes   map[string]verdict.Cause // by step id
	quotes   map[string][]int         // by step id, the Seqs of the journal's entries that its message quotes
	nodes    []graph.Node             // all that it was given
	hooked   bool                     // the Before hook has had its turn
	whole    bool                     // the engine runs all its steps, with none of a driver's between them
	session  bool                     // it needs no assertion to pass
	signIn   *signIn                  // of a setup flow that passed

	downloads atomic.Bool // one of the steps last given expects a download
}

// OpenSession starts an execution that needs no assertion to pass. The caller
// must Close it, and may Finish it first and Add the outcome to the run.
func (r *Run) OpenSession(ctx context.Context, job Job) (*Execution, error) {
	return r.prepare(ctx, &Execution{Run: r, Job: job, session: true})
}

// Open starts an execution for a driver that gives it the job's steps itself.
// The caller must Close it, and may Finish it first.
func (r *Run) Open(ctx context.Context, job Job) (*Execution, error) {
	return r.prepare(ctx, &Execution{Run: r, Job: job})
}

// OpenWhole is Open for a driver that does nothing to the page but give it all the steps at once.
// Its tab may come from another flow, and goes to one if the driver calls Passed on it.
func (r *Run) OpenWhole(ctx context.Context, job Job) (*Execution, error) {
	return r.prepare(ctx, &Execution{Run: r, Job: job, whole: true})
}

func (r *Run) prepare(ctx context.Context, x *Execution) (*Execution, error) {
	e, job := r.Engine, x.Job
	start, err := r.startingState(ctx, job)
	if err != nil {
		return nil, err
	}
	if _, err := driver.Acquire(ctx, e.launch(job.Browser)); err != nil {
		return nil, err
	}
	if x.instance, err = e.appInstance(ctx, steps.FlowInfo{Name: job.Flow.Name, Tags: slices.Clone(job.Flow.Labels)}); err != nil {
		return nil, err
	}
	mailbox, err := x.openMailbox(ctx)
	if err != nil {
		x.instance.Close()
		return nil, err
	}
	x.nameHost()
	x.result, x.causes, x.quotes = r.head(job), map[string]verdict.Cause{}, map[string][]int{}
	folder := path.Join("flows", e.folderName(job))
	if x.Attempt > 0 {
		folder += "/retry-" + strconv.Itoa(x.Attempt)
	}
	x.Files = &Files{Folder: folder, root: r.Dir(), started: x.result.Started, names: map[string]int{}}
	x.begin(start)
	x.State.Mailbox = mailbox
	together.join(x)
	return x, nil
}

// begin makes the flow's state, with its first user.
func (x *Execution) begin(start *signIn) {
	e, c := x.Run.Engine, x.Run.Engine.Config
	state := &stepdef.State{
		FlowName: x.Job.Flow.Name, Tags: x.Job.Flow.Labels, AppValue: x.instance.Value,
		Vocabulary: x.Job.Vocabulary,
		Redactor:   e.Redactor.Child(),
		Checks:     &checks.Judge{Policy: checks.Merge(&e.checks, x.Job.Flow.Checks), Save: x.Files.save},
		Attach:     x.Files.Attach,
		Settings: stepdef.Settings{
			StepTimeout: c.StepTimeout, NavigationTimeout: c.NavigationTimeout, FixtureDir: c.FixtureDir,
			BaselineDir: c.BaselineDir, Update: c.Update, RedactTyped: c.RedactTyped,
		},
	}
	x.State, state.NewWindow = state, x.newUserWindow
	state.Checks.Warn, x.Files.warn, x.Files.user = state.Warn, state.Warn, state.User
	state.Borrower.OnError = x.noteHandmadeError
	start.handTo(state, x.Job.Flow.Needs)
	start.handOwnNamesTo(state)

	user, options := firstUser(x.Job.Flow), x.windowOptions(start)
	options.Journal.NameUser(user.Name)
	if x.observer = (unobserved{}); x.Run.Options.Observe != nil {
		x.observer = x.Run.Options.Observe(x, &options)
	}
	x.result.Viewport = options.Profile.Viewport.String()
	state.AddUser(user, x.newWindow(options))
}

// windowOptions are those of each of the flow's users.
func (x *Execution) windowOptions(start *signIn) browser.Options {
	e := x.Run.Engine
	options := e.windowOptions(x.Job.Browser, x.instance.URL, x.result.Started, x.State.Redactor)
	options.Profile.Viewport = *cmp.Or(x.Job.Flow.Viewport, &e.Config.Viewport)
	options.Profile.Storage = moveOrigin(x.moveCookies(start.storage), appOrigin, originOf(x.instance.URL))
	options.Reuse = x.reuse()
	options.Clock = slices.ContainsFunc(x.Job.Flow.Nodes, func(n graph.Node) bool { return n.Traits().NeedsClock })
	options.Downloads, options.Warn, options.Explain = true, x.State.Warn, x.explainPanic
	return options
}

func (x *Execution) newWindow(options browser.Options) (w *browser.Window) {
	if x.Run.Engine.Untrusted {
		x.restrictDownloads(&options)
	}
	options.OnWide = func(ctx context.Context, excess int) { x.State.Checks.OnWide(ctx, w, excess) }
	replace := options.OnReplace
	options.OnReplace = func(ctx context.Context) {
		if w.Settle.IsShared() {
			x.State.Warn("the browser was reopened, so routes, scripts and listeners that Go code had added through Page() are gone; put the device, locale and time zone steps first")
		}
		if replace != nil {
			replace(ctx)
		}
	}
	return browser.NewWindow(options)
}

// explainPanic ties an in-process handler's panic to the request that caused it.
func (x *Execution) explainPanic(e *journal.Entry, headers map[string]string) {
	id := headers[strings.ToLower(app.PanicHeader)]
	if id == "" && headers != nil {
		return
	}
	if cause, ok := x.instance.Panic(id, e.Method, e.URL); ok {
		e.Panicked = true
		e.Message += " (handler panic at " + cause.Site + ")"
		e.Detail = "panic: " + cause.Value + "\n\n" + cause.Stack
	}
}

// Close ends the browser contexts and the flow's own app. It is safe from any goroutine, and more than once.
func (x *Execution) Close() {
	var closing sync.WaitGroup
	for _, w := range x.State.Windows() {
		closing.Go(w.Close)
	}
	closing.Go(x.State.Borrower.Close)
	closing.Wait()
	together.leave(x)
	x.observer.Close()
	x.instance.Close()
	if mailbox := x.State.Mailbox; mailbox != nil {
		mailbox.Inbox.NoteUse(x.Run.mailUseOf(x.Job.Flow).causes, x.Run.Engine.lateMail())
		mailbox.Close()
	}
}

// Result is the outcome so far, not yet redacted.
func (x *Execution) Result() flows.FlowResult { return x.result }

// Cause gives that of a step's failure.
func (x *Execution) Cause(stepID string) verdict.Cause { return x.causes[stepID] }

// WithTimeLimit gives a context that ends when the flow's time is up.
func (x *Execution) WithTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := cmp.Or(time.Duration(x.Job.Flow.TimeoutMS)*time.Millisecond, x.Run.Engine.Config.RunTimeout)
	return context.WithTimeoutCause(ctx, limit+x.pauses(), fmt.Errorf("the flow ran into its time limit of %s", limit))
}
