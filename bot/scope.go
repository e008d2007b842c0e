package bot

import (
	"github.com/leadline-bot/leadline/bot/internal/inbox"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// gitHubApp returns nil unless GitHub's credentials are an App's.
func gitHubApp(settings config.Server, forges map[string]connection) vcs.App {
	if app, ok := forges[vcs.GitHub].Forge.(vcs.App); ok && settings.GitHub.AppID != 0 {
		return app
	}
	return nil
}

func newScope(settings config.Server, forges map[string]connection) *inbox.Scope {
	scope := &inbox.Scope{
		Settings: settings, Hosts: map[string]string{}, Forges: map[string]inbox.RepoLocator{},
		App: gitHubApp(settings, forges),
	}
	for name, forge := range forges {
		scope.Hosts[name], scope.Forges[name] = forge.Site.Host, forge
	}
	return scope
}
