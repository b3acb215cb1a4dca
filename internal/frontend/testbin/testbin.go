// Package testbin builds and starts the test binary of a project's package, whose
// test calls server.ServeTest. That is how the command gets at the project's own
// app and steps. It also tells when the binary is out of date.
package testbin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/sys/proc"
)

// Package is a project's test package. Use it from one goroutine at a time.
type Package struct {
	Dir  string
	Root string // its module's folder

	modCache string
	workFile string
	listed   []listing // the packages that it was last known to depend on
	digests  digests
}

// listing is what go list says of a package.
type listing struct {
	Dir                                                  string
	Standard                                             bool
	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns []string
	Module                                               *struct{ Dir, GoMod string }
}

// Find locates a package as go test takes it, such as ./e2e. Its code need not compile.
// Build tags come from GOFLAGS.
func Find(ctx context.Context, name string) (*Package, error) {
	dir := name
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		output, err := goCommand(ctx, "", "list", "-e", "-f", "{{.Dir}}", "--", name)
		if dir = strings.TrimSpace(string(output)); err != nil || dir == "" || strings.Contains(dir, "\n") {
			return nil, errors.Join(fmt.Errorf("%s is not one Go package; name the folder of the test that calls server.ServeTest, such as ./e2e", name), err)
		}
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	output, err := goCommand(ctx, dir, "env", "-json", "GOMOD", "GOMODCACHE", "GOWORK")
	if err != nil {
		return nil, err
	}
	var env struct{ GOMOD, GOMODCACHE, GOWORK string }
	if err := json.Unmarshal(output, &env); err != nil || env.GOMOD == "" || env.GOMOD == os.DevNull {
		return nil, fmt.Errorf("%s is in no Go module; run go mod init, or give --url in place of a package", name)
	}
	return &Package{Dir: dir, Root: filepath.Dir(env.GOMOD), modCache: env.GOMODCACHE, workFile: env.GOWORK, listed: []listing{{Dir: dir}}}, nil
}

// goCommand gives what go printed, or an error that holds its complaints.
func goCommand(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	command := exec.Command("go", args...)
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	process, err := proc.Start(command)
	if err != nil {
		return nil, fmt.Errorf("cannot run go: %w", err)
	}
	defer context.AfterFunc(ctx, process.Stop)()
	if err := process.Wait(); err != nil {
		return nil, cmp.Or(context.Cause(ctx), errors.New(cmp.Or(strings.TrimSpace(stderr.String()+stdout.String()), err.Error())))
	}
	return stdout.Bytes(), nil
}

// Binary is a built test binary.
type Binary struct {
	Path string
	// Inputs is what Package.Inputs gives for as long as the binary is up to date.
	Inputs string

	dir, test string
}

// Build writes the test binary into a folder, which the caller owns. The error
// of a package that does not compile holds the compiler's lines. Beside an
// error, Inputs says which sources were tried.
func (p *Package) Build(ctx context.Context, folder string) (Binary, error) {
	binary := Binary{Path: filepath.Join(folder, "package.test.exe"), dir: p.Dir}
	below, err := filepath.Rel(p.Root, p.Dir)
	if err != nil {
		return binary, err
	}
	pattern := "./" + filepath.ToSlash(below)
	for range 4 {
		began, before := time.Now(), p.inputs()
		listed := make(chan []listing, 1)
		go func() { listed <- p.list(ctx, pattern) }()
		err = p.compile(ctx, binary.Path, pattern)
		if found := <-listed; len(found) > 0 {
			p.listed = found
		}
		after := p.inputs()
		if binary.Inputs = after.hash(); !after.changedSince(before, began) {
			break
		}
		err = errors.New("its files keep changing while it is built")
	}
	if err != nil {
		return binary, fmt.Errorf("%s does not build:\n%w", pattern, err)
	}
	entry, err := FindEntry(p.Dir)
	binary.test = entry.Test
	return binary, err
}

func (p *Package) compile(ctx context.Context, output string, args ...string) error {
	// Without vet and debug tables it links much sooner. Stack traces need neither.
	_, err := goCommand(ctx, p.Root, append([]string{"test", "-c", "-vet=off", "-ldflags=-s -w", "-o", output}, args...)...)
	return err
}

// list gives the package and its dependencies that can be edited, or none if go cannot tell.
func (p *Package) list(ctx context.Context, pattern string) []listing {
	const fields = "-json=Dir,Standard,EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns,Module"
	output, _ := goCommand(ctx, p.Root, "list", "-e", "-deps", "-test", fields, pattern) // the build reports the same fault
	var found []listing
	for decoder := json.NewDecoder(bytes.NewReader(output)); ; {
		var l listing
		if decoder.Decode(&l) != nil {
			return found
		}
		if !l.Standard && l.Dir != "" && !strings.HasPrefix(l.Dir, p.modCache+string(filepath.Separator)) {
			found = append(found, l)
		}
	}
}

// Start runs the binary's serving test in the package's folder, with no time limit.
// flags are settings by name, which beat variables; env adds NAME=value entries.
func (b Binary) Start(flags map[string]string, env []string, output io.Writer) (*proc.Process, error) {
	command := b.Command()
	command.Stdout, command.Stderr = output, output
	command.Env = append(command.Environ(), env...)
	for _, setting := range config.Settings() {
		value, given := flags[setting.Name]
		if !given {
			value = os.Getenv(setting.Variable())
		}
		if config.NamesPath(setting.Name, value) { // the user names it from the working folder, not the package's
			value = absolute(value, setting.Type() == "list")
		}
		if given || value != "" {
			command.Env = append(command.Env, setting.Variable()+"="+value)
		}
	}
	return proc.Start(command)
}

func absolute(value string, isList bool) string {
	paths := []string{value}
	if isList {
		paths = strings.Split(value, ",")
	}
	for i, path := range paths {
		if whole, err := filepath.Abs(strings.TrimSpace(path)); err == nil && path != "" {
			paths[i] = whole
		}
	}
	return strings.Join(paths, ",")
}

// CompileTest compiles the package of a test file with its tests, and keeps nothing. Its error has the compiler's lines.
func CompileTest(ctx context.Context, path string) error {
	const files = `{{range .TestGoFiles}}{{println .}}{{end}}{{range .XTestGoFiles}}{{println .}}{{end}}`
	output, err := goCommand(ctx, filepath.Dir(path), "list", "-export", "-test", "-f", files, ".")
	if err == nil && !strings.Contains("\n"+string(output), "\n"+filepath.Base(path)+"\n") {
		return errors.New("go leaves out a file of that name, or with those build tags")
	}
	return err
}
