package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/leadline-bot/leadline/cmd/leadline/internal/setup"
)

func setupGiteaCommand() *cobra.Command {
	gitea := setup.Gitea{Getenv: os.Getenv}
	cmd := &cobra.Command{
		Use:   "gitea REPOSITORY... --gitea-url URL --public-url URL",
		Short: "Give Gitea or Forgejo repositories the webhook, the branch rule and sign-in for reports",
		Long: "Give Gitea or Forgejo repositories the webhook, the branch rule and sign-in for reports.\n\n" +
			"It shows what it will change, and asks. A second run changes only what is amiss.\n" +
			"The bot's token is in LEADLINE_GITEA_TOKEN or in the file. The changes are made with the token in\n" +
			"GITEA_TOKEN, if there is one, which is never saved. They need an administrator of the repository\n" +
			"and the scope write:repository, and the OAuth application needs write:user.",
		Example: "  leadline setup gitea acme/fleet --gitea-url https://git.example.com " +
			"--public-url https://leadline.example.com",
		Args: cobra.MinimumNArgs(1),
	}
	console := consentFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, repositories []string) error {
		gitea.Repositories = repositories
		return gitea.Run(cmd.Context(), console())
	}
	flags := cmd.Flags()
	flags.StringVar(&gitea.URL, "gitea-url", "", "the `URL` of Gitea or Forgejo")
	flags.StringVar(&gitea.PublicURL, "public-url", "", "the `URL` at which Gitea and browsers will reach the server")
	flags.StringVar(&gitea.Branch, "branch", "", "the `BRANCH` that needs the status, in place of the default one")
	flags.StringVar((*string)(&gitea.File), "out", "leadline-gitea.yaml", "the `FILE` to keep the server's settings in")
	return cmd
}
