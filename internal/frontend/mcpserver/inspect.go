package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/syntax/target"
)

// The bounds on what these tools give.
const (
	outlineBytes  = 12 << 10
	textBytes     = 4 << 10
	rankedTargets = 10
	recordsBytes  = 16 << 10
	captureSide   = 12_000 // in CSS pixels
)

var getPageSnapshotTool = newTool(tool{
	Name: "get_page_snapshot", Group: "Explore", ReadOnly: true,
	Description: "Get the ARIA outline and text of a session's page, or of a target in it. With query, get only the targets that fit it.",
	Notes:       "Values of fields are left out unless `values` is set, and passwords and secrets stay masked. A page's WebMCP tools are listed as `page_tools`. With `query`, each target matches one element, and the outline is that of the best ones, or of their rows.",
}, snapshot)

var getDiagnosticsTool = newTool(tool{
	Name: "get_diagnostics", Group: "Explore",
	Description: "Page through a session's console, page-error and network records.",
	Notes:       "`clear` hides the records of that kind, on every page, from later calls. The session's record and its checks keep them.",
}, diagnostics)

var screenshotTool = newTool(tool{
	Name: "screenshot", Group: "Explore", ReadOnly: true,
	Description: "Picture a session's viewport, a target or the full page.",
	Notes:       "A capture ends at 12,000 pixels. The reply's picture is scaled to 2,000 pixels a side and 5 MB; `artifact` names the original in the session's record.",
}, screenshot)

type snapshotArguments struct {
	SessionID string        `json:"session_id" required:"true"`
	Target    *flows.Target `json:"target"`
	Query     string        `json:"query" help:"Such as: remove tea button"`
	Values    bool          `json:"values" help:"Show what fields hold"`
}

type snapshotReply struct {
	ContentTrust string          `json:"content_trust"`
	Page         *flows.PageInfo `json:"page,omitempty"`
	Targets      []candidate     `json:"targets,omitzero"`
	Outline      string          `json:"outline"`
	Text         string          `json:"text"`
	PageTools    []pageTool      `json:"page_tools,omitempty"`
}

type candidate struct {
	Phrase string       `json:"phrase"`
	Target flows.Target `json:"target,omitzero"`
}

type pageTool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	InputSchema string `json:"input_schema,omitempty"`
}

func normalTarget(t *flows.Target) (*flows.Target, error) {
	if t == nil {
		return nil, nil
	}
	normal, err := target.Normalize(*t)
	if err != nil {
		return nil, badArgument("target", "%v", err)
	}
	return &normal, nil
}

func snapshot(ctx context.Context, c *call, a snapshotArguments) (any, error) {
	within, err := normalTarget(a.Target)
	if err != nil {
		return nil, err
	}
	return c.withSession(ctx, a.SessionID, func(ctx context.Context, s *session) (any, error) {
		w := s.x.State.Window
		outline, text, err := w.Locate.Explore(s.patient(ctx), within, a.Values)
		if err != nil {
			return nil, err
		}
		reply := snapshotReply{ContentTrust: untrusted, Page: s.page(ctx), Outline: clipLines(outline, outlineBytes), Text: clip(text, textBytes)}
		if within == nil {
			reply.Outline = contentFirst(outline, outlineBytes)
		}
		if a.Query != "" {
			ranked, err := w.Locate.RankTargets(s.patient(ctx), clip(a.Query, 200), rankedTargets)
			if err != nil {
				return nil, err
			}
			reply.Outline, reply.Text, reply.Targets = contentFirst(outline, outlineBytes/8), clip(text, textBytes/8), []candidate{}
			if len(ranked) > 0 {
				reply.Outline, reply.Text = s.outlineOf(ctx, ranked, a.Values), ""
			}
			for _, t := range ranked {
				reply.Targets = append(reply.Targets, candidate{t.String(), t})
			}
		}
		offered, _ := w.Tools.List(s.patient(ctx)) // a browser with no WebMCP has none
		for _, t := range offered {
			text := func(s string) string { return clip(c.redactor.String(s), 500) }
			reply.PageTools = append(reply.PageTools, pageTool{text(t.Name), text(t.Description), text(string(t.InputSchema))})
		}
		s.shortenSnapshot(&reply, within == nil)
		return reply, nil
	})
}

// outlineOf outlines the first targets, each with the row or the like that it is named by.
func (s *session) outlineOf(ctx context.Context, targets []flows.Target, values bool) string {
	var parts []string
	for _, t := range targets[:min(len(targets), 3)] {
		if t.Within != nil && t.Within.HasText != "" {
			frame := t.Frame
			t = *t.Within
			t.Frame = frame
		}
		// One that has gone meanwhile is not waited for.
		outline, _, err := s.x.State.Window.Locate.Explore(timeout.With(ctx, time.Second), &t, values)
		if err == nil && !slices.Contains(parts, outline) {
			parts = append(parts, outline)
		}
	}
	return clipLines(strings.Join(parts, "\n"), outlineBytes/8)
}

type diagnosticsArguments struct {
	SessionID string `json:"session_id" required:"true"`
	Kind      string `json:"kind" enum:"all,errors,console,page_error,network"`
	Cursor    string `json:"cursor"`
	Limit     int    `json:"limit"`
	Clear     bool   `json:"clear"`
}

