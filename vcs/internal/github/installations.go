package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

var _ vcs.App = (*Client)(nil)

var errNoApp = fmt.Errorf("%w: the credentials are a token, not an App's", vcs.ErrUnsupported)

// Owner implements vcs.App. It asks each time, because an App can be handed over and an account renamed.
func (c *Client) Owner(ctx context.Context) (string, error) {
	if c.app == nil {
		return "", errNoApp
	}
	app, err := get[struct {
		Owner struct{ Login, Type, Slug string }
	}](ctx, c.asApp(), "app")
	switch owner := app.Owner; {
	case err != nil:
		return "", err
	case owner.Type == "Enterprise", owner.Login == "" && owner.Slug != "":
		return "", nil
	case owner.Login == "":
		return "", errors.New("GitHub names no owner of the App")
	}
	return app.Owner.Login, nil
}

// Installations implements vcs.App.
func (c *Client) Installations(ctx context.Context) (active []vcs.Installation, err error) {
	if c.app == nil {
		return nil, errNoApp
	}
	listed, err := pages(func(page gh.ListOptions) ([]*gh.Installation, *gh.Response, error) {
		return c.asApp().Apps.ListInstallations(ctx, &page)
	})
	for _, in := range listed {
		// An installation on an enterprise itself has no login, and no repositories.
		if login := in.GetAccount().GetLogin(); login != "" && in.SuspendedAt == nil {
			active = append(active, vcs.Installation{ID: in.GetID(), Account: login})
		}
	}
	return active, err
}

// InstalledRepos implements vcs.App.
func (c *Client) InstalledRepos(ctx context.Context, installation int64) (repos []vcs.InstalledRepo, err error) {
	if c.app == nil {
		return nil, errNoApp
	}
	api := c.site.REST(c.direct.Client(accountAuth{c, c.installationByID(installation)}))
	listed, err := pages(func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		listed, resp, err := api.Apps.ListRepos(ctx, &page)
		if err != nil {
			return nil, nil, err
		}
		return listed.Repositories, resp, nil
	})
	for _, repo := range listed {
		if !repo.GetArchived() {
			repos = append(repos, vcs.InstalledRepo{
				Repo: vcs.Repo{ID: repo.GetID(), Path: repo.GetFullName(), Installation: installation},
				// The count takes in pull requests.
				Idle: repo.OpenIssuesCount != nil && *repo.OpenIssuesCount == 0,
			})
		}
	}
	return repos, err
}

// accountAuth signs requests with the token of one installation.
type accountAuth struct {
	client       *Client
	installation *installation
}

func (a accountAuth) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := a.client.sendAs(a.installation, req)
	if errors.Is(err, vcs.ErrUnauthorized) {
		return a.client.sendAs(a.installation, req) // with a token in place of the revoked one
	}
	return resp, err
}

// installed reads the events that say that the App's repositories have changed.
func (p payload) installed() vcs.Event {
	if p.Installation.Account.Login == "" {
		return rest.Ignore("an installation on no account")
	}
	return vcs.Event{Kind: vcs.Installed, Account: p.Installation.Account.Login}
}
