package github

import (
	"context"
	"errors"
	"fmt"

	gh "github.com/google/go-github/v62/github"
	"golang.org/x/oauth2"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// OAuth implements vcs.Forge. It asks for no scope: an App has none, and an OAuth app needs only the reader's name.
func (c *Client) OAuth() oauth2.Config {
	return oauth2.Config{
		ClientID: c.settings.ClientID, ClientSecret: c.settings.ClientSecret,
		Endpoint: oauth2.Endpoint{
			AuthURL: c.site.Web + "/login/oauth/authorize", TokenURL: c.site.Web + "/login/oauth/access_token",
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

// ShowsCode implements vcs.Forge. Whoever sees a repository on GitHub can read its code.
func (c *Client) ShowsCode(ctx context.Context, repo vcs.Repo, token string) (bool, error) {
	if repo.ID == 0 {
		named, err := get[*gh.Repository](ctx, c.session(repo).Client, "repos/"+repo.Path)
		if err != nil {
			return false, err
		}
		repo.ID = named.GetID()
	}
	switch {
	case token == "" && c.site.hosted:
		// GitHub answers only 60 requests an hour without a token, so the bot asks. That would not do on an Enterprise
		// Server, whose private mode hides even what it calls public.
		now, err := c.lookUpAsBot(ctx, repo)
		return now.GetVisibility() == "public", err
	case token != "" && c.app == nil:
		return c.holderHasRole(ctx, repo, token)
	}
	seen, err := rest.GetAs[*gh.Repository](ctx, c.http, token, c.site.api.String()+lastingPath(repo))
	return seen.GetID() != 0, err
}

// holderHasRole has the bot ask for a reader's rights. For the reader's own token to see a private repository, an
// OAuth app would need the scope that writes to all of theirs.
func (c *Client) holderHasRole(ctx context.Context, repo vcs.Repo, token string) (bool, error) {
	holder, err := rest.GetAs[*gh.User](ctx, c.http, token, c.site.api.String()+"user")
	if holder.GetLogin() == "" {
		return false, err
	}
	now, err := c.lookUpAsBot(ctx, repo)
	if now == nil {
		return false, err
	}
	role, err := c.Role(ctx, vcs.Repo{ID: now.GetID(), Path: now.GetFullName()}, user(holder))
	return role >= vcs.RoleRead, err
}

// lookUpAsBot returns nil for a repository that the bot no longer sees.
func (c *Client) lookUpAsBot(ctx context.Context, repo vcs.Repo) (*gh.Repository, error) {
	now, err := get[*gh.Repository](ctx, c.session(repo).Client, lastingPath(repo))
	if errors.Is(err, vcs.ErrNotFound) {
		return nil, nil
	}
	return now, err
}

// lastingPath names a repository by its id, since its name may be another's by now.
func lastingPath(repo vcs.Repo) string { return fmt.Sprint("repositories/", repo.ID) }
