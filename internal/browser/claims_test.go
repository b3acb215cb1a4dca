package browser_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/steps"
)

// like shows "4 likes" at once, and takes it back unless its write to url succeeds.
func like(url string) string {
	return `<p id=out>3 likes</p><button>Next</button><button onclick="out.textContent = '4 likes';
		fetch('` + url + `', {method: 'POST'}).then(r => r.json()).then(body => { if (body.status != 200) out.textContent = '3 likes' })">Like</button>`
}

func TestAnOptimisticUpdateIsNoResult(t *testing.T) {
	t.Parallel()
	site := flowtest.Site(map[string]string{"/refused": like("/status/409?ms=2000"), "/accepted": like("/status/200?ms=900"), "/graphql": like("/errors")})
	site.HandleFunc("/errors", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(2 * time.Second)
		_, _ = io.WriteString(w, `{"errors": [{"message": "no"}]}`) // the browser may have left
	})
	const liking = "\nI click \"Like\"\n"
	flowtest.Cases(t, config.Config{Handler: site}, []flowtest.Case{
		{Name: "refused after the last step", Steps: `I open "/refused"` + liking + `! I see "4 likes" within 5s`, Says: []string{`"4 likes"`}},
		{Name: "refused before the next action", Steps: `I open "/refused"` + liking + "! I see \"4 likes\" within 5s\nI click \"Next\""},
		{Name: "refused with status 200", Steps: `I open "/graphql"` + liking + `! I see "4 likes" within 5s`},
		{Name: "accepted", Steps: `I open "/accepted"` + liking + "I see \"4 likes\"\nI click \"Next\""},
		{Name: "a flow about the rollback", Steps: `I open "/refused"` + liking + "I see \"4 likes\" immediately\nI see \"3 likes\""},
	})
}

func TestAWriteMayBeRefusedInItsAnswer(t *testing.T) {
	t.Parallel()
	// The page reads the answer as a stream, or whole, and takes "Liking…" away whatever it says. Only a refusal fails such a claim.
	const streamed, whole = "r.body.pipeTo(new WritableStream())", "r.text()"
	for _, tc := range []struct {
		name, contentType, read, answer string
		want                            flows.Status
	}{
		{"an error", "application/json", whole, `{"error": "No"}`, flows.Failed},
		{"no error", "application/json", whole, `{"error": null, "last": {"error": "Old"}}`, flows.Passed},
		{"a server action's error", "text/x-component", streamed, "0:{\"a\":\"$@1\"}\n1:{\"error\":\"No\"}\n", flows.Failed},
		{"a server action's success", "text/x-component", streamed, "0:{\"a\":\"$@1\"}\n1:{\"error\":\"$undefined\"}\n", flows.Passed},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			site := flowtest.Site(map[string]string{"/": `<p id=out>3 likes</p><button onclick="out.textContent = 'Liking…';
				fetch('/like', {method: 'POST'}).then(r => ` + tc.read + `).then(() => out.textContent = '3 likes')">Like</button>`})
			seen := make(chan struct{})
			site.HandleFunc("/like", func(w http.ResponseWriter, r *http.Request) {
				select {
				case <-seen:
				case <-r.Context().Done():
				}
				w.Header().Set("Content-Type", tc.contentType)
				_, _ = io.WriteString(w, tc.answer) // the browser may have left
			})
			registry := steps.Builtin()
			registry.Define("the server answers", "", func(*steps.Session) { close(seen) })
			result, _ := flowtest.Feature(t, config.Config{Handler: site, Steps: registry}, `Feature: a
				Scenario: a
				When I open "/"
				And I click "Like"
				Then I see "Liking…"
				And the server answers`)
			assert.Equal(t, tc.want, result.Status, result.Flows[0].Message)
		})
	}
}

func TestACachedPreviewIsNotNew(t *testing.T) {
	t.Parallel()
	flowtest.Cases(t, config.Config{}, []flowtest.Case{{
		Name: "stale",
		HTML: `<p id=out></p><button onclick="const show = (text, cached) => { out.textContent = text; document.documentElement.toggleAttribute('data-turbo-preview', cached) };
			show('In stock', true); fetch('/status/200?ms=1500').then(() => show('Sold out', false))">Tea</button>`,
		Steps: "I click \"Tea\"\n! I see \"In stock\" within 3s\nI see \"Sold out\"",
	}})
}

