// Package manage reads and changes the settings of GitLab projects: their webhook, and the gate that holds a merge.
package manage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/gitlab"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// Manager acts as a Maintainer on behalf of a server.
type Manager struct {
	settings config.Server
	bot      *gitlab.Client
	// These two have the Maintainer's token.
	api        *gl.Client
	maintainer *gitlab.Client
}

// New does not call GitLab. Without a Maintainer's token it uses the bot's.
func New(settings config.Server, maintainerToken string, client *http.Client) (*Manager, error) {
	bot, err := gitlab.New(settings.GitLab, client, nil)
	if err != nil {
		return nil, err
	}
	login := config.Forge{URL: settings.GitLab.URL, Token: cmp.Or(maintainerToken, settings.GitLab.Token)}
	maintainer, err := gitlab.New(login, client, nil)
	if err != nil {
		return nil, err
	}
	return &Manager{settings: settings, bot: bot, api: maintainer.API(), maintainer: maintainer}, nil
}

// Site is GitLab's address, as a browser shows it.
func (m *Manager) Site() string { return m.bot.Capabilities().Site }

type account struct {
	ID       int64
	Username string
	IsAdmin  bool `json:"is_admin"`
}

// The library's types lack several keys, and cannot tell a missing key from a false one. So these take our own.

func get[T any](ctx context.Context, api *gl.Client, path string) (T, error) {
	answer, _, err := call[T](ctx, api, http.MethodGet, path, gl.ListOptions{})
	return answer, err
}

func list[T any](ctx context.Context, api *gl.Client, path string) ([]T, error) {
	return rest.Pages(func(page int) ([]T, int, error) {
		return call[[]T](ctx, api, http.MethodGet, path, gl.ListOptions{Page: page, PerPage: 100})
	})
}

func send[T, Body any](ctx context.Context, api *gl.Client, method, path string, body Body) (T, error) {
	answer, _, err := call[T](ctx, api, method, path, body)
	return answer, err
}

func call[T, Body any](
	ctx context.Context, api *gl.Client, method, path string, body Body,
) (answer T, nextPage int, err error) {
	req, err := api.NewRequest(method, path, body, []gl.RequestOptionFunc{gl.WithContext(ctx)})
	if err != nil {
		return answer, 0, err
	}
	resp, err := api.Do(req, &answer)
	if err != nil {
		return answer, 0, err
	}
	return answer, resp.NextPage, nil
}

// target returns the method and path that add a thing to a collection, or change it if it has an id.
func target(collection string, id int64) (method, path string) {
	if id == 0 {
		return http.MethodPost, collection
	}
	return http.MethodPut, fmt.Sprint(collection, "/", id)
}

// denied reports whether the role is too low. GitLab says so in three ways.
func denied(err error) bool {
	return errors.Is(err, vcs.ErrForbidden) || errors.Is(err, vcs.ErrUnauthorized) || errors.Is(err, vcs.ErrNotFound)
}

// errIgnored is for a change that GitLab accepts and does not make.
var errIgnored = errors.New("GitLab kept the setting as it was, as it does where a group or the instance locks it")
