package checks_test

import (
	"image"
	"image/png"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/install"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
)

// vitalsSite's pages put into their titles what Google's web-vitals package measures.
func vitalsSite(t *testing.T) http.Handler {
	library, err := install.NPMPackage(t.Context(), install.Options{}, "web-vitals", "6.2.3",
		"sha512-Dmy+vdO1UPMqXiAtZSNayhl4f794Bxfd94W4HIj2HlYtczEQfEOon969memlcpcHrTuOKLa5baFjX7WbgmOq+A==")
	require.NoError(t, err)
	page := func(metric, body string) string {
		return `<!doctype html><script src="/web-vitals.js"></script><p>Hello <button>Go</button></p>` + body +
			`<script>webVitals.on` + metric + `((m) => document.title = (m.entries.at(-1)?.url ? 'hero ' : '') + m.value, {reportAllChanges: true})</script>`
	}
	later := func(html string) string { // so that it does not hold up the load event
		return page("LCP", "<script>onload = () => setTimeout(() => document.body.insertAdjacentHTML('beforeend', `"+html+"`))</script>")
	}
	mux := flowtest.Site(map[string]string{
		"/image":      later(`<img id=hero src=/hero.png width=300 height=200>`),
		"/background": later(`<div id=hero style="width:300px;height:200px;background:url(/hero.png)"></div>`),
		"/stuck":      later(`<img id=hero src=/never.png width=300 height=200>`),
		"/unsized":    later(`<img id=hero src=/never.png>`),
		"/data":       page("LCP", `<script>fetch('/hang')</script>`),
		"/stream":     page("LCP", `<script>fetch('/stream.json').then((answer) => answer.json())</script>`),
		"/unattached": page("LCP", `<script>onload = () => setTimeout(() => new Image().src = '/never.png')</script>`),
		"/hidden":     later(`<img id=hero src=/never.png hidden>`),
		"/harmless":   later(`<img src=/never.png?a width=2 height=2><img srcset="/never.png?b 1x" style="position:absolute;top:5000px"><iframe src=/data></iframe>`),
		"/creep": page("CLS", `<div id=box style="height:300px;background:red"></div><script>let n = 0
			const creep = () => { box.style.marginTop = (++n % 2) * (n > 160 ? 100 : 4) + 20 + 'px'; n < 170 ? requestAnimationFrame(creep) : box.append('Still') }
			onload = creep</script>`),
	})
	mux.HandleFunc("/web-vitals.js", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(library, "dist", "web-vitals.iife.js"))
	})
	mux.HandleFunc("/never.png", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/stream.json", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	mux.HandleFunc("/hero.png", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(3 * time.Second)
		noise := image.NewGray(image.Rect(0, 0, 300, 200)) // a plain picture does not count as content
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
		_ = png.Encode(w, noise)
	})
	return mux
}

func budgetOf(t *testing.T, site http.Handler, budget, steps string) (flows.FlowResult, flows.CheckResult) {
	feature := "Feature: a\n@budget:" + budget + "\nScenario: b\n* " + strings.ReplaceAll(steps, "; ", "\n* ")
	result, _ := flowtest.Feature(t, config.Config{Handler: site}, feature)
	flow := result.Flows[0]
	return flow, flow.Checks[len(flow.Checks)-1]
}

func TestVitalsAgreeWithWebVitals(t *testing.T) {
	t.Parallel()
	site := vitalsSite(t)
	for name, tc := range map[string]struct {
		budget, steps string
		within        float64
	}{
		"a click before the hero has come": {"lcp=2.5s", `I open "/image"; I click "Go"; the title contains "hero"`, 1},
		"a hero that is a background":      {"lcp=2.5s", `I open "/background"; I click "Go"; the title contains "hero"`, 1},
		"large shifts after the 150th":     {"cls=0.1", `I open "/creep"; I see "Still" within 60s; I click "Go"`, 0.005},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			flow, check := budgetOf(t, site, tc.budget, tc.steps)
			require.Equal(t, flows.Failed, check.Status, flow.Message)
			ours, err := strconv.ParseFloat(regexp.MustCompile(`[\d.]+`).FindString(check.Message), 64)
			require.NoError(t, err)
			theirs, err := strconv.ParseFloat(strings.TrimPrefix(flow.Page.Title, "hero "), 64)
			require.NoError(t, err)
			assert.InDelta(t, theirs, ours, tc.within, check.Message)
			t.Log(check.Message, "; web-vitals: ", theirs)
		})
	}
}

func TestOnlyAFinalVitalPasses(t *testing.T) {
	t.Parallel()
	site := vitalsSite(t)
	for _, tc := range []struct {
		path, budget string
		want         flows.Status
		says         string
	}{
		{"/image", "lcp=2.5s", flows.Failed, "#hero"},
		{"/image", "lcp=1m", flows.Passed, ""},
		{"/stuck", "lcp=1ms", flows.Failed, "LCP is at least"},
		{"/unsized", "cls=0.1", flows.Skipped, "CLS is not final on /unsized"},
		{"/data", "lcp=1m", flows.Skipped, "LCP is not final on /data, since GET /hang is still loading"},
		{"/data", "lcp=1m @check-ignore:performance_budget=/hang", flows.Passed, ""},
		{"/stream", "cls=0.1", flows.Skipped, "GET /stream.json is still loading"},
		{"/unattached", "cls=0.1", flows.Skipped, "GET /never.png is still loading"},
		{"/hidden", "cls=0.1", flows.Skipped, "GET /never.png is still loading"},
		{"/harmless", "lcp=1m,cls=0.1", flows.Passed, ""},
	} {
		t.Run(tc.path[1:]+" "+tc.budget, func(t *testing.T) {
			t.Parallel()
			if strings.Contains(tc.says, "GET /never") {
				flowtest.Slow(t)
			}
			_, check := budgetOf(t, site, tc.budget, `I open "`+tc.path+`"; I see "Hello"`)
			assert.Equal(t, tc.want, check.Status, check.Message)
			assert.Contains(t, check.Message, tc.says)
		})
	}
}
