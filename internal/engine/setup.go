package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine/sched"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

type setupKey struct {
	at            flows.Position
	name, browser string
}

func keyOf(g *graph.Flow, browser string) setupKey { return setupKey{g.Source, g.Setup, browser} }

// setup is a setup flow's one go in a run. Whoever needs it first runs it.
type setup struct {
	job    Job
	once   sync.Once
	ended  atomic.Bool
	result flows.FlowResult
	state  *signIn
}

func (s *setup) run(ctx context.Context, r *Run) flows.FlowResult {
	s.once.Do(func() {
		s.result, s.state = r.attempts(ctx, s.job)
		s.ended.Store(true)
	})
	return s.result
}

// Announce has setups reported under the names that the driver gave their jobs,
// whichever flow runs them. Each does this for its own jobs.
func (r *Run) Announce(jobs []Job) {
	for _, job := range jobs {
		if job.Flow.Setup != "" {
			r.setupOf(job)
		}
	}
}

func (r *Run) setupOf(job Job) *setup {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := keyOf(job.Flow, job.Browser)
	if r.setups[key] == nil {
		r.setups[key] = &setup{job: job}
	}
	return r.setups[key]
}

func (r *Run) neededBy(job Job, g *graph.Flow) *setup {
	return r.setupOf(Job{Flow: g, Vocabulary: job.Vocabulary, Browser: job.Browser, Suite: g.Source.File, Name: r.Engine.jobName(g, job.Browser), Order: job.Order})
}

// claim includes what the job's setups claim for as long as it may have to run them itself.
func (r *Run) claim(job Job) sched.Claim {
	if job.Flow.Skip {
		return sched.Claim{}
	}
	mail := r.mailUseOf(job.Flow)
	claim := sched.Claim{Serial: job.Flow.Serial, Locks: slices.Concat(job.Flow.Locks, mail.reads), Shares: mail.causes}
	for _, g := range job.Flow.Setups() {
		if needed := r.neededBy(job, g); !needed.ended.Load() {
			inherited := r.claim(needed.job)
			claim.Serial = claim.Serial || inherited.Serial
			claim.Locks, claim.Shares = slices.Concat(claim.Locks, inherited.Locks), slices.Concat(claim.Shares, inherited.Shares)
		}
	}
	return claim
}

// startingState runs a job's setups, and gives what its first user starts from.
func (r *Run) startingState(ctx context.Context, job Job) (*signIn, error) {
	for _, g := range job.Flow.Setups() {
		if _, err := r.setupState(ctx, job, g); err != nil {
			return nil, err
		}
	}
	if job.Flow.SetupFlow == nil {
		return r.Engine.savedSignIn(job.Flow.Flow)
	}
	return r.setupState(ctx, job, job.Flow.SetupFlow)
}

// setupState gives what one of a job's setups left, and runs it first if nobody has.
func (r *Run) setupState(ctx context.Context, job Job, g *graph.Flow) (*signIn, error) {
	needed := r.neededBy(job, g)
	if result := needed.run(ctx, r); result.Status != flows.Passed {
		return nil, &setupError{
			flows.FlowName{Suite: result.Suite, Name: result.Name},
			fmt.Sprintf("its setup %q (%s) did not pass: %s", g.Setup, result.Source, result.Message),
		}
	}
	return needed.state, nil
}

// setupError says that a setup did not pass.
type setupError struct {
	setup   flows.FlowName
	message string
}

func (e *setupError) Error() string { return e.message }

// Unwrap makes it an error of the step that needs the setup, since that step was never tried.
func (e *setupError) Unwrap() error { return &verdict.Unjudged{Message: e.message} }

// failedSetup names the setup that err is about, or is nil.
func failedSetup(err error) *flows.FlowName {
	if failed, ok := errors.AsType[*setupError](err); ok {
		return &failed.setup
	}
	return nil
}

// unprepared is the result of a flow that could not be started.
func (r *Run) unprepared(job Job, err error) flows.FlowResult {
	result := r.unrun(job, flows.Error, err.Error())
	result.FailedSetup = failedSetup(err)
	return result
}
