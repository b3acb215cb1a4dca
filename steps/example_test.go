package steps_test

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/steps"
)

// A constructor gives the same step as its phrase and its JSON.
func Example() {
	step := steps.ExpectVisible(flows.Text("Saved")).WithTimeout(10 * time.Second).Softly()
	encoded, _ := json.Marshal(step)
	fmt.Println(string(encoded))
	// Output: {"action":"expect_visible","target":{"text":"Saved"},"timeout_ms":10000,"soft":true}
}

func ExampleRegistry_Define() {
	registry := steps.Builtin()
	registry.Define("I search for {string}", "Uses the search field.", func(s *steps.Session, words string) error {
		return s.Do(steps.Fill(flows.Label("Search"), words), steps.Press("Enter"))
	})
}
