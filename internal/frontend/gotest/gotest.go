// Package gotest fits runs to go test: its names, deadline, log and cache.
package gotest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/evidence/datadir"
	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/sys/revision"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Resolve is config.Resolve for a test.
func Resolve(c config.Config) (config.Config, error) { return config.Resolve(Defaults(c), nil) }

// Defaults fits c to a test, whose working folder is its package's: the data
// folder is the module's unless one is set.
func Defaults(c config.Config) config.Config {
	if c.DataDir == "" {
		c.DataDir = filepath.Join(moduleRoot(), ".verifyflow")
	}
	return c
}

var moduleRoot = sync.OnceValue(revision.ModuleRoot)

// Package names the package under test as go test takes it in the module's root.
var Package = sync.OnceValue(revision.WorkingFolder)

func buildTags() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				return setting.Value
			}
		}
	}
	return ""
}

// OutDir is a new folder for a test below the out setting, or "" if that is not set.
func OutDir(c config.Config, test string) string {
	if c.Out == "" {
		return ""
	}
	return filepath.Join(c.Out, report.FolderName(Package(), test)+"-"+datadir.NewRunID(time.Now()))
}

// Context ends a little before go test would kill the process, so that there is
// time to name the step that was running and to write the report. That moment is the
// same for all of a package's tests, so one that starts after it starts no flow.
func Context(t *testing.T) context.Context {
	deadline, ok := t.Deadline()
	if !ok {
		return t.Context()
	}
	whole, _ := time.ParseDuration(flag.Lookup("test.timeout").Value.String()) // go test has parsed it
	margin := min(max(whole/3, 2*time.Second), 10*time.Second)
	ctx, cancel := context.WithDeadlineCause(t.Context(), deadline.Add(-margin), errors.New("go test's -timeout was about to run out"))
	t.Cleanup(cancel)
	return ctx
}

// Print logs text with no file and line of ours before it.
func Print(t *testing.T, text string) { fmt.Fprintln(t.Output(), text) }

// Report gives a flow's outcome to its subtest. Only its author can skip a flow. One
// that was left unstarted fails, or a tool that reruns failures would pass without it.
func Report(t *testing.T, job engine.Job, result flows.FlowResult, dir string) {
	if testing.Verbose() && result.Status != flows.Skipped {
		Print(t, report.Steps(result))
	}
	switch {
	case result.Status == flows.Skipped:
		Print(t, report.Clean(result.Message))
		if job.Flow.Skip {
			t.SkipNow()
		}
		t.Fail()
	case !verdict.Passed(result):
		Print(t, Failure(result, dir))
		t.Fail()
		// GitHub obeys a command only at the start of a line, which the test's log would indent.
		fmt.Print(report.CIAnnotations(result))
	case result.Ticket != nil && testing.Verbose():
		Print(t, report.Relative(report.Outcome(result, dir), moduleRoot()))
	}
	for _, warning := range report.BriefWarnings(result) {
		Print(t, "warning: "+warning)
	}
}

// Failure is [report.Failure] with paths from the module's root, where its rerun command runs too.
func Failure(result flows.FlowResult, dir string) string {
	return report.Relative(report.Failure(result, dir), moduleRoot())
}

// selections holds, for each test with a suite, why it has selected nothing so far; "" once it has.
var selections sync.Map

// SkipIfEmpty has t end as skipped if its filters select nothing. That is known
// only at its end, since a later call may still select something.
func SkipIfEmpty(t *testing.T) {
	const unused = "no flow was given to the suite; call Features, Tickets or Run"
	if _, known := selections.LoadOrStore(t, unused); known {
		return
	}
	t.Cleanup(func() {
		why, _ := selections.LoadAndDelete(t)
		switch {
		case why == "" || t.Failed() || t.Skipped():
		case why == unused:
			t.Error(unused)
		default:
			t.Skip(why)
		}
	})
}

// NoteSelection notes why a call selected nothing, or with "" that it selected something.
func NoteSelection(t *testing.T, whyEmpty string) {
	if why, _ := selections.Load(t); why != "" {
		selections.Store(t, whyEmpty)
	}
}

// GaveAllFlows says, at its end, whether a test has given its suites all the flows that it has. It may not have if it
// was skipped, or failed for a reason of its own. A subtest vouches for those beside it, which go test may have left out.
func GaveAllFlows(t *testing.T, flowFailed bool) bool {
	if !strings.Contains(t.Name(), "/") {
		return !t.Skipped() && (!t.Failed() || flowFailed)
	}
	return !t.Skipped() && !t.Failed() && !strings.Contains(flag.Lookup("test.run").Value.String()+flag.Lookup("test.skip").Value.String(), "/")
}

// DefeatCache keeps go test from caching a result that depends on what the cache cannot
// see: an app that is not compiled into the test, earlier runs, a timings file, or chance.
// Nor may it cache a test that is asked for reports, since a cached one writes none.
// It does so by opening a file in the module that has only just been written.
func DefeatCache(c config.Config) {
	cacheable := config.App(c).InProcess() && !c.LastFailed && c.Timings == "" && c.Repeat <= 1 && c.Out == ""
	if cacheable || !strings.HasSuffix(strings.TrimSuffix(os.Args[0], ".exe"), ".test") {
		return
	}
	if dir, err := datadir.Open(filepath.Join(moduleRoot(), ".verifyflow")); err == nil {
		stamp := filepath.Join(dir.Path(), "uncached")
		future := time.Now().Add(24 * time.Hour)
		// In a module that cannot be written to, -count=1 is the way.
		_ = errors.Join(os.WriteFile(stamp, nil, 0o644), os.Chtimes(stamp, future, future))
	}
}
