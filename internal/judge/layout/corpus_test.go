package layout_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/internal/judge/layout"
)

// A corpus page states each fault as <!-- expect: KIND SELECTOR -->, and may set <!-- width: N -->.
var (
	expectComment = regexp.MustCompile(`<!-- expect: (\w+) (\S+) -->`)
	widthComment  = regexp.MustCompile(`<!-- width: (\d+) -->`)
)

type score struct{ right, falseAlarms, missed int }

func (s score) precision() float64 { return float64(s.right) / float64(s.right+s.falseAlarms) }
func (s score) recall() float64    { return float64(s.right) / float64(s.right+s.missed) }

// grade inspects each page for all kinds. A second finding for one expected fault is a false alarm.
func grade(t *testing.T, p tab, pages []string) score {
	t.Helper()
	var s score
	base := serve(t, strictCSP, "")
	for _, path := range pages {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		expected := expectComment.FindAllStringSubmatch(string(source), -1)
		require.Equal(t, filepath.Base(filepath.Dir(path)) == "faulty", len(expected) > 0, "%s: only faulty pages expect findings", path)
		width := 375
		if m := widthComment.FindSubmatch(source); m != nil {
			width, err = strconv.Atoi(string(m[1]))
			require.NoError(t, err)
		}
		p.visit(t, base+strings.TrimPrefix(filepath.ToSlash(path), "testdata"), width)
		found, err := layout.Inspect(t.Context(), p, layout.Options{OverflowTolerance: 1})
		require.NoError(t, err, path)
		for _, f := range found {
			i := slices.IndexFunc(expected, func(e []string) bool { return e[1] == string(f.Kind) && names(f, e[2]) })
			if i < 0 {
				s.falseAlarms++
				t.Logf("false alarm: %s: %s: %s", path, f.Kind, f.Message)
				continue
			}
			s.right++
			expected = slices.Delete(expected, i, i+1)
		}
		for _, e := range expected {
			s.missed++
			t.Logf("missed: %s: %s %s", path, e[1], e[2])
		}
	}
	t.Logf("%d pages, %+v: precision %.1f%%, recall %.1f%%", len(pages), s, 100*s.precision(), 100*s.recall())
	return s
}

// names reports whether a finding is about selector. Either party to an overlap will do.
func names(f layout.Finding, selector string) bool {
	return strings.Contains(f.Element, selector) || f.Kind == layout.Overlap && strings.Contains(f.Message, selector)
}

func corpus(t *testing.T) []string {
	t.Helper()
	var all []string
	for _, folder := range []string{"faulty", "sound"} {
		pages, err := filepath.Glob(filepath.Join("testdata", folder, "*.html"))
		require.NoError(t, err)
		require.GreaterOrEqual(t, len(pages), 20, folder)
		all = append(all, pages...)
	}
	return all
}

func TestCorpusPrecisionAndRecall(t *testing.T) {
	s := grade(t, newTab(t, playwright.BrowserNewPageOptions{}), corpus(t))
	assert.Zero(t, s.falseAlarms)
	assert.Zero(t, s.missed)
}
