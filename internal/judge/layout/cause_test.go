package layout_test

import (
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/internal/judge/layout"
)

const (
	photo  = `<img alt="Harbour" src="/photo.svg" `
	framed = `<div id="card" style="width:200px;border:1px solid #444;`
)

func messagesOf(found []layout.Finding) []string {
	var messages []string
	for _, f := range found {
		messages = append(messages, f.Message)
	}
	return messages
}

// assertFindings wants one finding for each pattern, in order.
func assertFindings(t *testing.T, found []layout.Finding, patterns ...string) {
	t.Helper()
	require.Len(t, messagesOf(found), len(patterns))
	for i, pattern := range patterns {
		assert.Regexp(t, pattern, found[i].Message)
	}
}

func TestProtrusionsAndCollisionsAtOneWidth(t *testing.T) {
	t.Parallel()
	p := newTab(t, playwright.BrowserNewPageOptions{})
	links := strings.Repeat(`<a href="/x" style="float:left;width:150px;color:#e80">Section</a>`, 6)
	for _, tc := range []struct{ name, body, want string }{
		{"an image leaves a card", framed + `">` + photo + `width="260" height="80"></div>`,
			`^the "Harbour" image \(div#card img\) sticks 59 px out at the right of the element \(div#card\), which is 202 px wide$`},
		{"a field leaves a card", framed + `"><input style="width:250px"></div>`, `^the field .* sticks \d+ px out at the right`},
		{"text leaves its button", `<button style="width:60px;white-space:nowrap">Continue to payment</button>`, `^the text of the "Continue to payment" button .* out at the right of its box`},
		{"text leaves at the bottom", framed + `height:30px">One two three four five six seven eight nine ten</div>`, `out at the bottom of its box, which is 32 px high`},
		{"right to left", `<body dir="rtl">` + framed + `">` + photo + `width="260" height="80"></div>`, `out at the left`},
		{"the outermost is named", framed + `"><table id="wide" width="300"><tr><td>A<td align="right">Total<tr><td>B<td align="right">Sum</table></div>`, `^the .* table \(table#wide\) sticks`},
		{"links drop from a header into the text", `<header style="height:24px;background:#123"><nav style="overflow:hidden">` + links + `</nav></header><p style="margin:0">` + strings.Repeat("Words below. ", 12), `^the .* navigation \(nav\) sticks \d+ px out at the bottom of the .* header`},
		{"white words fall onto a white page", `<header style="height:24px;background:#123;color:#fff">Shop<br>Prices</header><div style="height:50px"></div>`, `out at the bottom`},
		{"an icon leaves a bar", `<style>#i::before{content:"★"}</style>` + framed + `white-space:nowrap"><span style="display:inline-block;width:199px"></span><a id="i" href="/x"></a></div>`, `a#i\) sticks`},
		{"a fill shows against the next box", `<div style="height:24px;background:#fff">One<br>Two</div><div style="height:60px;background:#fc0"></div>`, `out at the bottom`},
		{"a progress bar leaves a card", framed + `height:40px"><div id="bar" style="width:260px;height:8px;background:#08c"></div></div>`, `div#bar\) sticks 59 px out at the right`},
		{"white words fall out of a circle", `<div style="width:80px;height:80px;border-radius:50%;background:#c60;color:#fff;text-align:center">Be<br>part<br>of<br>our<br>long story</div><div style="height:60px"></div>`, `out at the bottom`},
		{"two buttons", `<button style="width:90px">Save</button><button style="width:90px;margin-left:-15px">Undo</button>`, `"Undo" button .* collides with the "Save" button`},
		{"a field runs under a button", `<div style="display:flex"><div style="width:150px"><input style="width:155px"></div><button style="width:120px">Go</button></div>`, `^the field .* collides with the "Go" button`},
		{"an image runs into the next column", `<div style="display:flex"><div style="width:100px">` + photo + `width="140" height="80"></div>` + photo + `width="100" height="80"></div>`, `image .* collides with .* image`},
		{"text runs onto an image", `<div style="display:flex"><p style="width:60px;white-space:nowrap;position:relative">A long caption here</p>` + photo + `width="200" height="80"></div>`, `^the text of .* collides with the "Harbour" image`},

		{"a container with no edge", `<div style="width:200px">` + photo + `width="260" height="80"></div>`, ""},
		{"a fill that does not show", `<div style="width:200px;background:#fff">` + photo + `width="260" height="80"></div>`, ""},
		{"only a clear part leaves", framed + `"><svg width="260" height="80"><rect width="150" height="80"/></svg></div>`, ""},
		{"only clear parts meet", `<div style="display:flex"><div style="width:100px"><svg width="140" height="80"><rect width="90" height="80"/></svg></div>` + photo + `width="100" height="80"></div>`, ""},
		{"mist over a heading", `<div style="position:relative"><h1>Mountains</h1><svg style="position:absolute;top:0" width="300" height="60"><rect width="300" height="60" fill="#8888"/></svg></div>`, ""},
		{"a bar that can be closed", tall + `<p>Terms</p><div style="position:fixed;inset:auto 0 0;height:60px;background:#123"><button aria-label="Close">×</button></div>`, ""},
		{"pulled out by a margin", framed + `">` + photo + `style="display:block;margin-right:-40px" width="240" height="80"></div>`, ""},
		{"placed on the edge", framed + `position:relative;height:80px;margin:50px">` + photo + `style="position:absolute;bottom:-30px" width="60" height="60"></div>`, ""},
		{"a picture hangs from a band", `<div style="height:100px;background:#123">` + photo + `width="200" height="160"></div>`, ""},
		{"a scroller", framed + `overflow:auto">` + photo + `width="260" height="80"></div>`, ""},
		{"a stack of avatars", photo + `width="40" height="40">` + photo + `style="margin-left:-15px" width="40" height="40">`, ""},
		{"a button in a field", `<input style="width:200px;height:30px"><button style="margin-left:-45px">Go</button>`, ""},
		{"a float beside a box", `<div>` + photo + `style="float:right" width="90" height="120">Above</div><p style="background:#eee">Beside</p>`, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			p.visit(t, serve(t, strictCSP, head+tc.body), 400)
			found, err := layout.Inspect(t.Context(), p, layout.Options{}, layout.Overlap, layout.Protrusion)
			require.NoError(t, err)
			if tc.want == "" {
				assertFindings(t, found)
			} else {
				assertFindings(t, found, tc.want)
			}
			var left int
			require.NoError(t, p.Eval(t.Context(), `() => document.getAnimations().length + document.adoptedStyleSheets.length + CSS.highlights.size`, nil, &left))
			assert.Zero(t, left, "what hid a layer is still there")
		})
	}
}