func TestImmediatelyIsAdvisedOnlyWhereItCouldHelp(t *testing.T) {
	t.Parallel()
	site := flowtest.Site(map[string]string{"/": `<p id=out></p><button onclick="out.textContent = 'Oops'; requestAnimationFrame(() => setTimeout(() => out.textContent = '', 50))">Flash</button>
		<button onclick="setTimeout(() => out.textContent = 'Error', 900)">Save</button>`})
	result, _ := flowtest.Feature(t, config.Config{Handler: site}, `Feature: a
		Scenario: it says so already
		* I open "/"
		* I click "Flash"
		* I do not see "Oops"
		* I see "Oops" immediately within 200ms
		Scenario: a negative
		* I open "/"
		* I click "Save"
		* I do not see "Error" within 2s`)
	require.Len(t, result.Flows, 2)
	for _, flow := range result.Flows {
		last := flow.Steps[len(flow.Steps)-1]
		assert.Equal(t, flows.Failed, last.Status, flow.Name)
		assert.NotContains(t, last.Message, "immediately", flow.Name)
	}
}

// heldSite answers /held only once /release has been asked for, so that a flow passes only if it acts in between.
func heldSite(page string) http.Handler {
	site, release := flowtest.Site(map[string]string{"/": page}), make(chan struct{})
	site.HandleFunc("/release", func(http.ResponseWriter, *http.Request) { close(release) })
	site.HandleFunc("/held", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
	})
	return site
}

func TestWhatIsNewIsBelievedAndUsedWhileWorkIsUnderWay(t *testing.T) {
	t.Parallel()
	const page = `<p id=out></p><button id=go>Upload</button><button id=cancel hidden>Cancel</button><script>
		go.onclick = async () => { out.textContent = 'Uploading'; go.disabled = true; cancel.hidden = false; await fetch('/held', {method: 'POST'}); out.textContent = 'Stopped' };
		cancel.onclick = () => fetch('/release')</script>`
	result, _ := flowtest.Feature(t, config.Config{Handler: heldSite(page)}, `Feature: a
		Scenario: a
		* I open "/"
		* I click "Upload"
		* I see "Uploading"
		* the "Upload" button is disabled
		* I click "Cancel"
		* I see "Stopped"`)
	assert.Equal(t, flows.Passed, result.Status, result.Flows[0].Message)
	assert.Empty(t, result.Flows[0].Warnings, "a wait for the upload would have been given up on")
}

func TestActionsWaitForRest(t *testing.T) {
	t.Parallel()
	site := flowtest.Site(map[string]string{
		"/lazy":   `<input aria-label=Name id=who><p id=out></p><script type=module>import('/chunk.js')</script>`,
		"/bound":  `<button id=b>Go</button><script>setTimeout(() => b.onclick = () => b.after('Done'), 800)</script>`,
		"/filter": `<input aria-label=Find oninput="setTimeout(() => fetch('/status/200?ms=300').then(() => first.remove()), 600)"><button id=first onclick="this.after('Apple')">Open</button><button onclick="this.after('Tea')">Open</button>`,
		"/fade": `<style>[role=dialog]{opacity:0;transition:opacity .6s}.in{opacity:1!important}</style><button onclick="box.hidden = false; box.offsetWidth; box.className = 'in'">Edit</button>
			<div role=dialog id=box hidden ontransitionend="shut.onclick = () => box.remove()"><button id=shut>Close</button></div>`,
	})
	site.HandleFunc("/chunk.js", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(1500 * time.Millisecond)
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, `who.value = ''; who.oninput = () => out.textContent = 'Hello ' + who.value`) // the browser may have left
	})
	flowtest.Cases(t, config.Config{Handler: site}, []flowtest.Case{
		{Name: "a script yet to arrive", Steps: "I open \"/lazy\"\nI fill \"Name\" with \"Ann\"\nI see \"Hello Ann\""},
		{Name: "handlers bound a moment later", Steps: "I open \"/bound\"\nI click \"Go\"\nI see \"Done\""},
		{Name: "a list about to be filtered", Steps: "I open \"/filter\"\nI fill \"Find\" with \"T\"\nI click the first \"Open\" button\nI see \"Tea\""},
		{Name: "a dialog fading in", Steps: "I open \"/fade\"\nI click \"Edit\"\nI click \"Close\"\nI do not see the dialog"},
	})
}

