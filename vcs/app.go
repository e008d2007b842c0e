package vcs

import "context"

// App is what GitHub's client offers beside Forge when its credentials are an App's.
type App interface {
	// Owner returns the login of the account that owns the App. It is empty when an enterprise does,
	// whose App only that enterprise's organisations can install.
	Owner(ctx context.Context) (string, error)
	// Installations lists the accounts that have the App installed, and not suspended.
	Installations(ctx context.Context) ([]Installation, error)
	// InstalledRepos lists the repositories of an installation, but for archived ones, where nothing can merge.
	InstalledRepos(ctx context.Context, installation int64) ([]InstalledRepo, error)
}

// Installation is the App in one account.
type Installation struct {
	ID      int64
	Account string
}

// InstalledRepo is a repository that has the App.
type InstalledRepo struct {
	Repo
	// Idle tells that it is known to have no open merge request.
	Idle bool
}
