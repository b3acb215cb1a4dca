package ui

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/syntax/gherkin"
	"github.com/verifyflow/verifyflow/internal/workflow/saveflow"
)

// draft is a scenario as the user has it in the page, with what came of its steps.
type draft struct {
	id, name, path string
	isNew          bool

	file     *saveflow.File // as it was read
	readOnly error          // why there is none
	index    int            // of its flow in the file
	heading  int
	original []saveflow.Step

	flow  flows.Flow // with the edits
	steps []*step
	next  int // the first step that the live page has not had

	dirty, stale bool
	verdict      verdictView
}

type step struct {
	saveflow.Step
	id         int
	parsed     flows.Step // with an outline's values filled in
	breakpoint bool
	outcome    outcome
	gesture    gesture // by which it was recorded
	earlier    *string // its text before it was first written at the prompt; nil if it never was
}

// outcome is what came of a step. past names its moment in the archive.
type outcome struct {
	Status     flows.Status `json:"status,omitempty"`
	Message    string       `json:"message,omitempty"`
	Mends      []mend       `json:"mends,omitempty"`
	DurationMS int64        `json:"ms,omitempty"`
	Past       string       `json:"past,omitempty"`
}

// mend is a failed step with one of the closest targets in place of its own.
type mend struct {
	Target string `json:"target"`
	Text   string `json:"text"`
}

// underWay is the status of a step or scenario that is running.
const underWay flows.Status = "running"

func (o outcome) isBad() bool { return o.Status == flows.Failed || o.Status == flows.Error }

func (s *studio) newStep(written saveflow.Step) *step {
	s.serial++
	return &step{Step: written, id: s.serial}
}

// draftOf reads a scenario from its file.
func (s *studio) draftOf(sc *scenario) *draft {
	d := &draft{id: sc.id, name: sc.job.Name, path: sc.file(), heading: sc.job.Flow.Source.Line}
	if d.readOnly = d.load(); d.readOnly == nil {
		for _, written := range d.original {
			d.steps = append(d.steps, s.newStep(written))
		}
		d.bind()
		return d
	}
	d.file, d.flow = nil, sc.job.Flow.Canonical()
	for i, node := range sc.job.Flow.Nodes {
		d.flow.Steps[i].ID = ""
		st := s.newStep(saveflow.Step{Text: s.engine.RedactorFor(sc.job.Flow).String(node.Title())})
		st.parsed, d.steps = d.flow.Steps[i], append(d.steps, st)
	}
	return d
}

func (d *draft) load() error {
	if !isFeature(d.path) {
		return errors.New("only scenarios in .feature files can be changed here")
	}
	data, err := os.ReadFile(d.path)
	if err != nil {
		return err
	}
	return d.take(string(data))
}

func isFeature(path string) bool { return strings.EqualFold(filepath.Ext(path), ".feature") }

// take finds the draft's scenario, by its heading, in the text of a file.
func (d *draft) take(text string) (err error) {
	if d.file, err = saveflow.Edit(text); err != nil {
		return err
	}
	all, _ := gherkin.Parse(d.path, saveflow.Plain(text), nil) // the suite lists its faults
	if d.index = slices.IndexFunc(all, func(flow flows.Flow) bool { return flow.Source.Line == d.heading }); d.index < 0 {
		return errors.New("the file has changed; choose the scenario again")
	}
	d.flow, d.original = all[d.index], d.file.Steps(all[d.index])
	return nil
}

func (d *draft) written() []saveflow.Step {
	written := make([]saveflow.Step, len(d.steps))
	for i, st := range d.steps {
		written[i] = st.Step
	}
	return written
}

// text is the file as it would be saved.
func (d *draft) text() string { return d.file.Replace(d.heading, d.original, d.written()) }

// bind reads the steps back from that text, so that what runs is what would be saved.
func (d *draft) bind() {
	text := d.text()
	if all, _ := gherkin.Parse(d.path, saveflow.Plain(text), nil); d.index < len(all) { // a step's faults show when it runs
		d.flow = all[d.index]
	}
	for i, st := range d.steps {
		if len(d.flow.Steps) == len(d.steps) {
			st.parsed = d.flow.Steps[i]
		} else { // a background counts for no scenario that has no steps
			st.parsed, _ = saveflow.Read(st.Text)
		}
	}
	d.dirty = d.isNew || text != d.file.String()
}

