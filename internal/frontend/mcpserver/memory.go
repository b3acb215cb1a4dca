package mcpserver

import (
	"maps"
	"slices"
	"sync"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/step/graph"
)

const rememberedFlows = 100

// memory holds what agents typed, and is never written to disk. By it save_flow tells which masked values
// are the same, and replays with no variable set. A child leaves its own to the supervisor, for the next one.
type memory struct {
	mu   sync.Mutex
	held recollection
}

// recollection is a memory's content.
type recollection struct {
	Flows []unmaskedFlow `json:"flows,omitempty"` // the latest last
	// Files has the values of the secrets that no variable has, by saved file and name.
	Files map[string]map[string]string `json:"files,omitempty"`
}

// unmaskedFlow is a flow as it was given.
type unmaskedFlow struct {
	RunID string     `json:"run_id"`
	Name  string     `json:"name"`
	Flow  flows.Flow `json:"flow"`
	// Via has, by step id, the use of a @step scenario that led to it.
	Via map[string]string `json:"via,omitempty"`
}

func unmasked(runID, name string, g *graph.Flow) *unmaskedFlow {
	f := &unmaskedFlow{RunID: runID, Name: name, Flow: g.Canonical(), Via: map[string]string{}}
	for _, node := range g.Nodes {
		if len(node.Via) > 0 {
			f.Via[node.ID] = node.Via[0].At.String() + ": " + node.Via[0].Text
		}
	}
	return f
}

// results gives redacted results whose @step phrases are as they were given.
func (f *unmaskedFlow) results(masked []flows.StepResult) []flows.StepResult {
	results := slices.Clone(masked)
	for i, result := range results {
		if via, has := f.Via[result.ID]; has {
			results[i].Via = []string{via}
		}
	}
	return results
}

func (m *memory) addFlow(runID, name string, g *graph.Flow) {
	m.add(recollection{Flows: []unmaskedFlow{*unmasked(runID, name, g)}})
}

func (m *memory) add(later recollection) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held = m.held.with(later)
}

// with gives both, and changes neither.
func (r recollection) with(later recollection) recollection {
	all, files := slices.Concat(r.Flows, later.Flows), map[string]map[string]string{}
	maps.Copy(files, r.Files)
	maps.Copy(files, later.Files)
	return recollection{all[max(len(all)-rememberedFlows, 0):], files}
}

// recall gives what must not be changed.
func (m *memory) recall() recollection {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.held
}

// recall gives what this server and those before it were told.
func (c *call) recall() recollection { return c.request.Earlier.with(c.memory.recall()) }

// flow gives nil for one that is not held.
func (r recollection) flow(runID, name string) *unmaskedFlow {
	if i := slices.IndexFunc(r.Flows, func(f unmaskedFlow) bool { return f.RunID == runID && f.Name == name }); i >= 0 {
		return &r.Flows[i]
	}
	return nil
}

// secretsBeside gives the values of the secrets in the other files that have been saved and are still there.
func (r recollection) secretsBeside(path string) map[string]string {
	values := map[string]string{}
	for other, secrets := range r.Files {
		if other != path && exists(other) {
			maps.Copy(values, secrets)
		}
	}
	return values
}
