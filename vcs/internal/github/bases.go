package github

import (
	"context"

	"github.com/leadline-bot/leadline/vcs"
)

// IsPrivate implements vcs.Forge.
func (c *Client) IsPrivate(ctx context.Context, repo vcs.Repo) (bool, error) {
	s := c.session(repo)
	settings, _, err := s.Repositories.Get(ctx, s.owner, s.name)
	return settings.GetPrivate() && settings.GetVisibility() != "internal", err
}

// ReadsCode implements vcs.Forge. Every role on GitHub reads the code.
func (c *Client) ReadsCode(ctx context.Context, repo vcs.Repo, user vcs.User) (bool, error) {
	role, err := c.Role(ctx, repo, user)
	return role >= vcs.RoleRead, err
}