// edited is bind after a change, which voids the verdict.
func (d *draft) edited() {
	d.bind()
	d.verdict = verdictView{}
}

// become takes over a newer reading of the scenario, and keeps what is known of the steps that are the same.
func (d *draft) become(newer *draft) {
	same := len(newer.steps) == len(d.steps)
	for i, st := range newer.steps {
		if i < len(d.steps) && d.steps[i].Text == st.Text {
			kept := d.steps[i]
			kept.Step, kept.parsed, kept.gesture, kept.earlier, newer.steps[i] = st.Step, st.parsed, gesture{}, nil, kept
		} else {
			same = false
		}
	}
	if newer.next = min(d.next, len(newer.steps)); same {
		newer.verdict = d.verdict
	}
	*d = *newer
}

// moveTo carries unsaved changes over to a newer reading of the file, if the scenario's steps are the same in that.
func (d *draft) moveTo(newer *draft) {
	if !slices.EqualFunc(d.original, newer.original, func(a, b saveflow.Step) bool { return a.Text == b.Text }) {
		return
	}
	for _, st := range d.steps {
		if i := slices.IndexFunc(d.original, func(old saveflow.Step) bool { return old.Line == st.Line }); i >= 0 {
			st.Line = newer.original[i].Line
		}
	}
	d.file, d.index, d.heading, d.original, d.stale = newer.file, newer.index, newer.heading, newer.original, false
	d.bind()
}

func (d *draft) hasChangedOnDisk() bool {
	data, err := os.ReadFile(d.path)
	return err != nil || string(data) != d.file.String()
}

func (d *draft) forgetOutcomes() {
	for _, st := range d.steps {
		st.outcome = outcome{}
	}
	d.verdict = verdictView{}
}

// insert puts a step at a place that the live page has reached.
func (d *draft) insert(at int, st *step) {
	st.Background = at < len(d.steps) && d.steps[at].Background
	if st.Part == "" {
		st.Part = gherkin.When
		if at == 0 || st.Background {
			st.Part = gherkin.Given
		}
	}
	d.steps, d.next = slices.Insert(d.steps, at, st), d.next+1
	d.edited()
}

func (d *draft) remove(at int) {
	if d.steps = slices.Delete(d.steps, at, at+1); at < d.next {
		d.next--
	}
	d.edited()
}

// findStep gives the place of a step of the open draft.
func (s *studio) findStep(id int) (int, error) {
	if s.open == nil {
		return 0, errNoScenario
	}
	at := slices.IndexFunc(s.open.steps, func(st *step) bool { return st.id == id })
	if at < 0 {
		return 0, errors.New("that step is no longer there")
	}
	return at, nil
}

func (s *studio) setBreakpoint(_ context.Context, c command) error {
	at, err := s.findStep(c.Step)
	if err == nil {
		s.open.steps[at].breakpoint = c.On
	}
	return err
}

func (s *studio) removeStep(_ context.Context, c command) error {
	at, err := s.findStep(c.Step)
	switch {
	case err != nil:
		return err
	case s.open.readOnly != nil:
		return s.open.readOnly
	case s.activity != "":
		return errors.New("pause the run before you remove a step")
	}
	s.open.remove(at)
	return nil
}

// discard drops the open draft's unsaved changes.
func (s *studio) discard(context.Context, command) error {
	s.closeSession()
	s.change(func() {
		if d := s.open; d != nil {
			s.forget(d)
			_ = s.openScenario(s.life, command{Text: d.id}) // a new one is simply gone
		}
	})
	return nil
}

func (s *studio) forget(d *draft) {
	delete(s.drafts, d.id)
	s.created = slices.DeleteFunc(s.created, func(other *draft) bool { return other == d })
	if s.open == d {
		s.open = nil
	}
}
