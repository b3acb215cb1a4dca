package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/evidence/datadir"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/workflow"
	"github.com/verifyflow/verifyflow/steps"
)

const (
	maxHTML = 256 << 10
	// htmlPhrase stands for an agent's HTML in records, which never hold the HTML itself.
	htmlPhrase = "I open the HTML that was given"
)

type openArguments struct {
	URL               string          `json:"url" help:"May be relative to the app"`
	HTML              string          `json:"html" help:"256 KiB at most"`
	Viewport          *flows.Viewport `json:"viewport"`
	Profile           string          `json:"profile" help:"Names a sign-in that is restored now and saved on close"`
	Steps             []flows.Step    `json:"steps" help:"Run once the page is open"`
	Brief             *bool           `json:"brief" help:"Set it: the session's replies then repeat nothing"`
	IncludeScreenshot bool            `json:"include_screenshot"`
	Options           runOptions      `json:"options" schema:"brief" help:"As for verify_flow"`
}

type closeArguments struct {
	SessionID string `json:"session_id" required:"true"`
	Summary   string `json:"summary" help:"What you found; kept with the record"`
}

var openURLTool = newTool(tool{
	Name: "open_url", Group: "Explore", Destructive: true, Rebuilds: true,
	Description: "Open a url or raw html in a new, isolated browser session. Gives session_id, the page's errors and a short outline.",
	Notes: "Sessions are capped (`max-sessions`), expire when idle (`session-idle`), and end when the project is rebuilt. " +
		"Raw HTML is never written to disk, so such a session has no trace. If the page cannot be opened, no session is left open. " +
		"See [Brief replies](agents.md#brief-replies).",
}, openURL)

var closeSessionTool = newTool(tool{
	Name: "close_session", Group: "Explore", Destructive: true,
	Description: "Close a session. Gives the run_id of its record, which has video, trace and logs.",
	Notes:       "The record's status counts every step of the session, those that failed while exploring too.",
}, closeSession)

func openURL(ctx context.Context, c *call, a openArguments) (any, error) {
	if count(a.URL != "", a.HTML != "") != 1 {
		return nil, errors.New(`give exactly one of url and html, such as "url": "/"`)
	}
	if a.Viewport != nil {
		a.Options.Viewport = a.Viewport
	}
	flow := flows.Flow{Name: "session", Steps: append([]flows.Step{{Action: "goto", URL: a.URL, Source: flows.Position{Path: "url"}}}, a.Steps...)}
	var err error
	if flow.Profile, err = c.savedProfile(a.Profile); err != nil {
		return nil, err
	}
	e, job, err := c.pageJob(flow, a.HTML, a.Options)
	if err != nil {
		return nil, err
	}
	ctx, cancel := limited(ctx, e.Config.RunTimeout)
	defer cancel()
	s, err := c.openSession(ctx, e, job, a.Profile)
	if err != nil {
		return nil, err
	}
	defer c.release(s)

	s.written, s.brief = len(flow.Steps), *cmp.Or(a.Brief, &e.Config.Brief)
	reply := c.perform(ctx, s, job.Flow.Nodes, a.IncludeScreenshot)
	if reply.Status != flows.Passed && (len(a.Steps) == 0 || s.results[0].Status != flows.Passed) {
		c.sessions.each(func(open *session) { // what was saved is worth more than what this session has
			if open == s {
				s.profile = ""
			}
		})
		reply.SessionID, reply.RunID = "", c.end(ctx, s, "its page could not be opened", "").RunID
		return reply, nil
	}
	if outline, _, err := s.x.State.Window.Locate.Explore(s.patient(ctx), nil, false); err == nil {
		reply.Outline = contentFirst(outline, 2000)
		_, _, _ = s.look(ctx, 0) // without it, act tells all as new
	}
	s.shorten(&reply)
	c.budget = 2 * failureBudget
	return reply, nil
}

