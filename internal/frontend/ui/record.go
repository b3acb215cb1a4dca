package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/workflow/saveflow"
)

// gesture is what the user did to make a step, which a later gesture may turn out to continue.
type gesture struct {
	kind    gestureKind
	subject *locate.Subject
}

type gestureKind int

const (
	clicked gestureKind = iota + 1
	filled
	tabbed
	pressed
	chose   // an option; the subject is what opened the list
	started // no gesture, but the step with which a new scenario begins
	other
)

func (g gesture) is(kind gestureKind, on *locate.Subject) bool {
	return g.kind == kind && g.subject != nil && g.subject.ID == on.ID
}

func (s *studio) newScenario(ctx context.Context, _ command) error {
	s.closeSession()
	var err error
	s.change(func() {
		s.serial++
		d := &draft{id: "new " + strconv.Itoa(s.serial), name: s.makeRoomForNew(), path: filepath.Join(s.folder(), "new.feature"), heading: 2, isNew: true}
		if err = d.take("Feature: New\n  Scenario: New scenario\n"); err != nil {
			return
		}
		if s.hasApp() {
			d.insert(0, s.newStep(saveflow.Step{Text: `I open "/"`}))
			d.steps[0].gesture.kind = started
		}
		d.bind()
		s.drafts[d.id], s.created, s.open = d, append(s.created, d), d
	})
	if err != nil {
		return err
	}
	return s.setRecording(ctx, command{On: true})
}

// makeRoomForNew drops the new scenarios in which nothing was recorded, and gives a name that no other has.
func (s *studio) makeRoomForNew() string {
	for _, d := range slices.Clone(s.created) {
		if !slices.ContainsFunc(d.steps, func(st *step) bool { return st.gesture.kind != started }) {
			s.forget(d)
		}
	}
	name := "New scenario"
	for n := 2; slices.ContainsFunc(s.created, func(d *draft) bool { return d.name == name }); n++ {
		name = "New scenario " + strconv.Itoa(n)
	}
	return name
}

func (s *studio) hasApp() bool {
	c := s.engine.Config
	return c.URL != "" || c.Handler != nil || c.NewHandler != nil || c.NewApp != nil
}

func (s *studio) setRecording(ctx context.Context, c command) (err error) {
	if c.On {
		err = s.needSession(ctx)
	}
	s.change(func() {
		if l := s.live; err == nil && l != nil {
			if c.On {
				err = l.draft.readOnly
			}
			l.recording = c.On && err == nil
		}
	})
	return err
}

// literal keeps a page's text from being read as a variable.
func literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

func literalTarget(t flows.Target) *flows.Target {
	for _, text := range []*string{&t.Name, &t.Label, &t.Text, &t.TestID, &t.CSS, &t.HasText, &t.Frame} {
		*text = literal(*text)
	}
	if t.Within != nil {
		t.Within = literalTarget(*t.Within)
	}
	return &t
}

// textOf words a step as the registry does.
func (s *studio) textOf(written flows.Step) (string, error) {
	plan, err := s.compile(written, 1)
	if err != nil {
		return "", err
	}
	phrase, whole := plan.Flows[0].Nodes[0].AsPhrase()
	if !whole {
		return "", fmt.Errorf("no phrase says all of the step %s", phrase.Phrase)
	}
	if written.Target != nil && plan.Flows[0].Nodes[0].Traits().Presence { // where a bare name is text
		phrase.Phrase = strings.Replace(phrase.Phrase, `see the element with text "`, `see "`, 1)
	}
	return saveflow.Text(phrase), nil
}

// lastGesture is that of the step before the live page's place.
func (s *studio) lastGesture() (g gesture) {
	s.read(func() {
		if d := s.live.draft; d.next > 0 {
			g = d.steps[d.next-1].gesture
		}
	})
	return g
}

