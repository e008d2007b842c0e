package doctor

import (
	"context"

	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

// Scope says which repositories the server reviews.
type Scope interface {
	Learn(ctx context.Context, forge string) error
	Serves(review.Repository) bool
}

// Served returns a check if the server ignores a repository, whose name is "host/owner/name".
func (d Doctor) Served(ctx context.Context, scope Scope, repo vcs.Repo, name string) []Check {
	const subject, ignored = "settings", "the server ignores this repository"
	switch err := scope.Learn(ctx, d.Name); {
	case err != nil:
		return []Check{{Broken, subject, err.Error(), "Try again, or name them in LEADLINE_REPOSITORIES."}}
	case scope.Serves(review.Repository{Forge: d.Name, Repo: repo}):
		return nil
	case len(d.Settings.Repositories) == 0:
		return []Check{{Broken, subject, ignored + ", since its account does not own the App",
			"Set LEADLINE_REPOSITORIES to all that is to be served, " + name + " included."}}
	}
	return []Check{{Broken, subject, ignored, "Add " + name + " to LEADLINE_REPOSITORIES."}}
}
