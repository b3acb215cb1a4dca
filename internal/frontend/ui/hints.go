package ui

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/frontend/complete"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/syntax/target"
)

// hints help with a step that is being typed.
type hints struct {
	For         string                `json:"for"`
	Completions []complete.Completion `json:"completions"`
	HasTarget   bool                  `json:"hasTarget"`
	Marks       []driver.Box          `json:"marks"`
	IsStep      bool                  `json:"isStep"`
}

const mostCompletions = 40

func (s *studio) hint(ctx context.Context, c command) error {
	var vocabulary *stepdef.Vocabulary
	isLive := false
	s.read(func() { vocabulary, isLive = s.suite.vocabulary, s.live != nil && s.live.draft == s.open })
	_, typed := cutKeyword(c.Text)
	h := hints{For: c.Text, Completions: complete.Step(vocabulary, typed), IsStep: vocabulary.Knows(strings.TrimSpace(typed))}
	if isLive && s.live.window().Tabs.HasPage() {
		s.hintFromPage(byHandTime(ctx), vocabulary, typed, &h)
	}
	h.Completions = slices.DeleteFunc(h.Completions, func(offer complete.Completion) bool { return s.engine.Redactor.Holds(offer.Label) })
	h.Completions = h.Completions[:min(len(h.Completions), mostCompletions)]
	for i := range h.Completions {
		h.Completions[i].Text = c.Text[:len(c.Text)-len(typed)] + h.Completions[i].Text
	}
	c.reply(message{Hints: &h})
	return nil
}

// hintFromPage offers the page's targets, and marks what the typed one matches. What cannot be read gives no hint.
func (s *studio) hintFromPage(ctx context.Context, vocabulary *stepdef.Vocabulary, typed string, h *hints) {
	w := s.live.window()
	if h.IsStep {
		if plan, err := s.compile(flows.Step{Phrase: strings.TrimSpace(typed)}, 1); err == nil && len(plan.Flows[0].Nodes) > 0 {
			node := plan.Flows[0].Nodes[0]
			h.HasTarget, h.Marks = node.Step.Target != nil, marksOf(ctx, w, node)
		}
		return
	}
	start, isOpen := complete.OpenTarget(vocabulary, typed)
	if !isOpen {
		return
	}
	written := typed[start:]
	begun, rest, ok := leadingTarget(written)
	if ok {
		h.HasTarget = true
		h.Marks, _ = w.Locate.Places(ctx, locate.Query{Target: begun, Search: locate.Search{Partial: len(rest) == 0 && !strings.HasSuffix(written, `"`), ByLabel: true}})
	}
	if ok && (strings.TrimSpace(rest) != "" || strings.HasSuffix(written, " ")) && len(h.Marks) > 0 {
		return // the user is past it
	}
	targets, _ := w.Locate.RankTargets(ctx, written, 12)
	if len(h.Marks) == 0 && len(targets) > 0 && strings.TrimSpace(written) != "" { // it is half written, so its likeliest end is marked
		h.HasTarget = false
		h.Marks, _ = w.Locate.Places(ctx, locate.Query{Target: targets[0], Search: locate.Search{Single: true, ByLabel: true}})
	}
	var offers []complete.Completion
	for _, found := range targets {
		text := literal(found.String())
		offers = append(offers, complete.Completion{Label: text, Text: typed[:start] + text + " ", Help: "On this page"})
	}
	h.Completions = append(offers, h.Completions...)
}

var quotation = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// leadingTarget reads the longest target that text starts with. An open quotation is taken as closed.
func leadingTarget(text string) (found flows.Target, rest string, ok bool) {
	if strings.Contains(quotation.ReplaceAllString(text, ""), `"`) {
		text += `"`
	}
	for end := len(text); end > 0; end = strings.LastIndexByte(text[:end], ' ') {
		if found, err := target.Parse(strings.TrimSpace(text[:end])); err == nil {
			return found, text[end:], true
		}
	}
	return found, "", false
}
