package mcpserver

import "strings"

// forAgents rewords the remedies that speak to an operator, who has flags and
// variables. An agent has a tool's options, and for the rest a person to ask.
var forAgents = strings.NewReplacer(
	"raise settle above that", "give options.settle_ms above that",
	"header, or set revision", "header, or give options.revision as tree if the app runs the project's present files",
	"; set the environment variable ", "; a person must restart the server with the environment variable ",
	"; give the environment variable ", "; a person must give the environment variable ",
	"; set --smtp ", "; a person must set --smtp ",
	"; set --basic-auth ", "; a person must set --basic-auth ",
	", or set --url ", ", or have a person set --url ",
	", or set fixture-dir", ", or have a person set fixture-dir",
	", raise start-timeout", ", a person must raise start-timeout",
	"; open the app by a name, such as localhost", "; for a handler, give this step in the steps of open_url; for any other app, a person must set --url to a name, such as localhost",
	"; to allow it, add ", "; to allow it, a person must add ",
	", set --insecure-tls ", ", a person must set --insecure-tls ",
	"; check the user and password in --basic-auth", "; a person must check the user and password in --basic-auth",
	", or give --revision", ", or give options.revision as tree if the app runs the project's present files",
	"if that is right, run verifyflow approve", "if that is right, a person must run verifyflow approve",
	", then run verifyflow approve, or run again with --update or VERIFYFLOW_UPDATE=1", ", then have a person run verifyflow approve",
	"; set baseline-dir", "; a person must set baseline-dir",
)

// advised gives a reply with its remedies reworded. Stored files are given as they are.
func (c *call) advised(text string) string {
	if c.request.Tool == "get_artifact" {
		return text
	}
	return forAgents.Replace(text)
}
