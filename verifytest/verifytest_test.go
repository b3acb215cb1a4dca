package verifytest_test

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
)

// userTests is an app's e2e package, in a module of its own.
const userTests = `package e2e

import (
	"os"
	"testing"
	"time"

	"github.com/verifyflow/verifyflow/fixtures"
	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/steps"
	"github.com/verifyflow/verifyflow/verifytest"
)

func config() verifytest.Config {
	registry := steps.Builtin()
	registry.Define("I am signed in as {string}", "Signs in through the form.",
		func(s *steps.Session, email string) error {
			return s.Do(
				steps.Goto("/login"),
				steps.Fill(flows.Label("Email"), email),
				steps.Click(flows.Role("button", "Sign in")),
			)
		})
	registry.Define("I am stuck", "", func() { time.Sleep(time.Hour) })
	registry.Define("I fail the first time", "", func() error {
		if os.Mkdir(os.Getenv("MARK"), 0o755) == nil {
			return os.ErrNotExist
		}
		return nil
	})
	var defects []fixtures.Defect
	if os.Getenv("BROKEN") != "" {
		defects = append(defects, fixtures.Login500)
	}
	return verifytest.Config{Handler: fixtures.Shop(defects...), Steps: registry, StepTimeout: 20 * time.Second}
}

func TestFeatures(t *testing.T) { verifytest.New(t, config()).Features("features") }

func TestOther(t *testing.T) { verifytest.New(t, config()).Features(os.Getenv("OTHER")) }

func TestGreeting(t *testing.T) {
	verifytest.New(t, config()).Run(flows.New("greets by name",
		steps.Phrase(` + "`" + `I am signed in as "ann@example.test"` + "`" + `),
		steps.ExpectVisible(flows.Text("Welcome, Ann")).WithTimeout(2*time.Second),
	))
}

func TestOutside(t *testing.T) {
	verifytest.New(t, verifytest.Config{URL: os.Getenv("APP")}).Run(flows.New("opens", steps.Goto("/"), steps.ExpectVisible(flows.Text("Hello"))))
}
`

const signIn = `Feature: Sign in
  @smoke
  Scenario: greets by name
    Given I am signed in as "ann@example.test"
    Then I see "Welcome, Ann" within 2s
`

const names = `Feature: Names
  Scenario: Pay / refund (EU) it's $5
    Given I open "/"
    Then I see "Nothing like this" within 100ms
  Scenario: Pay
    Given I open "/"
    Then I see "Tea"
  Scenario Outline: Row
    Given I open "/"
    Then I see "<name>"
    Examples:
      | name  |
      | Tea   |
      | Cocoa |
`

const flaky = `Feature: Flaky
  Scenario: mends
    Then I fail the first time
  Scenario: is broken
    Given I open "/"
    Then I see "Nothing like this" within 100ms
  @skip
  Scenario: is put off
    Given I am stuck
`

type project struct {
	t        *testing.T
	dir, out string
}

func (p *project) exec(env []string, program string, args ...string) flowtest.Output {
	p.out = p.t.TempDir()
	return flowtest.Exec(p.t, p.dir, append(env, "VERIFYFLOW_OUT="+p.out, "GITHUB_ACTIONS="), program, args...)
}

// results reads the reports of the last command.
func (p *project) results() []flows.Result {
	entries, err := os.ReadDir(p.out)
	require.NoError(p.t, err)
	var results []flows.Result
	for _, entry := range entries {
		result, err := report.Read(filepath.Join(p.out, entry.Name()))
		require.NoError(p.t, err)
		results = append(results, result)
	}
	return results
}

// outcomes reads what go test -json said of each test.
func outcomes(output string) map[string]string {
	found := map[string]string{}
	for line := range strings.Lines(output) {
		var event struct{ Action, Test string }
		if json.Unmarshal([]byte(line), &event) == nil && event.Test != "" && strings.Contains("pass fail skip", event.Action) {
			found[event.Test] = event.Action
		}
	}
	return found
}

