package report_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/steps"
)

// failuresToRead runs a flow for each way of failing that the page shows in a way of its own, and gives the run's folder.
func failuresToRead(t *testing.T) string {
	const picture = `<body style="margin:0"><div id=p style="width:%dpx;height:2000px;background:#eee;position:relative"><div style="position:absolute;top:1500px;width:40px;height:40px;background:%s">`
	c := config.Config{BaselineDir: t.TempDir(), Update: true, Viewport: flows.Viewport{Width: 640, Height: 360}, Handler: flowtest.Site(map[string]string{
		"/": `<button style="position:absolute;left:200px;top:100px;width:90px;height:30px">Checkout</button>
			<table><tr><th>Item<th>Price<tr><td>Tea<td>$4</table><script>console.error("unrelated")</script>`,
		"/old": fmt.Sprintf(picture, 200, "red"), "/new": fmt.Sprintf(picture, 400, "blue"),
	})}
	flowtest.Feature(t, c, "Feature: a\nScenario: b\n* I open \"/old\"\n* the element \"#p\" looks like \"long\"")
	c.Update = false
	result, dir := flowtest.Feature(t, c, `Feature: Shop
@setup:customer
Scenario: Mistype
  Given I open "/"
  When I click the "Chekout" button within 100ms
@needs:customer
Scenario: Depend
  Then I see "Tea"
Scenario: Prices
  Given I open "/"
  Then the table has the rows: within 100ms
    | Item | Price |
    | Tea  | $5    |
Scenario: Picture
  Given I open "/new"
  Then the element "#p" looks like "long" within 100ms
`)
	for i, name := range []string{"Watch a cartoon", "Pay", "Fill the cart", "Order 7", "Order 70"} {
		f := flows.FlowResult{Name: name, Suite: "a.feature", Source: "a.feature:7", Status: flows.Passed}
		if i == 1 {
			f.Steps = []flows.StepResult{{ID: "s1", Text: "I empty the cart", DocString: "Dear shop", Status: flows.Passed}}
		}
		result.Flows = append(result.Flows, f)
	}
	require.NoError(t, report.Write(dir, result, report.Options{}))
	for _, e := range result.Flows[0].Evidence {
		if e.Kind == flows.EvidenceScreenshot {
			assert.Equal(t, &flows.Box{X: 200, Y: 100, Width: 90, Height: 30, Shows: "the nearest match"}, e.Box)
		}
	}
	return dir
}

const (
	searching = `
		I open "/report.html"
		I see 4 of the article
		I fill "Search flows" with "cart"
		I see 2 of the article
		the first article contains "Fill the cart"
		I fill "Search flows" with "carto"
		the article contains "Watch a cartoon"
		I fill "Search flows" with "7"
		I click the "Passed" button
		I reload the page
		the URL contains "filter=passed&q=7"
		the article contains "Order 7"
		I open "/report.html#q=dear"
		I click the "Pay" button
		I see "Dear shop"`
	readingFailures = `
		I open "/report.html"
		I see 1 of the element "article:first-child p" containing "no button named"
		I see the "Marked: the nearest match" image
		the page finds that "box('.picture').top < box('.steps').top"
		I do not see "unrelated"
		I click the "Prices" button
		the element "td:has(mark)" has the text "$5 found: $4"
		I click the "Mistype" button
		I click the "Depend" button
		I click the "Open the setup: Mistype" link
		the "Mistype" button is expanded`
	comparingPictures = `
		I open "/report.html#q=picture"
		I click the "Picture" button
		I see the "Marked: the first change" image
		the page finds that "Math.abs(box('[alt=Actual]').width - 2 * box('[alt=Baseline]').width) < 2"
		the page finds that "box('.wipe .frame').top > box('.wiper .pane').top && box('.wipe .frame').bottom < box('.wiper .pane').bottom"
		I click the "Enlarge: The page at the failure" button
		I see the "Screenshot" dialog
		the page finds that "box('dialog img').width === 640"`
)

func TestReadingThePage(t *testing.T) {
	t.Parallel()
	files := http.FileServer(http.Dir(failuresToRead(t)))
	registry := steps.Builtin()
	registry.Define("the page finds that {string}", "", func(s *steps.Session, claim string) error {
		_, err := s.Page().WaitForFunction("() => { const box = (css) => document.querySelector(css).getBoundingClientRect(); return "+claim+" }", nil)
		return err
	})
	for _, browser := range []string{"chromium", "firefox"} {
		flowtest.Cases(t, config.Config{Handler: files, Browser: browser, Steps: registry}, []flowtest.Case{
			{Name: "at a phone's width in " + browser, Tags: "@viewport:360x740", Steps: searching + readingFailures + comparingPictures},
		})
	}

	scriptless := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self'")
		files.ServeHTTP(w, r)
	})
	flowtest.Cases(t, config.Config{Handler: scriptless}, []flowtest.Case{{Name: "where scripts are forbidden", Steps: `
		I open "/report.html"
		I see the "Mistype: failed" heading
		I see "no button named"
		I see 3 of the "Screenshot" link
		I see "Order 70 (a.feature): passed"
		I do not see the "Search flows" field
		I click the first "Screenshot" link
		the URL contains "_failed.png"`}})
}
