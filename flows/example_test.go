package flows_test

import (
	"encoding/json"
	"fmt"

	"github.com/verifyflow/verifyflow/flows"
)

func ExampleTarget() {
	target := flows.Role("button", "Remove").In(flows.Role("row", "").Containing("Tea"))
	encoded, _ := json.Marshal(target)
	fmt.Println(target)
	fmt.Println(string(encoded))
	// Output:
	// the "Remove" button in the row containing "Tea"
	// {"role":"button","name":"Remove","within":{"role":"row","has_text":"Tea"}}
}

func ExampleTarget_UnmarshalJSON() {
	var target flows.Target
	_ = json.Unmarshal([]byte(`{"role": {"role": "button", "name": "Save"}, "position": 2}`), &target)
	fmt.Println(target)
	// Output: the 2nd "Save" button
}

func ExampleStatusOf() {
	fmt.Println(flows.StatusOf([]flows.FlowResult{{Status: flows.Passed}, {Status: flows.Incomplete}, {Status: flows.Skipped}}))
	// Output: incomplete
}
