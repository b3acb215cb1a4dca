package ui

import (
	"cmp"
	"context"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
)

// typing is the keys that go into one field, and so into one step.
type typing struct {
	field *locate.Subject
	step  *step // nil until the value has changed
	value string

	start string
	// goesOn says that the field has formatting, or was told how to write, which filling it would undo.
	goesOn bool
}

// recordTyping sends a key that edits a field, and has one step fill the field with what it then holds.
func (s *studio) recordTyping(ctx context.Context, field *locate.Subject, chord string, events func(tabs.Tab) error) error {
	l := s.live
	if l.typing == nil || l.typing.field.ID != field.ID {
		s.finishTyping()
		if chord == "Backspace" && *cmp.Or(field.Value, new("")) == "" { // such as takes a tag away
			s.recordKey(ctx, chord, field)
			return l.send(ctx, events)
		}
		start, last := *cmp.Or(field.Value, new("")), s.lastGesture()
		goesOn := field.Multiline && last.is(pressed, field) || field.Editor && (start != "" || last.kind == clicked && !last.leadsTo(field))
		l.typing = &typing{field: field, value: start, start: start, goesOn: goesOn}
	}
	t := l.typing
	if t.step == nil {
		s.noteBefore(ctx, s.lastGesture().leadsTo(field))
		l.beginAction(ctx)
	}
	if err := l.send(ctx, events); err != nil {
		return err
	}
	value, err := l.window().Locate.ValueOf(ctx, field)
	if value == nil && isCharacter(chord) { // the last key took the field away
		value = new(t.value + chord)
	}
	if value == nil || *value == t.value {
		return err
	}
	t.value, t.field.Password = *value, t.field.Password || field.Password
	if t.step != nil {
		s.retype(t)
		return nil
	}
	for last := s.lastGesture(); last.leadsTo(field) && (!t.goesOn || last.kind != filled); last = s.lastGesture() {
		s.unwrite()
	}
	m := l.observer.moment()
	action, _ := l.window().Journal().Action()
	m.picture, m.before, m.marks, m.actions = l.observer.film.latest(), true, append(m.marks, field.Box), []string{action}
	if t.step = s.write(l, s.filling(t), gesture{filled, t.field}); t.step != nil {
		s.change(func() { t.step.outcome.Past = s.past.add(m) })
	}
	return nil
}

// leadsTo says whether a gesture does nothing that filling the field would not.
func (g gesture) leadsTo(field *locate.Subject) bool {
	return g.kind == tabbed || g.is(clicked, field) || g.is(filled, field)
}

func (s *studio) filling(t *typing) flows.Step {
	written := flows.Step{Action: "fill", Target: literalTarget(t.field.Target), Value: new(literal(t.value))}
	if t.value == "" {
		written.Action, written.Value = "clear", nil
	} else if s.isSecret(t) {
		written.Value = new(reference(s.secretFor(t.value, t.field.Target, t.step)))
	} else if added, ok := strings.CutPrefix(t.value, t.start); ok && t.goesOn && added != "" && !strings.Contains(added, "\n") {
		written.Action, written.Value = "type", new(literal(added))
	}
	return written
}

func (s *studio) retype(t *typing) {
	text, err := s.textOf(s.filling(t))
	if err != nil {
		s.complain(s.life, err)
		return
	}
	s.change(func() {
		t.step.Text = withoutSecrets(text)
		s.live.draft.edited()
	})
}

func (s *studio) isSecret(t *typing) bool {
	return (t.field.Password || s.engine.Config.RedactTyped) && strings.TrimSpace(t.value) != ""
}

// finishTyping ends the present step's keys. A password is whole only now.
func (s *studio) finishTyping() {
	if s.live == nil || s.live.typing == nil {
		return
	}
	t := s.live.typing
	if s.live.typing = nil; t.step != nil && s.isSecret(t) {
		s.keepSecret(s.secretFor(t.value, t.field.Target, t.step), t.value)
	}
}
