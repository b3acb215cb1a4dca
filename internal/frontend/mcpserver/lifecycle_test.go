package mcpserver_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/frontend/mcpserver"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/internal/testkit/mcptest"
)

func TestAProfileOutlivesTheServerAndItsPort(t *testing.T) {
	t.Parallel()
	settings := config.Config{DataDir: t.TempDir(), Video: "off", Trace: "off", Handler: flowtest.Site(map[string]string{
		"/": `<button onclick="localStorage.who = 'Ann'; document.cookie = 'tea=green'">Enter</button><p id=out></p>
			<script>out.textContent = (localStorage.who ?? 'Nobody') + ' has ' + (document.cookie || 'nothing')</script>`,
	})}
	first := mcptest.Serve(t, settings, "")
	id := first.Call("open_url", `{"url": "/"}`).Get("session_id")
	first.Call("save_profile", `{"session_id": %s, "profile": "guest"}`, id)
	first.Call("act", `{"session_id": %s, "steps": ["I click \"Enter\""]}`, id)
	assert.Contains(t, first.Refused("save_profile", `{"session_id": %s}`, id), "give a name")
	first.Call("save_profile", `{"session_id": %s, "profile": "ann"}`, id)

	second := mcptest.Serve(t, settings, "")
	for profile, shown := range map[string]string{"ann": "Ann has tea=green", "guest": "Nobody has nothing"} {
		reply := second.Call("verify_flow", `{"url": "/", "profile": %s, "steps": [%s]}`, profile, `I see "`+shown+`"`)
		assert.Equal(t, "passed", reply.Get("status"), reply.Text)
	}
}

func TestSavedFlowsDoNotShareASecretsName(t *testing.T) {
	t.Parallel()
	client := mcptest.Serve(t, config.Config{Handler: site()}, "")
	scenario := func(code string) string {
		return "Scenario: with code " + code[:1] + "\nGiven I open \"/\"\nWhen I fill \"Code\" with \"" + code + "\"\nThen I see \"Tea\"\n"
	}
	run := client.Call("verify_flow", `{"gherkin": %s}`, scenario("plum-4417")+scenario("otter-9920")).Get("run_id")
	saved := client.Call("save_flow", `{"run_id": %s, "path": "codes.feature"}`, run)
	assert.JSONEq(t, `["VERIFYFLOW_SECRET_CODE", "VERIFYFLOW_SECRET_CODE_2"]`, saved.Get("secrets"))

	run = client.Call("verify_flow", `{"gherkin": %s}`, scenario("otter-9920")+scenario("heron-5063")).Get("run_id")
	saved = client.Call("save_flow", `{"run_id": %s, "path": "more.feature", "no_replay": true}`, run)
	assert.JSONEq(t, `["VERIFYFLOW_SECRET_CODE_2", "VERIFYFLOW_SECRET_CODE_3"]`, saved.Get("secrets"), "nor do two files")
}

// start calls verify_flow in the background, and gives the reply's text.
func start(t *testing.T, client *mcptest.Client, arguments string) <-chan string {
	params := &mcp.CallToolParams{Name: "verify_flow", Arguments: json.RawMessage(arguments)}
	params.SetProgressToken(arguments)
	replies := make(chan string, 1)
	go func() {
		result, err := client.CallTool(t.Context(), params)
		if err != nil {
			replies <- err.Error()
			return
		}
		replies <- result.Content[0].(*mcp.TextContent).Text
	}()
	return replies
}

func awaitProgress(client *mcptest.Client, text string) {
	for message := range client.Progress {
		if strings.Contains(message, text) {
			return
		}
	}
}

func TestACallThatWaitedRunsOnTheNewCode(t *testing.T) {
	flowtest.Slow(t)
	t.Parallel()
	const source = `package e2e

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/verifyflow/verifyflow/server"
	"github.com/verifyflow/verifyflow/verifytest"
)

func TestAgent(t *testing.T) {
	server.ServeTest(t, verifytest.Config{MaxRuns: 1, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := os.Stat(os.Getenv("GATE")); err == nil {
			fmt.Fprint(w, "<!doctype html>Open. Old code")
		} else {
			fmt.Fprint(w, "<!doctype html>Shut<script>setTimeout(() => location.reload(), 700)</script>")
		}
	})})
}`
	dir, gate := flowtest.Module(t, map[string]string{"e2e/e2e_test.go": source}), filepath.Join(t.TempDir(), "gate")
	client := mcptest.Command(t, dir, []string{"GATE=" + gate}, "./e2e")
	first := start(t, client, `{"url": "/", "steps": ["I see \"Open\" within 100s"]}`)
	awaitProgress(client, "passed")
	second := start(t, client, `{"url": "/", "steps": ["I see \"New code\""]}`)
	awaitProgress(client, "waiting for another run")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "e2e/e2e_test.go"), []byte(strings.Replace(source, "Old", "New", 1)), 0o644))
	require.NoError(t, os.WriteFile(gate, nil, 0o644))
	assert.Contains(t, <-first, `{"status":"passed"`)
	assert.Contains(t, <-second, `{"status":"passed"`)
}

func TestClosingStdinEndsARunningFlow(t *testing.T) {
	t.Parallel()
	dir, app := t.TempDir(), httptest.NewServer(site())
	defer app.Close()
	command := exec.CommandContext(t.Context(), flowtest.Binary(t), "mcp", "--url", app.URL, "--data-dir", dir)
	in, err := command.StdinPipe()
	require.NoError(t, err)
	out, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	client := mcptest.Connect(t, &mcp.IOTransport{Reader: out, Writer: in})
	start(t, client, `{"url": "/", "steps": ["I see \"Coffee\" within 9m"], "options": {"timeout_ms": 600000}}`)
	awaitProgress(client, "passed")

	require.NoError(t, in.Close())
	require.NoError(t, command.Wait())
	results, err := filepath.Glob(filepath.Join(dir, "runs", "*", "result.json"))
	require.NoError(t, err)
	require.Len(t, results, 1)
	result, err := os.ReadFile(results[0])
	require.NoError(t, err)
	assert.Regexp(t, `"interrupted": ?true`, string(result))
}

func TestHTTPRateLimitKeepsStrangersFromCrowdingClientsOut(t *testing.T) {
	t.Parallel()
	settings, err := config.Resolve(config.Config{HTTPRate: 1}, nil)
	require.NoError(t, err)
	listener, err := mcpserver.Listen(":0", "token")
	require.NoError(t, err)
	go mcpserver.NewFront(t.Context(), nil).ServeListener(listener, "token", settings) //nolint:errcheck // the requests would fail
	statuses := func(token string) (seen []int) {
		for len(seen) < 1000 && !slices.Contains(seen, http.StatusTooManyRequests) {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String()+"/metrics", nil)
			require.NoError(t, err)
			request.Header.Set("Authorization", "Bearer "+token)
			response, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			seen = append(seen, response.StatusCode)
		}
		return slices.Compact(seen)
	}
	assert.Equal(t, []int{401, 429}, statuses("wrong"))
	assert.Equal(t, []int{200, 429}, statuses("token"))
}
