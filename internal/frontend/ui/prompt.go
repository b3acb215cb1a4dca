package ui

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/syntax/gherkin"
	"github.com/verifyflow/verifyflow/internal/workflow/saveflow"
)

var leadingKeyword = regexp.MustCompile(`^\s*(?i:(given|when|then)|and|but|\*) +`)

// cutKeyword takes off a keyword that the user typed out of habit, and gives the part that it names, if any.
func cutKeyword(typed string) (part, text string) {
	if found := leadingKeyword.FindStringSubmatch(typed); found != nil {
		return strings.ToLower(found[1]), typed[len(found[0]):]
	}
	return "", strings.TrimLeft(typed, " \t\n")
}

// stepOf makes a step of what the user typed in place of an earlier text.
func (s *studio) stepOf(typed, earlier string) (st *step, err error) {
	part, text := cutKeyword(strings.TrimSpace(typed))
	parsed, err := saveflow.Read(text)
	if err != nil {
		return nil, err
	}
	parsed.Outcome = part == gherkin.Then
	s.read(func() { st = s.newStep(saveflow.Step{Text: text, Part: part}) })
	st.parsed, st.earlier = parsed, &earlier
	if plan, err := s.compile(parsed, 1); err == nil { // a fault shows when it is run
		if nodes := plan.Flows[0].Nodes; part == "" && len(nodes) > 0 && nodes[len(nodes)-1].Kind == stepdef.Assertion {
			st.Part = gherkin.Then
		}
		s.conceal(st, s.engine.RedactorFor(plan.Flows[0]), fieldOf(plan))
	}
	return st, nil
}

// fieldOf gives what a plan of one step types into, if anything.
func fieldOf(plan *engine.Plan) *flows.Target {
	if nodes := plan.Flows[0].Nodes; len(nodes) == 1 && nodes[0].Traits().Typed {
		return nodes[0].Step.Target
	}
	return nil
}

// typed is what the prompt holds. It is kept here for a reload, since a browser writes its own storage to the disk.
type typed struct {
	Text    string `json:"text"`
	Editing int    `json:"editing"`
}

func (s *studio) keepTyped(_ context.Context, c command) error {
	s.typed = typed{c.Text, c.Step}
	return nil
}

// try runs a step on the live page. One that passes joins the draft if c.On is set, or while recording.
func (s *studio) try(ctx context.Context, c command) error {
	st, err := s.stepOf(c.Text, "")
	if err == nil {
		err = s.needSession(ctx)
	}
	if err != nil {
		return err
	}
	l := s.live
	defer s.busy(running)()
	var proposals []string
	s.change(func() { s.tried, proposals = st, l.proposals })
	if st.Part != gherkin.Then {
		s.noteBefore(ctx, false)
	}
	if s.answering.Load() {
		st.parsed = st.parsed.WithTimeout(s.engine.Config.RunTimeout)
	}
	passed := s.perform(ctx, st)
	s.change(func() {
		if s.tried = st; st.Part == gherkin.Then {
			l.proposals = slices.DeleteFunc(slices.Clone(proposals), func(text string) bool { return text == st.Text })
		}
		if passed && (c.On || l.recording) && l.draft.readOnly == nil {
			s.tried = nil
			l.draft.insert(l.draft.next, st)
		}
	})
	return nil
}

func (s *studio) keepTried(context.Context, command) (err error) {
	s.change(func() {
		if l := s.live; s.tried == nil || l == nil || s.tried.outcome.Status != flows.Passed {
			err = errors.New("try the step again first")
		} else if err = l.draft.readOnly; err == nil {
			l.draft.insert(l.draft.next, s.tried)
			s.tried = nil
		}
	})
	return err
}

// editStep changes a step, and tries it if the run stands at it.
func (s *studio) editStep(ctx context.Context, c command) error {
	earlier := ""
	s.read(func() {
		if at, err := s.findStep(c.Step); err == nil { // else that is said below
			earlier = *cmp.Or(s.open.steps[at].earlier, &s.open.steps[at].Text)
		}
	})
	edited, err := s.stepOf(c.Text, earlier)
	if err != nil {
		return err
	}
	isNext := false
	s.change(func() {
		var at int
		if at, err = s.findStep(c.Step); err != nil {
			return
		}
		d := s.open
		if err = d.readOnly; err != nil {
			return
		}
		st := d.steps[at]
		if st.Text, st.earlier, st.outcome, st.gesture = edited.Text, &earlier, (outcome{}), (gesture{}); edited.Part != "" {
			st.Part = edited.Part
		}
		d.edited()
		isNext = s.live != nil && s.live.draft == d && d.next == at
	})
	if isNext {
		return s.goOn(ctx, 1)
	}
	return err
}
