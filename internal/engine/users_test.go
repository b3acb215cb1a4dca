package engine_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
)

func TestANegativeWaitsForAnotherUsersAction(t *testing.T) {
	t.Parallel()
	var cases []flowtest.Case
	for _, way := range []string{"stream", "poll"} {
		cases = append(cases, flowtest.Case{
			Name: way,
			Steps: `I act as "Ann"
				I open "/?as=ann"
				I act as "Bob"
				I open "/?as=bob&by=` + way + `"
				I act as "Ann"
				I fill "Message" with "Tea at four"
				I click "Send"
				I act as "Bob" immediately
				! I do not see "Tea at four" within 1s`,
			Says: []string{"as Bob: wanted no", "screenshot of Bob's page"},
		})
	}
	flowtest.Cases(t, config.Config{NewHandler: flowtest.Chat, Settle: 2 * time.Second}, cases)
}

func TestChecksAndEvidenceCoverEveryUser(t *testing.T) {
	t.Parallel()
	result, dir := flowtest.Feature(t, config.Config{Handler: flowtest.Chat(), Trace: "on-failure", HAR: true}, `Feature: a
		@setup:ann
		Scenario: Ann signs in
		* I remember "ann-${unique}" as "who"
		* I remember "plum-Otter-4417" as "code" (secret)
		* I open "/?as=${who}"
		@setup:bob
		Scenario: Bob signs in
		* I remember "bob-${unique}" as "who"
		* I remember "pear-Heron-9021" as "code" (secret)
		* I open "/?as=${who}"
		@needs:ann
		Scenario: both
		* I open "/?code=${code}"
		* I act as "Bob" from the setup "bob"
		* I open "/?by=stream&code=${bob.code}"
		* I see "Hello, ${bob.who}"
		* I act as "Ann"
		* I see "Hello, ${who}"
		* I do not see "${unique}"
		* I fill "Message" with "boom"
		* I click "Send"
		* I act as "bob"
		* I see "${who}: boom"
		* no POST request to "/send" was sent
		* I act as the first user
		* a POST request to "/send" returned 204`)
	require.Len(t, result.Flows, 3)
	flow := result.Flows[2]
	text := report.Failure(flow, dir)
	require.Equal(t, flows.Failed, flow.Status, text)
	var users []string
	for _, step := range flow.Steps {
		assert.Equal(t, flows.Passed, step.Status, step.Message)
		users = append(users, step.User)
	}
	assert.Equal(t, strings.Fields("ann Bob Bob Bob ann ann ann ann ann Bob Bob Bob ann ann"), users)
	assert.Regexp(t, `check no_page_errors failed\n +after step \d+, on Bob's page: uncaught Error: cannot show boom`, text)
	assert.Contains(t, text, "screenshot of Bob's page")
	files := map[string]bool{}
	for _, e := range flow.Evidence {
		files[fmt.Sprint(e.Kind, " ", e.User)] = e.Path != ""
	}
	for _, kind := range []string{"screenshot", "trace", "har"} {
		assert.True(t, files[kind+" ann"] && files[kind+" Bob"], "%s in %v", kind, files)
	}
	alone, err := json.Marshal(result.Flows[0])
	require.NoError(t, err)
	assert.NotContains(t, string(alone), `"user"`)

	logged := false
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		logged = logged || entry.Name() == "network.jsonl" && strings.Contains(string(data), `"user":"Bob"`) && strings.Contains(string(data), `"user":"ann"`)
		assert.False(t, strings.Contains(string(data), "plum-Otter") || strings.Contains(string(data), "pear-Heron"), path)
		return err
	}))
	assert.True(t, logged, "one log has both users' requests")
}

func TestFaultsOfUsersAndSetupsAreFoundBeforeAnyRun(t *testing.T) {
	t.Parallel()
	e := flowtest.Engine(t, config.Config{Handler: http.NotFoundHandler()}, engine.Options{})
	const bob = "@setup:bob\nScenario: bob\n* I remember \"b\" as \"who\"\n"
	crowd := ""
	for i := range 9 {
		crowd += fmt.Sprintf("* I act as \"user %d\"\n", i)
	}
	for says, feature := range map[string]string{
		"a.feature:11: a flow may name 8 users": "Scenario: a\n" + crowd,
		`no flow is tagged @setup:bbo`:          bob + "Scenario: a\n* I act as \"Bob\" from the setup \"bbo\"",
		"did you mean ${bob.who}?":              bob + "Scenario: a\n* I act as \"Bob\" from the setup \"bob\"\n* I see \"${who}\"",
		"did you mean ${who}?":                  bob + "@needs:bob\nScenario: a\n* I see \"${woh}\"",
		"needs itself":                          bob + "* I act as \"Bob\" from the setup \"bob\"",
		"give the user a name":                  "Scenario: a\n* I act as \" \"",
	} {
		_, err := flowtest.Load(t, e, "Feature: a\n"+feature)
		assert.ErrorContains(t, err, says)
	}
}
