package browser

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/mxschmitt/playwright-go"
)

// Document is the current tab's main frame, or a frame within it, of whichever origin.
type Document struct {
	w     *Window
	frame playwright.Frame // nil for the main one
}

// Document gives the main frame.
func (w *Window) Document() Document { return Document{w: w} }

// Eval is [Window.Eval] in this document.
func (d Document) Eval(ctx context.Context, script string, arg, out any) error {
	encoded, err := json.Marshal(arg)
	if err != nil {
		return err
	}
	answer, err := evaluate(ctx, d.w, d.frame, "async (arg) => JSON.stringify((await "+applied(script)+") ?? null)", string(encoded))
	if err == nil && out != nil {
		err = decode(answer, out)
	}
	return unjudged(err, "read the page")
}

func applied(script string) string {
	return "(\n" + strings.TrimSuffix(strings.TrimSpace(script), ";") + "\n)(JSON.parse(arg))"
}

// Child gives the document in the frame element that script returns, unless there is none or it has not loaded.
func (d Document) Child(ctx context.Context, script string, arg any) (child Document, found bool, err error) {
	encoded, err := json.Marshal(arg)
	if err != nil {
		return child, false, err
	}
	frame, err := Call(ctx, d.w, func(page playwright.Page) (playwright.Frame, error) {
		parent := d.frame
		if parent == nil {
			parent = page.MainFrame()
		}
		handle, err := parent.EvaluateHandle("(arg) => "+applied(script), string(encoded))
		if err != nil || handle.AsElement() == nil {
			return nil, err
		}
		return handle.AsElement().ContentFrame()
	})
	return Document{d.w, frame}, frame != nil && frame.URL() != "", unjudged(err, "look into a frame")
}
