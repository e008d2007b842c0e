package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/leadline-bot/leadline/cmd/leadline/internal/setup"
)

func setupGitLabCommand() *cobra.Command {
	gitLab := setup.GitLab{Getenv: os.Getenv}
	cmd := &cobra.Command{
		Use:   "gitlab PROJECT... --public-url URL",
		Short: "Give GitLab projects the webhook, and the strongest gate that their plan has",
		Long: "Give GitLab projects the webhook, and the strongest gate that their plan has.\n\n" +
			"It also makes the application with which readers of private reports sign in.\n" +
			"It shows what it will change, and asks. A second run changes only what is amiss.\n" +
			"The bot's token is in LEADLINE_GITLAB_TOKEN or in the file. The changes need a Maintainer:\n" +
			"if the bot is none, put the token of one in GITLAB_TOKEN, which is never saved.",
		Example: "  leadline setup gitlab acme/fleet --public-url https://leadline.example.com",
		Args:    cobra.MinimumNArgs(1),
	}
	console := consentFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, projects []string) error {
		gitLab.Projects = projects
		return gitLab.Run(cmd.Context(), console())
	}
	flags := cmd.Flags()
	flags.StringVar(&gitLab.PublicURL, "public-url", "",
		"the `URL` at which GitLab, its runners and browsers will reach the server")
	flags.StringVar(&gitLab.URL, "gitlab-url", "", "the `URL` of a self-managed GitLab, in place of gitlab.com")
	flags.StringVar((*string)(&gitLab.Gate), "gate", "",
		"the `GATE` in place of the strongest: status-check, approval-rule or job")
	flags.StringVar(&gitLab.Branch, "branch", "",
		"the `BRANCH` whose CI file gets the job, in place of the default one")
	flags.StringVar((*string)(&gitLab.File), "out", "leadline-gitlab.yaml",
		"the `FILE` to keep the server's settings in")
	return cmd
}
