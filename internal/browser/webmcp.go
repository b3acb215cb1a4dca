package browser

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/internal/verdict"
)

// PageTool is a WebMCP tool that a page has registered. The page wrote all of it, so none of it is to be trusted.
type PageTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema,omitempty"`
	ReadOnly    bool            `json:"read_only,omitempty"`
}

// PageTools lists the tools of the current tab's main frame, by name. Where the
// browser has no WebMCP, the error is a verdict.Skip.
func (w *Window) PageTools(ctx context.Context) ([]PageTool, error) {
	if err := w.needWebMCP(); err != nil {
		return nil, err
	}
	found, err := Call(ctx, w, func(page playwright.Page) ([]playwright.WebMCPTool, error) {
		return page.WebMCP().Tools(playwright.WebMCPToolsOptions{Timeout: TimeoutMS(ctx)})
	})
	switch {
	case isNavigation(err):
		return nil, verdict.Failf("the page navigated while its tools were being listed")
	case mentions(err, "WebMCP", "not supported"):
		return nil, verdict.Skipf("this browser offers no WebMCP here: %s", Reason(err))
	case err != nil:
		return nil, unjudged(err, "list the page's tools")
	}
	tools := make([]PageTool, len(found))
	for i, tool := range found {
		tools[i] = PageTool{Name: tool.Name, Description: tool.Description}
		tools[i].ReadOnly = tool.Annotations != nil && tool.Annotations.ReadOnly != nil && *tool.Annotations.ReadOnly
		if tool.InputSchema != nil {
			tools[i].InputSchema, _ = json.Marshal(tool.InputSchema) // it came as JSON
		}
	}
	slices.SortFunc(tools, func(a, b PageTool) int { return strings.Compare(a.Name, b.Name) })
	return tools, nil
}

func (w *Window) needWebMCP() error {
	if err := w.NeedPage(); err != nil {
		return err
	}
	if w.Kind() != "chromium" {
		return verdict.Skipf("%s has no WebMCP; use chromium for page tools", w.Kind())
	}
	return nil
}

// ToolResult is what a page's tool answered.
type ToolResult struct {
	// Text is the answer out of its MCP wrapping: JSON if it had structure, else plain text.
	Text string
	// IsError says that the tool threw, or marked its answer as an error.
	IsError bool
}

// CallPageTool calls a tool with a JSON object, or with nothing.
func (w *Window) CallPageTool(ctx context.Context, name string, input json.RawMessage) (ToolResult, error) {
	if err := w.needWebMCP(); err != nil {
		return ToolResult{}, err
	}
	arguments := map[string]any{} // the one kind of object that Playwright can send
	if len(input) > 0 {
		if err := json.Unmarshal(input, &arguments); err != nil {
			return ToolResult{}, verdict.Errorf("the input of a page tool must be a JSON object: %v", err)
		}
	}
	answer, err := Call(ctx, w, func(page playwright.Page) (any, error) {
		return page.WebMCP().CallTool(name, arguments, playwright.WebMCPCallToolOptions{Timeout: TimeoutMS(ctx)})
	})
	_, fromPage := errors.AsType[*playwright.Error](err)
	switch {
	case errors.Is(err, playwright.ErrTimeout):
		return ToolResult{}, verdict.Failf("the page tool %q did not answer%s", name, verdict.Waited(PatienceOf(ctx).Timeout))
	case fromPage:
		return ToolResult{Text: Reason(err), IsError: true}, nil
	case err != nil:
		return ToolResult{}, unjudged(err, "call the page tool")
	}
	if text, ok := answer.(string); ok {
		return unwrapToolResult([]byte(text)), nil
	}
	encoded, err := json.Marshal(answer)
	return unwrapToolResult(encoded), unjudged(err, "read the page tool's answer")
}

// unwrapToolResult takes an MCP result's structured content, else its text. Any other answer stays as it is.
func unwrapToolResult(answer []byte) ToolResult {
	var wrapped struct {
		Content           []struct{ Type, Text string }
		StructuredContent json.RawMessage
		IsError           bool
	}
	if json.Unmarshal(answer, &wrapped) != nil {
		return ToolResult{Text: string(answer)}
	}
	var texts []string
	for _, block := range wrapped.Content {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		}
	}
	switch {
	case len(wrapped.StructuredContent) > 0:
		return ToolResult{Text: string(wrapped.StructuredContent), IsError: wrapped.IsError}
	case len(texts) > 0:
		return ToolResult{Text: strings.Join(texts, "\n"), IsError: wrapped.IsError}
	}
	return ToolResult{Text: string(answer), IsError: wrapped.IsError}
}

// RevisionTool is the page tool by which an app may state its revision, as text or in a field named "revision".
const RevisionTool = "verifyflow_revision"

// toolRevision asks the page's [RevisionTool], and gives "" if it has none that answers.
func (w *Window) toolRevision(ctx context.Context) string {
	tools, _ := w.PageTools(ctx) // with none, the page states no revision
	if !slices.ContainsFunc(tools, func(tool PageTool) bool { return tool.Name == RevisionTool }) {
		return ""
	}
	result, err := w.CallPageTool(ctx, RevisionTool, nil)
	if err != nil || result.IsError || result.Text == "null" {
		return ""
	}
	var stated struct{ Revision json.RawMessage }
	if json.Unmarshal([]byte(result.Text), &stated) != nil {
		return strings.TrimSpace(result.Text)
	}
	var name string
	if json.Unmarshal(stated.Revision, &name) != nil {
		return string(stated.Revision) // a number, or nothing
	}
	return name
}
