package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/verifyflow/verifyflow/internal/frontend/testbin"
	"github.com/verifyflow/verifyflow/internal/sys/proc"
	"github.com/verifyflow/verifyflow/internal/sys/redact"
)

// startLimit is how long a test may take to get to ServeTest.
const startLimit = 2 * time.Minute

// child is a test binary that serves.
type child struct {
	greeting
	process *proc.Process
	socket  string
	control net.Conn
	output  *outputTail
	heir    *memory // gets what the child remembered

	// What it runs: the hashes of the binary's inputs, and of the files that its app may have loaded.
	inputs, assets, commandSources string

	calls sync.WaitGroup
	// The supervisor's lock guards these.
	busy     int
	sessions []string
	data     string // the hash of the data files when its last call ended
	// edited says that those have changed between calls, and outdated that a call needs it restarted for that.
	edited, outdated bool
}

func (s *Supervisor) startChild(binary testbin.Binary, socket string) (*child, error) {
	c := &child{socket: socket, heir: &s.memory, inputs: binary.Inputs, output: &outputTail{log: s.redactor.Writer(s.log), redactor: s.redactor}}
	var err error
	if c.process, err = binary.Start(s.flags, []string{ChannelVariable + "=" + socket, rootVariable + "=" + s.pkg.Root}, c.output); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(s.life, startLimit, fmt.Errorf("it did not get to server.ServeTest within %s", startLimit))
	defer cancel()
	if err = c.connect(ctx); err == nil && c.Format != channelFormat {
		err = errors.New("its version of Verifyflow does not fit this command's; run the project's own with: go run github.com/verifyflow/verifyflow/cmd/verifyflow")
	}
	if err != nil {
		c.kill()
		return nil, fmt.Errorf("the project's test cannot serve: %w\n%s", err, c.output)
	}
	return c, nil
}

func (c *child) connect(ctx context.Context) (err error) {
	for {
		if c.control, err = net.Dial("unix", c.socket); err == nil {
			return json.NewDecoder(c.control).Decode(&c.greeting)
		}
		select {
		case <-time.After(3 * time.Millisecond):
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.process.Done():
			return errors.New("it ended before server.ServeTest served; if a build tag hides the test, set it in GOFLAGS")
		}
	}
}

func (c *child) alive() bool {
	select {
	case <-c.process.Done():
		return false
	default:
		return true
	}
}

// call gives the last event of a call. Its error says that the child did not answer.
func (c *child) call(ctx context.Context, request Request, progress func(string)) (event, error) {
	conn, err := net.Dial("unix", c.socket)
	if err != nil {
		return event{}, err
	}
	defer conn.Close()
	if err := json.NewEncoder(conn).Encode(request); err != nil {
		return event{}, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })() // reading notices
	for decoder := json.NewDecoder(conn); ; {
		var e event
		if err := decoder.Decode(&e); err != nil || e.Response != nil {
			return e, err
		}
		progress(e.Progress)
	}
}

// stop has the child end its sessions and leave. It is killed if it has not soon after its patience, or once hurry is closed.
func (c *child) stop(reason string, patience time.Duration, hurry <-chan struct{}) {
	_ = json.NewEncoder(c.control).Encode(farewell{reason, patience.Milliseconds()}) // it may be dead
	var reading sync.WaitGroup
	reading.Go(func() {
		var left recollection
		if json.NewDecoder(c.control).Decode(&left) == nil {
			c.heir.add(left)
		}
	})
	select {
	case <-c.process.Done():
	case <-hurry:
	case <-time.After(patience + 500*time.Millisecond):
	}
	c.process.Stop()
	_ = c.control.SetReadDeadline(time.Now().Add(time.Second)) // all that it said is waiting by now
	reading.Wait()
	c.kill()
}

func (c *child) kill() {
	c.process.Stop()
	c.output.log.Flush()
	if c.control != nil {
		_ = c.control.Close() // nothing is left to say
	}
}

// outputTail passes on what a child prints, and keeps enough of it to explain a crash.
type outputTail struct {
	log      *redact.Writer
	redactor *redact.Redactor

	mu   sync.Mutex
	text []byte
}

const keptOutput = 256 << 10

func (o *outputTail) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text[max(len(o.text)-keptOutput, 0):], p...)
	return o.log.Write(p)
}

// String gives the start of the last panic, else the end of the output.
func (o *outputTail) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	const shown = 3000
	text := "\n" + o.redactor.String(string(o.text))
	if start := max(strings.LastIndex(text, "\npanic: "), strings.LastIndex(text, "\nfatal error: ")); start >= 0 {
		return clip(text[start+1:], shown)
	}
	return strings.TrimSpace(strings.ToValidUTF8(text[max(len(text)-shown, 0):], ""))
}
