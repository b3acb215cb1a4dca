package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/engine/config"
)

// A supervisor and its child talk JSON over a socket in a private folder, so that
// nothing that the app prints can get in between. The first connection carries a
// greeting from the child, and at the end a farewell to it and its recollection. Each later one
// carries a Request and then events; closing it cancels the call.

// ChannelVariable tells a test binary at which socket to serve, and rootVariable which folder is the project.
const (
	ChannelVariable = "VERIFYFLOW_MCP_CHANNEL"
	rootVariable    = "VERIFYFLOW_MCP_ROOT"
)

// channelFormat is the version of these messages. The command and a project's copy of this module may differ.
const channelFormat = 1

type greeting struct {
	Format  int    `json:"format"`
	DataDir string `json:"data_dir"`
	// InProcess and CommandDir say that the child holds the app, which must start anew when its files change.
	InProcess  bool   `json:"in_process,omitempty"`
	CommandDir string `json:"command_dir,omitempty"`
}

type farewell struct {
	Reason     string `json:"reason"`
	PatienceMS int64  `json:"patience_ms"`
}

type event struct {
	Progress string    `json:"progress,omitempty"`
	Response *Response `json:"response,omitempty"` // ends the call
	Sessions []string  `json:"sessions,omitempty"` // those open after it
}

// ServeChild serves the supervisor that started this process, until that says farewell or dies.
func ServeChild(c config.Config) error {
	socket, root := os.Getenv(ChannelVariable), os.Getenv(rootVariable)
	if err := os.Unsetenv(ChannelVariable); err != nil { // or a test that the app starts would serve too
		return err
	}
	s, err := New(c, root, os.Stderr)
	if err != nil {
		return err
	}
	defer driver.Shutdown()
	bye := farewell{Reason: "the server was stopped", PatienceMS: ExitPatience.Milliseconds()}
	end := sync.OnceFunc(func() { s.Close(bye.Reason, time.Duration(bye.PatienceMS)*time.Millisecond) })
	defer end()
	if s.packageDir, err = resolve("."); err != nil {
		return err
	}
	hello := greeting{Format: channelFormat, DataDir: s.records.path, InProcess: config.App(c).InProcess()}
	if len(c.Command) > 0 {
		if hello.CommandDir, err = filepath.Abs(c.Dir); err != nil {
			return err
		}
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return fmt.Errorf("cannot reach the verifyflow command: %w", err)
	}
	defer listener.Close()
	control, err := listener.Accept()
	if err != nil {
		return err
	}
	defer control.Close()
	go s.answerAll(listener)
	if err := json.NewEncoder(control).Encode(hello); err != nil {
		return err
	}
	_ = json.NewDecoder(control).Decode(&bye) // a supervisor that has died says nothing
	_ = listener.Close()                      // no call is to come
	end()
	_ = control.SetWriteDeadline(time.Now().Add(time.Second)) // an older supervisor does not read it
	_ = json.NewEncoder(control).Encode(s.memory.recall())
	return nil
}

func (s *Server) answerAll(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go s.answer(conn)
	}
}

func (s *Server) answer(conn net.Conn) {
	defer conn.Close()
	var request Request
	if json.NewDecoder(conn).Decode(&request) != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, conn) // any end of it cancels
		cancel()
	}()
	var mu sync.Mutex
	send := func(e event) {
		mu.Lock()
		defer mu.Unlock()
		_ = json.NewEncoder(conn).Encode(e) // the supervisor may have hung up
	}
	last := event{Response: new(s.Call(ctx, request, func(message string) { send(event{Progress: message}) }))}
	s.sessions.each(func(open *session) { last.Sessions = append(last.Sessions, open.id) })
	send(last)
}