// unwrite takes that step back, since the next one will stand for it.
func (s *studio) unwrite() {
	s.change(func() {
		if d := s.live.draft; d.next > 0 {
			d.remove(d.next - 1)
		}
	})
}

// write adds a recorded step at the live page's place.
func (s *studio) write(l *session, written flows.Step, g gesture) *step {
	text, err := s.textOf(written)
	if err != nil {
		s.complain(s.life, fmt.Errorf("that could not be recorded: %w", err))
		return nil
	}
	var st *step
	s.change(func() {
		st = s.newStep(saveflow.Step{Text: withoutSecrets(text)})
		st.gesture, st.outcome.Status, s.tried, l.proposals = g, flows.Passed, nil, nil
		l.draft.insert(l.draft.next, st)
	})
	return st
}

// writeAction is write for an action whose input is about to be sent. With continues, it stands for the step before too.
func (s *studio) writeAction(ctx context.Context, written flows.Step, g gesture, continues bool) *step {
	l := s.live
	if continues {
		s.unwrite()
	}
	s.noteBefore(ctx, continues)
	m := l.observer.moment()
	m.picture, m.before, m.actions = l.observer.film.latest(), true, []string{l.beginAction(ctx)}
	if g.subject != nil {
		m.marks = []driver.Box{g.subject.Box}
	}
	st := s.write(l, written, g)
	if st != nil {
		s.change(func() { st.outcome.Past = s.past.add(m) })
	}
	return st
}

// beginAction has assertions look back to the input that comes next, as they would to a step's.
func (l *session) beginAction(ctx context.Context) (id string) {
	l.given++
	id = "s" + strconv.Itoa(l.given)
	l.window().Settle.BeginAction(id)
	_ = l.window().Settle.Mark(ctx) // a page that is lost fails the input too
	return id
}

func (s *studio) recordClick(ctx context.Context, subject *locate.Subject, how driver.Click) {
	last, continues := s.lastGesture(), false
	written, g := flows.Step{Action: "click", Target: literalTarget(subject.Target)}, gesture{other, subject}
	switch {
	case how.Right:
		written.Action = "right_click"
	case subject.Ground == locate.Backdrop:
		focused, _ := s.live.window().Locate.PointAt(ctx, nil, "") // with the page gone, nothing has the focus
		s.recordKey(ctx, "Escape", focused)
		return
	case subject.Ground == locate.Background && !subject.Draggable:
		s.recordClickAway(ctx, last)
		return
	case how.Holding != "" && subject.Use != locate.UseText:
		written.Value = &how.Holding
	case subject.Use == locate.UseRadio, subject.Use == locate.UseCheck && !*subject.Checked:
		written.Action = "check"
	case subject.Use == locate.UseCheck:
		written.Action = "uncheck"
	case subject.List != nil:
		written = selecting(*subject.List, subject.Name)
	case subject.Use == locate.UseOption && !subject.OneOfMany && subject.Name != "" && last.kind == clicked && last.subject.OpensList:
		written, g, continues = selecting(last.subject.Target, subject.Name), gesture{chose, last.subject}, true
	case subject.Use == locate.UseOption && last.kind == chose && subject.Name != "" && !*cmp.Or(subject.Selected, new(false)):
		written, g = selecting(last.subject.Target, subject.Name), last // the list has stayed open, as it will not after a step
	case subject.Use == locate.UseOption && last.kind == chose:
		s.write(s.live, flows.Step{Action: "click", Target: literalTarget(last.subject.Target)}, gesture{})
		g.kind = clicked
	case subject.Use == locate.UseText && last.is(clicked, subject): // it only moves the caret, or selects a word
		return
	case how.Double && last.is(clicked, subject):
		written.Action, written.Target, continues = "dblclick", literalTarget(last.subject.Target), true
	default:
		g.kind = clicked
	}
	if !continues {
		s.recordApproach(subject)
	}
	s.writeAction(ctx, written, g, continues)
}

