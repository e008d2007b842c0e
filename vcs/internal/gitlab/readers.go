package gitlab

import (
	"context"
	"net/url"

	"golang.org/x/oauth2"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// OAuth implements vcs.Forge.
func (c *Client) OAuth() oauth2.Config {
	return oauth2.Config{
		ClientID: c.settings.ClientID, ClientSecret: c.settings.ClientSecret, Scopes: []string{"read_api"},
		Endpoint: oauth2.Endpoint{
			AuthURL: c.site + "/oauth/authorize", TokenURL: c.site + "/oauth/token",
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

// ShowsCode implements vcs.Forge. Seeing the project proves too little: a Guest does, and so does anyone where a public
// project keeps its repository for members. Listing the branches takes the right to read the code.
func (c *Client) ShowsCode(ctx context.Context, repo vcs.Repo, token string) (bool, error) {
	address := c.site + "/api/v4/projects/" + url.PathEscape(project(repo)) + "/repository/branches?per_page=1"
	return rest.ListsBranches(ctx, c.plain, token, address)
}
