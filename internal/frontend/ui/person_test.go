package ui

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
)

// serve starts the page for a folder of files, and gives its address with that folder.
func serve(t *testing.T, c config.Config, files map[string]string) (address, dir string) {
	dir = flowtest.Files(t, files)
	c.Features, c.FixtureDir = []string{dir}, filepath.Join(dir, "uploads")
	e := flowtest.Engine(t, c, engine.Options{})
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan string, 1), make(chan error, 1)
	go func() { ended <- Serve(ctx, e, Options{Ready: func(address string) { ready <- address }}) }()
	t.Cleanup(func() {
		cancel()
		assert.NoError(t, <-ended)
	})
	return <-ready, dir
}

// person uses the studio as the page's scripts do, with a mouse and a keyboard.
type person struct {
	*testing.T
	address, dir string
	conn         *websocket.Conn

	mu     sync.Mutex
	seen   message
	frames int
	heard  signal
}

func newPerson(t *testing.T, c config.Config, files map[string]string) *person {
	address, dir := serve(t, c, files)
	return visit(t, address, dir)
}

func visit(t *testing.T, address, dir string) *person {
	conn, _, err := websocket.Dial(t.Context(), address+"socket", nil)
	require.NoError(t, err)
	conn.SetReadLimit(-1)
	p := &person{T: t, address: address, dir: dir, conn: conn}
	go func() {
		for {
			kind, data, err := conn.Read(t.Context())
			if err != nil {
				return
			}
			var m message
			p.mu.Lock()
			switch {
			case kind == websocket.MessageBinary:
				p.frames++
			case json.Unmarshal(data, &m) != nil:
			case m.Suite != nil:
				p.seen.Suite = m.Suite
			case m.Studio != nil:
				p.seen.Studio = m.Studio
			case m.Hints != nil:
				p.seen.Hints = m.Hints
			case m.Typed != nil:
				p.seen.Typed = m.Typed
			default:
				p.seen.Pointed = m.Pointed
			}
			p.mu.Unlock()
			p.heard.fire()
		}
	}()
	p.await("the first view", func(message) bool { return true })
	return p
}

func (p *person) send(c command) { require.NoError(p, wsjson.Write(p.Context(), p.conn, c)) }

const patience = 90 * time.Second

func (p *person) await(what string, holds func(message) bool) message {
	p.Helper()
	for limit := time.After(patience); ; {
		heard := p.heard.next()
		p.mu.Lock()
		seen := p.seen
		done := seen.Studio != nil && seen.Suite != nil && holds(seen)
		p.mu.Unlock()
		if done {
			return seen
		}
		select {
		case <-heard:
		case <-limit:
			shown, _ := json.Marshal(seen)
			p.Fatalf("waited in vain for %s: %s", what, shown)
		}
	}
}

// hints types at the prompt. The answer comes once all earlier commands are done.
func (p *person) hints(text string) *hints {
	p.Helper()
	p.mu.Lock()
	p.seen.Hints = nil
	p.mu.Unlock()
	p.send(command{Do: "prompt", Text: text})
	return p.await("hints", func(m message) bool { return m.Hints != nil }).Hints
}

// view is what a page that is opened now would show, once all earlier commands are done.
func (p *person) view() message {
	p.Helper()
	p.hints("I zzz")
	again := visit(p.T, p.address, p.dir)
	defer again.conn.CloseNow() //nolint:errcheck // it has been read
	seen := again.await("the view", func(message) bool { return true })
	p.await("the end of the work", func(m message) bool { return m.Studio.Activity == "" })
	return seen
}

func (p *person) do(c command) *studioView {
	p.Helper()
	p.send(c)
	return p.view().Studio
}

func (p *person) open(name string) {
	p.Helper()
	for _, file := range p.view().Suite.Files {
		for _, sc := range file.Scenarios {
			if sc.Name == name {
				p.send(command{Do: "open", Text: sc.ID})
				return
			}
		}
	}
	p.Fatalf("no scenario is named %q", name)
}

// find waits until a target is in one place and stays there, and gives its middle.
func (p *person) find(target string) driver.Point {
	p.Helper()
	var last []driver.Box
	for limit := time.Now().Add(patience / 2); ; time.Sleep(40 * time.Millisecond) {
		found := p.hints("I click " + target)
		marks := found.Marks
		if found.HasTarget && len(marks) == 1 && slices.Equal(marks, last) {
			return driver.Point{X: marks[0].X + marks[0].Width/2, Y: marks[0].Y + marks[0].Height/2}
		}
		require.True(p, time.Now().Before(limit), "%s is at %v", target, marks)
		last = marks
	}
}

