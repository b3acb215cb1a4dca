package verifytest_test

import (
	"testing"

	"github.com/verifyflow/verifyflow/fixtures"
	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/steps"
	"github.com/verifyflow/verifyflow/verifytest"
)

var t *testing.T // the argument of a test function

func ExampleSuite_Features() {
	verifytest.New(t, verifytest.Config{Handler: fixtures.Shop()}).Features("features")
}

func ExampleSuite_Run() {
	app := verifytest.Config{Command: []string{"go", "run", "./cmd/shop"}, URL: "http://localhost:8080"}
	verifytest.New(t, app).Run(flows.New("lists products",
		steps.Goto("/"),
		steps.ExpectVisible(flows.Role("heading", "Tea")),
	))
}