// recordApproach writes the scrolling and hovering without which an element would not be there.
func (s *studio) recordApproach(subject *locate.Subject) {
	for range subject.Loads {
		s.write(s.live, flows.Step{Action: "scroll_page", Value: new("bottom")}, gesture{})
	}
	if subject.Sought && subject.Use != locate.UseOption {
		s.write(s.live, flows.Step{Action: "scroll_into_view", Target: literalTarget(subject.Target)}, gesture{})
	}
	for _, hovered := range subject.Hovers {
		s.write(s.live, flows.Step{Action: "hover", Target: literalTarget(*hovered)}, gesture{})
	}
}

// recordMiss takes back the tick of a box that moved away while the button was down, as when a field's message comes up above it.
func (s *studio) recordMiss(ctx context.Context, box *locate.Subject, at driver.Point) {
	under, _ := s.live.window().Locate.PointAt(ctx, &at, box.ID) // with the page gone, it was hit
	if under != nil && under.ID != box.ID && s.lastGesture().subject == box {
		s.unwrite()
		s.recordClickAway(ctx, s.lastGesture())
	}
}

// recordClickAway writes the key that does what a click on the page's background did: leave a field, or close what was opened.
func (s *studio) recordClickAway(ctx context.Context, last gesture) {
	switch opener := last.subject; {
	case last.kind == filled:
		s.recordKey(ctx, "Tab", nil)
	case last.kind == clicked && (opener.Expanded != nil || opener.Use == locate.UseOption || opener.Use == locate.UseText):
		s.recordKey(ctx, "Escape", nil)
	}
}

func selecting(list flows.Target, option string) flows.Step {
	return flows.Step{Action: "select_option", Target: literalTarget(list), Value: new(literal(option))}
}

// recordDrag turns the click that was written when the button went down into a drag, or drops it if it only selected text.
func (s *studio) recordDrag(ctx context.Context, from *locate.Subject, end driver.Point) {
	locator := s.live.window().Locate
	to, err := locator.DropAt(ctx, end)
	selected, _ := locator.HasSelection(ctx, from) // with the page gone, there is none
	switch last := s.lastGesture(); {
	case err != nil || to == nil || last.subject != from:
	case selected && !from.Draggable && !from.Control:
		s.unwrite()
	case to.ID == from.ID:
	case to.Use == locate.UseBlank:
		s.unwrite()
		s.complain(ctx, errors.New("that drag is not recorded, since it ended on no element; drop it on one"))
	case to.Use == locate.UseOption && from.OpensList: // some lists open as the button goes down
		s.unwrite()
		s.write(s.live, selecting(from.Target, to.Name), gesture{other, to})
	default:
		s.unwrite()
		s.write(s.live, flows.Step{Action: "drag", Target: literalTarget(from.Target), To: literalTarget(to.Target)}, gesture{other, from})
	}
}

// recordSlide writes where a slider was left, in place of the click on it.
func (s *studio) recordSlide(ctx context.Context, slider *locate.Subject) error {
	value, err := s.live.window().Locate.ValueOf(ctx, slider)
	if value != nil && s.lastGesture().subject == slider {
		s.unwrite()
		s.write(s.live, flows.Step{Action: "fill", Target: literalTarget(slider.Target), Value: new(literal(*value))}, gesture{other, slider})
	}
	return err
}

func (s *studio) recordKey(ctx context.Context, chord string, focused *locate.Subject) {
	if chord == "Escape" && s.lastGesture().kind == chose && focused != nil && (focused.Use == locate.UseOption || *cmp.Or(focused.Expanded, new(false))) {
		return // the step that chose closes the list
	}
	g := gesture{pressed, focused}
	switch chord {
	case "Tab", "Shift+Tab":
		g.kind = tabbed
	case " ":
		chord = "Space"
	}
	s.writeAction(ctx, flows.Step{Action: "press", Value: &chord}, g, false)
}
