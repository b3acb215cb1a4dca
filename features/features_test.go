// Package features specifies the demo shop in Gherkin. It is laid out as an
// app's own e2e package would be.
package features

import (
	"testing"

	"github.com/verifyflow/verifyflow/fixtures"
	"github.com/verifyflow/verifyflow/verifytest"
)

func config() verifytest.Config {
	return verifytest.Config{Handler: fixtures.Shop(), Features: []string{"."}}
}

func TestFeatures(t *testing.T) { verifytest.New(t, config()).Features(".") }
