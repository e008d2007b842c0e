// Package connect turns the operator's settings into forge clients, and registers
// a new GitHub App.
//
// The package serves leadline's own programs, and its names may change in any release.
package connect

import (
	"fmt"
	"net/http"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/gitea"
	"github.com/leadline-bot/leadline/vcs/internal/github"
	"github.com/leadline-bot/leadline/vcs/internal/gitlab"
)

// Forges returns, by name, the forges whose credentials are set. It calls none of them.
// Requests go through client, and each is reported to observe. Both may be nil.
func Forges(settings config.Server, client *http.Client, observe func(vcs.Call)) (_ map[string]vcs.Forge, err error) {
	forges := map[string]vcs.Forge{}
	if settings.GitHub.Enabled() {
		if forges[vcs.GitHub], err = github.New(settings.GitHub, client, observe); err != nil {
			return nil, fmt.Errorf("%s: %w", vcs.GitHub, err)
		}
	}
	if settings.GitLab.Enabled() {
		if forges[vcs.GitLab], err = gitlab.New(settings.GitLab, client, observe); err != nil {
			return nil, fmt.Errorf("%s: %w", vcs.GitLab, err)
		}
	}
	if settings.Gitea.Enabled() {
		if forges[vcs.Gitea], err = gitea.New(settings.Gitea, client, observe); err != nil {
			return nil, fmt.Errorf("%s: %w", vcs.Gitea, err)
		}
	}
	return forges, nil
}
