package gitea

import (
	"context"
	"slices"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// PlanSignIn returns the making of the OAuth application, whose id and secret go to save. Its step needs a token with
// the scope write:user, and fails with vcs.ErrForbidden without.
func (m *Manager) PlanSignIn(ctx context.Context, save func(id, secret string) error) (*vcs.Plan, error) {
	plan := &vcs.Plan{Subject: "signing in to private reports"}
	owner, err := m.admin.Account(ctx)
	if err != nil {
		return nil, err
	}
	redirect := config.SignInURL(m.settings.PublicURL, vcs.Gitea)
	want := gt.CreateOauth2Option{Name: vcs.CheckName, ConfidentialClient: true, RedirectURIs: []string{redirect}}
	saved := func(app *gt.Oauth2, _ *gt.Response, err error) error {
		if err != nil {
			return err
		}
		return save(app.ClientID, app.ClientSecret)
	}
	if m.settings.Gitea.ClientID == "" {
		what := "create an OAuth application that " + owner + " owns, and save its id and secret"
		plan.Add(what, func(ctx context.Context) error {
			return saved(m.admin.session(ctx, vcs.Repo{}).CreateOauth2(want))
		})
		return plan, nil
	}

	apps, err := pages(func(page gt.ListOptions) ([]*gt.Oauth2, *gt.Response, error) {
		return m.admin.session(ctx, vcs.Repo{}).ListOauth2(gt.ListOauth2Option{ListOptions: page})
	})
	i := slices.IndexFunc(apps, func(app *gt.Oauth2) bool { return app.ClientID == m.settings.Gitea.ClientID })
	switch {
	case err != nil:
		return nil, err
	case i < 0:
		plan.Notes = []string{"The OAuth application of the settings is not " + owner + "'s, and was not checked. " +
			"It must redirect to " + redirect + ".\nFor a new one, remove gitea.clientID and gitea.clientSecret."}
	case !slices.Contains(apps[i].RedirectURIs, redirect):
		want.Name, want.RedirectURIs = apps[i].Name, append(apps[i].RedirectURIs, redirect)
		// Gitea makes a new secret at every change.
		what := "have the OAuth application redirect to " + redirect + ", and save its new secret"
		plan.Add(what, func(ctx context.Context) error {
			return saved(m.admin.session(ctx, vcs.Repo{}).UpdateOauth2(apps[i].ID, want))
		})
	}
	return plan, nil
}
