package ui

import (
	"context"
	"errors"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/workflow/saveflow"
)

// hand is what the user is in the middle of doing to the app.
type hand struct {
	pressed   *locate.Subject // under the button that is down, while recording
	pressedAt driver.Point
	lastUsed  *locate.Subject // what was last clicked, or had a key
	isDown    bool
	holding   driver.Click // the keys that are down with the button
	typing    *typing
	before    before
}

// withPage gives input to the open draft's page, if it has one.
func (s *studio) withPage(ctx context.Context, give func(ctx context.Context, l *session, recording bool) error) error {
	l, isOpen, recording := s.live, false, false
	s.read(func() { isOpen, recording = l != nil && l.draft == s.open, l != nil && l.recording })
	if !isOpen || !l.window().Tabs.HasPage() {
		return nil
	}
	err := tabs.IgnoreClosed(give(byHandTime(ctx), l, recording))
	if l.window().Err() != nil || errors.Is(err, driver.ErrDocumentGone) || errors.Is(err, tabs.ErrFrameGone) {
		return nil // the next look tells of the first, and the others are the input's own doing
	}
	return err
}

func (l *session) send(ctx context.Context, events func(tabs.Tab) error) error {
	l.window().Settle.Disturb()
	return l.window().Tabs.Do(ctx, events)
}

// goTo opens what was typed into the address bar. An address of the app's becomes a path, which holds wherever the app runs.
func (s *studio) goTo(ctx context.Context, c command) error {
	if err := s.needSession(ctx); err != nil {
		return err
	}
	address := c.Text
	if host, _, _ := strings.Cut(address, "/"); !strings.Contains(address, "://") && strings.Contains(host, ":") {
		address = "http://" + address
	}
	err := s.act(ctx, saveflow.Relative(flows.Step{Action: "goto", URL: address}, s.live.window().BaseURL()))
	s.change(func() { // the scenario starts there, and not at the home page
		if d := s.live.draft; len(d.steps) == 2 && d.next == 2 && d.steps[0].gesture.kind == started {
			d.steps[1].Part = d.steps[0].Part
			d.remove(0)
		}
	})
	return err
}

// act runs a step for something that the user did outside the app's own picture, and keeps it while recording.
func (s *studio) act(ctx context.Context, written flows.Step) error {
	text, err := s.textOf(written)
	if err != nil {
		return err
	}
	s.finishTyping()
	err = s.try(ctx, command{Text: text})
	s.change(func() {
		if s.tried != nil && s.tried.outcome.Status == flows.Passed {
			s.tried = nil
		}
	})
	return err
}
