package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/leadline-bot/leadline/config/memo"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// installation is the App in one account, with a token and a rate limit of its own.
type installation struct {
	id        int64
	transport *rest.Transport
	issuing   memo.Locks[tokenScope]
	// tokens is guarded by the client's lock.
	tokens map[tokenScope]*token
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
	c.installedOn[repo.Path] = id
	c.mu.Unlock()
	return c.installationByID(id), nil
}

func (c *Client) installationByID(id int64) *installation {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.installations[id] == nil {
		c.installations[id] = &installation{id: id, transport: c.accountTransport(), tokens: map[tokenScope]*token{}}
	}
	return c.installations[id]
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
		c.installedOn[repo.Path] = 0
		c.mu.Unlock()
	}
	return result, err
}

// installationAuth signs requests with the token of a repository's installation.
type installationAuth struct {
	client *Client
	repo   vcs.Repo
}

func (a installationAuth) RoundTrip(req *http.Request) (*http.Response, error) {
	return withInstallation(req.Context(), a.client, a.repo, func(in *installation) (*http.Response, error) {
		return a.client.sendAs(in, req)
	})
}

func (c *Client) sendAs(in *installation, req *http.Request) (resp *http.Response, err error) {
	ctx := req.Context()
	t, err := c.token(ctx, in, tokenScope{}, apiTokenLife)
	if err != nil {
		return nil, err
	}
	err = t.use(ctx, func() (err error) {
		signed := req.Clone(ctx)
		signed.Header.Set("Authorization", "Bearer "+t.secret)
		if req.GetBody != nil {
			if signed.Body, err = req.GetBody(); err != nil {
				return err
			}
		}
		resp, err = in.transport.RoundTrip(signed)
		return err
	})
	return resp, err
}
