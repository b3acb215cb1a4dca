package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/verifyflow/verifyflow/flows"
)

// Rehearsals runs flows whose outcomes are no evidence: nothing of them reaches
// the data folder, the reports or the baselines. It is safe for concurrent use.
type Rehearsals struct{ run *Run }

// Rehearsals makes a place for rehearsals, which the caller must Close.
func (e *Engine) Rehearsals() (*Rehearsals, error) {
	c := e.Config
	c.Update, c.FailFast, c.HAR, c.Revision = false, false, false, "rehearsal"
	c.Screenshots, c.Video, c.Trace = string(keepNever), string(keepNever), string(keepNever)
	quiet, err := e.With(c)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "verifyflow-rehearsal-")
	if err != nil {
		return nil, err
	}
	return &Rehearsals{quiet.NewRun(RunOptions{Kind: "test", Out: dir})}, nil // of such a run no record is kept
}

// Each gives every job a turn, by the worker limit, locks and serial flows.
func (r *Rehearsals) Each(ctx context.Context, jobs []Job, turn func(Job)) {
	r.run.Each(ctx, jobs, func(job Job, _ func() flows.FlowResult) { turn(job) })
}

// Play opens a job's execution within the flow's time limit, has direct run its
// steps, and gives the outcome.
func (r *Rehearsals) Play(ctx context.Context, job Job, direct func(context.Context, *Execution)) (flows.FlowResult, error) {
	job.Ticket = nil
	x, err := r.run.open(ctx, job, 0)
	if err != nil {
		return flows.FlowResult{}, errors.New(r.run.engine.Redactor.String(err.Error()))
	}
	defer x.Close()
	limit := cmp.Or(time.Duration(job.Flow.TimeoutMS)*time.Millisecond, r.run.engine.Config.RunTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the flow ran into its time limit of %s", limit))
	defer cancel()
	direct(ctx, x)
	result := x.Finish(ctx)
	if ctx.Err() != nil {
		return result, interruption(ctx)
	}
	if err := x.State.Window.Err(); err != nil {
		return result, errors.New(x.State.Redactor.String(err.Error()))
	}
	return result, nil
}

// Close removes what the rehearsals left.
func (r *Rehearsals) Close() {
	if r.run.Begun() {
		_, _ = r.run.End() // its reports are about to go
	}
	_ = os.RemoveAll(r.run.options.Out) // it lies among the system's temporary files
}

// Started is when the execution began, from which its steps' times count.
func (x *Execution) Started() time.Time { return x.result.Started }
