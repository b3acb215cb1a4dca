package ui

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/verifyflow/verifyflow/internal/browser/input"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
)

var editingKeys = strings.Fields("Backspace Delete ArrowLeft ArrowRight Home End a c v x y z Z")

// edits says whether a key does no more in a field than change or select its text.
func edits(chord string, field *locate.Subject) bool {
	key := chord[strings.LastIndex(chord[:len(chord)-1], "+")+1:]
	return isCharacter(chord) || slices.Contains(editingKeys, key) ||
		field.Multiline && slices.Contains([]string{"Enter", "Shift+Enter", "ArrowUp", "ArrowDown"}, chord)
}

func isCharacter(key string) bool { return utf8.RuneCountInString(key) == 1 }

// key presses a key, such as "a", "Enter" or "Control+k".
func (s *studio) key(ctx context.Context, c command) error {
	chord, press := c.Text, func(tab tabs.Tab) error { return tab.Type(c.Text) }
	if !isCharacter(chord) {
		var err error
		if chord, err = input.Key(chord); err != nil {
			return nil // keyboards have keys that no step can press, such as those for the volume
		}
		press = func(tab tabs.Tab) error { return tab.Press(chord) }
	}
	return s.keyboard(ctx, chord, press)
}

func (s *studio) paste(ctx context.Context, c command) error {
	return s.keyboard(ctx, "", func(tab tabs.Tab) error { return tab.InsertText(c.Text) })
}

// keyboard gives the focused element a key or, with no chord, some text.
func (s *studio) keyboard(ctx context.Context, chord string, events func(tabs.Tab) error) error {
	return s.withPage(ctx, func(ctx context.Context, l *session, recording bool) error {
		if !recording && chord != " " {
			return l.send(ctx, events)
		}
		known := ""
		if l.typing != nil {
			known = l.typing.field.ID
		}
		focused, err := l.window().Locate.PointAt(ctx, nil, known)
		switch {
		case err != nil:
			return err
		case focused != nil && focused.Use == locate.UseDropDown && chord == " ":
			s.askForValue(focused)
			return nil
		case !recording:
		case focused != nil && (focused.Use == locate.UseText || focused.Password) && (chord == "" || edits(chord, focused)):
			return s.recordTyping(ctx, focused, chord, events)
		case chord != "":
			s.finishTyping()
			l.lastUsed = focused
			s.recordKey(ctx, chord, focused)
		}
		return l.send(ctx, events)
	})
}
