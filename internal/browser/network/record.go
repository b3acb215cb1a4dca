package network

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/netpolicy"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

func (n *Network) onRequest(request driver.Request) {
	n.learn(request.Headers())
	e := n.entry(request.Method(), request.URL(), request.Type())
	e.Navigation, e.Handle, e.Expected = request.LoadsTab(), request, n.isExpected(request.Method(), request.URL())
	if !e.Navigation {
		e.PageURL = request.Frame().Page().URL()
	} else {
		n.tabs.NavigationBegan(request)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.requests) < 4*journal.Capacity {
		n.requests[request] = n.tabs.Journal.BeginRequest(e)
	} else {
		n.tabs.Abort(verdict.Errorf("the page was closed for a flood of requests: more than %d at once", len(n.requests)))
	}
}

// entry is that of a request with no answer yet.
func (n *Network) entry(method, url, kind string) journal.Entry {
	return journal.Entry{Evidence: flows.Evidence{
		Method: method, URL: n.tabs.Text.Clip(url), Level: kind, Message: method + " " + n.tabs.Text.URL(url) + " got no answer",
	}}
}

func (n *Network) learn(headers map[string]string) {
	for name, value := range headers {
		n.tabs.Text.Redactor.LearnHeader(name, value)
	}
}

func (n *Network) onResponse(request driver.Request, status int, headers map[string]string) {
	n.learn(headers)
	if record, ok := n.tracked(request, false); ok {
		n.answer(record, status, headers)
	}
	if !request.LoadsTab() {
		return
	}
	n.tabs.NavigationAnswered(request, status)
	if status == http.StatusNoContent || status == http.StatusResetContent { // the tab stays on its page
		n.tabs.NavigationFailed(request, true, nil)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.revision = cmp.Or(headers[revisionHeader], n.revision)
}

func (n *Network) answer(record journal.Request, status int, headers map[string]string) {
	record.Answer(func(e *journal.Entry) {
		e.Status, e.ServerID = status, headers[serverIDHeader]
		e.Message = fmt.Sprintf("%s %s returned %d", e.Method, n.tabs.Text.URL(e.URL), status)
		if status >= 400 {
			e.Kind = flows.EvidenceHTTPError
			e.Message += n.passwordRemedy(e, headers)
			n.explain(e, headers)
		}
	})
}

func (n *Network) onRequestEnd(request driver.Request, failure error) {
	record, ok := n.tracked(request, true)
	var entry journal.Entry
	if ok && failure != nil {
		entry = n.fail(record, request.URL(), failure)
	}
	if ok {
		record.End()
	}
	if failure == nil || !request.LoadsTab() {
		return
	}
	var fault error
	if entry.Kind == flows.EvidenceBlocked {
		fault = &verdict.Unjudged{Message: entry.Message, Quotes: []int{entry.Seq}}
	} else if entry.Kind == flows.EvidenceNetworkFailure && !entry.Expected {
		fault = verdict.Failf("the page did not load: %s", entry.Message).Quoting(entry.Seq)
	}
	n.tabs.NavigationFailed(request, errors.Is(failure, driver.ErrCancelled), fault)
}

// fail records why a request failed, and gives its entry.
func (n *Network) fail(record journal.Request, url string, failure error) (entry journal.Entry) {
	blocked, cause := n.proxyRecord(url)
	if cause != nil && errors.Is(failure, driver.ErrProxy) { // the page is told no more than that
		failure = cause
	}
	if refusal, ok := errors.AsType[*netpolicy.Blocked](failure); ok {
		blocked = refusal
	}
	if errors.Is(failure, driver.ErrBadRedirect) {
		blocked = netpolicy.BlockedScheme("and its redirect leads to another scheme")
	}
	record.Answer(func(e *journal.Entry) {
		n.describeFailure(e, failure, blocked)
		entry = *e
	})
	n.replaceBareBlock(blocked)
	return entry
}

func (n *Network) onSocketError(url string, failure error) {
	if errors.Is(failure, driver.ErrCancelled) {
		return
	}
	e := n.entry("WebSocket", url, "websocket")
	e.PageURL, e.Expected = n.tabs.URL(), n.isOffline()
	blocked, _ := n.proxyRecord(url)
	n.describeFailure(&e, failure, blocked)
	n.replaceBareBlock(blocked)
	n.tabs.Journal.Add(e)
}

// onCommit gives up on what the old document still waited for, which may never report an end.
func (n *Network) onCommit(page driver.Page, fetched driver.Request) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for request, record := range n.requests {
		if request != fetched && request.Frame().Page() == page {
			record.End()
		}
	}
}

func (n *Network) tracked(request driver.Request, forget bool) (journal.Request, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	record, ok := n.requests[request]
	if forget {
		delete(n.requests, request)
	}
	return record, ok
}

func (n *Network) describeFailure(e *journal.Entry, failure error, blocked *netpolicy.Blocked) {
	subject := e.Method + " " + n.tabs.Text.URL(e.URL)
	switch {
	case blocked != nil:
		e.Kind, e.Message = flows.EvidenceBlocked, fmt.Sprintf("%s: %v", subject, blocked)
	case e.Status >= 400: // its status says more
	case errors.Is(failure, driver.ErrCancelled):
		if e.Cancelled = e.Status == 0; e.Cancelled {
			e.Message = subject + " was cancelled"
		}
	default:
		failure = cmp.Or(n.gatewayRecord(e.URL), failure)
		e.Kind, e.Message = flows.EvidenceNetworkFailure, subject+" failed: "+failure.Error()+n.certificateRemedy(e.URL, failure)
		n.explain(e, nil)
	}
}
