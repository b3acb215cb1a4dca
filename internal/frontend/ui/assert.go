package ui

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/match/textmatch"
	"github.com/verifyflow/verifyflow/internal/sys/redact"
)

// before is the page as it was before the last action, against which assertions are proposed.
type before struct {
	at   time.Time
	url  string
	text string
	seq  int
}

const (
	// proposingTime is how long after an action the page is watched for what it changes.
	proposingTime = 10 * time.Second
	mostTexts     = 4
	mostRequests  = 2
)

// noteBefore reads the page just before an action. With continues, that began at the gesture before.
func (s *studio) noteBefore(ctx context.Context, continues bool) {
	l := s.live
	w, earlier := l.window(), l.before
	l.before = before{at: time.Now(), url: w.Tabs.URL(), seq: w.Journal().Seq()}
	if !w.Tabs.HasPage() {
		return
	}
	var err error
	if l.before.text, err = w.Locate.WholeText(byHandTime(ctx)); err != nil {
		l.before = before{} // nothing is known to have been false
	} else if continues {
		l.before.text += "\n" + earlier.text
	}
}

// propose lists assertions that hold now, and did not before the last action.
func (s *studio) propose(ctx context.Context) {
	l, wanted := s.live, false
	s.read(func() { wanted = l.recording && s.question == nil })
	w := l.window()
	if !wanted || time.Since(l.before.at) > proposingTime || l.isDown || w.Tabs.IsLeaving() || l.typing != nil && s.isSecret(l.typing) {
		return
	}
	documents, err := w.Locate.ShortTexts(ctx)
	if err != nil {
		return // it is between two pages
	}
	var claims []flows.Step
	for _, text := range slices.Concat(documents...) {
		if len(claims) < mostTexts && !textmatch.Contains(l.before.text, text) {
			claims = append(claims, flows.Step{Action: "expect_visible", Target: &flows.Target{Text: literal(text)}})
		}
	}
	claims = slices.Concat(claims, addressClaims(l.before.url, w.Tabs.URL()), eventClaims(w.Journal().Since(l.before.seq)))
	texts := s.offer(claims)
	s.change(func() {
		d := l.draft
		for i := d.next - 1; i >= 0 && d.steps[i].parsed.Outcome; i-- {
			texts = slices.DeleteFunc(texts, func(text string) bool { return text == d.steps[i].Text })
		}
		l.proposals = texts
	})
}

