package browser

import (
	"context"
	"errors"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Upload gives files to a file input, hidden or not, or to the file chooser that a click on the target opens.
func (w *Window) Upload(ctx context.Context, target flows.Target, files []playwright.InputFile) error {
	query := Query{Target: target, Search: Search{Single: true, ByLabel: true}}
	var sight Sight
	var input *struct{ Multiple, Disabled bool }
	err := w.Retry(ctx, func() (err error) {
		if sight, err = w.Look(ctx, query); err != nil {
			return err
		}
		if input = nil; sight.Count < 2 {
			input, err = invoke[*struct{ Multiple, Disabled bool }](ctx, w, sight.in.frame, "holdFileInput", target)
		}
		switch {
		case err == nil && input == nil && sight.Count != 1:
			return Unmatched(query, sight)
		case input != nil && input.Disabled:
			return verdict.Mismatch(target.String()+" ready for input", "it disabled")
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case input == nil:
		return w.uploadByChooser(ctx, target, files)
	case len(files) > 1 && !input.Multiple:
		return errOneFile(target)
	}
	if err := w.Mark(ctx); err != nil {
		return err
	}
	return unjudged(w.finish(ctx, w.WithElement(ctx, Ready{Sight: sight}, func(element playwright.ElementHandle) error {
		//nolint:staticcheck // a handle is what our own matching yields
		return element.SetInputFiles(files, playwright.ElementHandleSetInputFilesOptions{Timeout: TimeoutMS(ctx)})
	})), "upload to "+target.String())
}

func errOneFile(target flows.Target) error { return verdict.Failf("%s takes only one file", target) }

func (w *Window) uploadByChooser(ctx context.Context, target flows.Target, files []playwright.InputFile) error {
	opened := make(chan playwright.FileChooser, 1)
	listener := func(chooser playwright.FileChooser) {
		select {
		case opened <- chooser:
		default:
		}
	}
	page, err := Call(ctx, w, func(page playwright.Page) (playwright.Page, error) {
		page.OnFileChooser(listener)
		return page, nil
	})
	if err != nil {
		return err
	}
	defer page.RemoveListener("filechooser", listener)
	if err := w.Click(ctx, target, Click{}); err != nil {
		return err
	}
	select {
	case chooser := <-opened:
		if len(files) > 1 && !chooser.IsMultiple() {
			return errOneFile(target)
		}
		return unjudged(w.finish(ctx, w.Do(ctx, func(playwright.Page) error { return chooser.SetFiles(files) })), "upload to "+target.String())
	case <-time.After(max(PatienceOf(ctx).Left(), time.Second)):
		return verdict.Failf("%s is no file input, and a click on it opened no file chooser", target)
	case <-ctx.Done():
	case <-w.Done():
	}
	return errors.Join(context.Cause(ctx), w.Err())
}
