package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/report"
	"github.com/verifyflow/verifyflow/internal/shell"
)

func init() {
	commands = append(commands, func() *cobra.Command {
		return addSettings(&cobra.Command{
			Use:     "check [flags] URL",
			Short:   "Run page checks on one URL",
			Long:    "Opens a page and runs the six basic page checks on it, or only those that --checks names.",
			Example: "  verifyflow check --viewport 360x800 http://localhost:8080/cart",
			Args:    cobra.ExactArgs(1),
			RunE:    checkPage,
		})
	})
}

func checkPage(command *cobra.Command, args []string) error {
	settings, err := settingsOf(command)
	if err != nil {
		return err
	}
	settings.Tags, settings.Shard = "", ""
	if settings.URL == "" && engine.IsWholeURL(args[0]) {
		settings.URL = args[0] // the app, for the network policy and in messages
	}
	e, err := engine.New(settings, engine.Options{})
	if err != nil {
		return err
	}
	defer e.Close()
	plan, err := e.Compile(e.CheckFlow(args[0], settings.Checks))
	if err != nil {
		return err
	}
	jobs := e.Select(plan).Jobs
	for i := range jobs {
		jobs[i].Suite, jobs[i].Rerun = "check", shell.Join(slices.Concat([]string{"verifyflow"}, os.Args[1:])...)
	}
	result, err := runJobs(command, e, engine.RunOptions{Kind: "check", Name: args[0]}, jobs)
	for _, flow := range result.Flows {
		printChecks(command, flow)
	}
	return exitFor(result, err)
}

func printChecks(command *cobra.Command, flow flows.FlowResult) {
	out := command.OutOrStdout()
	if page := flow.Page; page != nil {
		fmt.Fprintf(out, "\n%s: HTTP %d, %q, loaded in %d ms\n", report.Clean(page.URL), page.Status, page.Title, page.LoadMS)
	}
	for _, check := range flow.Checks {
		fmt.Fprintf(out, "  %-8s %s\n", check.Status, check.Name)
	}
	if flow.Score != nil {
		fmt.Fprintf(out, "  score %d\n", *flow.Score)
	}
}
