package browser

import (
	"context"
	"errors"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// ambiguityLimit is how long several matches may last, as while one view replaces another.
const ambiguityLimit = time.Second

// unmatched is a look that did not find what a step needs. Explaining that takes
// time, so it is left until the step gives up.
type unmatched struct {
	query Query
	sight Sight
}

func (*unmatched) Error() string { return "the target did not match" }

// Unmatched is the error, for Retry, of a look that found no element, or several where one is needed.
func Unmatched(query Query, sight Sight) error { return &unmatched{query, sight} }

// One looks for exactly one element. Its errors are for Retry.
func (w *Window) One(ctx context.Context, query Query) (*Element, error) {
	query.Search.Single = true
	sight, err := w.Look(ctx, query)
	if err == nil && sight.Count != 1 {
		err = Unmatched(query, sight)
	}
	return sight.Element, err
}

// Retry calls try until it succeeds or ctx runs out of patience, and at least
// once. It waits for the page to change in between. Only a failure is tried again.
func (w *Window) Retry(ctx context.Context, try func() error) error {
	patience := PatienceOf(ctx)
	var ambiguousSince time.Time
	for {
		last := patience.Left() == 0
		err := try()
		if verdict.StatusOf(err) != flows.Failed || ctx.Err() != nil || w.Err() != nil {
			return err
		}
		miss, missed := errors.AsType[*unmatched](err)
		if !missed || miss.sight.Count < 2 {
			ambiguousSince = time.Time{}
		} else if ambiguousSince.IsZero() {
			ambiguousSince = time.Now()
		} else if time.Since(ambiguousSince) > ambiguityLimit {
			last = true
		}
		switch {
		case last && missed:
			return w.explainMiss(ctx, miss.query, miss.sight)
		case last:
			return overdue(err, patience)
		}
		if err := w.AwaitChange(ctx); err != nil {
			return err
		}
	}
}

// overdue words a mismatch with how long it lasted.
func overdue(err error, patience Patience) error {
	if failure, ok := errors.AsType[*verdict.Failure](err); ok && failure.Message == "" {
		failure.Message = "wanted " + failure.Wanted + verdict.Waited(patience.Timeout) + ", found " + failure.Found
	}
	return err
}
