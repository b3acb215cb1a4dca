package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// apiDelay is how long the notes app takes to answer.
const apiDelay = 30 * time.Millisecond

func serveNotes(page []byte) *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	mux.HandleFunc("/api/", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(apiDelay)
		_, _ = io.WriteString(w, "{}")
	})
	return httptest.NewServer(mux)
}

// scenario is the workload's 14 steps.
func scenario(email string) []string {
	steps := []string{
		`I open "/"`, `I fill "Email" with "` + email + `"`, `I fill "Password" with "open-sesame"`,
		`I click the "Sign in" button`, `I see "Welcome, ` + email + `"`,
	}
	for n := 1; n <= 3; n++ {
		steps = append(steps, fmt.Sprintf(`I fill "New note" with "note %d"`, n), `I click the "Add" button`, fmt.Sprintf(`I see "%d saved"`, n))
	}
	return steps
}

// feature writes the workload with that many scenarios, and gives its path.
func (b *bench) feature(scenarios int) (string, error) {
	var text strings.Builder
	text.WriteString("Feature: Notes\nScenario Outline: <email> signs in and saves three notes\n* " + strings.Join(scenario("<email>"), "\n* ") + "\nExamples:\n| email |\n")
	for n := 1; n <= scenarios; n++ {
		fmt.Fprintf(&text, "| u%d@example.test |\n", n)
	}
	path := filepath.Join(b.work, fmt.Sprintf("notes%d.feature", scenarios))
	return path, os.WriteFile(path, []byte(text.String()), 0o644)
}
