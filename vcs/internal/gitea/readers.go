package gitea

import (
	"context"
	"errors"

	"golang.org/x/oauth2"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// OAuth implements vcs.Forge.
func (c *Client) OAuth() oauth2.Config {
	return oauth2.Config{
		ClientID: c.settings.ClientID, ClientSecret: c.settings.ClientSecret, Scopes: []string{"read:repository"},
		Endpoint: oauth2.Endpoint{
			AuthURL: c.site + "/login/oauth/authorize", TokenURL: c.site + "/login/oauth/access_token",
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

// ShowsCode implements vcs.Forge. Seeing the repository proves too little, since a team may have only its issues.
// Listing the branches takes the right to read the code.
func (c *Client) ShowsCode(ctx context.Context, repo vcs.Repo, token string) (bool, error) {
	if repo.ID != 0 {
		// Only a name leads to the branches, and the one that we know may be another repository's by now.
		now, err := c.Locate(ctx, repo)
		if errors.Is(err, vcs.ErrNotFound) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		repo = now
	}
	return rest.ListsBranches(ctx, c.plain, token, c.site+"/api/v1/repos/"+repo.Path+"/branches?limit=1")
}
