package bot

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/connect"
)

// openForges returns, by name, the forges whose credentials are set. It calls none of them.
func openForges(settings config.Server, client *http.Client, observe func(vcs.Call)) (map[string]connection, error) {
	clients, err := connect.Forges(settings, client, observe)
	if err != nil {
		return nil, err
	}
	forges := map[string]connection{}
	for name, forge := range clients {
		site, err := url.Parse(forge.Capabilities().Site)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		former := accounts{forge: name, named: settings.FormerAccounts}
		forges[name] = connection{Forge: forge, Site: site, accounts: former}
	}
	return forges, nil
}
