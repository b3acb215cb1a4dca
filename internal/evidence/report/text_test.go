package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/verifyflow/verifyflow/flows"
)

func TestFailure(t *testing.T) {
	assert.Equal(t, `features/cart.feature:12: When I click the "Chekout" button
    no button named "Chekout" within 5s; closest: the "Checkout" button
    after step 3: POST /api/cart returned 500 (handler panic at cart.go:41)
    screenshot: `+filepath.FromSlash("out/pay/004_failed.png")+`
    rerun: go test ./e2e -run 'TestFeatures/cart/Pay_by_card$'`, Failure(failing(), "out"))
	assert.Empty(t, Failure(passing("a"), "out"))
}

func TestTextOfEveryOutcome(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", "")
	var b strings.Builder
	for _, f := range append(sample().Flows, ticketed(failing(), flows.StillBroken), ticketed(passing(""), flows.NotReproduced)) {
		fmt.Fprintf(&b, "# %s\n%s\n", f.Name, joinNonEmpty("\n", Failure(f, "out"), strings.Join(Warnings(f), "\n"), Annotations(f)))
	}
	golden(t, "text", b.String())
}

func TestFaultsAreMergedAndNoiseHidesNoPanic(t *testing.T) {
	f := troubled()
	var noise []flows.Evidence
	for i := range 2000 {
		noise = append(noise, flows.Evidence{Kind: flows.EvidenceConsoleError, StepID: "s1", Message: fmt.Sprint("noise ", i%100)})
	}
	f.Evidence = append(noise, f.Evidence...)
	got := Failure(f, "")
	assert.Contains(t, got, "after step 1: noise 0 (20 times)")
	assert.Contains(t, got, "at shop.(*shop).addToCart (/src/shop/cart.go:41)")
	assert.Contains(t, got, "and 96 more")
	assert.Less(t, len(got), 2000)
}

func TestSummary(t *testing.T) {
	r := flows.Result{DurationMS: 3210}
	assert.Equal(t, "no flows ran in 3.2s", Summary(r))
	for status, n := range map[flows.Status]int{flows.Passed: 12, flows.Failed: 1, flows.Skipped: 2} {
		for range n {
			r.Flows = append(r.Flows, flows.FlowResult{Status: status})
		}
	}
	assert.Equal(t, "12 passed, 1 failed, 2 skipped in 3.2s", Summary(r))
	r.Interrupted, r.DurationMS = true, 83_000
	assert.Equal(t, "12 passed, 1 failed, 2 skipped in 1m23s (interrupted)", Summary(r))
}

func TestAnnotationsNameFilesFromTheWorkspace(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", absolute("../../.."))
	assert.Contains(t, Annotations(failing()), "::error file=internal/evidence/report/features/cart.feature,line=12,")
	assert.Equal(t, 2, strings.Count(Annotations(hostileFlow()), "\n"), "a line for each failed step")
}

func TestClean(t *testing.T) {
	for in, want := range map[string]string{
		"Grüße\t👩‍💻 a::b\r\nc":          "Grüße\t👩‍💻 a::b\nc",
		"\x1b[31m\r\u009b\xff\x16":      `\x1b[31m\x0d\u009b\xff\x16`,
		"a\u202eb\u2066\u2028":          `a\u202eb\u2066\u2028`,
		"::error::x\n \u00a0::warning":  "\\::error::x\n \u00a0\\::warning",
		"--- FAIL: T\n    === RUN   T":  "\\--- FAIL: T\n    \\=== RUN   T",
		"x ##[error] ##[[ATTACHMENT|y]": `x ##\[error] ##\[[ATTACHMENT\|y]`,
	} {
		assert.Equal(t, want, Clean(in))
	}
}

