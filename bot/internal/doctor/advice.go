package doctor

import "github.com/leadline-bot/leadline/vcs"

// advice says, in one forge's words, how to mend each thing.
type advice struct {
	credentials, access, rights string
	// webhook takes the address and the name of the secret's variable.
	webhook string
	gate    string
}

const gitHubGate = "Under Settings > Rules > Rulesets, target the branch, " +
	"tick \"Require status checks to pass\" and add leadline."

var appAdvice = advice{
	credentials: "Check LEADLINE_GITHUB_APP_ID, that the private key is this App's, and this machine's clock.",
	access:      "Install the App on the repository.",
	rights:      "Grant it under the App's Permissions & events, then accept the change on the installation.",
	webhook: "In the App's settings, set the webhook to %s with the secret in %s, and subscribe to " +
		"Issue comment, Merge group, Pull request, Pull request review, Pull request review comment and Push.",
	gate: gitHubGate,
}

var tokenAdvice = map[string]advice{
	vcs.GitHub: {
		credentials: "Make a new token and set LEADLINE_GITHUB_TOKEN.",
		access:      "Give the token access to the repository.",
		rights: "Give the token's account write access, " +
			"and the token write permission for Commit statuses, Contents and Pull requests.",
		webhook: "Under Settings > Webhooks, add %s with the secret in %s, for " +
			"Issue comments, Merge groups, Pull requests, Pull request reviews, " +
			"Pull request review comments and Pushes.",
		gate: gitHubGate,
	},
	vcs.GitLab: {
		credentials: "Make a new token with the api scope and set LEADLINE_GITLAB_TOKEN.",
		access:      "Make the token's account a Developer of the project.",
		rights:      "Use a token with the api scope whose account is a Developer of the project.",
		webhook: "Run `leadline setup gitlab`. Or under Settings > Webhooks, add %s with the secret token in %s, " +
			"for Comments, Merge request events, Pipeline events and Push events.",
	},
	vcs.Gitea: {
		credentials: "Make a new token with write:repository, write:issue and read:user, " +
			"and set LEADLINE_GITEA_TOKEN.",
		access: "Add the token's account as a collaborator.",
		rights: "Under Settings > Collaborators, make the token's account an administrator, " +
			"and give the token write:repository.",
		webhook: "Under Settings > Webhooks, add a Gitea webhook for %s with the secret in %s, for " +
			"Push and all pull request events.",
		gate: "Under Settings > Branches, add a rule for the branch, " +
			"tick \"Enable Status Check\" and enter leadline.",
	},
}
