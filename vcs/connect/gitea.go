package connect

import (
	"net/http"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs/internal/gitea"
)

type (
	// GiteaManager plans the webhooks and branch rules of repositories, and the OAuth application.
	GiteaManager = gitea.Manager
	// GiteaWish is how to set a repository up.
	GiteaWish = gitea.Wish
)

// ErrNotGiteaAdministrator is a token that may not change a repository's settings.
var ErrNotGiteaAdministrator = gitea.ErrNotAdministrator

// ManageGitea does not call Gitea. Without an administrator's token it uses the bot's. The client may be nil.
func ManageGitea(settings config.Server, adminToken string, client *http.Client) (*GiteaManager, error) {
	return gitea.NewManager(settings, adminToken, client)
}