type diagnosticsReply struct {
	ContentTrust string           `json:"content_trust"`
	Total        int              `json:"total"` // from the cursor on
	Next         string           `json:"next_cursor,omitempty"`
	Lost         bool             `json:"older_records_lost,omitempty"`
	Records      []flows.Evidence `json:"records"`
}

// kindsOf lists the kinds of diagnostics under which an entry is found.
func kindsOf(e journal.Entry) []string {
	kinds := []string{"all"}
	if journal.IsFault(e.Kind) {
		kinds = append(kinds, "errors")
	}
	switch {
	case e.Kind == flows.EvidenceConsole || e.Kind == flows.EvidenceConsoleError:
		return append(kinds, "console")
	case slices.Contains(journal.RequestKinds, e.Kind):
		return append(kinds, "network")
	}
	return append(kinds, string(e.Kind))
}

func diagnostics(ctx context.Context, c *call, a diagnosticsArguments) (any, error) {
	after, err := strconv.Atoi(cmp.Or(a.Cursor, "0"))
	if err != nil {
		return nil, badArgument("cursor", "give the next_cursor of the page before, or none")
	}
	if a.Limit < 0 {
		return nil, badArgument("limit", "give a number from 1 to 200")
	}
	kind, limit := cmp.Or(a.Kind, "all"), min(cmp.Or(a.Limit, 50), 200)
	return c.withSession(ctx, a.SessionID, func(_ context.Context, s *session) (any, error) {
		log := s.x.State.Window.Journal().OfAll()
		entries := slices.DeleteFunc(log.Since(after), func(e journal.Entry) bool {
			return !slices.Contains(kindsOf(e), kind) || slices.ContainsFunc(kindsOf(e), func(k string) bool { return e.Seq <= s.cleared[k] })
		})
		reply := diagnosticsReply{ContentTrust: untrusted, Total: len(entries), Lost: log.LostSince(after), Records: []flows.Evidence{}}
		size := 0
		for i, e := range entries {
			if i == limit || size > recordsBytes {
				reply.Next = strconv.Itoa(entries[i-1].Seq)
				break
			}
			c.redactor.Evidence(&e.Evidence)
			e.Message, e.Detail, e.URL = clip(e.Message, 1000), clip(e.Detail, 1500), clip(e.URL, 500)
			size += 100 + len(e.Message) + len(e.Detail) + len(e.URL)
			reply.Records = append(reply.Records, e.Evidence)
		}
		if a.Clear && len(entries) > 0 {
			s.cleared[kind] = entries[len(entries)-1].Seq
		}
		return reply, nil
	})
}

type screenshotArguments struct {
	SessionID string        `json:"session_id" required:"true"`
	Target    *flows.Target `json:"target"`
	FullPage  bool          `json:"full_page"`
	Format    string        `json:"format" enum:"png,jpeg"`
}

type screenshotReply struct {
	ContentTrust string `json:"content_trust"`
	Width        int    `json:"width"`
	Height       int    `json:"height"`
	Truncated    bool   `json:"truncated,omitempty"` // the page goes on beyond the capture
	RunID        string `json:"run_id"`
	Artifact     string `json:"artifact,omitempty"`
	User         string `json:"user,omitempty"` // whose page it shows
}

func screenshot(ctx context.Context, c *call, a screenshotArguments) (any, error) {
	of, err := normalTarget(a.Target)
	if err != nil {
		return nil, err
	}
	if of != nil && a.FullPage {
		return nil, errors.New("give target or full_page, not both")
	}
	return c.withSession(ctx, a.SessionID, func(ctx context.Context, s *session) (any, error) {
		w, reply := s.x.State.Window, screenshotReply{ContentTrust: untrusted, RunID: s.run.ID, User: c.redactor.String(s.x.State.User())}
		var shot driver.Shot
		if of != nil || a.FullPage {
			area, err := documentArea(s.patient(ctx), w, of)
			if err != nil {
				return nil, err
			}
			if area.Empty() {
				return nil, badArgument("target", "it lies outside the page, so there is nothing to picture")
			}
			most := image.Rect(0, 0, captureSide/3, captureSide).Add(area.Min)
			shot, reply.Truncated = driver.Shot{FullPage: true, Clip: area.Intersect(most)}, !area.In(most)
		}
		data, err := w.Capture.Screenshot(timeout.With(ctx, s.engine.Config.NavigationTimeout), shot)
		if err != nil {
			return nil, err
		}
		size, err := c.attachPicture(data, cmp.Or(a.Format, "png"))
		reply.Width, reply.Height = size.X, size.Y
		reply.Artifact = s.x.State.Attach(flows.Evidence{Kind: flows.EvidenceScreenshot}, "screenshot.png", data)
		return reply, err
	})
}

// documentArea gives the place of a target, which it scrolls into view, or with none the whole document.
func documentArea(ctx context.Context, w *browser.Window, of *flows.Target) (image.Rectangle, error) {
	if of == nil {
		size, _, err := w.Capture.Extent(ctx)
		return image.Rectangle{Max: size}, err
	}
	element, err := w.Input.Handle(ctx, *of)
	if err != nil {
		return image.Rectangle{}, err
	}
	defer element.Release()
	return w.Capture.Reveal(ctx, element)
}
