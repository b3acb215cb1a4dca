package locate

import (
	"context"
	"errors"
	"slices"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/match/aria"
)

// View is a page as someone who explores it sees it. Its nodes are not redacted, and its targets hold no secret.
type View struct {
	Nodes []*aria.Node
	// Fresh has the first of the controls that an earlier view lacked, and More counts the rest.
	Fresh []flows.Target
	More  int
	Focus *flows.Target

	keys map[string][]int32 // of the controls, by the name of their frame
}

// Explore is Outline with a line for each block of text and each thing that can
// be clicked, and with the values of fields if asked. Secrets among those are masked.
func (l *Locator) Explore(ctx context.Context, target *flows.Target, values bool) (outline, text string, err error) {
	return l.outline(ctx, target, treeRequest{Explore: true, Values: values})
}

// View looks at the page, and gives up to limit controls that are new since an earlier view.
func (l *Locator) View(ctx context.Context, earlier View, limit int) (view View, err error) {
	err = l.settle.Retry(ctx, func() error {
		tree, err := l.tree(ctx, nil, treeRequest{Explore: true, Backdrop: true})
		if err != nil {
			return err
		}
		view = View{Nodes: aria.Terse(tree.Nodes), keys: map[string][]int32{}}
		frames, err := l.nameableFrames(ctx)
		for _, in := range frames {
			err = errors.Join(err, l.addControls(ctx, &view, in.Frame, in.Name, earlier.keys[in.Name], limit-len(view.Fresh)))
		}
		return err
	})
	return view, err
}

func (l *Locator) addControls(ctx context.Context, view *View, in driver.Frame, name string, known []int32, limit int) error {
	found, err := tabs.Invoke[struct {
		Keys  []int32
		Fresh []flows.Target
		More  int
		Focus *flows.Target
	}](ctx, l.tabs, in, "controls", struct {
		Known []int32 `json:"known"`
		Limit int     `json:"limit"`
	}{known, limit})
	if errors.Is(err, tabs.ErrFrameGone) {
		return nil
	}
	view.keys[name], view.More = found.Keys, view.More+found.More
	for _, target := range found.Fresh {
		if target.Frame = name; l.isPublic(target) {
			view.Fresh = append(view.Fresh, target)
		} else {
			view.More++
		}
	}
	if focus := found.Focus; focus != nil {
		if focus.Frame = name; l.isPublic(*focus) {
			view.Focus = focus
		}
	}
	return err
}

// nameableFrames gives the page, and those of its frames that a target can name.
func (l *Locator) nameableFrames(ctx context.Context) ([]tabs.Frame, error) {
	children, err := l.tabs.Frames(ctx, tabs.Main, "")
	if err != nil {
		return nil, err
	}
	frames := []tabs.Frame{{}}
	for _, in := range children {
		if in.Name != "" && !slices.ContainsFunc(children, func(other tabs.Frame) bool { return other.Name == in.Name && other.Frame != in.Frame }) {
			frames = append(frames, in)
		}
	}
	return frames, nil
}

func (l *Locator) isPublic(target flows.Target) bool {
	return l.tabs.Text.Redactor.String(target.String()) == target.String()
}
