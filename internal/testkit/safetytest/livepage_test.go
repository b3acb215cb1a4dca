package safetytest

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/frontend/ui"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/verifytest"
)

// livePage stands where the page's scripts do, and keeps all the text that it is sent.
type livePage struct {
	*testing.T
	conn *websocket.Conn
	sent strings.Builder
}

type liveCommand struct {
	Do   string `json:"do"`
	Text string `json:"text,omitempty"`
	Path string `json:"path,omitempty"`
	On   bool   `json:"on,omitempty"`
}

// do sends a command, and reads until a message matches a pattern. It gives the pattern's last group.
func (p *livePage) do(command liveCommand, pattern string) string {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.Context(), 2*time.Minute)
	defer cancel()
	if command.Do != "" {
		require.NoError(p, wsjson.Write(ctx, p.conn, command))
	}
	for wanted, last := regexp.MustCompile(pattern), ""; ; {
		kind, data, err := p.conn.Read(ctx)
		require.NoError(p, err, "no message has %s; the last is %s", pattern, last)
		if kind == websocket.MessageText {
			last = string(data)
			if p.sent.WriteString(last + "\n"); wanted.MatchString(last) {
				return wanted.FindStringSubmatch(last)[wanted.NumSubexp()]
			}
		}
	}
}

// hints types at the prompt. The answer comes once all earlier commands are done.
func (p *livePage) hints(text string) {
	p.Helper()
	quoted, _ := json.Marshal(text) // it is a string
	p.do(liveCommand{Do: "prompt", Text: text}, `"for":`+regexp.QuoteMeta(string(quoted)))
}

func TestTheLivePageIsShownNoSecret(t *testing.T) {
	name, value, _ := strings.Cut(secretEnv[0], "=")
	t.Setenv(name, value)
	site := flowtest.Site(map[string]string{"/calm": chatty})
	site.HandleFunc("/logged", func(_ http.ResponseWriter, r *http.Request) {
		slog.New(verifytest.LogHandler(slog.DiscardHandler)).ErrorContext(r.Context(), "cannot check "+r.URL.RawQuery)
	})
	dir := flowtest.Files(t, map[string]string{"a.feature": `Feature: a
		Scenario: typed
		Given I act as "Bob"
		And I open "/calm"
		When I fill "Code" with "${secret:PIN}"
		And I click "Send"
		Then I see "Sent"
		And the status contains "Welcome" within 200ms`})
	data := t.TempDir()
	e := flowtest.Engine(t, config.Config{Handler: site, Features: []string{dir}, DataDir: data}, engine.Options{})
	ctx, stop := context.WithCancel(t.Context())
	ready, ended := make(chan string, 1), make(chan error, 1)
	go func() { ended <- ui.Serve(ctx, e, ui.Options{Ready: func(address string) { ready <- address }}) }()
	defer func() {
		stop()
		assert.NoError(t, <-ended)
	}()
	address := <-ready
	conn, _, err := websocket.Dial(ctx, address+"socket", nil)
	require.NoError(t, err)
	defer conn.CloseNow() //nolint:errcheck // it has been read
	conn.SetReadLimit(-1)
	p := &livePage{T: t, conn: conn}

	p.do(liveCommand{Do: "open", Text: p.do(liveCommand{}, `"id":"([^"]+)","name":"typed"`)}, `"draft"`)
	p.do(liveCommand{Do: "run"}, `Welcome[^}]*"status":"failed"`)
	p.hints(`I click "plum`)
	p.hints(`I see "`)

	// A password is recorded, which the page repeats, and so do the proposals and the offers for what is picked.
	p.do(liveCommand{Do: "new"}, `"recording":true`)
	p.do(liveCommand{Do: "try", Text: `I open "/calm"`, On: true}, `/calm\\"","status":"passed"`)
	p.do(liveCommand{Do: "try", Text: `I click "Key"`, On: true}, `Key\\"","status":"passed"`)
	p.hints("I fill")
	require.NoError(t, wsjson.Write(ctx, conn, liveCommand{Do: "paste", Text: "grey-heron-71"}))
	p.hints("I click")
	p.do(liveCommand{Do: "pick", On: true}, `"pointed"`)
	p.do(liveCommand{Do: "try", Text: `I click "Send"`, On: true}, `Send\\"","status":"passed"`)
	p.hints(`I click "grey`)
	p.do(liveCommand{Do: "try", Text: `I see "Sent"`, On: true}, `Sent\\"","status":"passed"`)
	p.do(liveCommand{Do: "save", Text: "recorded", Path: filepath.Join(dir, "b.feature"), On: true}, `"state":"saved"`)

	var moments []string
	for _, past := range regexp.MustCompile(`"past":"(\w+)"`).FindAllStringSubmatch(p.sent.String(), -1) {
		moments = append(moments, past[1])
	}
	slices.Sort(moments)
	for _, id := range slices.Compact(moments) {
		response, err := http.Get(address + "past/" + id)
		require.NoError(t, err)
		_, err = io.Copy(&p.sent, response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	}
	assertNoSecret(t, "the live page", p.sent.String())
	for _, shown := range []string{"${secret:PIN}", "${secret:KEY}", "saw [redacted]", "cannot check v=[redacted]", "/calm?v=[redacted]"} {
		assert.True(t, strings.Contains(p.sent.String(), shown), "the page was not sent %s", shown)
	}
	assert.Equal(t, 2, assertCleanFolder(t, os.DirFS(dir)))
	assertCleanFolder(t, os.DirFS(data))
}
