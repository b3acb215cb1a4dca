// Package e2e is an app's end-to-end tests, with the demo shop as the app. The
// manual's snippets come from here.
package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	app "github.com/verifyflow/verifyflow/fixtures"
	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/server"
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
	registry.DefineAssertion("the browser has {int} cookie(s)", "Counts the cookies.",
		func(s *steps.Session, want int) {
			cookies, err := s.Page().Context().Cookies()
			require.NoError(s, err)
			require.Len(s, cookies, want)
		})
	return verifytest.Config{Handler: app.Shop(), Steps: registry}
}

func TestFeatures(t *testing.T) { verifytest.New(t, config()).Features("features") }

func TestSignIn(t *testing.T) {
	verifytest.New(t, config()).Run(flows.New("Ann signs in",
		steps.Goto("/login"),
		steps.Fill(flows.Label("Email"), "ann@example.test"),
		steps.Click(flows.Role("button", "Sign in")),
		steps.ExpectVisible(flows.Text("Welcome, Ann")),
	))
}

// Skipped by go test; `verifyflow mcp ./e2e` starts it.
func TestAgent(t *testing.T) { server.ServeTest(t, config()) }
