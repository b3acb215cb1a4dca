package ui

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine/app"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/frontend/complete"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/steps"
)

func tinyApp() http.Handler {
	site := flowtest.Site(map[string]string{"/": `<p>Always here</p><p id=said></p>
		<button onclick="console.log('paying'); fetch('/pay/12', {method: 'POST'}).then(() => said.textContent = 'Paid')">Pay</button>`})
	log := slog.New(app.LogHandler(slog.NewTextHandler(io.Discard, nil)))
	site.HandleFunc("/pay/", func(_ http.ResponseWriter, r *http.Request) { log.InfoContext(r.Context(), "charging the card") })
	return site
}

const broken = "# kept\r\nFeature: Paying\r\n  Background:\r\n    Given I open \"/\"\r\n\r\n  Scenario: Pay\r\n    When  I click \"Payy\" within 100ms\r\n    Then I see \"Paid\"   \r\n# also kept"

func TestAPausedRunIsMendedLookedBackAtAndSaved(t *testing.T) {
	t.Parallel()
	registry := steps.Builtin()
	registry.Define("the browser is lost", "", func(s *steps.Session) error { return s.Page().Context().Close() })
	data := t.TempDir()
	p := newPerson(t, config.Config{Handler: tinyApp(), Steps: registry, DataDir: data}, map[string]string{"a.feature": broken})
	p.open("Pay")
	d := p.do(command{Do: "run"}).Draft
	require.Equal(t, "passed,failed,", statusesOf(d))
	assert.True(t, d.Live)
	assert.Contains(t, d.Steps[1].Mends, mend{`the "Pay" button`, `I click the "Pay" button within 100ms`})

	assert.Contains(t, p.hints("the bro").Completions, complete.Completion{Label: "the browser is lost", Text: "the browser is lost"})
	assert.Equal(t, `I open "`, p.hints("I ope").Completions[0].Text)
	begun := p.hints(`When I click the "Pa`)
	assert.Equal(t, `When I click the "Pay" button `, begun.Completions[0].Text)
	assert.Len(t, p.hints(`I click the "Pay" button`).Marks, 1)
	assert.Empty(t, p.hints(`I click the "Pay" link`).Marks)
	assert.Equal(t, flows.Failed, p.do(command{Do: "try", Text: `I see "Paid" within 100ms`, On: true}).Tried.Status)

	p.send(command{Do: "breakpoint", Step: d.Steps[2].ID, On: true})
	d = p.do(command{Do: "edit", Step: d.Steps[1].ID, Text: `I click "Pay"`}).Draft
	require.Equal(t, "passed,passed,", statusesOf(d), "the step that failed at the prompt was not added")
	assert.Equal(t, "passed,passed,", statusesOf(p.do(command{Do: "run"}).Draft), "it stops at the breakpoint")
	d = p.do(command{Do: "continue"}).Draft
	assert.Equal(t, flows.Passed, d.Verdict.Status)

	var past pastView
	require.NoError(t, json.Unmarshal([]byte(get(t, p.address+"past/"+d.Steps[1].Past)), &past))
	assert.True(t, past.Before)
	assert.Len(t, past.Marks, 1)
	assert.Contains(t, past.Requests[0].Text, "POST /pay/12")
	assert.Contains(t, past.Console[0].Text, "paying")
	assert.Contains(t, past.Server[0].Text, "charging the card")
	assert.Contains(t, get(t, p.address+"past/"+d.Steps[1].Past+"/picture")[:4], "PNG")

	v := p.do(command{Do: "try", Text: "the browser is lost"})
	assert.Contains(t, v.Notice, "the page is lost")
	assert.False(t, v.Draft.Live)
	assert.Equal(t, "saved", p.do(command{Do: "save"}).Saving.State, "the replay has a browser again")
	assert.Equal(t, strings.Replace(broken, ` I click "Payy" within 100ms`, `I click "Pay"`, 1), p.file("a.feature"))
	stored, _ := filepath.Glob(filepath.Join(data, "runs", "*"))
	assert.Empty(t, stored, "a draft is stored nowhere, so no gate reads it")
}

