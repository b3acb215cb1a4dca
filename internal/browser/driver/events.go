package driver

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mxschmitt/playwright-go"
)

// Handlers run on the driver's goroutine or the relay's, which all contexts share. Unless
// said otherwise they must copy what they need, and neither wait nor call the browser.

// handlers are those of one flow. Playwright keeps calling them for as long as the context lives.
type handlers struct {
	mu    sync.Mutex
	muted bool
	drops []func()
}

// Mute drops the context's events from now on, and lets go of their handlers.
func (c *Context) Mute() {
	c.handlers.mu.Lock()
	defer c.handlers.mu.Unlock()
	for _, drop := range c.handlers.drops {
		drop()
	}
	if c.fetches != nil && !c.handlers.muted {
		c.session.fetches.CompareAndSwap(c.fetches, nil)
		close(c.fetches.over)
	}
	c.handlers.muted, c.handlers.drops = true, nil
}

// handler keeps a panic from ending the process.
func handler[T any](c *Context, handle func(T)) func(T) {
	guarded, slot := func(event T) {
		defer func() {
			if cause := recover(); cause != nil {
				c.onPanic(cause)
			}
		}()
		handle(event)
	}, new(atomic.Pointer[func(T)])
	c.handlers.mu.Lock()
	defer c.handlers.mu.Unlock()
	if !c.handlers.muted {
		slot.Store(&guarded)
		c.handlers.drops = append(c.handlers.drops, func() { slot.Store(nil) })
	}
	return func(event T) {
		if handle := slot.Load(); handle != nil {
			(*handle)(event)
		}
	}
}

// OnClose reports that the context has closed, or its browser has died.
func (c *Context) OnClose(handle func()) {
	c.context.OnClose(handler(c, func(playwright.BrowserContext) { handle() }))
}

// OnPage reports each new tab.
func (c *Context) OnPage(handle func(Page)) {
	c.context.OnPage(handler(c, func(page playwright.Page) { handle(Page{page}) }))
}

// OnPageClose reports each tab that closes.
func (c *Context) OnPageClose(handle func(Page)) {
	c.context.OnPageClose(handler(c, func(page playwright.Page) { handle(Page{page}) }))
}

// OnCrash reports that a tab's renderer has died.
func (c *Context) OnCrash(page Page, handle func()) {
	page.page.OnCrash(handler(c, func(playwright.Page) { handle() }))
}

// OnWorker reports that a tab has started a web worker.
func (c *Context) OnWorker(page Page, handle func()) {
	page.page.OnWorker(handler(c, func(playwright.Worker) { handle() }))
}

// OnSocketError reports each of a tab's WebSockets that fails.
func (c *Context) OnSocketError(page Page, handle func(url string, failure error)) {
	page.page.OnWebSocket(handler(c, func(socket playwright.WebSocket) {
		socket.OnSocketError(handler(c, func(reason string) { handle(socket.URL(), typed(errors.New(reason))) }))
	}))
}

// OnNavigated reports that a frame has a new document, or its document a new address.
func (c *Context) OnNavigated(handle func(Frame)) {
	c.context.OnFrameNavigated(handler(c, func(frame playwright.Frame) { handle(Frame{frame}) }))
}

// OnRequest reports each request, and each hop of a redirect.
func (c *Context) OnRequest(handle func(Request)) {
	guarded := handler(c, handle)
	c.context.OnRequest(func(request playwright.Request) { guarded(requestOf(request)) })
	c.fetches.listen(func() { c.fetches.began = append(c.fetches.began, guarded) })
}

// OnResponse reports a request's status and headers, whose names are in lower case.
func (c *Context) OnResponse(handle func(request Request, status int, headers map[string]string)) {
	guarded := handler(c, func(a answer) { handle(a.request, a.status, a.headers) })
	c.context.OnResponse(func(r playwright.Response) { guarded(answer{requestOf(r.Request()), r.Status(), r.Headers()}) })
	c.fetches.listen(func() { c.fetches.answers = append(c.fetches.answers, guarded) })
}

type answer struct {
	request Request
	status  int
	headers map[string]string
}

// OnRequestEnd reports that a request's body has ended or, with an error, that it failed.
func (c *Context) OnRequestEnd(handle func(request Request, failure error)) {
	guarded := handler(c, func(e ending) { handle(e.request, e.failure) })
	c.context.OnRequestFinished(func(request playwright.Request) { guarded(ending{requestOf(request), nil}) })
	c.context.OnRequestFailed(func(request playwright.Request) {
		guarded(ending{requestOf(request), typed(cmp.Or(request.Failure(), errNoReason))})
	})
	c.fetches.listen(func() { c.fetches.ended = append(c.fetches.ended, guarded) })
}

type ending struct {
	request Request
	failure error
}

var errNoReason = errors.New("no reason given")

// Severity says what a console message amounts to.
type Severity int

// The severities.
const (
	Remark   Severity = iota // no fault, or the browser's echo of one that is reported otherwise
	Logged                   // an error in the console
	Uncaught                 // an exception or a rejection that nothing handled
	LocalURL                 // the browser refused to load the local file that Text names
)

