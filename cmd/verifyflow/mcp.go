package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/verifyflow/verifyflow/internal/mcpserver"
)

func init() {
	commands = append(commands, func() *cobra.Command {
		return addSettings(&cobra.Command{
			Use:   "mcp [flags]",
			Short: "Serve coding agents over MCP",
			Args:  cobra.NoArgs,
			RunE:  serveMCP,
		})
	})
}

func serveMCP(command *cobra.Command, _ []string) error {
	settings, err := settingsOf(command)
	if err != nil {
		return err
	}
	protocol := os.Stdout
	os.Stdout = os.Stderr // nothing that a library prints may reach the client
	server, err := mcpserver.New(settings, ".", os.Stderr)
	if err != nil {
		return err
	}
	defer server.Close("the server was stopped", mcpserver.ExitPatience)
	return mcpserver.NewFront(command.Context(), server).ServeStream(os.Stdin, protocol)
}
