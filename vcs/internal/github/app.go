package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// installation is the App in one account, with a token and a rate limit of its own.
type installation struct {
	id        int64
	tokens    *ghinstallation.Transport
	transport *rest.Transport
}

func (c *Client) installation(ctx context.Context, repo vcs.Repo) (*installation, error) {
	c.mu.Lock()
	id, known := c.installedOn[repo.Path]
	c.mu.Unlock()
	if !known {
		id = repo.Installation
	}
	if id == 0 {
		owner, name := rest.SplitPath(repo.Path)
		found, _, err := c.asApp().Apps.FindRepositoryInstallation(ctx, owner, name)
		if err != nil {
			return nil, fmt.Errorf("find the App's installation on %s: %w", repo.Path, err)
		}
		id = found.GetID()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.installedOn[repo.Path] = id
	if c.installations[id] == nil {
		app := *c.app // ghinstallation writes to it whenever it renews a token
		tokens := ghinstallation.NewFromAppsTransport(&app, id)
		// Without options it sends the body "null", which GitHub's description does not allow.
		tokens.InstallationTokenOptions = &gh.InstallationTokenOptions{}
		c.installations[id] = &installation{id, tokens, c.accountTransport()}
	}
	return c.installations[id], nil
}

// withInstallation runs call, and once more on an installation looked up anew if
// its token was revoked or the App was installed again under another id.
func withInstallation[T any](
	ctx context.Context, c *Client, repo vcs.Repo, call func(*installation) (T, error),
) (result T, err error) {
	for range 2 {
		var in *installation
		if in, err = c.installation(ctx, repo); err != nil {
			break
		}
		if result, err = call(in); !errors.Is(err, vcs.ErrUnauthorized) {
			break
		}
		c.mu.Lock()
		delete(c.installations, in.id)
		c.installedOn[repo.Path] = 0
		c.mu.Unlock()
	}
	return result, err
}

// tokenError says why no token was issued. A 404 here is about the installation,
// and must not be mistaken for a missing comment or merge request.
func tokenError(err error) error {
	var wrapper *ghinstallation.HTTPError
	if errors.As(err, &wrapper) && wrapper.RootCause != nil {
		err = wrapper.RootCause
	}
	if errors.Is(err, vcs.ErrNotFound) {
		return fmt.Errorf("the App is no longer installed: %w", vcs.ErrUnauthorized)
	}
	return err
}

// installationAuth signs requests with the token of a repository's installation.
type installationAuth struct {
	client *Client
	repo   vcs.Repo
}

func (a installationAuth) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	return withInstallation(ctx, a.client, a.repo, func(in *installation) (*http.Response, error) {
		token, err := in.tokens.Token(rest.Repeatable(ctx))
		if err != nil {
			return nil, tokenError(err)
		}
		signed := req.Clone(ctx)
		signed.Header.Set("Authorization", "Bearer "+token)
		if req.GetBody != nil {
			if signed.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
		return in.transport.RoundTrip(signed)
	})
}

// gitToken returns a token for git. An App's is new, so that it outlasts a long
// fetch, and opens this one repository.
func (c *Client) gitToken(ctx context.Context, repo vcs.Repo) (string, error) {
	if c.app == nil {
		return c.settings.Token, nil
	}
	_, name := rest.SplitPath(repo.Path)
	return withInstallation(ctx, c, repo, func(in *installation) (string, error) {
		scope := &gh.InstallationTokenOptions{Repositories: []string{name}}
		token, _, err := c.asApp().Apps.CreateInstallationToken(rest.Repeatable(ctx), in.id, scope)
		return token.GetToken(), tokenError(err)
	})
}
