// Package driver is the only one that talks to the browser, through Playwright. It
// keeps one driver and one browser of each kind for the process, and offers what
// the rest needs of them in its own types, with errors that errors.Is can tell apart.
//
// A call may hang for as long as its page is stuck; package tabs puts a deadline round each.
package driver

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/internal/browser/install"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
)

// Launch says which browser to use. Equal values share one browser.
type Launch struct {
	Kind       string // chromium, firefox or webkit
	Path       string
	Headed     bool
	Sandbox    bool // Chromium's own, where it can be on
	NoDownload bool
	// Confined says that a network policy must hold, so a set-up that cannot enforce one is refused.
	Confined bool
	// Gateway is the fingerprint of the key that a gateway shows, where contexts reach the app through one.
	Gateway string
	// Endpoints lists, with commas, remote browsers to use in place of a local one.
	Endpoints string
}

const (
	startLimit = 2 * time.Minute // of the driver or a browser, on a busy machine
	closeLimit = 3 * time.Second
)

// pool is the process's driver and browsers. Nothing needs to close it: the
// driver ends, with its browsers, when this process does.
var pool = struct {
	turn     chan struct{} // held while the fields below are used
	driver   *playwright.Playwright
	browsers map[Launch]*Browser
}{turn: make(chan struct{}, 1), browsers: map[Launch]*Browser{}}

// Browser is a running browser.
type Browser struct {
	browser playwright.Browser
	driver  *playwright.Playwright
	launch  Launch
	gone    atomic.Bool
	lending lending

	// These are for a local Chromium, where the relay could be set up.
	relay *relay
	sync  playwright.CDPSession // for syncMethod
	mu    sync.Mutex
	idle  []*shell

	// The rest is for a remote browser.
	farm       *farm
	farFromApp bool // it cannot reach this machine's loopback
	contexts   atomic.Int32
}

