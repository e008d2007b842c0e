// Package github implements vcs.Forge for github.com and GitHub Enterprise
// Server: as an App, which reports a check run, or with a token, which reports a
// commit status.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/memo"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

const (
	maxBody  = 65535
	pageSize = 100
)

// Client is a connection to GitHub. It is safe for concurrent use.
type Client struct {
	settings config.GitHub
	site     Site
	http     *http.Client
	observe  func(vcs.Call)
	// direct carries the token, or the App's own requests.
	direct *rest.Transport
	app    *ghinstallation.AppsTransport
	login  memo.Map[struct{}, string]

	mu            sync.Mutex
	installations map[int64]*installation
	installedOn   map[string]int64
}

var _ vcs.Forge = (*Client)(nil)

// New checks the settings. It does not call GitHub. Both client and observe may be nil.
func New(settings config.GitHub, client *http.Client, observe func(vcs.Call)) (*Client, error) {
	site, err := ParseSite(settings.URL)
	if err != nil {
		return nil, err
	}
	c := &Client{
		settings: settings, site: site, http: client, observe: observe,
		login:         memo.Map[struct{}, string]{ForgetErrors: true},
		installations: map[int64]*installation{}, installedOn: map[string]int64{},
	}
	switch hasApp := settings.AppID != 0 || settings.PrivateKey != ""; {
	case hasApp == (settings.Token != ""), hasApp && settings.AppID == 0:
		return nil, errors.New("GitHub needs either a token, or an App's id and private key")
	case !hasApp:
		c.direct = c.accountTransport()
		return c, nil
	}
	c.direct = rest.NewTransport(vcs.GitHub, client, observe)
	if c.app, err = ghinstallation.NewAppsTransport(c.direct, settings.AppID, []byte(settings.PrivateKey)); err != nil {
		return nil, fmt.Errorf("the GitHub App's private key must be the content of its .pem file: %w", err)
	}
	c.app.BaseURL = site.api.String()
	return c, nil
}

// Capabilities implements vcs.Forge.
func (c *Client) Capabilities() vcs.Capabilities {
	return vcs.Capabilities{Name: vcs.GitHub, Site: c.site.Web, MaxBody: maxBody, Suggestions: vcs.SuggestAnchored}
}

func (c *Client) accountTransport() *rest.Transport {
	t := rest.NewTransport(vcs.GitHub, c.http, c.observe)
	if c.site.hosted {
		t.WriteInterval = time.Second
	}
	return t
}

func (c *Client) asApp() *gh.Client { return c.site.REST(c.direct.Client(c.app)) }

// session is the API as it may be used on one repository.
type session struct {
	*gh.Client
	graphQLURL  string
	owner, name string
}

func (c *Client) session(repo vcs.Repo) session {
	s := session{graphQLURL: c.site.graphQL}
	s.owner, s.name = rest.SplitPath(repo.Path)
	if c.app == nil {
		s.Client = c.site.REST(c.direct.Client(c.direct)).WithAuthToken(c.settings.Token)
	} else {
		s.Client = c.site.REST(c.direct.Client(installationAuth{c, repo}))
	}
	return s
}

type viewer struct{ Viewer struct{ Login string } }

// Account implements vcs.Forge. It returns the login that our comments carry.
func (c *Client) Account(ctx context.Context) (string, error) {
	return c.login.Get(ctx, struct{}{}, func() (string, error) {
		if c.app != nil {
			app, _, err := c.asApp().Apps.Get(ctx, "")
			return app.GetSlug() + "[bot]", err
		}
		// GET /user refuses the token of a GitHub Actions job.
		data, err := graphQL[viewer](ctx, c.session(vcs.Repo{}), `query { viewer { login } }`, variables{})
		return data.Viewer.Login, err
	})
}

// pages gathers a listing that go-github pages by number.
func pages[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	return rest.Pages(func(page int) ([]T, int, error) {
		items, resp, err := list(gh.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, 0, err
		}
		return items, resp.NextPage, nil
	})
}

func user(u *gh.User) vcs.User { return vcs.User{ID: u.GetID(), Login: u.GetLogin()} }
