package browser_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/steps"
)

// A story is a page, the steps after it has been opened, and what must come of them.
type story struct {
	name, html, steps string
	want              flows.Status
	says              string // in the flow's message or its warnings; with none, it has neither
}

// tell runs the stories in one browser. A request to /held is answered, with HTML, once the step "the server answers" has run.
func tell(t *testing.T, stories []story) {
	t.Helper()
	site, answer := flowtest.Site(map[string]string{"/login": "Sign in"}), make(chan struct{}, len(stories))
	site.HandleFunc("/held", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-answer:
			_, _ = io.WriteString(w, "<p>Sign in") // the browser may have left
		case <-r.Context().Done():
		}
	})
	site.HandleFunc("/job", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"state": %q}`, r.URL.Query().Get("state")) // the browser may have left
	})
	feature := "Feature: a\n"
	for i, s := range stories {
		site.HandleFunc(fmt.Sprint("/page/", i), func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `<!doctype html><meta charset="utf-8">`+s.html) // the browser may have left
		})
		feature += fmt.Sprintf("Scenario: %s\nWhen I open \"/page/%d\"\nThen %s\n", s.name, i, strings.ReplaceAll(s.steps, "; ", "\nAnd "))
	}
	registry := steps.Builtin()
	registry.Define("the server answers", "", func(*steps.Session) { answer <- struct{}{} })
	result, _ := flowtest.Feature(t, config.Config{Handler: site, Steps: registry, Workers: 1}, feature)
	require.Len(t, result.Flows, len(stories))
	for i, s := range stories {
		flow := result.Flows[i]
		assert.Equal(t, s.want, flow.Status, "%s: %s", s.name, flow.Message)
		if said := flow.Message + strings.Join(flow.Warnings, "\n"); s.says == "" {
			assert.Empty(t, said, s.name)
		} else {
			assert.Contains(t, said, s.says, s.name)
		}
	}
}

// meanwhile shows a text at once, and runs a script when the server has answered.
func meanwhile(text, method, then string) string {
	return `<div id=row>Tea <p id=out>Before</p></div><button onclick="out.textContent = '` + text + `'; fetch('/held', {method: '` + method + `'}).then(() => { ` + then + ` })">Go</button>`
}

func TestWhatAnAnswerTakesAwayWasNoResult(t *testing.T) {
	t.Parallel()
	const back, fresh = `out.textContent = 'Before'`, `out.textContent = 'Sold out'`
	sees := func(text string) string { return `I click "Go"; I see "` + text + `"; the server answers` }
	tell(t, []story{
		{"a rollback after HTML", meanwhile("4 likes", "POST", back), sees("4 likes"), flows.Failed, "held only until POST /held was answered"},
		{"a write that leads to the sign-in page", meanwhile("4 likes", "POST", `location = '/login'`), sees("4 likes"), flows.Failed, "led to the sign-in page"},
		{"a cached copy", meanwhile("In stock", "GET", fresh), sees("In stock"), flows.Failed, "held only until GET /held was answered"},
		{
			"a box that is unchecked again", `<label><input type=checkbox onchange="document.body.append('Saving'); fetch('/held', {method: 'POST'}).then(() => this.checked = false)">Done</label>`,
			`I check "Done"; "Done" is checked; the server answers`, flows.Failed, "found it unchecked",
		},
		{"a copy that is drawn again", meanwhile("In stock", "GET", `row.innerHTML += ''`), sees("In stock"), flows.Passed, ""},
		{"a flow that names both", meanwhile("In stock", "GET", fresh), sees("In stock") + `; I see "Sold out"`, flows.Passed, ""},
		{"words of progress", meanwhile("Saving", "POST", back), sees("Saving"), flows.Passed, ""},
		{"an indicator that is hidden again", meanwhile("Un attimo", "POST", `out.hidden = true`), sees("Un attimo"), flows.Passed, ""},
		{"a row that then leaves its list", meanwhile("Archived", "POST", `row.remove()`), sees("Archived"), flows.Passed, ""},
		{"a toast that times out", meanwhile("Copied", "POST", `setTimeout(() => `+back+`, 150)`), sees("Copied"), flows.Passed, ""},
		{"a move to another address", meanwhile("Thanks", "POST", `history.pushState(0, '', '/next'); `+back), sees("Thanks"), flows.Passed, ""},
	})
}

func TestRoundsAreFollowedToTheirEnd(t *testing.T) {
	t.Parallel()
	// The last pause of each is longer than rest waits for.
	const rounds = `<p id=out>Before</p><button onclick="go()">Go</button><script>const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
		async function go() { out.textContent = %q; for (const ms of [50, 50, 2000]) { await (await fetch(%s)).json(); await sleep(ms) } await (await fetch(%s)).json(); out.textContent = %q }</script>`
	write := func(status string) string { return `'/status/` + status + `', {method: 'POST'}` }
	job := fmt.Sprintf(rounds, "Step 1", `'/job?state=running'`, `'/job?state=over'`, "Failed")
	tell(t, []story{
		{"a write that is given up", fmt.Sprintf(rounds, "4 likes", write("429"), write("429"), "3 likes"), `I click "Go"; I see "4 likes"`, flows.Failed, "held only until POST /status/429"},
		{"a write that gets through", fmt.Sprintf(rounds, "4 likes", write("429"), write("200"), "4 likes"), `I click "Go"; I see "4 likes"`, flows.Passed, ""},
		{"a job that fails", job, `I click "Go"; I do not see "Failed"`, flows.Failed, "had stopped polling"},
		{"a job that ends well", job, `I click "Go"; I do not see "Error"`, flows.Passed, ""},
		{"a flow about the time before", job, `I click "Go"; I see "Step 1"; I do not see "Failed"`, flows.Passed, ""},
	})
}

func TestANegativeWarnsOfWhatScrollingWouldBring(t *testing.T) {
	t.Parallel()
	const virtual = `<div style="height:100px;overflow:auto"><ul style="height:9000px"><li>Person 1<li>Person 2</ul></div>`
	const lazy = `<nav>Menu</nav><p style="height:3000px">Post 1</p><div id=more></div><script>const watch = new IntersectionObserver(() => {}); watch.observe(more)</script>`
	tell(t, []story{
		{"a row that is not drawn", virtual, `I do not see "Person 250"`, flows.Passed, "draws only the rows in view"},
		{"a count of those that are", virtual, `I see 2 of the listitem`, flows.Passed, "draws only the rows in view"},
		{"what is no row", virtual, `I do not see "Error"; I see at least 2 of the listitem`, flows.Passed, ""},
		{"an endless list", lazy, `I do not see "Post 2"`, flows.Passed, "loads more when it is scrolled"},
		{"another part of its page", lazy, `I do not see "Admin" in the navigation; I see 1 of "Post"`, flows.Passed, ""},
		{"a list that has ended", lazy + `<script>watch.disconnect()</script>`, `I do not see "Post 2"`, flows.Passed, ""},
	})
}
