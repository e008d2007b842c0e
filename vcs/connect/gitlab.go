package connect

import (
	"net/http"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs/internal/gitlab/manage"
)

type (
	// GitLabManager reads and changes the webhooks and gates of projects.
	GitLabManager = manage.Manager
	// GitLabWish is how to set a project up.
	GitLabWish = manage.Wish
)

// MaintainerVariable holds the token of a Maintainer on GitLab, for what the bot's role does not allow.
const MaintainerVariable = "GITLAB_TOKEN"

// ManageGitLab does not call GitLab. Without a Maintainer's token it uses the bot's. The client may be nil.
func ManageGitLab(settings config.Server, maintainerToken string, client *http.Client) (*GitLabManager, error) {
	return manage.New(settings, maintainerToken, client)
}
