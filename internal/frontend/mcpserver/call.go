package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/syntax/diag"
	"github.com/verifyflow/verifyflow/internal/sys/jsontree"
	"github.com/verifyflow/verifyflow/internal/sys/redact"
)

// Backend runs tools for a Front.
type Backend interface {
	// Call never fails: a fault is in the Response. progress may be called from any goroutine until Call returns.
	Call(ctx context.Context, request Request, progress func(message string)) Response
}

// Request is a call of a tool.
type Request struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Ended says why the session that the arguments name is gone, if a supervisor ended it.
	Ended string `json:"ended,omitempty"`
	// Earlier is what a supervisor's earlier children remembered, for a call that saves a flow.
	Earlier recollection `json:"earlier,omitzero"`
}

// Response is what came of a Request.
type Response struct {
	// Text is a JSON object, unless the outcome is that of a tool error.
	Text      string `json:"text"`
	Outcome   string `json:"outcome"` // "ok", a verdict's status, or one of the outcomes below
	SessionID string `json:"session_id,omitempty"`
	Files     []File `json:"files,omitempty"`
}

// File is a picture or another file that goes with a reply.
type File struct {
	URI      string `json:"uri,omitempty"` // none for a picture that is to be shown
	MIMEType string `json:"mime_type"`
	Data     []byte `json:"data"`
}

// The outcomes of a tool error.
const (
	outcomeRefused   = "refused"
	outcomeCancelled = "cancelled"
	outcomeCrashed   = "crashed"
	outcomeOutdated  = "outdated" // nothing has run, and the supervisor tries again
)

func (r Response) isError() bool {
	return slices.Contains([]string{outcomeRefused, outcomeCancelled, outcomeCrashed, outcomeOutdated}, r.Outcome)
}

func (r Response) result() *mcp.CallToolResult {
	result := &mcp.CallToolResult{IsError: r.isError(), Content: []mcp.Content{&mcp.TextContent{Text: r.Text}}}
	// Some clients show the model nothing else once there is structured content, so a reply with files has none.
	if !result.IsError && len(r.Files) == 0 {
		result.StructuredContent = json.RawMessage(r.Text)
	}
	for _, file := range r.Files {
		if file.URI == "" {
			result.Content = append(result.Content, &mcp.ImageContent{MIMEType: file.MIMEType, Data: file.Data})
		} else {
			result.Content = append(result.Content, &mcp.EmbeddedResource{Resource: file.contents()})
		}
	}
	return result
}

func (f File) contents() *mcp.ResourceContents {
	return &mcp.ResourceContents{URI: f.URI, MIMEType: f.MIMEType, Blob: f.Data}
}

// call is one use of a tool.
type call struct {
	*Server
	request  Request
	progress func(message string)

	redactor  *redact.Redactor // the session's, once the call has one
	sessionID string
	brief     bool // it has a session that is
	budget    int  // of the reply's text
	files     []File
	shown     []string // redacted texts of steps, from which the audit log learns what is no secret
}

// Call runs a tool, and records that in the audit log.
func (s *Server) Call(ctx context.Context, request Request, progress func(string)) Response {
	s.running.RLock()
	defer s.running.RUnlock()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(context.Cause(s.life)) })()

	began := time.Now()
	c := &call{Server: s, request: request, progress: progress, redactor: s.engine.Redactor, budget: replyBudget}
	response := c.respond(ctx)
	response.SessionID = c.sessionID
	if err := s.records.audit(ctx, request, response, began, c.redactor, c.shown); err != nil {
		fmt.Fprintln(s.log, "cannot write the audit log:", err)
	}
	return response
}

func (c *call) respond(ctx context.Context) (response Response) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintln(c.log, c.redactor.String(fmt.Sprintf("panic in %s: %v\n%s", c.request.Tool, cause, debug.Stack())))
			response = c.fault(outcomeCrashed, fmt.Errorf("%s panicked: %v; the server goes on, and its log has the stack", c.request.Tool, cause))
		}
	}()
	reply, err := c.run(ctx)
	var data []byte
	if err == nil {
		data, err = jsontree.Marshal(reply, "")
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return c.fault(outcomeCancelled, err)
	case errors.Is(err, errOutdated):
		return c.fault(outcomeOutdated, err)
	case err != nil:
		return c.fault(outcomeRefused, err)
	}
	data = fit([]byte(c.advised(string(data))), min(c.budget, replyBudget))
	var head struct{ Status flows.Status }
	_ = json.Unmarshal(data, &head) // a reply need not have a status
	return Response{Text: string(data), Outcome: cmp.Or(string(head.Status), "ok"), Files: c.files}
}

func (c *call) run(ctx context.Context) (any, error) {
	t := toolNamed(c.request.Tool)
	switch {
	case t == nil:
		var names []string
		for _, t := range tools {
			names = append(names, t.Name)
		}
		return nil, fmt.Errorf("there is no tool %q; %s", c.request.Tool, diag.Hint(c.request.Tool, names))
	case c.life.Err() != nil:
		return nil, context.Cause(c.life)
	case t.Queued:
		release, err := c.turn(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	return t.run(ctx, c, c.request.Arguments)
}

func (c *call) fault(outcome string, err error) Response {
	if errors.Is(err, context.Canceled) {
		err = errors.New("the call was cancelled")
	}
	return Response{Outcome: outcome, Text: clip(c.advised(c.redactor.String(err.Error())), errorBudget)}
}

// heard reports a step that has ended, whose text is redacted. It is safe from any goroutine.
func (c *call) heard(step flows.StepResult) {
	c.progress(fmt.Sprintf("%s %s: %s", step.ID, step.Status, clip(step.Text, 200)))
}

// show notes that the texts of steps, as redacted at the end of their flow, hold no secret.
func (c *call) show(steps []flows.StepResult) {
	for _, step := range steps {
		if step.Status == flows.Passed || step.Assertion { // an action that did not run never saw its field
			c.shown = append(c.shown, step.Text)
		}
	}
}

// limited applies the hard limit on a call that runs flows.
func limited(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the run reached its time limit of %s", limit))
}
