package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"
)

const (
	connectLimit = 30 * time.Second
	// redialAfter is how long an endpoint that failed is left alone while others work.
	redialAfter = 10 * time.Second
)

// CheckEndpoints refuses what cannot be the address of a remote browser. It
// does not repeat the address, which may hold a token.
func CheckEndpoints(endpoints []string) error {
	for i, endpoint := range endpoints {
		parsed, err := url.Parse(endpoint)
		if err != nil || parsed.Host == "" || !slices.Contains([]string{"ws", "wss", "http", "https"}, parsed.Scheme) {
			return fmt.Errorf("entry %d is no endpoint; give ws://host:port for a Playwright server, or http://host:port for CDP", i+1)
		}
	}
	return nil
}

// remote is one endpoint. Its farm's lock guards it.
type remote struct {
	address string
	url     *url.URL

	process  *process
	dialing  bool
	err      error // of the last attempt
	failedAt time.Time
}

func (r *remote) isUp() bool { return r.process != nil && !r.process.gone.Load() }

func (r *remote) isCDP() bool {
	return strings.HasPrefix(r.url.Scheme, "http") || strings.Contains(r.url.Path, "/devtools/browser")
}

// farm is the endpoints of one Launch.
type farm struct {
	launch Launch

	mu      sync.Mutex
	remotes []*remote
	turn    int
	dialed  chan struct{} // closed, and replaced, when an attempt ends
}

var farms sync.Map // Launch to *farm

func acquireRemote(ctx context.Context, launch Launch) (*process, error) {
	addresses := strings.Split(launch.Endpoints, ",")
	if err := CheckEndpoints(addresses); err != nil {
		return nil, fmt.Errorf("browser-endpoint: %w", err)
	}
	f := &farm{launch: launch, dialed: make(chan struct{})}
	for _, address := range addresses {
		parsed, _ := url.Parse(address) // checked above
		f.remotes = append(f.remotes, &remote{address: address, url: parsed})
	}
	known, _ := farms.LoadOrStore(launch, f)
	return known.(*farm).acquire(ctx)
}

// stragglerWait is how long the first flows wait for the other endpoints once
// one is up, so that they do not all land on that one.
const stragglerWait = 5 * time.Second

// acquire gives the least busy browser. It fails only when every endpoint has just been tried in vain.
func (f *farm) acquire(ctx context.Context) (*process, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	allDown := !slices.ContainsFunc(f.remotes, (*remote).isUp)
	for _, r := range f.remotes {
		if !r.isUp() && !r.dialing && (allDown || time.Since(r.failedAt) > redialAfter) {
			r.dialing = true
			go f.dial(r)
		}
	}
	var enough <-chan time.Time
	for waiting := allDown; waiting && slices.ContainsFunc(f.remotes, func(r *remote) bool { return r.dialing }); {
		if enough == nil && slices.ContainsFunc(f.remotes, (*remote).isUp) {
			enough = time.After(stragglerWait)
		}
		dialed := f.dialed
		f.mu.Unlock()
		select {
		case <-dialed:
		case <-enough:
			waiting = false
		case <-ctx.Done():
			waiting = false
		}
		f.mu.Lock()
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return f.leastBusy()
}

// leastBusy needs the lock. Equals take turns.
func (f *farm) leastBusy() (*process, error) {
	var best *process
	failures := []error{errors.New("no browser endpoint can be reached")}
	for i := range f.remotes {
		switch r := f.remotes[(f.turn+i)%len(f.remotes)]; {
		case !r.isUp():
			failures = append(failures, r.err)
		case best == nil || r.process.contexts.Load() < best.contexts.Load():
			best = r.process
		}
	}
	if best == nil {
		return nil, errors.Join(failures...)
	}
	return best, nil
}

// took notes that a flow has gone to p, so that the next one starts looking after it.
func (f *farm) took(p *process) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.turn = slices.IndexFunc(f.remotes, func(r *remote) bool { return r.process == p }) + 1
}

func (f *farm) dial(r *remote) {
	p, err := f.connect(r)
	if err != nil {
		// Only the host is named: the rest of an address may be a token.
		reason := strings.NewReplacer(r.address, r.url.Host, r.url.String(), r.url.Host).Replace(Reason(err))
		err = fmt.Errorf("browser endpoint %s: %s", r.url.Host, reason)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil && r.err == nil && len(f.remotes) > 1 {
		fmt.Fprintf(os.Stderr, "verifyflow: %v; flows go to the other endpoints until it answers\n", err)
	}
	if r.process, r.err, r.dialing = p, err, false; err != nil {
		r.failedAt = time.Now()
	}
	close(f.dialed)
	f.dialed = make(chan struct{})
}

func (f *farm) connect(r *remote) (*process, error) {
	for attempt := 0; ; attempt++ {
		driver, err := runningDriver(f.launch)
		if err != nil {
			return nil, err
		}
		p := &process{driver: driver, launch: f.launch, farm: f, farFromApp: r.isCDP() && !isLoopback(r.url)}
		p.Browser, err = within(connectLimit+grace, func() (playwright.Browser, error) { return r.connect(browserType(driver, f.launch.Kind), f.launch) })
		if err == nil {
			p.OnDisconnected(func(playwright.Browser) { p.gone.Store(true) })
			return p, nil
		}
		if attempt > 0 || !dropIfDead(driver) {
			return nil, err
		}
	}
}

func (r *remote) connect(kind playwright.BrowserType, launch Launch) (playwright.Browser, error) {
	timeout := new(float64(connectLimit.Milliseconds()))
	if r.isCDP() {
		return kind.ConnectOverCDP(r.address, playwright.BrowserTypeConnectOverCDPOptions{Timeout: timeout})
	}
	options, _ := json.Marshal(struct { // plain data
		Headless       bool   `json:"headless"`
		ExecutablePath string `json:"executablePath,omitempty"`
	}{!launch.Headed, launch.Path})
	return kind.Connect(r.address, playwright.BrowserTypeConnectOptions{
		Timeout:       timeout,
		Headers:       map[string]string{"x-playwright-launch-options": string(options)},
		ExposeNetwork: new("<loopback>"), // where an in-process handler listens
	})
}

func isLoopback(u *url.URL) bool {
	addr, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && addr.IsLoopback()
}

// checkReach refuses an app on this machine's loopback to a browser that would look for it on its own.
func (p *process) checkReach(baseURL *string) error {
	if !p.farFromApp || baseURL == nil {
		return nil
	}
	if app, err := url.Parse(*baseURL); err == nil && isLoopback(app) {
		return errors.New("a CDP endpoint on another machine cannot reach an app on this one's loopback; use a Playwright server, or give a url that it can reach")
	}
	return nil
}
