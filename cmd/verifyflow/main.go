// Verifyflow gives evidence, from a real browser, that a web app works.
//
// Run "verifyflow help" for its commands. It exits with 0 when all that ran
// passed, 1 when something did not pass, and 2 when nothing ran.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/diag"
	"github.com/verifyflow/verifyflow/internal/report"
)

// The exit statuses beside 0.
const (
	exitNotPassed  exitStatus = 1
	exitNothingRan exitStatus = 2
)

// exitStatus ends a command that has already said why.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// commands are added by the files that define them.
var commands []func() *cobra.Command

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	defer browser.Shutdown()

	root := &cobra.Command{
		Use:               "verifyflow",
		Short:             "Evidence, from a real browser, that a web app works",
		SilenceUsage:      true,
		SilenceErrors:     true,
		Version:           version(),
		PersistentPreRunE: func(command *cobra.Command, _ []string) error { return loadEnvFile(command) },
	}
	root.SetVersionTemplate("verifyflow {{.Version}}\n")
	root.PersistentFlags().String(envFileFlag, "", "Loads settings and secrets from a file of NAME=value lines. Flags and the real environment win.")
	for _, command := range commands {
		root.AddCommand(command())
	}
	addCompletions(root)
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, report.Clean(diag.Explain(err)))
		return int(exitNothingRan)
	}
	return 0
}
