// Package scaffold writes a project's first suite. It overwrites nothing.
package scaffold

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/internal/sys/revision"
)

var (
	//go:embed files/e2e_test.go.txt
	suite []byte
	//go:embed files/first.feature
	feature []byte
)

// Project is a Go module, as far as a new suite cares.
type Project struct {
	Root     string // the folder with go.mod
	Requires bool   // it requires Verifyflow
	HasTool  bool   // "go tool verifyflow" works in it
}

// Find gives the module that dir lies in, or will lie in.
func Find(dir string) (Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Project{}, err
	}
	for ; ; dir = filepath.Dir(dir) {
		if mod, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			mentions := func(prefix, suffix string) bool {
				return regexp.MustCompile(`(?m)^\s*(` + prefix + `\s+)?"?` + regexp.QuoteMeta(revision.Module) + suffix).Match(mod)
			}
			return Project{dir, mentions("require", `"?\s+v`), mentions("tool", `/cmd/verifyflow\b`)}, nil
		}
		if dir == filepath.Dir(dir) {
			return Project{}, errors.New("there is no go.mod here or above; run this in your app's module, or make one with: go mod init example.test/e2e")
		}
	}
}

// Command is how Verifyflow is started in the project.
func (p Project) Command() []string {
	if p.HasTool {
		return []string{"go", "tool", "verifyflow"}
	}
	return []string{"verifyflow"}
}

// Change is what became of one file.
type Change struct {
	Verb string // "wrote", "kept" or "extended"
	Path string
}

// SuiteFile is the name of the file that holds the Config.
const SuiteFile = "e2e_test.go"

// PlugLine is the line of a new SuiteFile that names the app.
func PlugLine() int {
	before, _, _ := bytes.Cut(suite, []byte("Handler: http.HandlerFunc(placeholder)"))
	return bytes.Count(before, []byte("\n")) + 1
}

// Write makes the package in dir and the project's MCP entry. It checks all before it writes any.
func (p Project) Write(dir string) ([]Change, error) {
	whole, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	below, err := filepath.Rel(p.Root, whole)
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(dir) // writing says what is wrong with it
	begun := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == SuiteFile })
	if !begun && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), ".go") }) {
		return nil, fmt.Errorf("%s already holds a Go package, which the new one would collide with; name a new folder, such as: verifyflow init browsertest", dir)
	}
	addEntry, err := planEntry(filepath.Join(p.Root, ".mcp.json"), append(p.Command(), "mcp", "--brief", "./"+filepath.ToSlash(below)))
	if err != nil {
		return nil, err
	}
	writes := []func() (Change, error){func() (Change, error) { return create(filepath.Join(dir, SuiteFile), suite) }}
	if !begun { // the feature is about the placeholder app, which another's suite lacks
		writes = append(writes, func() (Change, error) { return create(filepath.Join(dir, "features", "first.feature"), feature) })
	}
	var changes []Change
	for _, write := range append(writes, addEntry) {
		change, err := write()
		if err != nil {
			return changes, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func create(path string, text []byte) (Change, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return Change{}, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return Change{"kept", path}, nil
	} else if err != nil {
		return Change{}, err
	}
	_, err = file.Write(text)
	return Change{"wrote", path}, cmp.Or(err, file.Close())
}
