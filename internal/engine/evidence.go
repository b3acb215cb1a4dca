package engine

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/judge/checks"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/sys/jsontree"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// listedPerKind bounds the result's own list of evidence. The logs have the rest.
const listedPerKind = 25

// listEvidence writes the logs, and lists in the result what bears on the verdict.
func (x *Execution) listEvidence(outcomes []checks.Outcome) {
	result := &x.result
	x.HearServer()
	entries := x.State.Window.Journal().OfAll().Since(0)
	x.writeLogs(entries)
	x.writeAppLog()

	objected := map[int]bool{}
	for _, outcome := range outcomes {
		for _, seq := range outcome.Seqs {
			objected[seq] = true
		}
	}
	suspects := suspectedSteps(result.Steps)
	list := evidenceList{ids: map[int]string{}, counts: map[flows.EvidenceKind]int{}}
	for _, e := range entries {
		noteworthy := e.Kind == flows.EvidenceDialog || e.Kind == flows.EvidenceDownload || e.Kind == flows.EvidenceAnnotation || e.Kind == flows.EvidenceBlocked
		caused := suspects[e.StepID] != nil && e.Kind != flows.EvidenceConsole && (!journal.IsFault(e.Kind) || !e.Expected)
		if objected[e.Seq] || noteworthy || caused {
			list.add(e)
		}
	}
	for _, line := range x.citedAppLines(suspects, objected, entries) {
		list.add(line)
	}
	for _, file := range x.Files.listed {
		list.append(file)
	}
	result.Evidence = list.evidence

	for i, outcome := range outcomes {
		result.Checks[i].EvidenceIDs = list.idsOf(outcome.Seqs)
	}
	for i, step := range result.Steps {
		result.Steps[i].QuotedIDs = list.idsOf(x.quotes[step.ID])
	}
	linkSteps(result, suspects)
}

// suspectedSteps maps the id of each action that may be behind a failed step to those steps.
func suspectedSteps(steps []flows.StepResult) map[string][]string {
	suspects := map[string][]string{}
	action := ""
	for _, step := range steps {
		if verdict.Bad(step.Status) {
			suspects[action] = append(suspects[action], step.ID)
			suspects[step.ID] = append(suspects[step.ID], step.ID)
		}
		if !step.Assertion {
			action = step.ID
		}
	}
	return suspects
}

// linkSteps gives each step its own evidence, and a failed one also what the action before it caused.
func linkSteps(result *flows.FlowResult, suspects map[string][]string) {
	byStep := map[string][]string{}
	for _, e := range result.Evidence {
		byStep[e.StepID] = append(byStep[e.StepID], e.ID)
		for _, failed := range suspects[e.StepID] {
			if failed != e.StepID && e.Path == "" {
				byStep[failed] = append(byStep[failed], e.ID)
			}
		}
	}
	for i := range result.Steps {
		result.Steps[i].EvidenceIDs = byStep[result.Steps[i].ID]
	}
}

// evidenceList numbers evidence, and merges repeats within a step.
type evidenceList struct {
	evidence []flows.Evidence
	ids      map[int]string // by journal Seq
	counts   map[flows.EvidenceKind]int
}

// idsOf names, once each, those of the journal's entries that are listed.
func (l *evidenceList) idsOf(seqs []int) (ids []string) {
	for _, seq := range seqs {
		if id := l.ids[seq]; id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (l *evidenceList) add(e journal.Entry) {
	same := slices.IndexFunc(l.evidence, func(other flows.Evidence) bool {
		return other.Kind == e.Kind && other.StepID == e.StepID && other.User == e.User && other.Message == e.Message && other.URL == e.URL
	})
	switch {
	case same >= 0:
		l.evidence[same].Count = max(l.evidence[same].Count, 1) + 1
		l.evidence[same].HandlerMS = max(l.evidence[same].HandlerMS, e.HandlerMS)
		l.ids[e.Seq] = l.evidence[same].ID
	case l.counts[e.Kind] < listedPerKind || e.Path != "":
		l.counts[e.Kind]++
		l.ids[e.Seq] = l.append(e.Evidence)
	}
}

func (l *evidenceList) append(e flows.Evidence) string {
	e.ID = "e" + strconv.Itoa(len(l.evidence)+1)
	l.evidence = append(l.evidence, e)
	return e.ID
}

func (x *Execution) writeLogs(entries []journal.Entry) {
	redactor := x.State.Redactor
	var console, network bytes.Buffer
	for _, e := range entries {
		log := &console
		if slices.Contains(journal.RequestKinds, e.Kind) {
			log = &network
		} else if e.Kind == flows.EvidenceFinding || e.Kind == flows.EvidenceAnnotation {
			continue
		}
		redactor.Evidence(&e.Evidence)
		fmt.Fprintln(log, jsontree.Format(e.Evidence, ""))
	}
	x.Files.Attach(flows.Evidence{Kind: flows.EvidenceConsoleLog}, "console.jsonl", console.Bytes())
	x.Files.Attach(flows.Evidence{Kind: flows.EvidenceNetworkLog}, "network.jsonl", network.Bytes())

	ran := graph.Flow{Flow: x.Job.Flow.Flow, Nodes: x.nodes}
	x.Files.Attach(flows.Evidence{Kind: flows.EvidenceFlow}, "flow.json", fmt.Appendln(nil, jsontree.Format(redactor.Flow(ran.Canonical()), "  ")))
	if x.Run.hasSettings {
		x.Files.List(flows.Evidence{Kind: flows.EvidenceSettings, Path: settingsFile})
	}
}
