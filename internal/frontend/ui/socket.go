package ui

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// largestCommand bounds what the page sends, such as pasted text.
const largestCommand = 1 << 20

// signal wakes all who wait for a change. The zero value is ready.
type signal struct {
	mu   sync.Mutex
	wake chan struct{}
}

// next gives a channel that is closed at the next change.
func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wake == nil {
		s.wake = make(chan struct{})
	}
	return s.wake
}

func (s *signal) fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wake != nil {
		close(s.wake)
		s.wake = nil
	}
}

// message is what the page is sent. One field is set.
type message struct {
	Suite   *suiteView   `json:"suite,omitempty"`
	Studio  *studioView  `json:"studio,omitempty"`
	Typed   *typed       `json:"typed,omitempty"`
	Hints   *hints       `json:"hints,omitempty"`
	Pointed *pointedView `json:"pointed,omitempty"`
}

func (s *studio) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // it has answered
	}
	defer conn.CloseNow() //nolint:errcheck // either end may have closed it
	conn.SetReadLimit(largestCommand)
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	go s.sendViews(ctx, conn)
	go s.sendFrames(ctx, conn)
	for {
		c := command{reply: func(m message) { _ = wsjson.Write(ctx, conn, m) }} // the next read fails too
		if wsjson.Read(ctx, conn, &c) != nil {
			return
		}
		s.obey(c)
	}
}

// sendViews sends what has changed, and once what the prompt held. A slow page misses the states in between.
func (s *studio) sendViews(ctx context.Context, conn *websocket.Conn) {
	var sent [2][]byte
	var greet sync.Once
	for ctx.Err() == nil {
		changed := s.changed.next()
		suite, studio := s.views()
		for i, m := range []message{{Suite: &suite}, {Studio: &studio}} {
			text, _ := json.Marshal(m) // it is plain data
			if !bytes.Equal(text, sent[i]) && conn.Write(ctx, websocket.MessageText, text) != nil {
				return
			}
			sent[i] = text
		}
		greet.Do(func() {
			var held typed
			s.read(func() { held = s.typed })
			_ = wsjson.Write(ctx, conn, message{Typed: &held}) // the next write fails too
		})
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (s *studio) sendFrames(ctx context.Context, conn *websocket.Conn) {
	for ctx.Err() == nil {
		changed := s.stage.changed.next()
		if frame := s.stage.frame(); frame != nil && conn.Write(ctx, websocket.MessageBinary, frame) != nil {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