func TestProposalsWereFalseAndSavingLosesNothing(t *testing.T) {
	t.Parallel()
	const other = "Feature: Other\n  Scenario: Old\n    Given I open \"/\"\n    Then I see \"Always\"\n"
	p := newPerson(t, config.Config{Handler: tinyApp()}, map[string]string{"a.feature": other})
	p.do(command{Do: "runMany", Scenarios: []string{p.view().Suite.Files[0].Scenarios[0].ID}})
	assert.Equal(t, flows.Passed, p.view().Suite.Files[0].Scenarios[0].Status)
	p.do(command{Do: "new"})
	p.play(`click "Pay"`)
	proposed := p.await("proposals", func(m message) bool { return len(m.Studio.Proposals) > 1 }).Studio.Proposals
	assert.Equal(t, []string{`I see "Paid"`, `a POST request to "/pay/*" returned 200`}, proposed)
	p.send(command{Do: "pick", Point: p.find(`"Pay"`)})
	assert.Contains(t, p.await("offers", func(m message) bool { return m.Pointed != nil }).Pointed.Offers, `the "Pay" button is enabled`)

	path := filepath.Join(p.dir, "a.feature")
	for says, c := range map[string]command{
		"give the scenario a name": {Path: path},
		"give another name":        {Path: path, Text: "Old"},
		"ends in .feature":         {Path: path + ".txt", Text: "New"},
		"outside the project":      {Path: filepath.Join(p.dir, "..", "b.feature"), Text: "New"},
		"assertion":                {Path: path, Text: "New"},
	} {
		c.Do = "save"
		assert.Contains(t, p.do(c).Saving.Message, says)
	}
	require.Equal(t, other, p.file("a.feature"))
	v := p.do(command{Do: "save", Path: path, Text: "New", On: true})
	require.Equal(t, other+"\n  Scenario: New\n    Given I open \"/\"\n    When I click the \"Pay\" button\n", p.file("a.feature"))

	p.do(command{Do: "edit", Step: v.Draft.Steps[1].ID, Text: `I see "Always"`})
	edited := p.file("a.feature") + "# someone else's line\n"
	p.write("a.feature", edited)
	p.await("word of the change", func(m message) bool { return m.Studio.Draft.Stale })
	v = p.do(command{Do: "save", On: true})
	assert.Equal(t, "refused", v.Saving.State)
	assert.Equal(t, edited, p.file("a.feature"))
	assert.Contains(t, textsOf(v.Draft), `I see "Always"`)
}

func TestTwoScenariosOfOneFileAreMendedAndSaved(t *testing.T) {
	t.Parallel()
	const file = "Feature: A\n  Scenario: One\n    * I open \"/\"\n    * I frob\n\n  Scenario: Two\n    * I open \"/\"\n    * I see \"Old\"\n"
	p := newPerson(t, config.Config{Handler: tinyApp()}, map[string]string{"a.feature": file})
	p.do(command{Do: "runMany", Scenarios: []string{p.view().Suite.Files[0].Scenarios[0].ID}})
	assert.Contains(t, p.view().Suite.Summary, "1 could not start")
	p.open("Two")
	p.do(command{Do: "edit", Step: p.view().Studio.Draft.Steps[1].ID, Text: `I see "New"`})
	p.open("One")
	p.do(command{Do: "remove", Step: p.view().Studio.Draft.Steps[1].ID})
	p.do(command{Do: "save", On: true})
	p.open("Two")
	assert.Equal(t, "saved", p.do(command{Do: "save", On: true}).Saving.State)
	assert.Equal(t, strings.NewReplacer("    * I frob\n", "", "Old", "New").Replace(file), p.file("a.feature"))
}

func TestAFileThatChangesDuringTheReplayIsNotOverwritten(t *testing.T) {
	t.Parallel()
	path := filepath.Join(flowtest.Files(t, map[string]string{"a.feature": "theirs"}), "a.feature")
	assert.ErrorContains(t, revisedFile{path: path, text: "ours"}.write(), "has changed on disk")
	assert.ErrorContains(t, revisedFile{path: path, old: new("older"), text: "ours"}.write(), "has changed on disk")
	assert.NoError(t, revisedFile{path: path, old: new("theirs"), text: "ours"}.write())
}

func TestThePageSaysWhenTheAppIsDown(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(tinyApp())
	p := newPerson(t, config.Config{URL: server.URL}, nil)
	assert.False(t, p.view().Studio.AppDown)
	server.Close()
	p.await("the notice", func(m message) bool { return m.Studio.AppDown })
}

func TestOnlyThePageItselfIsServed(t *testing.T) {
	t.Parallel()
	guarded := guard("TOKEN", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for _, tc := range []struct {
		url, origin string
		want        int
	}{
		{"http://127.0.0.1:1/TOKEN/", "", http.StatusOK},
		{"http://localhost:9/TOKEN/socket", "http://localhost:9", http.StatusOK},
		{"http://127.0.0.1:1/", "", http.StatusUnauthorized},
		{"http://127.0.0.1:1/TOKEM/socket", "", http.StatusUnauthorized},
		{"http://other.test:1/TOKEN/", "", http.StatusForbidden},
		{"http://127.0.0.1:1/TOKEN/socket", "http://127.0.0.1:2", http.StatusForbidden},
	} {
		request, answer := httptest.NewRequest(http.MethodGet, tc.url, nil), httptest.NewRecorder()
		request.Header.Set("Origin", tc.origin)
		guarded.ServeHTTP(answer, request)
		assert.Equal(t, tc.want, answer.Code, "%s from %q", tc.url, tc.origin)
	}
	assert.False(t, isLoopback("0.0.0.0"))
	_, err := listen("7357")
	assert.ErrorContains(t, err, "such as 127.0.0.1:7357")
}

func TestAFixtureIsNeverReplaced(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "uploads")
	require.NoError(t, addFixture(dir, "a.txt", []byte("a")))
	assert.NoError(t, addFixture(dir, "a.txt", []byte("a")))
	assert.ErrorContains(t, addFixture(dir, "a.txt", []byte("b")), "holds another a.txt")
	assert.ErrorContains(t, addFixture(dir, "../a.txt", nil), "cannot name a fixture")
	kept, _ := os.ReadFile(filepath.Join(dir, "a.txt"))
	assert.Equal(t, "a", string(kept))
}

func get(t *testing.T, url string) string {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}
