package cli

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
)

func put(t *testing.T, dir, name, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
}

func get(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(text)
}

// startWatch gives a function that reads what is printed up to the next wait for changes.
func startWatch(t *testing.T, dir string, args ...string) (*exec.Cmd, func() string) {
	command := exec.CommandContext(t.Context(), flowtest.Binary(t), append([]string{"run", "--watch", "--step-timeout", "20s"}, args...)...)
	command.Dir = dir
	pipe, err := command.StdoutPipe()
	require.NoError(t, err)
	command.Stderr = command.Stdout
	require.NoError(t, command.Start())
	lines := bufio.NewScanner(pipe)
	return command, func() (text string) {
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "watching") {
			text += lines.Text() + "\n"
		}
		return text
	}
}

const noisyMain = `package e2e
import ("fmt"; "os"; "testing")
func TestMain(m *testing.M) { fmt.Println("set up"); m.Run(); os.WriteFile("torn-down", nil, 0o644) }`

func TestANewProjectFromInitOn(t *testing.T) {
	flowtest.Slow(t)
	t.Parallel()
	dir := flowtest.Module(t, map[string]string{".mcp.json": `{"mcpServers": {"db": {"command": "db"}}}`})
	out := runCommand(t, dir, "init")
	require.Zero(t, out.Exit, out)
	assert.JSONEq(t, `{"mcpServers": {"db": {"command": "db"}, "verifyflow": {"command": "verifyflow", "args": ["mcp", "--brief", "./e2e"]}}}`, get(t, dir, ".mcp.json"))
	assert.Regexp(t, `at e2e/e2e_test.go:\d+`, out.Stdout)
	out = flowtest.Exec(t, dir, []string{"VERIFYFLOW_STEP_TIMEOUT=20s"}, "go", "test", "-v", "./e2e")
	require.Contains(t, out.Stdout, "--- PASS: TestFeatures", out)

	suite := get(t, dir, "e2e/e2e_test.go") + "// mine\n"
	put(t, dir, "e2e/e2e_test.go", suite)
	assert.NotRegexp(t, "wrote|extended", runCommand(t, dir, "init").String())
	assert.Equal(t, suite, get(t, dir, "e2e/e2e_test.go"))
	put(t, dir, "e2e/main_test.go", noisyMain)

	t.Run("output is the command's alone", func(t *testing.T) {
		out := runCommand(t, dir, "compile", "--package", "./e2e")
		assert.True(t, json.Valid([]byte(out.Stdout)), out)
		assert.Equal(t, "set up\n", out.Stderr)
		assert.FileExists(t, filepath.Join(dir, "e2e", "torn-down"))
	})
	t.Run("check and ticket use the app", func(t *testing.T) {
		assert.Contains(t, runCommand(t, dir, "check", "--package", "./e2e", "/").Stdout, `"Placeholder"`)
		put(t, dir, "t.json", `{"id": "T-1", "title": "a", "url": "/", "expected": "a", "actual": "b",
			"steps": [{"step": "I introduce myself as \"Bo\""}, {"id": "seen", "step": "I see \"Hello, Bo\""}],
			"acceptance_criteria": [{"id": "AC1", "description": "a", "step_ids": ["seen"]}]}`)
		out := runCommand(t, dir, "ticket", "--package", "./e2e", "--mode", "validate", "t.json")
		assert.Contains(t, out.Stdout, "the ticket is valid", out)
	})
	t.Run("paths are the user's", func(t *testing.T) {
		put(t, dir, "qa/a.feature", "Feature: a\nScenario: a\n* I open \"/\"\n* I introduce myself as \"${secret:WHO}\"\n* I see \"Bye\" within 200ms\n")
		put(t, dir, "qa/.env", "VERIFYFLOW_SECRET_WHO=Hunter22\nVERIFYFLOW_OUT=out\n")
		qa := filepath.Join(dir, "qa")
		out := runCommand(t, qa, "run", "--package", "../e2e", "--env-file", ".env", "a.feature")
		assert.Equal(t, 1, out.Exit, out)
		assert.Regexp(t, `(?m)^a.feature:5: `, out.Stdout)
		assert.NotRegexp(t, "Hunter22|PASS", out.String())
		assert.FileExists(t, filepath.Join(qa, "out", report.JUnitFile))
		rerun := regexp.MustCompile(`rerun: (.*)`).FindStringSubmatch(out.Stdout)
		require.NotNil(t, rerun, out)
		again := flowtest.Exec(t, qa, []string{"PATH=" + filepath.Dir(flowtest.Binary(t)) + ":" + os.Getenv("PATH")}, "sh", "-c", rerun[1])
		assert.Contains(t, again.Stdout, "1 failed in", again)
	})
	t.Run("watch follows the Go source, and a signal reaches the binary", func(t *testing.T) {
		command, next := startWatch(t, dir, "--package", "./e2e", "--out", "out")
		assert.Contains(t, next(), "1 passed")
		put(t, dir, "e2e/e2e_test.go", suite+"oops")
		assert.Contains(t, next(), "does not build")
		put(t, dir, "e2e/features/first.feature", "Feature: a\nScenario: a\n* I wait for the signal\n")
		assert.Contains(t, next(), "does not build", "the old binary is not used")
		put(t, dir, "e2e/e2e_test.go", strings.Replace(suite, "\treturn verifytest.Config{", `registry.Define("I wait for the signal", "",
			func(s *steps.Session) { println("watching from the step"); <-s.Context().Done() })
			return verifytest.Config{`, 1))
		next()
		require.NoError(t, command.Process.Signal(syscall.SIGTERM))
		assert.Contains(t, next(), "interrupted")
		require.Error(t, command.Wait())
		assert.Equal(t, 1, command.ProcessState.ExitCode())
	})
}

