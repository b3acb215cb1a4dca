//go:build trials

package layout_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/internal/judge/layout"
)

var (
	themeList = flag.String("themes", "testdata/themes.txt", "the list of pages")
	themeDir  = flag.String("packages", "", "where the packages are unpacked, and kept")
	refineFor = flag.Duration("refine", 0, "how long a sweep looks for exact widths")
	themeOut  = flag.String("out", "", "where the screenshots go")
)

// TestThemes sweeps pages that others designed, and writes each finding with its screenshot, to be judged by eye.
// A line of the list has an npm package, a page in it, and perhaps CSS that plants a fault.
func TestThemes(t *testing.T) {
	list, err := os.ReadFile(*themeList)
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(*themeOut, 0o755))
	for number, line := range strings.Split(string(list), "\n") {
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0] == "#" {
			continue
		}
		spec, page, planted := fields[0], fields[1], strings.Join(fields[2:], " ")
		name := fmt.Sprintf("%02d_%s", number+1, strings.NewReplacer("/", "_", ".html", "").Replace(spec+"_"+page))
		t.Run(name, func(t *testing.T) {
			p := newTab(t, playwright.BrowserNewPageOptions{})
			p.visit(t, serveTheme(t, spec)+"/"+page, 1280)
			if planted != "" {
				_, err := p.AddStyleTag(playwright.PageAddStyleTagOptions{Content: &planted})
				require.NoError(t, err)
			}
			found, err := layout.Sweep(t.Context(), p, layout.Options{OverflowTolerance: 1, Screenshots: true, RefineFor: *refineFor})
			require.NoError(t, err)
			for i, f := range found {
				t.Logf("%d %s: %s", i, f.Kind, f.Message)
				require.NoError(t, os.WriteFile(filepath.Join(*themeOut, fmt.Sprintf("%s-%d.png", name, i)), f.Screenshot, 0o644))
			}
		})
	}
}

// serveTheme serves an npm package, with a policy that lets its pages load nothing from elsewhere.
func serveTheme(t *testing.T, spec string) string {
	t.Helper()
	dir := filepath.Join(*themeDir, strings.NewReplacer("/", "_", "@", "_").Replace(spec))
	if _, err := os.Stat(filepath.Join(dir, "package.json")); err != nil {
		require.NoError(t, os.MkdirAll(dir, 0o755))
		unpack := exec.CommandContext(t.Context(), "sh", "-c", `tar xzf "$(npm pack --silent "$0")" --strip-components=1`, spec)
		unpack.Dir = dir
		out, err := unpack.CombinedOutput()
		require.NoError(t, err, string(out))
	}
	files := http.FileServer(http.Dir(dir))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", strictCSP+" 'unsafe-eval' blob:")
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}
