// Package features specifies the demo shop in Gherkin. It is laid out as an
// app's own e2e package would be.
package features

import (
	"embed"
	"net/http"
	"testing"

	"github.com/verifyflow/verifyflow/fixtures"
	"github.com/verifyflow/verifyflow/verifytest"
)

//go:embed desk
var desk embed.FS

// app is the shop, with a one-page help desk beside it.
func app() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", fixtures.Shop())
	mux.Handle("/desk/", http.FileServerFS(desk))
	return mux
}

func config() verifytest.Config {
	return verifytest.Config{Handler: app(), Features: []string{"."}}
}

func TestFeatures(t *testing.T) { verifytest.New(t, config()).Features(".") }
