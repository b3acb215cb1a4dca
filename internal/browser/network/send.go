package network

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/gateway"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/storage"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Outgoing is an HTTP request that a step sends.
type Outgoing struct {
	Method, URL, Body string
	Header            http.Header
	// Approve sees the URL, and that of each redirect, and may refuse.
	Approve func(url string) error
}

// exchange is the journal's handle of a request that a step sent.
type exchange struct {
	request, response driver.Body
	cutShort          bool // the response was too long to keep
}

// IsSent says whether a step, and not the page, sent the entry's request.
func IsSent(e journal.Entry) bool {
	_, ok := e.Handle.(*exchange)
	return ok
}

const maxRedirects = 20

// Send sends a request as the browser context would: with its cookies, under its
// policy, and into its journal. It follows redirects, and any status is an answer.
func (n *Network) Send(ctx context.Context, out Outgoing) error {
	address, err := n.tabs.Resolve(out.URL)
	if err != nil {
		return err
	}
	if _, err := n.tabs.Current(ctx); err != nil { // the cookies come with the context
		return err
	}
	if n.isOffline() {
		return verdict.Failf(`the browser is offline; say "I go online" first`)
	}
	bounded, cancel := context.WithTimeout(ctx, max(timeout.Left(ctx), time.Millisecond))
	defer cancel()
	defer context.AfterFunc(n.tabs.Life(), cancel)()
	request, err := http.NewRequestWithContext(bounded, out.Method, address, strings.NewReader(out.Body))
	if err != nil {
		return verdict.Errorf("cannot send to %s: %v", n.tabs.Text.URL(address), err)
	}
	request.Header = out.Header.Clone()
	if out.Body != "" && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", requestTypeOf(out.Body))
	}
	client := http.Client{Transport: &sender{ctx, n, out}, CheckRedirect: followRedirect}
	response, err := client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	} else if err != nil {
		return err
	}
	return response.Body.Close()
}

func requestTypeOf(body string) string {
	if name, _, ok := strings.Cut(body, "="); ok && !strings.ContainsAny(name, `{["<`) && !strings.ContainsAny(body, " \n") {
		return "application/x-www-form-urlencoded"
	}
	return contentTypeOf(body)
}

// transportFor readies one hop, and gives what carries it.
func (n *Network) transportFor(request *http.Request) *http.Transport {
	transport := &http.Transport{DisableKeepAlives: true}
	if gateway.IsApp(n.tabs.Options.BaseURL, request.URL.String()) {
		n.access.Prepare(request, transport)
	}
	if n.policy != nil {
		transport.DialContext = n.policy.Dial
	}
	return transport
}

// followRedirect keeps the step's own headers from another site.
func followRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return verdict.Failf("the request was redirected more than %d times", maxRedirects)
	}
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		next.Header = http.Header{"Content-Type": next.Header["Content-Type"]}
	}
	return nil
}

// sender carries each hop of one Send. The client calls it on the driving goroutine.
type sender struct {
	step context.Context
	n    *Network
	out  Outgoing
}

func (s *sender) RoundTrip(request *http.Request) (*http.Response, error) {
	n, address := s.n, request.URL.String()
	if err := s.out.Approve(address); err != nil {
		return nil, err
	}
	request, err := s.withCookies(request)
	if err != nil {
		return nil, err
	}
	sent := &exchange{}
	if request.ContentLength > 0 {
		sent.request = driver.Body{Text: s.out.Body, ContentType: request.Header.Get("Content-Type")}
	}
	e := n.entry(request.Method, address, "fetch")
	e.PageURL, e.Handle = n.tabs.URL(), sent
	record := n.tabs.Journal.BeginRequest(e)
	defer record.End()

	response, err := n.transportFor(request).RoundTrip(request)
	if err == nil {
		err = sent.read(response)
	}
	if err != nil {
		return nil, s.fail(record, address, err)
	}
	headers := map[string]string{}
	for name := range response.Header {
		headers[strings.ToLower(name)] = response.Header.Get(name)
	}
	n.answer(record, response.StatusCode, headers)
	return response, s.keepCookies(request.URL, response.Cookies())
}

func (x *exchange) read(response *http.Response) error {
	body := response.Body
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxBody+1))
	x.response, x.cutShort = driver.Body{Text: string(data), ContentType: response.Header.Get("Content-Type")}, len(data) > maxBody
	response.Body = io.NopCloser(bytes.NewReader(nil))
	return err
}

func (s *sender) withCookies(request *http.Request) (*http.Request, error) {
	address := request.URL.String()
	if storage.IsTrustworthy(request.URL) { // a browser sends Secure cookies to loopback too
		address = "https" + strings.TrimPrefix(address, request.URL.Scheme)
	}
	cookies, err := tabs.Call(s.step, s.n.tabs, func(tab tabs.Tab) ([]driver.Cookie, error) { return tab.Context.Cookies(address) })
	request = request.Clone(request.Context())
	pairs := request.Header.Values("Cookie")
	for _, cookie := range cookies {
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}
	if len(pairs) > 0 {
		request.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
	return request, driver.Cannot("read the cookies", err)
}

func (s *sender) keepCookies(from *url.URL, cookies []*http.Cookie) error {
	for _, cookie := range cookies {
		if kept, ok := browserCookie(from, cookie); ok {
			// The browser refuses some, as it would from a page's own request.
			_ = s.n.tabs.Do(s.step, func(tab tabs.Tab) error { return tab.Context.SetCookie(kept) })
		}
	}
	return s.n.tabs.Err()
}

func (s *sender) fail(record journal.Request, address string, cause error) error {
	if timeout.Expired(cause) {
		cause = errors.New("no answer" + verdict.Waited(timeout.Of(s.step)))
	}
	entry := s.n.fail(record, address, cause)
	if entry.Kind == flows.EvidenceBlocked {
		return &verdict.Unjudged{Message: entry.Message, Quotes: []int{entry.Seq}}
	}
	return verdict.Failf("%s", entry.Message).Quoting(entry.Seq)
}

// browserCookie scopes a Set-Cookie header as a browser does, and refuses one for another site.
func browserCookie(from *url.URL, set *http.Cookie) (http.Cookie, bool) {
	cookie, host := *set, from.Hostname()
	cookie.Domain = host
	if wanted := strings.ToLower(strings.TrimPrefix(set.Domain, ".")); wanted != "" {
		suffix, _ := publicsuffix.PublicSuffix(wanted)
		switch shareable := suffix != wanted && net.ParseIP(host) == nil; {
		case shareable && strings.HasSuffix("."+host, "."+wanted):
			cookie.Domain = "." + wanted
		case wanted != host:
			return cookie, false
		}
	}
	if !strings.HasPrefix(cookie.Path, "/") {
		cookie.Path = path.Dir(cmp.Or(from.Path, "/"))
	}
	return cookie, true
}
