package layout_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/internal/browser/install"
	"github.com/verifyflow/verifyflow/internal/judge/layout"
)

const cutLine = `<div style="width:60px;overflow:hidden;white-space:nowrap">A line that is too long</div>`

// boundsOf returns the smallest rectangle around the pixels of one colour.
func boundsOf(t *testing.T, shot []byte, c color.RGBA) image.Rectangle {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(shot))
	require.NoError(t, err)
	var bounds image.Rectangle
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if color.RGBAModel.Convert(img.At(x, y)) == c {
				bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return bounds
}

func marked(t *testing.T, shot []byte) image.Rectangle {
	t.Helper()
	return boundsOf(t, shot, color.RGBA{R: 230, B: 60, A: 255})
}

func TestScreenshotMarksThePlace(t *testing.T) {
	const culprit = `<div style="height:2000px"></div><div style="margin:0 50px;width:600px;height:40px;background:#0f0"></div><div style="height:2000px"></div>`
	for _, tc := range []struct {
		name, body string
		scale      float64
	}{
		{"below the fold", culprit, 1},
		{"scrolled", culprit + `<script>scrollTo(90, 3000)</script>`, 1},
		{"right to left", `<body dir="rtl">` + culprit, 1},
		{"dense screen", culprit, 2},
	} {
		t.Run(tc.name, func(t *testing.T) {
			p := newTab(t, playwright.BrowserNewPageOptions{DeviceScaleFactor: &tc.scale})
			p.visit(t, serve(t, strictCSP, head+tc.body), 400)
			found, err := layout.Inspect(t.Context(), p, layout.Options{Screenshots: true}, layout.Overflow)
			require.NoError(t, err)
			require.Len(t, found, 1)
			green, mark := boundsOf(t, found[0].Screenshot, color.RGBA{G: 255, A: 255}), marked(t, found[0].Screenshot)
			assert.InDelta(t, 600*tc.scale, green.Dx(), 4)
			assert.True(t, green.In(mark) && mark.In(green.Inset(-5)), "mark %v, element %v", mark, green)
		})
	}
}

func TestScreenshotScrollsToTheFault(t *testing.T) {
	const button = `<div style="height:2000px"></div><button style="display:block;width:100px;height:40px;margin:0 20px 20px">Pay</button>`
	for name, body := range map[string]string{
		"under a fixed bar": button + `<div style="position:fixed;left:20px;bottom:20px;width:100px;height:40px;background:#0f0"></div>`,
		"deep in a scroller": `<div style="height:200px;overflow:auto;position:relative">` + button +
			`<div style="position:absolute;left:15px;top:1995px;width:110px;height:50px;background:#0f0"></div></div>`,
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, 400, body)
			found, err := layout.Inspect(t.Context(), p, layout.Options{Screenshots: true}, layout.Covered)
			require.NoError(t, err)
			require.Len(t, found, 1)
			green, mark := boundsOf(t, found[0].Screenshot, color.RGBA{G: 255, A: 255}), marked(t, found[0].Screenshot)
			assert.True(t, green.Overlaps(mark) && mark.In(green.Inset(-5)), "mark %v, cover %v", mark, green)

			var scrolled int
			require.NoError(t, p.Eval(t.Context(), `() => scrollY + document.querySelector('div').scrollTop`, nil, &scrolled))
			assert.Zero(t, scrolled)
		})
	}
}

func TestInspectLeavesThePageAsItWas(t *testing.T) {
	p := open(t, 1000, restless+cutLine)
	disturb(t, p)
	found, err := layout.Inspect(t.Context(), p, layout.Options{})
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Nil(t, found[0].Screenshot)
	assertUndisturbed(t, p)
}

func TestInspectReportsOnlyTheKindsAskedFor(t *testing.T) {
	p := open(t, 400, cutLine+`<p style="width:600px">Wide</p>`)
	found, err := layout.Inspect(t.Context(), p, layout.Options{}, layout.Clipped)
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Regexp(t, `^the "A line that is too long" element \(div\) has \d+ px of its text cut off at the right by its own 60×24 px box$`, found[0].Message)

	_, err = layout.Inspect(t.Context(), p, layout.Options{}, "cliped")
	assert.ErrorContains(t, err, `unknown kind of layout fault "cliped"`)
}