func TestWatchRerunsWhatChanged(t *testing.T) {
	t.Parallel()
	const flow, step = "Feature: a\nScenario: a\n* I open \"/\"\n* I am greeted\n", "Feature: s\n@step\nScenario: I am greeted\n* I see \"Hello\"\n"
	dir := flowtest.Files(t, map[string]string{"features/a.feature": flow, "features/b.feature": flow, "features/steps.feature": step})
	command, next := startWatch(t, dir, "--url", serveApp(t, flowtest.Site(map[string]string{"/": "Hello"})))
	assert.Contains(t, next(), "2 passed")
	put(t, dir, "features/b.feature", flow+"# edited\n")
	assert.Regexp(t, `changed: features/b.feature\n1 passed`, next())
	require.NoError(t, os.Remove(filepath.Join(dir, "features/steps.feature")))
	assert.Regexp(t, `(?s)a.feature:4: undefined.*b.feature:4: undefined.*Scenario: I am greeted`, next())
	put(t, dir, "features/new/steps.feature", step)
	assert.Contains(t, next(), "2 passed")
	require.NoError(t, command.Process.Signal(os.Interrupt))
	require.NoError(t, command.Wait())
}

func TestProveListsSurvivors(t *testing.T) {
	t.Parallel()
	const flow = "Feature: a\nScenario: saves\n* I open \"/\"\n* I click \"Save\"\n* I see "
	dir := flowtest.Files(t, map[string]string{"weak.feature": flow + `"Notes"`, "strong.feature": flow + `"Done"`})
	url := serveApp(t, flowtest.Site(map[string]string{"/": `Notes <button onclick="this.after(' Done')">Save</button>`}))
	out := runCommand(t, dir, "prove", "--url", url, "weak.feature")
	assert.Equal(t, 1, out.Exit, out)
	assert.Contains(t, out.Stdout, "UNPROVEN saves\nweak.feature:4: no assertion noticed leaving out: I click \"Save\"\n")
	out = runCommand(t, dir, "prove", "--url", url, "strong.feature")
	assert.Zero(t, out.Exit, out)
	assert.Contains(t, out.Stdout, "1 of 1 flows proven; 1 of 1 mutations caught")
}

func TestCommandsThatNeedNoBrowser(t *testing.T) {
	t.Parallel()
	dir := flowtest.Files(t, map[string]string{
		"features/a.feature": "Feature: a\n@one\nScenario: first\n* outer\n@two\nScenario: second\n* outer\n" +
			"@step\nScenario: outer\n* inner\n@step\nScenario: inner\n* I see \"a\"\n@step\nScenario: dead\n* inner\n",
		"one.env": "VERIFYFLOW_TAGS=@one", "bad.env": "\nVERIFYFLOW_WORKERS=hunter2", "typo.env": "VERIFYFLOW_TAG=@one",
	})
	for _, tc := range []struct {
		env, args, says, never string
		exit                   int
	}{
		{"", "compile --env-file one.env", "first", "second", 0},
		{"VERIFYFLOW_TAGS=@two", "compile --env-file one.env", "second", "first", 0},
		{"", "--env-file one.env compile --tags @two", "second", "first", 0},
		{"", "doctor --env-file bad.env", "bad.env:2: workers is not valid", "hunter2", 2},
		{"", "version --env-file typo.env", "typo.env:1: this variable is no setting; did you mean VERIFYFLOW_TAGS?", "@one", 0},
		{"", "version --env-file none.env", "none.env", "verifyflow ", 2},
		{"", "steps --unused", "features/a.feature:15: dead\n1 of the project's 3", "inner", 0},
		{"", "doctor --browser-path /no/browser", "MISSING   browser", "ok        browser", 1},
		{"", "run --package ./nowhere", "--package: ./nowhere is not one Go package", "passed", 2},
		{"", "init", "go mod init", "wrote", 2},
		{"", "prove --update", "writes none", "proven", 2},
		{"", "__complete run --video o", "on-failure\n:4", "chromium", 0},
		{"", "__complete check --checks no_http_5xx,no_", "no_http_5xx,no_page_errors", "no_http_5xx,no_http_5xx", 0},
		{"", "__complete ticket --mode re", "reproduce", "feature", 0},
		{"", "__complete prove fea", "feature\njson\n:8", "--", 0},
		{"", "completion bash", "__start_verifyflow", "unknown", 0},
	} {
		out := flowtest.Exec(t, dir, strings.Fields(tc.env), flowtest.Binary(t), strings.Fields(tc.args)...)
		assert.Equal(t, tc.exit, out.Exit, "%s\n%s", tc.args, out)
		assert.Contains(t, out.String(), tc.says, tc.args)
		assert.NotContains(t, out.String(), tc.never, tc.args)
	}
}
