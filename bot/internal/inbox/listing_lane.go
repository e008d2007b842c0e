package inbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
)

// maxLoggedAccounts bounds a line of the log, since anyone can install a public App.
const maxLoggedAccounts = 10

// RepoFinder looks a repository up by its path.
type RepoFinder interface {
	Repo(ctx context.Context, path string) (vcs.Repo, error)
}

// InstallationLister lists where the GitHub App is installed.
type InstallationLister interface {
	Installations(ctx context.Context) ([]vcs.Installation, error)
	InstalledRepos(ctx context.Context, installation int64) ([]vcs.InstalledRepo, error)
}

// ListingLane finds the repositories that have sent no event yet, so that their open requests do not wait for one.
type ListingLane struct {
	Inbox  *Inbox
	Forges map[string]RepoFinder
	// App is nil unless GitHub's credentials are an App's.
	App    InstallationLister
	Logger *slog.Logger
}

// scheduleListings has each forge's repositories listed.
func (in *Inbox) scheduleListings(ctx context.Context) error {
	for forge := range in.Scope.Hosts {
		if err := in.scheduleListing(ctx, forge); err != nil {
			return err
		}
	}
	return nil
}

func (in *Inbox) scheduleListing(ctx context.Context, forge string) error {
	work := store.Work{Lane: ListingLaneName, Subject: forge, Repository: forge, Priority: request.Background}
	return in.scheduleNow(ctx, work, struct{}{})
}

// Run lists one forge's repositories. What the forge refuses is asked again at the next catch-up.
func (l *ListingLane) Run(ctx context.Context, work store.Work) error {
	forge := work.Subject
	known, err := l.Inbox.DB.Repositories(ctx)
	if err != nil {
		return err
	}
	known = slices.DeleteFunc(known, func(r review.Repository) bool { return r.Forge != forge })
	if forge == vcs.GitHub && l.App != nil {
		return l.listInstalled(ctx, known)
	}
	return l.findNamed(ctx, forge, known)
}

// findNamed looks up the repositories that the settings spell out. A token sees others too, but nothing says that
// those are meant for review.
func (l *ListingLane) findNamed(ctx context.Context, forge string, known []review.Repository) (failures error) {
	scope := l.Inbox.Scope
	for _, path := range scope.Settings.NamedRepositories(scope.Hosts[forge]) {
		if slices.ContainsFunc(known, func(r review.Repository) bool { return strings.EqualFold(r.Path, path) }) {
			continue
		}
		repo, err := l.Forges[forge].Repo(ctx, path)
		if r := (review.Repository{Forge: forge, Repo: repo}); err == nil && scope.Serves(r) {
			err = l.Inbox.remember(ctx, r)
		}
		failures = errors.Join(failures, l.unlessRefused(forge, path, err))
	}
	return failures
}

// listInstalled makes the known repositories those that have the App and are served.
func (l *ListingLane) listInstalled(ctx context.Context, known []review.Repository) (failures error) {
	installations, err := l.App.Installations(ctx)
	if err != nil {
		return l.unlessRefused(vcs.GitHub, "the App's installations", err)
	}
	unlisted := map[int64]review.Repository{}
	for _, r := range known {
		unlisted[r.ID] = r
	}
	complete := true
	for _, installation := range l.served(installations) {
		err := l.listInstallation(ctx, installation.ID, unlisted)
		complete = complete && err == nil
		failures = errors.Join(failures, l.unlessRefused(vcs.GitHub, installation.Account, err))
	}
	if !complete {
		return failures
	}
	for _, r := range unlisted {
		failures = errors.Join(failures, l.Inbox.DB.DeleteRepository(ctx, r.Key()))
	}
	return failures
}

func (l *ListingLane) served(installations []vcs.Installation) (served []vcs.Installation) {
	var others []string
	for _, installation := range installations {
		if l.Inbox.Scope.servesUnder(vcs.GitHub, installation.Account) {
			served = append(served, installation)
		} else if len(others) < maxLoggedAccounts {
			others = append(others, installation.Account)
		}
	}
	if len(others) > 0 && l.Inbox.Scope.goesByOwner(vcs.GitHub) {
		l.Logger.Warn("accounts other than the App's owner have installed it, and are ignored; "+
			"the setting repositories can name them", "accounts", others)
	}
	return served
}

// listInstallation remembers an installation's repositories, and takes them out of unlisted.
func (l *ListingLane) listInstallation(ctx context.Context, id int64, unlisted map[int64]review.Repository) error {
	repos, err := l.App.InstalledRepos(ctx, id)
	if err != nil {
		return err
	}
	for _, repo := range repos {
		r := review.Repository{Forge: vcs.GitHub, Repo: repo.Repo}
		if !l.Inbox.Serves(r) {
			continue
		}
		stored, known := unlisted[r.ID]
		delete(unlisted, r.ID)
		// Each known repository costs calls at every catch-up, and an App may be on thousands that are idle.
		if stored != r && (known || !repo.Idle) {
			if err := l.Inbox.remember(ctx, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// unlessRefused logs a refusal, and returns any other failure to have it tried again.
func (l *ListingLane) unlessRefused(forge, what string, err error) error {
	if publish.Refused(err) {
		l.Logger.Warn("cannot look for open requests", "forge", forge, "of", what, "error", err)
	} else if err != nil {
		return fmt.Errorf("list %s: %w", what, err)
	}
	return nil
}
