package layout_test

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/install"
)

// strictCSP allows the pages' own inline code, and no eval. One test tightens it further.
const strictCSP = "default-src 'self' data: 'unsafe-inline'"

var (
	cleanups []func()

	driver = sync.OnceValues(func() (*playwright.Playwright, error) {
		dir, err := install.Driver(context.Background(), install.Options{})
		if err != nil {
			return nil, err
		}
		pw, err := playwright.Run(&playwright.RunOptions{DriverDirectory: dir})
		if err == nil {
			cleanups = append(cleanups, func() { _ = pw.Stop() })
		}
		return pw, err
	})

	chromium = sync.OnceValues(func() (playwright.Browser, error) {
		pw, err := driver()
		if err != nil {
			return nil, err
		}
		found, err := install.FindBrowser("chromium", "", install.Options{})
		if err != nil {
			return nil, err
		}
		onlyLoopback := "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
		return pw.Chromium.Launch(playwright.BrowserTypeLaunchOptions{ExecutablePath: &found.Path, Args: []string{onlyLoopback}})
	})
)

func TestMain(m *testing.M) {
	code := m.Run()
	for _, cleanup := range cleanups {
		cleanup()
	}
	os.Exit(code)
}

// tab adapts a Playwright page to layout.Page.
type tab struct{ playwright.Page }

func (p tab) Eval(ctx context.Context, script string, arg, out any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	in, err := json.Marshal(arg)
	if err != nil {
		return err
	}
	result, err := p.Evaluate("async (text) => JSON.stringify(await ("+script+")(JSON.parse(text)) ?? null)", string(in))
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal([]byte(result.(string)), out)
}

func (p tab) Viewport() flows.Viewport {
	size := p.ViewportSize()
	return flows.Viewport{Width: size.Width, Height: size.Height}
}

func (p tab) SetViewport(_ context.Context, v flows.Viewport) error {
	return p.SetViewportSize(v.Width, v.Height)
}

func (p tab) Capture(_ context.Context, clip image.Rectangle) ([]byte, error) {
	return p.Screenshot(playwright.PageScreenshotOptions{
		FullPage: new(true), Caret: playwright.ScreenshotCaretInitial,
		Clip: &playwright.Rect{X: float64(clip.Min.X), Y: float64(clip.Min.Y), Width: float64(clip.Dx()), Height: float64(clip.Dy())},
	})
}

func newTab(t testing.TB, opts playwright.BrowserNewPageOptions) tab {
	t.Helper()
	browser, err := chromium()
	require.NoError(t, err)
	page, err := browser.NewPage(opts)
	require.NoError(t, err)
	t.Cleanup(func() { _ = page.Close() })
	return tab{page}
}

func (p tab) visit(t testing.TB, url string, width int) {
	t.Helper()
	require.NoError(t, p.SetViewportSize(width, 720))
	_, err := p.Goto(url)
	require.NoError(t, err)
}

// serve serves html at / and the corpus below it.
func serve(t testing.TB, csp, html string) string {
	t.Helper()
	files := http.FileServer(http.Dir("testdata"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", csp)
		if r.URL.Path != "/" {
			files.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, html)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

const head = `<!doctype html><meta name="viewport" content="width=device-width, initial-scale=1"><style>body{margin:0;font:16px/1.5 Arial,sans-serif}</style>`

// open shows body in a new desktop tab of the given width.
func open(t testing.TB, width int, body string) tab {
	t.Helper()
	p := newTab(t, playwright.BrowserNewPageOptions{})
	p.visit(t, serve(t, strictCSP, head+body), width)
	return p
}
