package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/console"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/syntax/gherkin"
	"github.com/verifyflow/verifyflow/internal/workflow/saveflow"
)

// question stands for what a browser draws outside its page, and so outside the screencast.
type question struct {
	Kind     string     `json:"kind"` // "options", "picker", "files", or the type of a browser dialog
	Message  string     `json:"message"`
	Default  string     `json:"default,omitempty"`
	Options  []string   `json:"options,omitempty"`
	Picker   string     `json:"picker,omitempty"`
	Multiple bool       `json:"multiple,omitempty"`
	Box      driver.Box `json:"box"`

	subject *locate.Subject
	answer  chan console.Answer // of a dialog
}

// askForValue stands for the list of a drop-down, or the picker of a date or a colour.
func (s *studio) askForValue(field *locate.Subject) {
	q := &question{Kind: "options", Message: field.Target.String(), Default: *cmp.Or(field.Value, new("")), Options: field.Options, Box: field.Box, subject: field}
	if field.Picker != "" {
		q.Kind, q.Picker = "picker", field.Picker
	}
	if !field.Disabled {
		s.change(func() { s.question = q })
	}
}

// choose answers a question about a value or files, with a step.
func (s *studio) choose(ctx context.Context, c command) error {
	var q *question
	s.change(func() {
		if s.question != nil && s.question.answer == nil {
			q, s.question = s.question, nil
		}
	})
	s.answering.Store(true)
	defer s.answering.Store(false)
	switch {
	case q == nil || s.live == nil:
		return nil
	case q.Kind == "picker":
		return s.act(ctx, flows.Step{Action: "fill", Target: literalTarget(q.subject.Target), Value: new(literal(c.Text))})
	case q.Kind == "options":
		return s.act(ctx, selecting(q.subject.Target, c.Text))
	}
	subject := s.live.lastUsed
	if subject == nil {
		return errors.New("click what opens the file chooser again")
	}
	if s.lastGesture().is(clicked, subject) {
		s.unwrite()
	}
	written := flows.Step{Action: "upload_file", Target: literalTarget(subject.Target)}
	for _, name := range c.Files {
		written.Table = append(written.Table, []string{literal(name)})
	}
	return s.act(ctx, written)
}

const mostFixtures = 200

func (s *studio) askForFiles(l *session) func(driver.FileChooser) {
	return func(chooser driver.FileChooser) {
		if s.inSteps.Load() {
			return
		}
		q := &question{Kind: "files", Message: s.engine.Config.FixtureDir, Multiple: chooser.IsMultiple()}
		_ = fs.WalkDir(os.DirFS(q.Message), ".", func(path string, entry fs.DirEntry, err error) error { // there may be no folder yet
			if err == nil && entry.Type().IsRegular() && entry.Name()[0] != '.' {
				if q.Options = append(q.Options, path); len(q.Options) == mostFixtures {
					return fs.SkipAll
				}
			}
			return nil
		})
		s.change(func() {
			if s.live == l {
				s.question = q
			}
		})
	}
}

// largestFixture is as much as a step uploads.
const largestFixture = 50 << 20

// receiveFixture copies a file of the user's into the fixture folder, where replays find it.
func (s *studio) receiveFixture(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestFixture))
	if err != nil {
		err = fmt.Errorf("the file did not arrive whole; it may have %d MB at most", largestFixture>>20)
	} else {
		err = addFixture(s.engine.Config.FixtureDir, r.PathValue("name"), data)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

func addFixture(dir, name string, data []byte) error {
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) || name[0] == '.' {
		return fmt.Errorf("%q cannot name a fixture; rename the file", name)
	}
	path := filepath.Join(dir, name)
	if old, err := os.ReadFile(path); err == nil && string(old) == string(data) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s holds another %s; choose that one, or rename yours", dir, name)
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// askAboutDialog has the user answer the browser dialogs that their own input opens.
func (s *studio) askAboutDialog(l *session, w *browser.Window) func(driver.Dialog) (console.Answer, bool) {
	return func(dialog driver.Dialog) (answer console.Answer, answered bool) {
		if s.inSteps.Load() && !s.answering.Load() {
			return answer, false
		}
		q := &question{Kind: dialog.Type, Message: w.Tabs.Text.Redactor.String(dialog.Message), Default: dialog.Default, answer: make(chan console.Answer, 1)}
		s.change(func() { s.question = q })
		select {
		case answer = <-q.answer:
			s.recordAnswer(l, dialog, answer)
			return answer, true
		case <-w.Tabs.Life().Done():
			return answer, false
		}
	}
}

func (s *studio) answerDialog(_ context.Context, c command) error {
	if q := s.question; q != nil && q.answer != nil {
		answer := console.Answer{Accept: c.On || q.Kind == "alert"}
		if q.Kind == "prompt" && c.On {
			answer.Text = &c.Text
		}
		q.answer <- answer
		s.question = nil
	}
	return nil
}

// recordAnswer puts its step before that of the input which opened the dialog.
func (s *studio) recordAnswer(l *session, dialog driver.Dialog, answer console.Answer) {
	written := flows.Step{Action: "answer_dialog", Dismiss: !answer.Accept}
	if answer.Text != nil {
		written.Value = new(literal(*answer.Text))
	}
	text, err := s.textOf(written)
	if err != nil {
		s.complain(s.life, fmt.Errorf("the answer to the %s could not be recorded: %w", dialog.Type, err))
		return
	}
	s.change(func() {
		d := l.draft
		at := d.next - 1
		for at > 0 && d.steps[at].gesture.kind == 0 && d.steps[at].Part == gherkin.Then {
			at--
		}
		if s.tried != nil && s.tried.outcome.Status == underWay { // that step is yet to be added
			at = d.next
		}
		if l.recording && at >= 0 {
			st := s.newStep(saveflow.Step{Text: withoutSecrets(text)})
			st.outcome.Status = flows.Passed
			d.insert(at, st)
		}
	})
}