func TestFindingsAreBounded(t *testing.T) {
	var page strings.Builder
	for i := range 50 {
		fmt.Fprintf(&page, `%s<p style="width:%dpx">Wide</p>`, cutLine, 600+i)
	}
	p := open(t, 400, page.String())
	found, err := layout.Inspect(t.Context(), p, layout.Options{}, layout.Clipped)
	require.NoError(t, err)
	require.Len(t, found, 20)
	assert.Contains(t, found[19].Message, "(30 more of this kind left out)")

	found, err = layout.OverflowOf(t.Context(), p, 1)
	require.NoError(t, err)
	require.Len(t, found, 20)
	assert.Contains(t, found[19].Message, "(30 more of this kind left out)")
}

func TestTypedTextIsNeverQuoted(t *testing.T) {
	p := open(t, 400, `<textarea style="width:600px">private words</textarea>`)
	found, err := layout.OverflowOf(t.Context(), p, 1)
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.NotContains(t, found[0].Message, "private")
}

func TestStrictPolicyAndStoppedClock(t *testing.T) {
	p := newTab(t, playwright.BrowserNewPageOptions{})
	p.visit(t, serve(t, "default-src 'none'", `<!doctype html><p>First words</p><p>Second line</p>`), 400)
	require.NoError(t, p.Eval(t.Context(), `() => {
		const real = requestAnimationFrame.bind(window);
		window.__verifyflow = {nextFrame: () => new Promise(real)};
		window.requestAnimationFrame = window.setTimeout = () => { throw new Error('the clock is stopped') };
		document.querySelector('p').style.cssText = 'position:absolute;margin:0;pointer-events:none';
	}`, nil, nil))
	found, err := layout.Inspect(t.Context(), p, layout.Options{})
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Equal(t, layout.Overlap, found[0].Kind)
}

// largePage has over 10,000 elements, 2,500 of them controls, and one covered button at its end.
func largePage() string {
	var b strings.Builder
	b.WriteString(`<table>`)
	for i := range 1250 {
		fmt.Fprintf(&b, `<tr><td>%d<td><a href="/%d">Order</a><td><b>Paid</b><td><button style="height:30px">Open</button>`, i, i)
	}
	b.WriteString(`</table><style>.veil::after{content:"";position:absolute;inset:0}</style><p class="veil" style="position:relative"><button id="last">Export</button>`)
	return b.String()
}

func TestLargePage(t *testing.T) {
	found, err := layout.Inspect(t.Context(), open(t, 800, largePage()), layout.Options{})
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Equal(t, layout.Covered, found[0].Kind)
	assert.Contains(t, found[0].Element, "#last")
}

func BenchmarkLargePage(b *testing.B) {
	p := open(b, 800, largePage())
	for name, call := range map[string]func() ([]layout.Finding, error){
		"OverflowOf": func() ([]layout.Finding, error) { return layout.OverflowOf(b.Context(), p, 1) },
		"Inspect":    func() ([]layout.Finding, error) { return layout.Inspect(b.Context(), p, layout.Options{}) },
		"Sweep":      func() ([]layout.Finding, error) { return layout.Sweep(b.Context(), p, layout.Options{}) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := call()
				require.NoError(b, err)
			}
		})
	}
}

func TestCorpusInFirefox(t *testing.T) {
	if testing.Short() {
		t.Skip("slow; make test runs it")
	}
	found, err := install.FindBrowser("firefox", "", install.Options{})
	require.NoError(t, err)
	pw, err := driver()
	require.NoError(t, err)
	launch := playwright.BrowserTypeLaunchOptions{ExecutablePath: &found.Path}
	if found.Channel != "" {
		launch.Channel = &found.Channel
	}
	browser, err := pw.Firefox.Launch(launch)
	require.NoError(t, err)
	t.Cleanup(func() { _ = browser.Close() })
	page, err := browser.NewPage()
	require.NoError(t, err)

	s := grade(t, tab{page}, corpus(t))
	assert.GreaterOrEqual(t, s.precision(), 0.9)
	assert.GreaterOrEqual(t, s.recall(), 0.9)
}