func TestUnderGoTest(t *testing.T) {
	flowtest.Slow(t)
	dir := flowtest.Module(t, map[string]string{
		"e2e/e2e_test.go":              userTests,
		"e2e/features/sign_in.feature": signIn,
		"e2e/names/names.feature":      names,
		"e2e/stuck/a.feature":          "Feature: a\nScenario: ends\nGiven I open \"/\"\nThen I see \"Tea\"\nScenario: hangs\nGiven I am stuck\nScenario: waits\nGiven I open \"/\"\nThen I see \"Tea\"\n",
		"e2e/flaky/a.feature":          flaky,
		"e2e/bad/a.feature":            "Feature: a\nScenario: a\nGiven I opn \"/\"\nThen I see the \"Tea\" buton\n",
	})
	binary := filepath.Join(t.TempDir(), "e2e.test")
	built := flowtest.Exec(t, dir, nil, "go", "test", "-c", "-o", binary, "./e2e")
	require.Zero(t, built.Exit, built)
	// Where go test itself plays no part, its binary is run directly.
	direct := func(t *testing.T) *project { return &project{t: t, dir: filepath.Join(dir, "e2e")} }

	t.Run("a feature and a Go flow pass, and fail at the same step", func(t *testing.T) {
		p := direct(t)
		out := p.exec(nil, binary, "-test.run", "Features|Greeting", "-test.count", "2")
		assert.Equal(t, "PASS\n", out.String())
		assert.Len(t, p.results(), 4, "each run of a test has its own folder")

		out = p.exec([]string{"BROKEN=1"}, binary, "-test.run", "Features|Greeting")
		assert.Equal(t, 1, out.Exit)
		assert.Contains(t, out.Stdout, `features/sign_in.feature:5: Then I see "Welcome, Ann"`)
		assert.Regexp(t, `e2e_test.go:\d+: I see`, out.Stdout)
		assert.Contains(t, out.Stdout, "after step 1: POST /api/login returned 500")
		for _, match := range regexp.MustCompile(`screenshot: (.*)`).FindAllStringSubmatch(out.Stdout, -1) {
			assert.FileExists(t, match[1])
		}
		require.Len(t, p.results(), 2)
		for _, result := range p.results() {
			assert.Equal(t, []flows.Status{flows.Passed, flows.Failed}, []flows.Status{result.Flows[0].Steps[0].Status, result.Flows[0].Steps[1].Status})
			assert.Equal(t, "tree", result.RevisionSource)
		}
	})

	t.Run("leaves have stable names, and the rerun command runs just one", func(t *testing.T) {
		p, env := &project{t: t, dir: dir}, []string{"OTHER=names"}
		out := p.exec(env, "go", "test", "./e2e", "-json", "-run", "Other")
		assert.Equal(t, map[string]string{
			"TestOther": "fail", "TestOther/names": "fail", "TestOther/names/Pay_-_refund_(EU)_it's_$5": "fail",
			"TestOther/names/Pay": "pass", "TestOther/names/Row_(Tea)": "pass", "TestOther/names/Row_(Cocoa)": "pass",
		}, outcomes(out.Stdout))

		out = p.exec(env, "sh", "-c", p.results()[0].Flows[0].Rerun)
		assert.Equal(t, 1, out.Exit, out)
		require.Len(t, p.results()[0].Flows, 1)
		assert.Equal(t, "Pay / refund (EU) it's $5", p.results()[0].Flows[0].Name)
	})

	t.Run("gotestsum reruns exactly the scenarios that failed or never started", func(t *testing.T) {
		tool := flowtest.Exec(t, flowtest.Root(), nil, "go", "tool", "-modfile=tools/tools.mod", "-n", "gotestsum")
		require.Zero(t, tool.Exit, tool)
		p := &project{t: t, dir: dir}
		p.exec([]string{"OTHER=names"}, strings.TrimSpace(tool.Stdout), "--rerun-fails=1", "--packages=./e2e", "--", "-run=Other")
		var counts []int
		for _, result := range p.results() {
			counts = append(counts, len(result.Flows))
			assert.Equal(t, flows.Failed, result.Status)
		}
		assert.ElementsMatch(t, []int{4, 1}, counts)

		// The flow that failed passes when rerun, and must not take with it the one that never started.
		env := []string{"OTHER=flaky", "MARK=" + filepath.Join(t.TempDir(), "mark"), "VERIFYFLOW_WORKERS=1", "VERIFYFLOW_FAIL_FAST=1"}
		out := p.exec(env, strings.TrimSpace(tool.Stdout), "--rerun-fails=1", "--packages=./e2e", "--", "-run=Other")
		assert.Equal(t, 1, out.Exit, "%q", out)
		statuses := map[string][]flows.Status{}
		for _, result := range p.results() {
			for _, flow := range result.Flows {
				statuses[flow.Name] = append(statuses[flow.Name], flow.Status)
			}
		}
		assert.Equal(t, map[string][]flows.Status{
			"mends": {flows.Failed, flows.Passed}, "is broken": {flows.Skipped, flows.Failed}, "is put off": {flows.Skipped},
		}, statuses)
	})

	t.Run("name, repeat and last-failed choose the subtests", func(t *testing.T) {
		p := direct(t)
		env := []string{"OTHER=flaky", "MARK=" + filepath.Join(t.TempDir(), "mark"), "VERIFYFLOW_WORKERS=1", "VERIFYFLOW_DATA_DIR=" + t.TempDir()}
		run := func(settings ...string) flowtest.Output {
			return p.exec(append(settings, env...), binary, "-test.run", "Other", "-test.v")
		}
		out := run("VERIFYFLOW_LAST_FAILED=1")
		assert.Equal(t, 1, out.Exit, "with no earlier run it would verify nothing")

		out = run("VERIFYFLOW_NAME=^mend", "VERIFYFLOW_REPEAT=2")
		assert.Regexp(t, `--- FAIL: TestOther/a/mends/repeat_1 .*\s+--- PASS: TestOther/a/mends/repeat_2 `, out.Stdout)
		assert.Contains(t, out.Stdout, "flaky: mends passed 1 of 2 repeats")
		assert.Contains(t, out.Stdout, "-run '^TestOther$/^a$/^mends$'")

		out = run("VERIFYFLOW_LAST_FAILED=1")
		assert.Zero(t, out.Exit, out)
		assert.Contains(t, out.Stdout, "--- PASS: TestOther/a/mends ")
		assert.Contains(t, run("VERIFYFLOW_LAST_FAILED=1").Stdout, "--- SKIP: TestOther")
	})

	t.Run("a run declares what -run left out", func(t *testing.T) {
		p := direct(t)
		p.exec([]string{"OTHER=flaky", "MARK=" + t.TempDir()}, binary, "-test.run", "Other/a/mends")
		result := p.results()[0]
		assert.Equal(t, []string{"./e2e TestOther"}, result.Tests)
		require.Len(t, result.LeftOut, 2)
		left := result.LeftOut[0]
		assert.Equal(t, []string{"e2e/flaky/a.feature", "is broken", "./e2e TestOther"}, []string{left.File, left.Name, left.Test})
		assert.Contains(t, left.Reason, "-run")
	})

	t.Run("failfast starts no more flows", func(t *testing.T) {
		p := direct(t)
		p.exec([]string{"OTHER=names", "VERIFYFLOW_WORKERS=1"}, binary, "-test.run", "Other", "-test.failfast")
		require.Len(t, p.results()[0].Flows, 1)
		assert.Equal(t, flows.Failed, p.results()[0].Status)
	})

	t.Run("a timeout names the stuck step and keeps the report", func(t *testing.T) {
		t.Parallel()
		p := direct(t)
		out := p.exec([]string{"OTHER=stuck", "VERIFYFLOW_WORKERS=1"}, binary, "-test.run", "Other", "-test.timeout", "30s")
		assert.Equal(t, 1, out.Exit)
		assert.NotContains(t, out.String(), "panic:")
		assert.Contains(t, out.Stdout, "stuck/a.feature:6: Given I am stuck")
		assert.Contains(t, out.Stdout, "-timeout")
		assert.True(t, strings.Contains(out.Stdout, "--- FAIL: TestOther/a/waits"), "an unstarted flow must be one to rerun: %q", out.Stdout)
		result := p.results()[0]
		assert.True(t, result.Interrupted)
		assert.Equal(t, []flows.Status{flows.Passed, flows.Error, flows.Skipped}, []flows.Status{result.Flows[0].Status, result.Flows[1].Status, result.Flows[2].Status})
	})

	t.Run("a test that starts just before the timeout starts no flow", func(t *testing.T) {
		out := direct(t).exec(nil, binary, "-test.run", "Features", "-test.timeout", "2s")
		assert.Equal(t, 1, out.Exit)
		assert.NotContains(t, out.String(), "panic:")
		assert.Contains(t, out.Stdout, "-timeout")
	})

	t.Run("what runs nothing does not pass", func(t *testing.T) {
		p := direct(t)
		out := p.exec([]string{"OTHER=bad"}, binary, "-test.run", "Other")
		assert.Equal(t, 1, out.Exit)
		assert.Contains(t, out.Stdout, `bad/a.feature:3: undefined step: I opn "/"; the nearest is: I open "/"`)
		assert.Contains(t, out.Stdout, `bad/a.feature:4:`)

		out = p.exec([]string{"OTHER=" + t.TempDir()}, binary, "-test.run", "Other")
		assert.Equal(t, 1, out.Exit, "an empty folder")

		out = p.exec([]string{"VERIFYFLOW_TAGS=@smoek"}, binary, "-test.run", "Features", "-test.v")
		assert.Contains(t, out.Stdout, "--- SKIP: TestFeatures")
		assert.Contains(t, out.Stdout, `did you mean "@smoke"?`)

		out = p.exec([]string{"VERIFYFLOW_BROWSER_PATH=/no/such/browser"}, binary, "-test.run", "Features")
		assert.Equal(t, 1, out.Exit, "no browser")
	})

	t.Run("the cache never hides a change", func(t *testing.T) {
		t.Parallel()
		app := httptest.NewServer(flowtest.Site(map[string]string{"/": "Hello"}))
		defer app.Close()
		run := func(test string) flowtest.Output {
			return flowtest.Exec(t, dir, []string{"APP=" + app.URL}, "go", "test", "./e2e", "-run", test)
		}
		require.Zero(t, run("Outside").Exit)
		assert.NotContains(t, run("Outside").Stdout, "(cached)", "an app outside the test binary")

		out := filepath.Join(t.TempDir(), "reports")
		for range 2 {
			require.NoError(t, os.RemoveAll(out))
			require.Zero(t, flowtest.Exec(t, dir, []string{"VERIFYFLOW_OUT=" + out}, "go", "test", "./e2e", "-run", "Greeting").Exit)
			assert.DirExists(t, out, "a cached test would write no report")
		}

		require.Zero(t, run("Features").Exit)
		file := filepath.Join(dir, "e2e/features/sign_in.feature")
		require.NoError(t, os.WriteFile(file, []byte(strings.Replace(signIn, "Ann", "Bob", 1)), 0o644))
		assert.Equal(t, 1, run("Features").Exit)
	})
}
