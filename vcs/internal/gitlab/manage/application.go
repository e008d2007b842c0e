package manage

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

const signInScope = "read_api"

// PlanSignIn returns the making of the OAuth application, whose id and secret go to save. Where the API does not
// allow that, the plan's note has the steps.
func (m *Manager) PlanSignIn(ctx context.Context, save func(id, secret string) error) (*vcs.Plan, error) {
	plan := &vcs.Plan{Subject: "signing in to private reports"}
	redirect := config.SignInURL(m.settings.PublicURL, vcs.GitLab)
	byHand := fmt.Sprintf("Add an application at %s/-/user_settings/applications, or in a group's settings:\n"+
		"  name %s, redirect URI %s, confidential, scope %s.\n"+
		"Run this again with its id in LEADLINE_GITLAB_CLIENT_ID and its secret in LEADLINE_GITLAB_CLIENT_SECRET.\n"+
		"Until then no full report of a private project is linked.", m.Site(), vcs.CheckName, redirect, signInScope)
	maintainer, err := get[account](ctx, m.api, "user")
	if err != nil {
		return nil, err
	}
	path, owner := "applications", "the instance"
	if !maintainer.IsAdmin {
		// GitLab has this from version 19.
		path, owner = "user/applications", maintainer.Username
	}
	if _, err := get[[]struct{}](ctx, m.api, path); denied(err) {
		plan.Notes = []string{byHand}
		return plan, nil
	} else if err != nil {
		return nil, err
	}
	what := "create an OAuth application that " + owner + " owns, and save its id and secret"
	plan.Add(what, func(ctx context.Context) error {
		made, err := send[struct {
			ID     string `json:"application_id"`
			Secret string
		}](ctx, m.api, http.MethodPost, path, struct {
			Name         string `json:"name"`
			Redirect     string `json:"redirect_uri"`
			Scopes       string `json:"scopes"`
			Confidential bool   `json:"confidential"`
		}{vcs.CheckName, redirect, signInScope, true})
		if err == nil && (made.ID == "" || made.Secret == "") {
			err = errors.New("GitLab did not hand them over")
		}
		if err != nil {
			return fmt.Errorf("%w\n%s", err, byHand)
		}
		return save(made.ID, made.Secret)
	})
	return plan, nil
}
