package browser

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"
)

// cookieLimit bounds reading the cookies, which needs the browser but not the page.
const cookieLimit = 2 * time.Second

// LearnCookies has the redactor mask the cookies that look like credentials,
// wherever the page repeats them. It also works once ctx has ended.
func (w *Window) LearnCookies(ctx context.Context) {
	if !w.IsOpen() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cookieLimit)
	defer cancel()
	// A window that fails here says so at its next step.
	cookies, _ := Call(ctx, w, func(page playwright.Page) ([]playwright.Cookie, error) { return page.Context().Cookies() })
	for _, cookie := range cookies {
		w.options.Redactor.Learn(cookie.Name, cookie.Value)
	}
}

// mendCuts takes out of an answer of the page runtime the beginnings of secrets
// that the runtime cut in two as it shortened a text. The page is never told a secret.
func (w *Window) mendCuts(answer any) any {
	text, _ := answer.(string)
	var reply struct {
		Cuts []struct{ Kept, Whole string }
	}
	if !strings.Contains(text, `"cuts":[{`) || json.Unmarshal([]byte(text), &reply) != nil {
		return answer
	}
	for _, cut := range reply.Cuts {
		kept, mended := cut.Kept, w.options.Redactor.Uncut(cut.Kept, cut.Whole)
		if mended == kept {
			continue
		}
		for range 2 { // a text may be quoted within another
			kept, mended = escapeJSON(kept), escapeJSON(mended)
			text = strings.ReplaceAll(text, kept, mended)
		}
	}
	return text
}

// escapeJSON escapes text as JSON.stringify does, without the quotes.
func escapeJSON(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return quoted.String()[1 : quoted.Len()-2]
}