// Acquire gives a running browser. A start that ctx abandons goes on for the next caller.
func Acquire(ctx context.Context, launch Launch) (*Browser, error) {
	if err := checkConfinable(launch); err != nil {
		return nil, err
	}
	if launch.Endpoints != "" {
		return acquireRemote(ctx, launch)
	}
	select {
	case pool.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if b := pool.browsers[launch]; b != nil && !b.gone.Load() {
		<-pool.turn
		return b, nil
	}
	return timeout.Await(ctx, func() (*Browser, error) {
		defer func() { <-pool.turn }()
		wasRunning := pool.driver != nil
		b, err := start(launch)
		if err != nil && wasRunning && isDead(pool.driver) {
			stopDriver()
			b, err = start(launch)
		}
		return b, err
	})
}

func start(launch Launch) (*Browser, error) {
	options := launch.installOptions()
	found, err := install.FindBrowser(launch.Kind, launch.Path, options)
	if err != nil {
		return nil, err
	}
	if pool.driver == nil {
		if pool.driver, err = startDriver(options); err != nil {
			return nil, err
		}
	}
	b := &Browser{driver: pool.driver, launch: launch}
	kind := browserType(b.driver, launch.Kind)
	launchWith := func(sandbox bool) (playwright.Browser, error) {
		return timeout.Within(context.Background(), startLimit, func() (playwright.Browser, error) {
			return b.launchRelayed(kind, launchOptions(launch, found, sandbox))
		})
	}
	sandbox := launch.Sandbox && launch.Kind == "chromium" && os.Geteuid() != 0
	if b.browser, err = launchWith(sandbox); sandbox && isSandboxRefusal(err) {
		// Containers and some kernels refuse the namespaces that it needs.
		if b.browser, err = launchWith(false); err == nil {
			fmt.Fprintln(os.Stderr, "verifyflow: Chromium's sandbox cannot start on this machine, so it is off")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start %s (%s): %w", launch.Kind, found.Path, err)
	}
	b.browser.OnDisconnected(func(playwright.Browser) { b.gone.Store(true) })
	pool.browsers[launch] = b
	return b, nil
}

// launchRelayed starts the browser, with a relay in its pipe where there can be one. Without it every call goes through Playwright.
func (b *Browser) launchRelayed(kind playwright.BrowserType, options playwright.BrowserTypeLaunchOptions) (playwright.Browser, error) {
	if b.launch.Kind != "chromium" || runtime.GOOS == "windows" {
		return kind.Launch(options)
	}
	r, err := newRelay()
	if err != nil { // the temporary folder's path may be too long for a socket
		return kind.Launch(options)
	}
	options.Args = append(options.Args, r.flag())
	browser, err := kind.Launch(options)
	if r.launched() && err == nil {
		b.relay = r
		b.sync, err = browser.NewBrowserCDPSession()
	}
	return browser, err
}

// isSandboxRefusal reads the browser's log in err, so that no other mishap turns the sandbox off.
func isSandboxRefusal(err error) bool {
	return err != nil && sandboxWords.MatchString(err.Error())
}

var sandboxWords = regexp.MustCompile(`(?i)sandbox|namespace|zygote`)

func (l Launch) installOptions() install.Options {
	return install.Options{NoDownload: l.NoDownload, Headed: l.Headed, Log: os.Stderr}
}

func browserType(driver *playwright.Playwright, kind string) playwright.BrowserType {
	return map[string]playwright.BrowserType{"chromium": driver.Chromium, "firefox": driver.Firefox, "webkit": driver.WebKit}[kind]
}

// runningDriver gives the driver, starting it if need be.
func runningDriver(launch Launch) (driver *playwright.Playwright, err error) {
	pool.turn <- struct{}{}
	defer func() { <-pool.turn }()
	if pool.driver == nil {
		pool.driver, err = startDriver(launch.installOptions())
	}
	return pool.driver, err
}

// isDead asks the driver for something that needs no browser. A browser that
// dies as it starts gives the same errors as a dead driver, whose restart would
// take the other browsers with it.
func isDead(driver *playwright.Playwright) bool {
	return nil != timeout.Run(context.Background(), connectLimit, func() error {
		probe, err := driver.Request.NewContext()
		if err != nil {
			return err
		}
		return probe.Dispose()
	})
}

// dropIfDead has the next caller start another driver if this one is dead, and says whether it was.
func dropIfDead(driver *playwright.Playwright) bool {
	if !isDead(driver) {
		return false
	}
	pool.turn <- struct{}{}
	defer func() { <-pool.turn }()
	if pool.driver == driver {
		stopDriver()
	}
	return true
}

func startDriver(options install.Options) (*playwright.Playwright, error) {
	if err := CheckBinding(); err != nil {
		return nil, err
	}
	dir, err := install.Driver(context.Background(), options)
	if err != nil {
		return nil, err
	}
	driver, err := timeout.Within(context.Background(), startLimit, func() (*playwright.Playwright, error) {
		return playwright.Run(&playwright.RunOptions{
			DriverDirectory: dir,
			// With a pipe of its own, the driver does not keep `go test` waiting on ours.
			Stderr: struct{ io.Writer }{os.Stderr},
			Stdout: os.Stderr,
			Logger: slog.New(slog.DiscardHandler),
		})
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start the Playwright driver in %s: %w", dir, err)
	}
	return driver, nil
}

func launchOptions(launch Launch, found install.Browser, sandbox bool) playwright.BrowserTypeLaunchOptions {
	options := playwright.BrowserTypeLaunchOptions{
		Headless:        new(!launch.Headed),
		ChromiumSandbox: new(sandbox),
		HandleSIGINT:    new(false),
		Timeout:         new(float64(startLimit.Milliseconds())),
	}
	if found.Path != "" {
		options.ExecutablePath = &found.Path
	}
	if found.Channel != "" {
		options.Channel = &found.Channel
	}
	if launch.Kind == "chromium" {
		// Only the last list of features counts, so this repeats Playwright's own.
		features := "CDPScreenshotNewSurface,WebMCP"
		if !launch.Sandbox { // with no walls between processes, one process fewer saves messages
			features += ",NetworkServiceInProcess2"
		}
		options.Args = append(options.Args, "--enable-features="+features,
			"--use-fake-device-for-media-stream") // a granted permission never opens the machine's own camera
		if launch.Gateway != "" {
			options.Args = append(options.Args, "--ignore-certificate-errors-spki-list="+launch.Gateway)
		}
	}
	if launch.Confined || launch.Gateway != "" && launch.Kind == "firefox" {
		confine(launch.Kind, &options)
	}
	if launch.Kind == "firefox" {
		prefs := map[string]any{
			"media.navigator.streams.fake": true,
			// A page that comes back from this cache reports no load, for which going back would wait in vain.
			"browser.sessionhistory.max_total_viewers": 0,
		}
		maps.Copy(prefs, options.FirefoxUserPrefs)
		options.FirefoxUserPrefs = prefs
	}
	return options
}

// Discard gives up on a browser that no longer answers, so that the next flow starts another.
func (b *Browser) Discard() {
	if !b.gone.Swap(true) {
		go func() { _ = b.browser.Close() }() // the driver kills one that will not close
	}
}

// Shutdown ends the browsers and the driver, and waits a moment for them to go.
// A later flow starts them again.
func Shutdown() {
	select {
	case pool.turn <- struct{}{}:
		defer func() { <-pool.turn }()
		stopDriver()
	case <-time.After(closeLimit): // one is starting, and ends with this process
	}
}

func stopDriver() {
	driver := pool.driver
	if driver == nil {
		return
	}
	for _, b := range pool.browsers {
		b.gone.Store(true)
	}
	pool.driver = nil
	clear(pool.browsers)
	farms.Clear()
	if timeout.Expired(timeout.Run(context.Background(), closeLimit, driver.Stop)) {
		if stuck, err := os.FindProcess(driver.Pid()); err == nil {
			_ = stuck.Kill() // it may have gone meanwhile
		}
	}
}
