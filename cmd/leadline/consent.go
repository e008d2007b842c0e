package main

import (
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/leadline-bot/leadline/cmd/leadline/internal/setup"
)

// consentFlag adds --yes to a command, and returns what gives its console once the flags are read.
func consentFlag(cmd *cobra.Command) func() setup.Console {
	yes := cmd.Flags().BoolP("yes", "y", false, "make the changes without asking")
	return func() setup.Console {
		console := setup.Console{Out: cmd.OutOrStdout(), Yes: *yes}
		if term.IsTerminal(int(os.Stdin.Fd())) {
			console.In = os.Stdin
		}
		return console
	}
}