// savedProfile gives name if a profile is saved under it, else "".
func (c *call) savedProfile(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	dir, err := c.records.dir()
	if err == nil {
		err = datadir.CheckProfileName(name)
	}
	if err == nil {
		_, err = dir.Profile(name)
	}
	switch {
	case errors.Is(err, datadir.ErrNotFound):
		return "", nil
	case err != nil:
		return "", badArgument("profile", "%v", err)
	}
	return name, nil
}

// pageJob compiles a flow whose first step opens a page, which is html if that is given.
func (c *call) pageJob(flow flows.Flow, html string, options runOptions) (*engine.Engine, engine.Job, error) {
	if len(html) > maxHTML {
		return nil, engine.Job{}, badArgument("html", "it has %d bytes, and 256 KiB is the limit; serve the page and give its url", len(html))
	}
	if html != "" {
		options.Trace, flow.Steps[0] = "off", flows.Step{Action: "reload"} // a trace would hold the HTML
	}
	e, err := c.engineWith(options)
	if err != nil {
		return nil, engine.Job{}, err
	}
	plan, err := e.Compile(options.applyTo(flow))
	if err != nil {
		return nil, engine.Job{}, err
	}
	job := e.Select(plan).Jobs[0]
	job.Suite = c.request.Tool
	if html != "" {
		job.Flow.Nodes[0].Bound, err = htmlStep(html, e.Config.NavigationTimeout)
	}
	return e, job, errors.Join(err, e.Preflight([]engine.Job{job}))
}

// htmlStep is a step of our own that shows html.
func htmlStep(html string, timeout time.Duration) (stepdef.Bound, error) {
	registry := steps.Builtin()
	registry.Define(htmlPhrase, "", func(s *steps.Session) error {
		return (*stepdef.Session)(s).Window().Tabs.OpenHTML(s.Context(), html)
	}, steps.Timeout(timeout))
	vocabulary, err := (*stepdef.Registry)(registry).Vocabulary(nil)
	if err != nil {
		return stepdef.Bound{}, err
	}
	bound, err := vocabulary.Expand(flows.Step{Phrase: htmlPhrase}, 1)
	if err != nil {
		return stepdef.Bound{}, err
	}
	return bound[0], nil
}

// openSession gives a session that the call holds.
func (c *call) openSession(ctx context.Context, e *engine.Engine, job engine.Job, profile string) (*session, error) {
	if err := c.withinLimits([]engine.Job{job}); err != nil {
		return nil, err
	}
	s := &session{
		opened: time.Now(), used: time.Now(), engine: e, job: job, profile: profile,
		busy: make(chan struct{}, 1), reported: map[int]bool{}, toldLost: map[string]bool{}, cleared: map[string]int{}, sights: map[*browser.Window]sight{},
	}
	first := job.Flow.Nodes[0].Step
	s.run = workflow.NewRun(e, engine.RunOptions{
		Kind: "session", Name: first.URL, NoApp: first.Phrase == htmlPhrase,
		OnStep: func(_ engine.Job, step flows.StepResult) { s.heard(step) },
	})
	s.id = sessionID(s.run.ID)
	s.busy <- struct{}{}
	if err := c.sessions.add(s, e.Config.MaxSessions); err != nil {
		return nil, err
	}
	defer func() {
		if s.x == nil { // after an error or a panic
			s.ended = true
			c.sessions.remove(s.id, "it could not be opened")
			<-s.busy
		}
	}()
	var err error
	if s.x, err = s.run.OpenSession(ctx, job); err != nil {
		return nil, err
	}
	server := c.Server
	s.idle = time.AfterFunc(e.Config.SessionIdle, func() { server.expire(s) })
	c.sessionID, c.redactor = s.id, s.x.State.Redactor
	return s, nil
}

func closeSession(ctx context.Context, c *call, a closeArguments) (any, error) {
	return c.withSession(ctx, a.SessionID, func(ctx context.Context, s *session) (any, error) {
		result := c.end(ctx, s, "it was closed", clip(c.redactor.String(a.Summary), 4000))
		reply := c.runReply(result, s.run.Dir())
		for i := range reply.Flows {
			reply.Flows[i].Evidence = nil // act has told it
		}
		return reply, nil
	})
}