// offer words steps, and leaves out those that have no phrase or would spell out a secret.
func (s *studio) offer(steps []flows.Step) (texts []string) {
	redactor := s.live.x.State.Redactor
	for _, written := range steps {
		if text, err := s.textOf(written); err == nil && redactor.String(text) == text && !strings.Contains(text, redact.Mask) && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func addressClaims(from, to string) []flows.Step {
	old, errOld := url.Parse(from)
	now, errNow := url.Parse(to)
	claim := func(match, value string) []flows.Step {
		return []flows.Step{{Action: "expect_url", Match: match, Value: new(literal(value))}}
	}
	switch {
	case errOld != nil || errNow != nil || now.Host == "":
	case old.Path != now.Path:
		return claim("path", now.EscapedPath())
	case now.Fragment != "" && !strings.Contains(from, "#"+now.EscapedFragment()):
		return claim("", "#"+now.EscapedFragment())
	case now.RawQuery != "" && !strings.Contains(from, now.RawQuery):
		return claim("", now.RawQuery)
	}
	return nil
}

// recordID finds the parts of a path that will differ in the next run.
var recordID = regexp.MustCompile(`^(\d+|[0-9a-fA-F-]{16,})$`)

func eventClaims(entries []journal.Entry) (claims []flows.Step) {
	requests := 0
	for _, e := range entries {
		address, err := url.Parse(e.URL)
		switch isData := e.Level == "fetch" || e.Level == "xhr" || e.Navigation && e.Method != http.MethodGet; {
		case e.Kind == flows.EvidenceDialog && e.Message != "":
			claims = append(claims, flows.Step{Action: "expect_dialog", Value: new(literal(e.Message))})
		case e.Kind == flows.EvidenceDownload:
			claims = append(claims, flows.Step{Action: "expect_download"})
		case isData && e.Status != 0 && err == nil && requests < mostRequests:
			parts := strings.Split(address.EscapedPath(), "/")
			for i := range parts {
				parts[i] = recordID.ReplaceAllString(parts[i], "*")
			}
			requests++
			claims = append(claims, flows.Step{Action: "expect_request", Method: e.Method, URLPattern: literal(strings.Join(parts, "/")), Status: e.Status})
		}
	}
	return claims
}

// pointedView is the element under the pointer, and once it is picked, the steps about it.
type pointedView struct {
	Box    driver.Box `json:"box"`
	Target string     `json:"target"`
	Offers []string   `json:"offers,omitempty"`
}

func (s *studio) point(ctx context.Context, c command) error { return s.describeAt(ctx, c, false) }
func (s *studio) pick(ctx context.Context, c command) error  { return s.describeAt(ctx, c, true) }

func (s *studio) describeAt(ctx context.Context, c command, picked bool) error {
	s.finishTyping()
	return s.withPage(ctx, func(ctx context.Context, l *session, _ bool) error {
		at := &c.Point
		if c.On { // the keyboard picks what has the focus
			at = nil
		}
		subject, err := l.window().Locate.PointAt(ctx, at, "")
		if subject == nil {
			return err
		}
		view := pointedView{Box: subject.Box, Target: l.x.State.Redactor.String(subject.Target.String())}
		if picked {
			view.Offers = s.offer(stepsAbout(subject))
		}
		c.reply(message{Pointed: &view})
		return nil
	})
}

// stepsAbout gives the assertions that hold of an element, the most telling first, and the actions that only lead up to them.
func stepsAbout(subject *locate.Subject) (steps []flows.Step) {
	target := literalTarget(subject.Target)
	state := func(action string, holds *bool) {
		if holds != nil {
			steps = append(steps, flows.Step{Action: action, Target: target, Not: !*holds})
		}
	}
	switch value := subject.Value; {
	case value == nil || subject.Checked != nil || subject.Password:
	case subject.Use == locate.UseDropDown:
		steps = append(steps, flows.Step{Action: "expect_option", Target: target, Value: new(literal(*value))})
	case *value == "":
		state("expect_empty", new(true))
	default:
		steps = append(steps, flows.Step{Action: "expect_value", Target: target, Value: new(literal(*value))})
	}
	state("expect_checked", subject.Checked)
	state("expect_expanded", subject.Expanded)
	if subject.Control {
		state("expect_selected", subject.Selected)
	}
	if holder := subject.Holder; holder != nil && len(subject.Text) <= 200 {
		if subject.Item != nil {
			steps = append(steps, flows.Step{Action: "expect_visible", Target: literalTarget(flows.Target{Text: subject.Text, Within: subject.Item, Frame: holder.Frame})})
		}
		if holder.CSS == "" && holder.Position == 0 {
			steps = append(steps, flows.Step{Action: "expect_text", Target: literalTarget(*holder), Match: "exact", Value: new(literal(subject.Text))})
		}
		steps = append(steps, flows.Step{Action: "expect_visible", Target: literalTarget(flows.Target{Text: subject.Text, Within: subject.Target.Within, Frame: holder.Frame})})
	}
	state("expect_visible", new(true))
	if subject.Sought {
		steps = slices.Insert(steps, 0, flows.Step{Action: "scroll_into_view", Target: target})
	}
	if subject.Control {
		steps = append(steps, flows.Step{Action: map[bool]string{true: "expect_disabled", false: "expect_enabled"}[subject.Disabled], Target: target})
	}
	return append(steps, flows.Step{Action: "hover", Target: target})
}
