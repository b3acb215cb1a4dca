// Package graph compiles flows, however they were written, into graphs of bound
// steps. It finds every fault of the input before a browser starts.
package graph

import (
	"encoding/json"
	"io"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/stepdef"
)

// Format is the version of the JSON that WriteJSON gives.
const Format = 1

// Flow is a compiled flow. It never changes, so runs may share it.
type Flow struct {
	// Flow holds the name and options, with what tags said moved into their
	// fields. Its URL and Steps are in Nodes.
	flows.Flow
	Nodes []Node
	// Labels are the tags as written, which filters match.
	Labels []string
	// SetupFlow is the flow that Needs names.
	SetupFlow *Flow
	// Support marks a setup flow that runs only if a flow needs it.
	Support bool
}

// Node is a bound step, with the ids of the nodes that must pass before it runs.
type Node struct {
	stepdef.Bound
	ID    string
	Needs []string
}

// Canonical gives the flow with its steps as bound, in a form that compiles to the same graph.
func (f *Flow) Canonical() flows.Flow {
	flow := f.Flow
	for _, node := range f.Nodes {
		step := node.Step
		step.ID = node.ID
		if node.Own != nil && node.Kind == stepdef.Assertion && !node.Own.Assertion {
			step.Phrase = "Then " + step.Phrase
		}
		step.Keyword, step.Outcome = "", false
		flow.Steps = append(flow.Steps, step)
	}
	return flow
}

type flowJSON struct {
	flows.Flow
	Steps  []flows.Step `json:"steps,omitempty"` // hides the embedded field
	Source string       `json:"source,omitempty"`
	Nodes  []nodeJSON   `json:"nodes"`
}

type nodeJSON struct {
	ID     string       `json:"id"`
	Kind   stepdef.Kind `json:"kind"`
	Text   string       `json:"text"`
	Step   flows.Step   `json:"step"`
	Needs  []string     `json:"needs"`
	Source string       `json:"source,omitempty"`
}

// MarshalJSON gives the same text for flows that say the same, but for its "source" fields.
func (f *Flow) MarshalJSON() ([]byte, error) {
	out := flowJSON{Flow: f.Flow, Source: f.Source.String()}
	out.Description = ""
	for _, node := range f.Nodes {
		step := node.Step
		step.ID = ""
		needs := append([]string{}, node.Needs...)
		out.Nodes = append(out.Nodes, nodeJSON{node.ID, node.Kind, node.Text(), step, needs, node.Step.Source.String()})
	}
	return json.Marshal(out)
}

// WriteJSON prints graphs as versioned JSON.
func WriteJSON(w io.Writer, graphs []*Flow) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Format int     `json:"format"`
		Flows  []*Flow `json:"flows"`
	}{Format, graphs})
}