func (p *person) click(at driver.Point, count int) {
	p.send(command{Do: "down", Point: at, Count: count})
	p.send(command{Do: "up", Point: at, Count: count})
}

// drag lets the page draw after each move, as a hand does.
func (p *person) drag(from, to driver.Point) {
	p.send(command{Do: "down", Point: from, Count: 1})
	for _, share := range []float64{0.1, 0.3, 0.6, 0.9, 0.95, 1, 1} {
		p.send(command{Do: "move", Point: driver.Point{X: from.X + share*(to.X-from.X), Y: from.Y + share*(to.Y-from.Y)}})
		p.find(`the element "html"`)
	}
	p.send(command{Do: "up", Point: to, Count: 1})
}

// play acts out a script that has a verb and its object on each line.
func (p *person) play(script string) {
	p.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		verb, object, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch verb {
		case "click":
			p.click(p.find(object), 1)
		case "double-click":
			at := p.find(object)
			p.click(at, 1)
			p.click(at, 2)
		case "right-click", "shift-click":
			c := command{Do: "down", Point: p.find(object), Count: 1, Right: verb == "right-click"}
			if !c.Right {
				c.Text = "Shift"
			}
			p.send(c)
			c.Do = "up"
			p.send(c)
		case "drag":
			source, destination, _ := strings.Cut(object, " onto ")
			p.drag(p.find(source), p.find(destination))
		case "wheel":
			p.send(command{Do: "wheel", Point: p.find(object), By: driver.Point{Y: 4000}})
		case "away":
			p.click(driver.Point{X: 1200, Y: 700}, 1)
		case "hover":
			p.send(command{Do: "move", Point: p.find(object)})
		case "type":
			for _, char := range object {
				p.send(command{Do: "key", Text: string(char)})
			}
		case "press":
			p.send(command{Do: "key", Text: object})
		case "go":
			p.do(command{Do: "go", Text: object})
		case "choose-and-confirm":
			p.await("the list", func(m message) bool { return m.Studio.Question != nil })
			p.send(command{Do: "choose", Text: object})
			p.await("the dialog", func(m message) bool { return m.Studio.Question != nil && m.Studio.Question.Kind == "confirm" })
			p.do(command{Do: "answer", On: true})
		case "choose", "answer":
			p.await("a question", func(m message) bool { return m.Studio.Question != nil })
			p.do(command{Do: verb, Text: object, Files: []string{object}, On: true})
		case "tabs":
			p.await("another tab", func(m message) bool { return m.Studio.Page != nil && m.Studio.Page.Tab == 2 && m.Studio.Activity == "" })
		case "accept":
			p.await("the proposal "+object, func(m message) bool { return slices.Contains(m.Studio.Proposals, object) })
			fallthrough
		case "step":
			v := p.do(command{Do: "try", Text: object, On: true})
			require.Nil(p, v.Tried, "after:\n%s", strings.Join(textsOf(v.Draft), "\n"))
		default:
			p.Fatalf("no verb %q", verb)
		}
	}
}

// record plays a script into a new scenario, has that replayed and saved, and gives the file's steps.
func (p *person) record(script string) string {
	p.Helper()
	require.Empty(p, p.do(command{Do: "new"}).Notice)
	p.play(script)
	v := p.do(command{Do: "save", Text: "Recorded", Path: filepath.Join(p.dir, "recorded.feature")})
	require.Equal(p, "saved", v.Saving.State, "%s\n%s", v.Saving.Message, strings.Join(textsOf(v.Draft), "\n"))
	steps, found := strings.CutPrefix(p.file("recorded.feature"), "Feature: Recorded\n\n  Scenario: Recorded\n")
	require.True(p, found)
	return unindented(steps)
}

func unindented(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "\n")
}

func (p *person) file(name string) string {
	data, err := os.ReadFile(filepath.Join(p.dir, name))
	require.NoError(p, err)
	return string(data)
}

func (p *person) write(name, text string) {
	require.NoError(p, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o644))
}

func textsOf(d *draftView) (texts []string) {
	for _, st := range d.Steps {
		texts = append(texts, st.Text)
	}
	return texts
}

func statusesOf(d *draftView) string {
	var statuses []string
	for _, st := range d.Steps {
		statuses = append(statuses, string(st.Status))
	}
	return strings.Join(statuses, ",")
}
