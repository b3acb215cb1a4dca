package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verifyflow/verifyflow/internal/frontend/scaffold"
	"github.com/verifyflow/verifyflow/internal/sys/proc"
	"github.com/verifyflow/verifyflow/internal/sys/revision"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a first suite that passes, and an .mcp.json entry",
		Long:  "Writes a test package, by default e2e, with a first feature and TestAgent, and adds a server to the module's .mcp.json. It overwrites nothing.",
		Args:  cobra.MaximumNArgs(1),
		RunE:  initProject,
	}
}

func initProject(command *cobra.Command, args []string) error {
	dir := append(args, "e2e")[0]
	module, err := scaffold.Find(dir)
	if err != nil {
		return err
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	out := command.OutOrStdout()
	changes, err := module.Write(dir)
	for _, change := range changes {
		fmt.Fprintf(out, "%-9s %s\n", change.Verb, relative(here, change.Path))
	}
	if err != nil {
		return err
	}
	pkg := filepath.ToSlash(relative(here, dir))
	if !filepath.IsAbs(pkg) && !strings.HasPrefix(pkg, "../") {
		pkg = "./" + pkg
	}
	fmt.Fprintln(out, "\nRun it:")
	if !module.Requires {
		fmt.Fprintf(out, "  go get -tool %s/cmd/verifyflow@%s\n", revision.Module, gettable(revision.Version()))
	}
	fmt.Fprintf(out, "  %s\n  %s\n", proc.CommandLine("go", "test", pkg), proc.CommandLine(append(module.Command(), "run", "--package", pkg)...))
	if changes[0].Verb == "wrote" {
		fmt.Fprintf(out, "\nThen put your app in place of the placeholder, at %s:%d.\n", changes[0].Path, scaffold.PlugLine())
	}
	return nil
}

// gettable is a version that go get can fetch.
func gettable(version string) string {
	if !strings.HasPrefix(version, "v") || strings.HasSuffix(version, "+dirty") {
		return "latest"
	}
	return version
}
