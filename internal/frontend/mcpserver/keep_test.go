package mcpserver_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/internal/testkit/mcptest"
	"github.com/verifyflow/verifyflow/steps"
)

func TestASavedSessionIsReplayed(t *testing.T) {
	t.Parallel()
	var unlocked atomic.Int32
	registry := steps.Builtin()
	registry.Define("I unlock it", "", func(s *steps.Session) error {
		if err := s.Page().Locator("#unlock").Click(); err != nil || unlocked.Add(1) > 1 {
			return err
		}
		return errors.New("the first time, it fails after its click")
	})
	registry.Define("I fetch the report", "", func(s *steps.Session) error {
		download, err := s.Page().ExpectDownload(func() error { return s.Page().Locator("a").Click() })
		if err != nil {
			return err
		}
		_, err = download.Path()
		return err
	})
	client := mcptest.Serve(t, config.Config{Steps: registry, Video: "off", Trace: "off", Screenshots: "off", Handler: flowtest.Site(map[string]string{
		"/": `<!doctype html><label>User <input></label><label>Password <input type=password id=a></label><label>Again <input type=password id=b></label><a href="/" download>Get</a>
			<button id=unlock onclick="out.textContent = a.value == 'plum&Otter\x2244' && a.value == b.value ? 'Open' : 'Shut'">Unlock</button><p id=out></p>`,
	})}, "")
	id := client.Call("open_url", `{"url": "/"}`).Get("session_id")
	client.Call("act", `{"session_id": %s, "steps": [{"action": "fill", "target": "User", "value": %s}, {"action": "fill", "target": "Password", "value": %s}, {"action": "fill", "target": "Again", "value": %s}, "I unlock it"]}`,
		id, `plum&Otter"44`, `plum&Otter"44`, `plum&Otter"44`)
	seen := client.Call("act", `{"session_id": %s, "steps": ["I fetch the report", "I see \"Open\" immediately"]}`, id)
	assert.Equal(t, "passed", seen.Get("status"), seen.Text)
	assert.NotContains(t, seen.Text, "discarded")

	saved := client.Call("save_flow", `{"session_id": %s, "path": "open.feature"}`, id)
	assert.Equal(t, "passed", saved.Get("status"), saved.Text)
	assert.Contains(t, saved.Get("text"), "I unlock it")
	assert.Equal(t, 3, strings.Count(saved.Get("text"), "${secret:PASSWORD}"))
	assert.Contains(t, saved.Get("action_needed"), "set VERIFYFLOW_SECRET_PASSWORD,")
	assert.NotContains(t, saved.Text, "Otter")
	assert.Contains(t, saved.Get("text"), `Then I see "Open" immediately`)
	assert.Contains(t, client.Refused("verify_flow", `{"file": "open.feature"}`), "a person must restart the server with the environment variable VERIFYFLOW_SECRET_PASSWORD")
}

func TestASavedTicketIsReplayedAndStaysATicket(t *testing.T) {
	flowtest.Slow(t)
	t.Parallel()
	var fixed atomic.Bool
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("<!doctype html>Total " + map[bool]string{false: "4", true: "5"}[fixed.Load()]))
	}))
	defer app.Close()
	client := mcptest.Serve(t, config.Config{URL: app.URL, Video: "off", Trace: "off", Screenshots: "off"}, "")
	ran := client.Call("run_ticket", `{"mode": "reproduce", "options": {"video": "off", "trace": "off"},
		"ticket": {"id": "BUG-1", "title": "Wrong total", "url": "/", "steps": ["I see \"Total 5\" immediately"],
		"acceptance_criteria": [{"id": "AC1", "description": "The total\nis right", "step_ids": ["s2"]}]}}`)
	assert.Contains(t, ran.Get("flows.0.warnings"), "options.revision", ran.Text)

	feature := client.Call("save_flow", `{"run_id": %s, "path": "total.feature"}`, ran.Get("run_id"))
	assert.Equal(t, "failed", feature.Get("status"), feature.Text)
	assert.Contains(t, feature.Get("flows.0.steps.0.message"), "Total 5")
	assert.Contains(t, feature.Get("text"), `# Criterion AC1: The total is right (I see `)
	assert.Contains(t, client.Call("save_flow", `{"run_id": %s, "path": "total_test.go", "no_replay": true}`, ran.Get("run_id")).Get("text"), "// Ticket BUG-1: Wrong total\n")
	uncompiled := client.Call("save_flow", `{"run_id": %s, "path": "total_test.go", "overwrite": true}`, ran.Get("run_id"))
	assert.Equal(t, "error", uncompiled.Get("status"))
	assert.Contains(t, uncompiled.Get("message"), "go.mod")
	assert.Empty(t, client.Call("save_flow", `{"run_id": %s, "path": "total.json", "no_replay": true}`, ran.Get("run_id")).Get("status"))

	fixed.Store(true)
	verified := client.Call("run_ticket", `{"mode": "verify", "file": "total.json", "options": {"revision": "tree", "settle_ms": 600, "video": "off", "trace": "off"}}`)
	assert.Equal(t, []string{"fixed", "AC1"}, []string{verified.Get("verdict"), verified.Get("flows.0.ticket.criteria.0.id")}, verified.Text)
	assert.Equal(t, ran.Get("flows.0.ticket.hash"), verified.Get("flows.0.ticket.hash"))
	assert.NotEmpty(t, verified.Get("revision"))
	assert.Contains(t, client.Refused("verify_flow", `{"file": "total.feature", "options": {"revision": "v2"}}`), "options.revision")
	assert.Contains(t, client.Refused("verify_flow", `{"file": "total.feature", "options": {"settle_ms": 1}}`), "only be raised")
}