func TestARequestThatOutlastsAWaitIsNamedAndExcusesNoOther(t *testing.T) {
	t.Parallel()
	site := flowtest.Site(map[string]string{"/": `<p id=out></p><button onclick="send('poll')">Subscribe</button><button onclick="send('save').then(() => ` + showError + `)">Save</button>
		<script>const send = (body) => fetch('/graphql', {method: 'POST', body})</script>`})
	site.HandleFunc("/graphql", func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) == "poll" {
			<-r.Context().Done()
		}
		time.Sleep(900 * time.Millisecond)
	})
	result, _ := flowtest.Feature(t, config.Config{Handler: site, StepTimeout: 3 * time.Second}, `Feature: a
		Scenario: a
		* I open "/"
		* I click "Subscribe"
		* I do not see "Error"
		* I click "Save"
		* I do not see "Error"`)
	flow := result.Flows[0]
	assert.Equal(t, []flows.Status{flows.Passed, flows.Failed}, []flows.Status{flow.Steps[2].Status, flow.Steps[4].Status})
	assert.Contains(t, flow.Warnings, "POST /graphql was still unanswered when the page was judged")
}

func TestANegativeMustHaveBeenAbleToFail(t *testing.T) {
	t.Parallel()
	toast := func(role string) string {
		return `<div id=box style="height:20px" role=` + role + `></div><button onclick="box.textContent = 'Could not save'; setTimeout(() => box.textContent = '', 900)">Save</button>`
	}
	site := flowtest.Site(map[string]string{
		"/alert": toast("alert"), "/status": toast("status"),
		"/fetched": `<button onclick="fetch('/status/404').then(r => history.pushState(null, '', r.url))">Save</button>`,
		"/retry":   `<button onclick="this.after('Saved'); const send = (ms) => fetch('/status/409', {method: 'POST'}).then(() => setTimeout(send, ms, 60000)); send(100)">Save</button>`,
		"/job":     `<button onclick="const ask = () => fetch('/status/200').then(() => setTimeout(ask, 200)); ask()">Save</button>`,
	})
	const saving, negative = "\n* I click \"Save\"\n", `* I do not see "Could not save"`
	cases := []struct {
		steps string
		want  flows.Status
		says  string // in its message or its warnings; with none, it has no warning
	}{
		{`* I open "/alert"` + saving + negative, flows.Failed, "showed it in an alert"},
		{`* I open "/alert"` + saving + `* the alert does not contain "Could not"`, flows.Failed, "showed it in an alert"},
		{`* I open "/alert"` + saving + "* I see \"Could not save\" immediately\n" + negative, flows.Passed, ""},
		{`* I open "/status"` + saving + negative, flows.Passed, "came and went"},
		{"* I open \"/status/404\"\n" + negative, flows.Incomplete, "/status/404, which returned 404"},
		{"* I open \"/status/404\"\n* I see \"404\"\n" + negative, flows.Passed, ""},
		{`* I open "/fetched"` + saving + negative, flows.Incomplete, "/status/404, which returned 404"},
		{`* I open "/fetched"` + saving + "* the page status is 404\n" + negative, flows.Passed, ""},
		{`* I open "/job"` + saving + negative, flows.Passed, "still repeating GET /status/200"},
		{`* I open "/retry"` + saving + `* I see "Saved"`, flows.Passed, "still repeating POST /status/409"},
		{"* I open \"/status/403\"\n" + negative, flows.Passed, ""},
	}
	feature := "Feature: a\n"
	for _, tc := range cases {
		feature += "Scenario: a\n" + tc.steps + "\n"
	}
	result, _ := flowtest.Feature(t, config.Config{Handler: site}, feature)
	require.Len(t, result.Flows, len(cases))
	for i, tc := range cases {
		flow := result.Flows[i]
		assert.Equal(t, tc.want, flow.Status, "%s\n%s", tc.steps, flow.Message)
		if said := flow.Message + strings.Join(flow.Warnings, "\n"); tc.says == "" {
			assert.Empty(t, said, tc.steps)
		} else {
			assert.Contains(t, said, tc.says, tc.steps)
		}
	}
}
