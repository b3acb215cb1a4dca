package mcpserver_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/internal/testkit/mcptest"
)

var project = map[string]string{
	"app/app.go": `package app

import ("embed"; "fmt"; "net/http"; "os")

//go:embed pages
var pages embed.FS

func New() http.Handler {
	fmt.Println("the app prints this, and it is no JSON")
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, pages, "pages/form.html") })
	mux.HandleFunc("/hello", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "<!doctype html>Goodbye, ", r.FormValue("name")) })
	mux.HandleFunc("/exit", func(http.ResponseWriter, *http.Request) { fmt.Println("out of cheese"); os.Exit(3) })
	return mux
}`,
	"app/pages/form.html": `<!doctype html><h1>Old title</h1><form action=/hello><label>Name <input name=name></label><button>Greet</button></form>`,
	"e2e/e2e_test.go": `//go:build !plan9

package e2e

import (
	"testing"

	"example.test/app/app"
	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/server"
	"github.com/verifyflow/verifyflow/steps"
	"github.com/verifyflow/verifyflow/verifytest"
)

func config() verifytest.Config {
	registry := steps.Builtin()
	registry.Define("I greet {string}", "Sends the form.", func(s *steps.Session, name string) error {
		return s.Do(steps.Goto("/"), steps.Fill(flows.Label("Name"), name), steps.Click(flows.Role("button", "Greet")))
	})
	return verifytest.Config{Handler: app.New(), Steps: registry}
}

func TestFeatures(t *testing.T) { verifytest.New(t, config()).Features("features") }

func TestAgent(t *testing.T) { server.ServeTest(t, config()) }`,
}

func TestAnAgentFindsFixesAndKeeps(t *testing.T) {
	flowtest.Slow(t)
	t.Parallel()
	dir := flowtest.Module(t, project)
	edit := func(name, old, replacement string) {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		require.Contains(t, string(text), old)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.Replace(string(text), old, replacement, 1)), 0o644))
	}
	env := []string{"VERIFYFLOW_STEP_TIMEOUT=20s", "VERIFYFLOW_VIDEO=off"}
	client := mcptest.Command(t, dir, env, "./e2e")
	const greet = `{"steps": [{"step": "I greet \"Ann\""}, {"step": "I see \"Hello, Ann\" within 2s"}]}`

	assert.Contains(t, client.Call("list_steps", `{"query": "greet"}`).Text, "I greet {string}")
	broken := client.Call("verify_flow", greet)
	require.Equal(t, "failed", broken.Get("status"), broken.Text)
	session := client.Call("open_url", `{"url": "/"}`).Get("session_id")

	client.Call("act", `{"session_id": %s, "steps": [%s, %s, "I see \"Name\""]}`, session, `I fill "Name" with "plum-4417" (secret)`, `I fill "Name" with "plum-4417" (secret)`)

	edit("app/app.go", `Goodbye, ", r`, `Hello, ", missing, r`)
	assert.Regexp(t, `app.go:\d+:\d+: undefined: missing`, client.Refused("verify_flow", greet))
	assert.Contains(t, client.Call("get_page_snapshot", `{"session_id": %s}`, session).Text, "Old title", "a compile error ends no session")

	edit("app/app.go", `missing, `, ``)
	edit("app/pages/form.html", "Old title", "New title")
	fixed := client.Call("verify_flow", greet)
	require.Equal(t, "passed", fixed.Get("status"), fixed.Text)
	assert.NotEqual(t, broken.Get("revision"), fixed.Get("revision"))
	assert.Contains(t, client.Refused("act", `{"session_id": %s, "steps": ["I reload the page"]}`, session), "rebuilt")
	kept := client.Call("save_flow", `{"session_id": %s, "path": "kept.feature"}`, session)
	assert.Equal(t, []string{"passed", `["VERIFYFLOW_SECRET_NAME"]`}, []string{kept.Get("status"), kept.Get("secrets")}, "what was typed outlasts the rebuild: %s", kept.Text)
	require.NoError(t, os.Remove(kept.Get("path")))

	assert.Contains(t, client.Refused("verify_flow", `{"steps": ["I open \"/exit\""]}`), "out of cheese")
	edit("app/pages/form.html", "New title", "Our title")
	assert.Contains(t, client.Call("open_url", `{"url": "/"}`).Get("outline"), "Our title", "an embedded file alone was edited")
	log := client.Call("get_audit_log", `{"tool": "verify_flow"}`)
	assert.Equal(t, []string{"crashed", "passed", "refused"}, []string{log.Get("calls.0.outcome"), log.Get("calls.1.outcome"), log.Get("calls.2.outcome")})

	for _, path := range []string{"e2e/features/greet.feature", "e2e/features/greet.json", "e2e/greet_test.go"} {
		saved := client.Call("save_flow", `{"run_id": %s, "path": %s, "name": "greets by name"}`, fixed.Get("run_id"), path)
		assert.Equal(t, "passed", saved.Get("status"), saved.Text)
	}
	assert.Contains(t, client.Call("save_flow", `{"run_id": %s, "path": "e2e/on_plan9_test.go"}`, fixed.Get("run_id")).Get("message"), "go leaves out a file of that name")
	edit("e2e/greet_test.go", "//go:build !plan9\n", "") // it has the serving test's tags
	require.NoError(t, client.Close())
	output := flowtest.Exec(t, dir, env, "go", "test", "-v", "-vet=off", "-ldflags=-s -w", "./e2e")
	require.Zero(t, output.Exit, output.String())
	assert.Equal(t, 3, strings.Count(output.Stdout, "/greets_by_name ("), output.String())
	assert.Contains(t, output.Stdout, "--- SKIP: TestAgent")
}
