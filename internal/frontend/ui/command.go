package ui

import (
	"context"
	"fmt"

	"github.com/verifyflow/verifyflow/internal/browser/driver"
)

// command is what the page asks for. Do says which of the other fields count.
type command struct {
	Do        string   `json:"do"`
	Scenarios []string `json:"scenarios,omitempty"`
	Step      int      `json:"step,omitempty"`
	Text      string   `json:"text,omitempty"`
	Path      string   `json:"path,omitempty"`
	Files     []string `json:"files,omitempty"`
	On        bool     `json:"on,omitempty"`

	driver.Point
	By    driver.Point `json:"by"`
	Right bool         `json:"right,omitempty"`
	Count int          `json:"count,omitempty"`

	reply func(message)
}

// handling says when a command is carried out.
type handling int

const (
	// atOnce needs no browser, and holds the studio's lock.
	atOnce handling = iota
	// inTurn waits for the worker.
	inTurn
	// first ends what the worker is doing.
	first
	// byHand is input to the app, which is dropped while steps run.
	byHand
	// latest is like byHand, and is also dropped if another of its kind is next.
	latest
)

type handler struct {
	when handling
	run  func(*studio, context.Context, command) error
}

var handlers = map[string]handler{
	"open":       {atOnce, (*studio).openScenario},
	"breakpoint": {atOnce, (*studio).setBreakpoint},
	"remove":     {atOnce, (*studio).removeStep},
	"pause":      {atOnce, (*studio).pause},
	"answer":     {atOnce, (*studio).answerDialog},
	"typed":      {atOnce, (*studio).keepTyped},
	"dismiss":    {atOnce, (*studio).dismiss},

	"run":     {first, (*studio).runDraft},
	"runMany": {first, (*studio).runMany},
	"new":     {first, (*studio).newScenario},
	"stop":    {first, (*studio).stop},
	"discard": {first, (*studio).discard},

	"continue": {inTurn, (*studio).resume},
	"step":     {inTurn, (*studio).stepOnce},
	"skip":     {inTurn, (*studio).skip},
	"edit":     {inTurn, (*studio).editStep},
	"try":      {inTurn, (*studio).try},
	"go":       {inTurn, (*studio).goTo},
	"keep":     {inTurn, (*studio).keepTried},
	"record":   {inTurn, (*studio).setRecording},
	"choose":   {inTurn, (*studio).choose},
	"save":     {inTurn, (*studio).save},

	"down":   {byHand, (*studio).mouseDown},
	"up":     {byHand, (*studio).mouseUp},
	"wheel":  {byHand, (*studio).wheel},
	"key":    {byHand, (*studio).key},
	"paste":  {byHand, (*studio).paste},
	"pick":   {byHand, (*studio).pick},
	"move":   {latest, (*studio).mouseMove},
	"point":  {latest, (*studio).point},
	"prompt": {latest, (*studio).hint},
}

func (s *studio) obey(c command) {
	h, known := handlers[c.Do]
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !known:
		s.notice = fmt.Sprintf("There is no command %q. Reload the page.", c.Do)
	case h.when == atOnce:
		if err := h.run(s, s.life, c); err != nil {
			s.notice = err.Error()
		}
	case h.when >= byHand && s.activity != "" && c.Do != "prompt":
		return
	default:
		if h.when == first {
			s.queue, s.saving = nil, nil
			s.interrupt()
		}
		if n := len(s.queue); h.when == latest && n > 0 && s.queue[n-1].Do == c.Do {
			s.queue = s.queue[:n-1]
		}
		s.queue = append(s.queue, task{c, h})
		s.queued.fire()
		return
	}
	s.changed.fire()
}
