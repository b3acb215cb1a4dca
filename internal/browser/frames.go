package browser

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/internal/verdict"
)

// frame is a visible, loaded child frame. The zero value is the main frame.
type frame struct {
	frame playwright.Frame

	Visible, Matches bool
	Name             string
	// Scriptless frames are sandboxed so that no timer fires in them: nothing can wait there.
	Scriptless bool
}

// childFrames lists the visible frames below parent, at any depth, and marks those that wanted names.
func (w *Window) childFrames(ctx context.Context, parent playwright.Frame, wanted string) ([]frame, error) {
	t, err := w.tab(ctx)
	if err != nil {
		return nil, err
	}
	if parent == nil {
		parent = t.page.MainFrame()
	}
	all := t.page.Frames()
	var found []frame
	for _, child := range all {
		// A frame with no URL has not loaded, and a call to it would wait until it has.
		if child.ParentFrame() != parent || child.URL() == "" {
			continue
		}
		described, err := w.describeFrame(ctx, t, child, wanted)
		if w.Err() != nil || ctx.Err() != nil {
			return nil, err
		}
		if err != nil || !described.Visible { // it left the page meanwhile
			continue
		}
		below, err := w.childFrames(ctx, child, wanted)
		if err != nil {
			return nil, err
		}
		found = append(append(found, described), below...)
	}
	for known := range t.frameElements {
		if !slices.Contains(all, known) {
			delete(t.frameElements, known)
		}
	}
	return found, nil
}

func (w *Window) describeFrame(ctx context.Context, t *tab, child playwright.Frame, wanted string) (frame, error) {
	described := frame{frame: child}
	element := t.frameElements[child]
	if element == nil {
		var err error
		element, err = Call(ctx, w, func(playwright.Page) (playwright.ElementHandle, error) { return child.FrameElement() })
		if err != nil {
			return described, err
		}
		if t.frameElements == nil {
			t.frameElements = map[playwright.Frame]playwright.ElementHandle{}
		}
		t.frameElements[child] = element
	}
	answer, err := Call(ctx, w, func(playwright.Page) (any, error) {
		return element.Evaluate("(el, wanted) => window.__verifyflow.frame(el, wanted)", wanted)
	})
	if err != nil {
		return described, err
	}
	err = decode(answer, &described)
	return described, err
}

// namedFrame finds the one frame that a target's path, "outer >> inner", names.
func (w *Window) namedFrame(ctx context.Context, path string) (frame, error) {
	var current frame
	for name := range strings.SplitSeq(path, ">>") {
		name = strings.TrimSpace(name)
		children, err := w.childFrames(ctx, current.frame, name)
		if err != nil {
			return current, err
		}
		var others []string
		matches := slices.DeleteFunc(children, func(f frame) bool {
			if !f.Matches && f.Name != "" {
				others = append(others, "the frame "+strconv.Quote(f.Name))
			}
			return !f.Matches
		})
		if len(matches) > 1 {
			return current, verdict.Errorf("%d frames match %q; name one by a selector such as \"#id\"", len(matches), name)
		}
		if len(matches) == 0 {
			return current, notFound(ctx, "frame "+strconv.Quote(name), "", others[:min(len(others), 3)])
		}
		current = matches[0]
	}
	return current, nil
}
