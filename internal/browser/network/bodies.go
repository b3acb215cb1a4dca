package network

import (
	"cmp"
	"context"
	"time"

	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// maxBody is how much of a response a step reads.
const maxBody = 32 << 20

// RequestBody reads what an entry's request sent. A body that the browser does not reveal is a verdict.Skip.
func (n *Network) RequestBody(e journal.Entry) (driver.Body, error) {
	switch handle := e.Handle.(type) {
	case *exchange:
		return handle.request, nil
	case driver.Request:
		if body, known := handle.Body(); known {
			return body, nil
		}
	}
	return driver.Body{}, verdict.Skipf("the browser does not reveal the body of %s %s, as happens with files and streams", e.Method, n.tabs.Text.URL(e.URL))
}

// ResponseBody reads the answer to an entry's request. One that has not ended is a
// failure, for Retry, and one that the browser no longer has is a verdict.Skip.
func (n *Network) ResponseBody(ctx context.Context, e journal.Entry) (driver.Body, error) {
	subject := "the response to " + e.Method + " " + n.tabs.Text.URL(e.URL)
	if e.Status == 0 {
		return driver.Body{}, verdict.Mismatch(subject, "that "+e.Message).Quoting(e.Seq)
	}
	switch handle := e.Handle.(type) {
	case *exchange:
		if !handle.cutShort {
			return handle.response, nil
		}
		return driver.Body{}, verdict.Skipf("%s is longer than %d MB, which is all that a step reads", subject, maxBody>>20)
	case driver.Request:
		// It may rightly never end, which says nothing of the page's health.
		body, err := timeout.Within(ctx, max(timeout.Left(ctx), timeout.Grace), handle.ResponseBody)
		switch {
		case err == nil || n.tabs.Err() != nil:
			return body, n.tabs.Err()
		case timeout.Expired(err):
			return driver.Body{}, verdict.Mismatch(subject, "that its body has not ended")
		}
	}
	return driver.Body{}, verdict.Skipf("the browser did not keep %s, as happens after a redirect, when the page moves on, or when it never reads the body", subject)
}

// sizeLimit is how long the browser gets to tell a request's size.
const sizeLimit = 2 * time.Second

// TransferSize gives the bytes that came over the network for a request, headers
// included. For a response that has not ended, it goes by the announced length.
func (n *Network) TransferSize(ctx context.Context, e journal.Entry) (size int, known bool, err error) {
	request, ok := e.Handle.(driver.Request)
	if !ok || e.Status == 0 {
		return 0, e.Status == 0, nil
	}
	if _, underWay := n.tracked(request, false); underWay {
		size, known = request.AnnouncedSize()
		return size, known, nil
	}
	size, err = timeout.Within(ctx, sizeLimit, request.TransferSize) // it fails if the browser has forgotten it
	return size, err == nil, cmp.Or(n.tabs.Err(), context.Cause(ctx))
}

// IsSentBy says whether a frame's own document made a request.
func IsSentBy(e journal.Entry, frame driver.Frame) bool {
	request, ok := e.Handle.(driver.Request)
	return ok && request.Frame() == frame
}

// IsRedirected says whether a request is the next hop of an earlier one.
func IsRedirected(e journal.Entry) bool {
	request, ok := e.Handle.(driver.Request)
	return ok && request.IsRedirected()
}