func TestSweepTellsAccidentsFromDesigns(t *testing.T) {
	t.Parallel()
	const stage = `<div style="position:relative;height:100px;margin-bottom:40px">`
	p := open(t, 1280, `<style>@media (max-width: 600px) { #pulled { margin-left: -30px } }</style>`+
		stage+photo+`id="logo" style="position:absolute;left:0" width="250" height="80"><button style="position:absolute;right:0;top:20px;width:150px">Join</button></div>`+
		stage+photo+`width="100" height="80">`+photo+`id="pulled" width="100" height="80"></div>`+
		`<div id="bar" style="height:24px;overflow:hidden"><a href="/a" style="float:left;width:300px">Home</a><a href="/b" style="float:left;width:200px">Prices</a></div>
		<div style="overflow:hidden;margin-top:20px;padding:20px 0">`+photo+`id="map" width="600" height="80"></div>`)
	found, err := layout.Sweep(t.Context(), p, layout.Options{OverflowTolerance: 1})
	require.NoError(t, err)
	assertFindings(t, found,
		`^at 320 to 581 px: the "Harbour" image \(img#map\) has 280 px cut off at the right by div`,
		`^at 320 to 499 px: the "Prices" link .* pushed out of sight, \d+ px past the bottom of div#bar`,
		`^at 320 to 395 px: the "Join" button .* collides with the "Harbour" image \(img#logo\)`)
}

func TestSweepGivesOneFindingForOneCause(t *testing.T) {
	t.Parallel()
	p := open(t, 1280, `<header style="width:500px">Shop</header><footer style="width:500px">Terms</footer>
		<div style="overflow:hidden"><section id="plans" style="width:400px">`+strings.Repeat(`<p style="text-align:right">A plan with a name that is long enough</p>`, 8)+`</section></div>`+
		strings.Repeat(`<p class="tag" style="width:15%;background:#fc0">Unbreakable</p>`, 5))
	found, err := layout.Sweep(t.Context(), p, layout.Options{OverflowTolerance: 1})
	require.NoError(t, err)
	assertFindings(t, found,
		`^at 320 to 498 px: the "Shop" header .*; likewise the "Terms" footer \(footer\)$`,
		`^at 320 to \d+ px: the text of .*\(p.tag\) sticks .*; likewise 4 more$`,
		`^at 320 to 39\d px: the .* \(section#plans\) has 80 px of its text cut off at the right by div \(measured at 320 px\)$`)
}

func TestSweepTellsAFittedChartFromAFixedOne(t *testing.T) {
	t.Parallel()
	const card = `<div style="width:40%;border:1px solid #444;margin-bottom:20px">`
	p := open(t, 700, card+`<canvas id="fitted" height="60"></canvas></div>`+card+`<canvas id="fixed" width="200" height="60"></canvas></div><script>
		fitted.width = fitted.parentNode.clientWidth;
		for (const chart of [fitted, fixed]) chart.getContext('2d').fillRect(0, 0, 300, 60);
	</script>`)
	found, err := layout.Sweep(t.Context(), p, layout.Options{OverflowTolerance: 1})
	require.NoError(t, err)
	assertFindings(t, found, `^at 320 to \d+ px: the canvas \(canvas#fixed\) sticks [^;]*$`)
}

func TestSweepWaitsForAScriptThatFollowsAResize(t *testing.T) {
	t.Parallel()
	p := open(t, 1280, `<div id="chart" style="height:50px;background:#fc0"></div><script>
		let left;
		const fit = () => { chart.style.width = innerWidth + 'px' }, count = () => (--left ? requestAnimationFrame(count) : fit());
		onresize = () => { if (!left) requestAnimationFrame(count); left = 10 };
		fit();
	</script>`)
	found, err := layout.Sweep(t.Context(), p, layout.Options{OverflowTolerance: 1})
	require.NoError(t, err)
	assertFindings(t, found)
}
