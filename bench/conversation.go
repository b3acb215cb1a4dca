package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// conversation counts what passes between a scripted agent and its tools. After a fault it does nothing more.
type conversation struct {
	*bench
	session *mcp.ClientSession
	log     io.Writer

	calls, sent, received int
	last                  string // the last reply
	err                   error
}

func (c *conversation) count(tool, arguments, reply string) {
	c.calls, c.sent, c.received, c.last = c.calls+1, c.sent+len(tool)+len(arguments), c.received+len(reply), reply
	fmt.Fprintf(c.log, "> %s %s\n%s\n\n", tool, arguments, reply)
}

// call counts a reply's text, which is what a model is shown.
func (c *conversation) call(tool, format string, values ...any) {
	if c.err != nil {
		return
	}
	arguments := fmt.Sprintf(format, values...)
	reply, err := c.session.CallTool(c.ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if c.err = err; err != nil {
		return
	}
	var text strings.Builder
	for _, content := range reply.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			text.WriteString(part.Text)
		}
	}
	if c.count(tool, arguments, text.String()); reply.IsError {
		c.err = fmt.Errorf("%s: %s", tool, c.last)
	}
}

// read gives a pattern's group in the last reply. An agent can use only what it was told, so a reply without it is a fault.
func (c *conversation) read(pattern string) string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(c.last)
	if match != nil {
		return match[len(match)-1]
	}
	if c.err == nil {
		c.err = fmt.Errorf("the reply does not have %s: %s", pattern, c.last)
	}
	return ""
}

const mistake = "A postcode has five digits"

var address = [][2]string{{"Name", "Ann Example"}, {"Street", "1 High Street"}, {"City", "Springfield"}, {"Postcode", "123"}}

// agent has a scripted agent sign in, fill a form with one mistake, correct it, and save a test that is seen to pass.
// It counts calls and bytes, so it needs no idle machine.
func (b *bench) agent() error {
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.ServeFile(w, r, filepath.Join(b.root, "bench", "order.html"))
		}
	}))
	defer app.Close()
	log := io.Discard
	if b.verbose {
		log = os.Stderr
	}
	ours, full, theirs := &conversation{bench: b, log: log}, &conversation{bench: b, log: log}, &conversation{bench: b, log: log}
	if err := errors.Join(ours.withVerifyflow(app.URL, "--brief"), full.withVerifyflow(app.URL, "--brief=false"), theirs.withPlaywright(app.URL)); err != nil {
		return err
	}
	for _, row := range []struct {
		what               string
		ours, full, theirs int
	}{
		{"calls", ours.calls, full.calls, theirs.calls}, {"bytes of replies", ours.received, full.received, theirs.received},
		{"bytes both ways", ours.sent + ours.received, full.sent + full.received, theirs.sent + theirs.received},
	} {
		fmt.Printf("| An agent's task, %s | Verifyflow, brief | %d | |\n", row.what, row.ours)
		beside := func(name string, n int) {
			fmt.Printf("| An agent's task, %s | %s | %d | %.2f× |\n", row.what, name, n, float64(n)/float64(row.ours))
		}
		beside("Verifyflow, with every field", row.full)
		beside("Playwright MCP", row.theirs)
	}
	return nil
}

func (c *conversation) withVerifyflow(url, brief string) error {
	if c.session, c.err = c.connect(c.command(c.work, c.verifyflow(), "mcp", brief, "--url", url, "--step-timeout", "30s")); c.err != nil {
		return c.err
	}
	defer c.session.Close()
	defer os.Remove(filepath.Join(c.work, "order.feature"))
	c.call("open_url", `{"url":"/"}`)
	id := c.read(`"session_id":"([^"]+)"`)
	act := func(steps ...string) {
		for i, phrase := range steps { // as the tool's schema has them
			steps[i] = fmt.Sprintf(`{"step":%q}`, phrase)
		}
		c.call("act", `{"session_id":%q,"steps":[%s]}`, id, strings.Join(steps, ","))
		c.read(`^{"status":"passed"`)
	}
	fill := func(field, value string) string { return fmt.Sprintf("I fill %q with %q", field, value) }
	act(fill(c.read("Email"), "ann@example.test"), fill(c.read("Password"), "open-sesame"), `I click "Sign in"`)
	var steps []string
	for _, field := range address {
		steps = append(steps, fill(c.read(field[0]), field[1]))
	}
	act(append(steps, fmt.Sprintf("I check %q", c.read("I accept the terms")), fmt.Sprintf("I click %q", c.read("Place order")))...)
	c.read(mistake)
	act(fill("Postcode", "12345"), `I click "Place order"`, `I see "Order placed"`)
	c.call("save_flow", `{"session_id":%q,"path":"order.feature"}`, id)
	c.read(`^{"status":"passed"`)
	return c.err
}

var generatedCode = regexp.MustCompile("(?s)```js\n(.*?)\n```")

func (c *conversation) withPlaywright(url string) error {
	if c.session, c.err = c.connect(c.playwrightMCP()); c.err != nil {
		return c.err
	}
	defer c.session.Close()
	var code []string
	do := func(tool, format string, values ...any) {
		c.call(tool, format, values...)
		if match := generatedCode.FindStringSubmatch(c.last); match != nil {
			code = append(code, match[1])
		}
	}
	// An action's reply may only name a file that has the snapshot. Reading that is a call too.
	look := func(wanted string) {
		if !strings.Contains(c.last, wanted) {
			c.call("browser_snapshot", `{}`)
		}
		c.read(wanted)
	}
	ref := func(role, name string) string { return c.read(role + ` "` + name + `".*\[ref=(\w+)\]`) }
	field := func(role, name, value string) string {
		return fmt.Sprintf(`{"name":%q,"type":%q,"target":%q,"value":%q}`, name, role, ref(role, name), value)
	}
	submit := func(button string, fields ...string) {
		button = ref("button", button)
		do("browser_fill_form", `{"fields":[%s]}`, strings.Join(fields, ","))
		do("browser_click", `{"target":%q}`, button)
	}
	do("browser_navigate", `{"url":%q}`, url)
	look("Password")
	submit("Sign in", field("textbox", "Email", "ann@example.test"), field("textbox", "Password", "open-sesame"))
	look("Postcode")
	var fields []string
	for _, f := range address {
		fields = append(fields, field("textbox", f[0], f[1]))
	}
	submit("Place order", append(fields, field("checkbox", "I accept the terms", "true"))...)
	look(mistake)
	do("browser_type", `{"target":%q,"text":"12345","submit":true}`, ref("textbox", "Postcode"))
	do("browser_verify_text_visible", `{"text":"Order placed"}`)
	if c.err != nil {
		return c.err
	}
	return c.saveSpec(strings.Join(code, "\n"))
}

// saveSpec writes and runs a test with an agent's own tools, since Playwright MCP has none for that.
func (c *conversation) saveSpec(code string) error {
	const name = "order.spec.js"
	spec := "const { test, expect } = require('@playwright/test');\ntest('order', async ({ page }) => {\n" + code + "\n});\n"
	if err := os.WriteFile(filepath.Join(c.peers(), name), []byte(spec), 0o644); err != nil {
		return err
	}
	defer os.Remove(filepath.Join(c.peers(), name))
	c.count("write", name+spec, "")
	output, err := c.command(c.peers(), "node", "node_modules/@playwright/test/cli.js", "test", name, "--reporter=dot").CombinedOutput()
	if c.count("shell", "npx playwright test "+name, string(output)); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}
