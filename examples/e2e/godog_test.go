package e2e

import (
	"context"
	"testing"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/steps"
	"github.com/verifyflow/verifyflow/verifytest/godogsteps"
)

func TestGodog(t *testing.T) {
	bridge, err := godogsteps.New(config())
	require.NoError(t, err)
	status := godog.TestSuite{
		ScenarioInitializer: func(sc *godog.ScenarioContext) {
			sc.Step(`^a new customer$`, newCustomer)
			bridge.Register(sc)
		},
		Options: &godog.Options{Paths: []string{"features"}, Format: "progress", Strict: true, TestingT: t},
	}.Run()
	require.NoError(t, bridge.Close())
	require.Zero(t, status)
}

func newCustomer(ctx context.Context) error {
	return godogsteps.With(ctx, func(s *steps.Session) error {
		s.SetVar("email", "ann@example.test")
		return nil
	})
}