// Message is a line in a page's console.
type Message struct {
	Page        Page
	Severity    Severity
	Level, Text string
	Thrown      bool // it came as an exception, whatever it amounts to
	Unparsed    bool // a script did not parse
	Stack, URL  string
	Line        int // from 1
}

// OnMessage reports console messages and uncaught exceptions, alike for every browser.
func (c *Context) OnMessage(handle func(Message)) {
	c.context.OnConsole(handler(c, func(message playwright.ConsoleMessage) {
		if message.Text() != lastingNotice {
			handle(logged(message))
		}
	}))
	c.context.OnWebError(handler(c, func(failure playwright.WebError) { handle(c.thrown(failure)) }))
}

func logged(message playwright.ConsoleMessage) Message {
	m := Message{Page: Page{message.Page()}, Level: message.Type(), Text: message.Text()}
	if at := message.Location(); at != nil {
		m.URL = at.URL
	}
	browsers := len(message.Args()) == 0
	url, refused := strings.CutPrefix(m.Text, "Not allowed to load local resource: ")
	switch {
	case browsers && refused:
		m.Severity, m.Text = LocalURL, url
	case browsers && (strings.HasPrefix(m.Text, "Failed to load resource") || strings.HasPrefix(m.Text, "WebSocket connection to")):
	case browsers && strings.HasPrefix(m.Text, "Blocked script execution in "): // our own script provokes it in any sandbox that allows none
	case m.Level == "error" || m.Level == "assert":
		m.Severity = Logged
	}
	return m
}

func (c *Context) thrown(failure playwright.WebError) Message {
	reason := typed(failure.Error()).Error()
	m := Message{Page: Page{failure.Page()}, Severity: Uncaught, Text: reason, Thrown: true}
	if thrown, ok := errors.AsType[*playwright.Error](failure.Error()); ok {
		m.Text, m.Stack = strings.TrimPrefix(thrown.Name+": "+thrown.Message, ": "), thrown.Stack
		m.Unparsed = thrown.Name == "SyntaxError" && !badData.MatchString(thrown.Message)
	}
	if at := failure.Location(); at != nil && at.URL != "" {
		m.URL, m.Line = at.URL, at.Line+1
	}
	if c.kind == "firefox" {
		m.Severity = firefoxSeverity(reason)
	}
	if skippedTransition.MatchString(m.Text) {
		m.Severity = Remark
	}
	if m.Severity != Uncaught {
		m.Level = "error"
	}
	return m
}

// badData matches the SyntaxErrors that a running script gets for a bad argument, such as JSON or a selector.
var badData = regexp.MustCompile(`JSON|^Failed to (execute|construct) |is not a valid selector`)

// skippedTransition matches the browser's notice that it left out a view transition. That comes as
// the rejection of a promise that the page need never have seen, and the page works as well without.
var skippedTransition = regexp.MustCompile(`^(AbortError|InvalidStateError|TimeoutError): (Transition was (skipped|aborted)|Skipp(ed|ing) [vV]iew ?[tT]ransition|View transition was skipped)`)

// firefoxSeverity recognises Firefox's own remarks on requests, which it reports
// as if a script had thrown them, and gives the severity that they have in Chromium.
func firefoxSeverity(text string) Severity {
	switch {
	case strings.Contains(text, "CORS request did not succeed"), strings.HasSuffix(text, "was interrupted while the page was loading."),
		strings.Contains(text, "“default-src chrome:”"): // of its own error page
		return Remark
	case strings.HasPrefix(text, "Firefox can’t establish a connection"), strings.HasPrefix(text, "Cross-Origin Request Blocked"),
		strings.HasPrefix(text, "Content-Security-Policy: "):
		return Logged
	}
	return Uncaught
}

// Dialog is an alert, confirm, prompt or beforeunload dialog, which stops its page until it is answered.
type Dialog struct {
	Page                   Page
	Type, Message, Default string

	dialog playwright.Dialog
}

// OnDialog reports each dialog on a goroutine of its own, which may answer it.
func (c *Context) OnDialog(handle func(Dialog)) {
	c.context.OnDialog(handler(c, func(d playwright.Dialog) { handle(Dialog{Page{d.Page()}, d.Type(), d.Message(), d.DefaultValue(), d}) }))
}

// Answer accepts the dialog, with text for a prompt, or dismisses it. That fails only when the page has gone.
func (d Dialog) Answer(accept bool, text string) {
	if accept {
		_ = d.dialog.Accept(text)
	} else {
		_ = d.dialog.Dismiss()
	}
}

// Download is a file that a page has begun to download.
type Download struct {
	Page      Page
	Name, URL string

	download playwright.Download
}

// OnDownload reports each download as it begins.
func (c *Context) OnDownload(handle func(Download)) {
	c.context.OnDownload(handler(c, func(d playwright.Download) { handle(Download{Page{d.Page()}, d.SuggestedFilename(), d.URL(), d}) }))
}

// Wait returns when the download has ended, with its failure if it had one.
func (d Download) Wait() error { return typed(d.download.Failure()) }

// SaveAs copies the file, from a browser on another machine too.
func (d Download) SaveAs(path string) error { return typed(d.download.SaveAs(path)) }

// Discard stops the download and deletes its file. That fails only once the context has gone, with its files.
func (d Download) Discard() { _, _ = d.download.Cancel(), d.download.Delete() }
