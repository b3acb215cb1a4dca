package layout_test

import (
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/internal/browser/install"
	"github.com/verifyflow/verifyflow/internal/judge/layout"
)

const (
	tall     = `<div style="height:2000px"></div>`
	fullView = `<div id="cause" style="width:100vw">Banner</div>`
)

// A second browser, which draws its scrollbars, says what is right.
func TestOverflowIsJudgedAsBesideAScrollbar(t *testing.T) {
	pw, err := driver()
	require.NoError(t, err)
	found, err := install.FindBrowser("chromium", "", install.Options{})
	require.NoError(t, err)
	browser, err := pw.Chromium.Launch(playwright.BrowserTypeLaunchOptions{ExecutablePath: &found.Path, IgnoreDefaultArgs: []string{"--hide-scrollbars"}})
	require.NoError(t, err)
	t.Cleanup(func() { _ = browser.Close() })
	page, err := browser.NewPage()
	require.NoError(t, err)
	desktop, ours := tab{page}, newTab(t, playwright.BrowserNewPageOptions{})

	for _, tc := range []struct {
		name, body string
		scrolls    bool
	}{
		{"100vw", fullView + tall, true},
		{"right to left", `<html dir="rtl">` + fullView + tall, true},
		{"full bleed", `<main style="width:600px;margin:auto"><p id="cause" style="margin:0 calc(50% - 50vw)">Banner</p></main>` + tall, true},
		{"beside a sidebar", `<p id="cause" style="margin-left:200px;width:calc(100vw - 200px)">Main</p>` + tall, true},
		{"two halves", `<div id="cause" style="display:flex"><p style="flex:0 0 50vw">A</p><p style="flex:0 0 50vw">B</p></div>` + tall, true},
		{"placed", `<p id="cause" style="position:absolute;left:0;width:100vw">Banner</p>` + tall, true},
		{"the body", `<body id="cause" style="width:100vw">` + tall, true},
		{"the root", `<html id="cause" style="width:100vw">` + tall, true},
		{"the body always scrolls", `<body style="overflow-y:scroll">` + fullView + tall, true},
		{"a short page", fullView, false},
		{"100%", `<p style="width:100%">A</p><p style="position:absolute;right:0;width:100%">B</p>` + tall, false},
		{"the root at 100%", `<html style="width:100%;min-width:100%"><body style="width:100%">` + tall, false},
		{"capped", `<p style="width:100vw;max-width:100%">Banner</p>` + tall, false},
		{"a flex item", `<div style="display:flex">` + fullView + `</div>` + tall, false},
		{"fixed", `<p style="position:fixed;width:100vw">Bar</p>` + tall, false},
		{"clipped", `<body style="overflow-x:hidden">` + fullView + tall, false},
		{"the root always scrolls", `<html style="overflow-y:scroll">` + fullView + tall, false},
		{"a stable gutter", `<html style="scrollbar-gutter:stable">` + fullView + tall, false},
		{"no scrollbar", `<html style="scrollbar-width:none">` + fullView + tall, false},
		{"a hidden scrollbar", `<style>::-webkit-scrollbar{display:none}</style>` + fullView + tall, false},
		{"sized by a script", tall + `<p id="p">Chart</p><script>p.style.width = document.body.clientWidth + 'px'</script>`, false},
		{"corrected by a script", tall + `<p style="width:calc(100vw - var(--scrollbar))">Banner</p>
			<script>document.body.style.setProperty('--scrollbar', innerWidth - document.body.clientWidth + 'px')</script>`, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			url := serve(t, strictCSP, head+tc.body)
			desktop.visit(t, url, 1000)
			var scrolls bool
			require.NoError(t, desktop.Eval(t.Context(), `() => innerHeight > document.scrollingElement.clientHeight`, nil, &scrolls))
			require.Equal(t, tc.scrolls, scrolls, "in the browser with scrollbars")

			ours.visit(t, url, 1000)
			found, err := layout.OverflowOf(t.Context(), ours, 1)
			require.NoError(t, err)
			if !tc.scrolls {
				assert.Empty(t, found)
				return
			}
			require.Len(t, found, 1)
			assert.Contains(t, found[0].Element, "#cause")
			assert.Contains(t, found[0].Message, "scrollbar")
		})
	}
}

func TestAPhoneNeedsNoRoomForAScrollbar(t *testing.T) {
	found, err := layout.OverflowOf(t.Context(), open(t, 375, fullView+tall), 1)
	require.NoError(t, err)
	assert.Empty(t, found)

	tablet := newTab(t, playwright.BrowserNewPageOptions{IsMobile: new(true), HasTouch: new(true)})
	tablet.visit(t, serve(t, strictCSP, head+fullView+tall), 1024)
	found, err = layout.OverflowOf(t.Context(), tablet, 1)
	require.NoError(t, err)
	assert.Empty(t, found)
}