func FuzzClean(f *testing.F) {
	f.Add(hostile)
	f.Add("\r\r\n::\xe2\x80")
	f.Fuzz(func(t *testing.T, s string) {
		flow := failing()
		flow.Name, flow.Steps[3].Text, flow.Steps[3].Message, flow.Evidence[0].Message, flow.Evidence[0].Detail = s, s, s, s, s
		for _, got := range []string{Clean(s), Failure(flow, ""), Steps(flow)} {
			assert.True(t, utf8.ValidString(got))
			assert.NotRegexp(t, `(?m)^\s*(::|--- FAIL|=== RUN)|\[\[ATTACHMENT\||[\x00-\x08\x0b-\x1f\x{202e}]`, got)
			assert.Equal(t, got, Clean(got))
		}
	})
}

func TestFolderName(t *testing.T) {
	assert.Regexp(t, `^creme-brulee-eu-[0-9a-f]{12}$`, FolderName("a.feature", "Crème brûlée / (EU)"))
	seen := map[string]bool{}
	for _, flow := range [][2]string{
		{"s", strings.Repeat("購", 120)}, {"s", strings.Repeat("long ", 90)}, {"s", "a/b: c?"}, {"s", "../.."}, {"s", "CON"},
		{"s", "Pay"}, {"s", "pay"}, {"t", "pay"}, {"", "spay"}, {"", ""},
	} {
		name := FolderName(flow[0], flow[1])
		assert.Regexp(t, `^[a-z0-9][a-z0-9-]{12,52}$`, name)
		assert.False(t, seen[name], name)
		seen[name] = true
	}
}

func TestAFaultIsToldOnceAndWarningsShareALine(t *testing.T) {
	const refused = "GET /cart returned 500"
	f := flows.FlowResult{
		Status: flows.Failed,
		Steps: []flows.StepResult{
			{ID: "s1", Text: "I open", Status: flows.Passed},
			{ID: "s2", Text: "I see", Status: flows.Passed, Assertion: true},
			{ID: "s3", Text: "I click", Status: flows.Passed},
			{ID: "s4", Text: "I see more", Status: flows.Failed, Assertion: true, Message: "no text"},
		},
		Evidence: []flows.Evidence{
			{ID: "e1", Kind: flows.EvidenceConsoleError, StepID: "s1", Message: "old noise"},
			{ID: "e2", Kind: flows.EvidenceHTTPError, StepID: "s3", Message: refused, Body: "no such table"},
		},
		Checks: []flows.CheckResult{
			{Name: "page_loads", Status: flows.Failed, Message: refused, EvidenceIDs: []string{"e2"}},
			{Name: "no_console_errors", Status: flows.Failed, Message: "old noise", EvidenceIDs: []string{"e1"}},
			{Name: "no_http_5xx", Status: flows.Failed, Enforced: true, Message: refused, EvidenceIDs: []string{"e2"}},
			{Name: "no_horizontal_overflow", Status: flows.Failed, Message: "too wide"},
		},
	}
	assert.Equal(t, "I see more\n    no text\n    after step 3: "+refused+"\n        body: no such table", Failure(f, ""))
	assert.Equal(t, []string{"no_console_errors: old noise; also no_horizontal_overflow"}, BriefWarnings(f))
	assert.Len(t, Warnings(f), 3, "the reports have them all")
}

func TestTheBodyOfAQuotedFaultFollowsTheMessage(t *testing.T) {
	f := flows.FlowResult{
		Status: flows.Failed,
		Steps: []flows.StepResult{{
			ID: "s1", Text: "it returned 200", Status: flows.Failed, Message: "found POST /pay returned 500", QuotedIDs: []string{"e1"},
			Causes: []flows.Cause{{Kind: flows.CauseAlert, Message: `an alert said "Sorry"`}},
		}},
		Evidence: []flows.Evidence{{ID: "e1", Kind: flows.EvidenceHTTPError, Message: "POST /pay returned 500", Body: "no such table"}},
	}
	assert.Equal(t, "it returned 200\n    found POST /pay returned 500\n        body: no such table\n    an alert said \"Sorry\"", Failure(f, ""))
}

func TestRelative(t *testing.T) {
	base := t.TempDir()
	file := filepath.Join(base, "a.png")
	assert.Equal(t, "screenshot: a.png (a.png) "+base+"2", Relative("screenshot: "+file+" ("+file+") "+base+"2", base))
}
