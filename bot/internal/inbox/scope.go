package inbox

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// AppOwner tells who owns the GitHub App.
type AppOwner interface {
	Owner(ctx context.Context) (string, error)
}

// Scope says which repositories are served: those that the operator's settings name. Where they name none it is all,
// but for a GitHub App. Anyone can install a public App, so it then serves only the account that owns it.
type Scope struct {
	Settings config.Server
	// Hosts holds the host of each configured forge.
	Hosts  map[string]string
	Forges map[string]RepoLocator
	// App is nil unless GitHub's credentials are an App's.
	App AppOwner

	owner atomic.Pointer[appOwner]
}

type appOwner struct {
	// login is empty for an enterprise, outside of which nobody can install its App.
	login string
	asked time.Time
}

func (o *appOwner) has(account string) bool {
	return o != nil && (o.login == "" || strings.EqualFold(o.login, account))
}

func (s *Scope) goesByOwner(forge string) bool {
	return forge == vcs.GitHub && s.App != nil && len(s.Settings.Repositories) == 0
}

// inDoubt reports whether a forge must be asked before Serves can be trusted. An answer grows old, because an App can
// be handed over, and a renamed account's login is free for anyone.
func (s *Scope) inDoubt(forge string) bool {
	owner := s.owner.Load()
	return s.goesByOwner(forge) && (owner == nil || time.Since(owner.asked) > s.Settings.CatchUpEvery)
}

// Serves reports whether a repository is served. It calls no forge, and says no until the App's owner is known.
func (s *Scope) Serves(r review.Repository) bool {
	account, _, _ := strings.Cut(r.Path, "/")
	host, configured := s.Hosts[r.Forge]
	return configured && s.Settings.Serves(host+"/"+r.Path) && (!s.goesByOwner(r.Forge) || s.owner.Load().has(account))
}

// servesUnder reports whether any repository of an account can be served.
func (s *Scope) servesUnder(forge, account string) bool {
	return s.Settings.MayServeUnder(s.Hosts[forge]+"/"+account) &&
		(!s.goesByOwner(forge) || s.owner.Load().has(account))
}

// Learn asks a forge what Serves needs to know, if that is in doubt.
func (s *Scope) Learn(ctx context.Context, forge string) error {
	if !s.inDoubt(forge) {
		return nil
	}
	login, err := s.App.Owner(ctx)
	if err != nil {
		return fmt.Errorf("cannot tell who owns the App, and so which repositories it serves: %w", err)
	}
	s.owner.Store(&appOwner{login: login, asked: time.Now()})
	return nil
}

// Guard returns the lanes with their work held back while it is in doubt whether that is served.
func (s *Scope) Guard(lanes []queue.Lane) (guarded []queue.Lane) {
	for _, lane := range lanes {
		run := lane.Run
		lane.Run = func(ctx context.Context, work store.Work) error {
			forge, _, _ := strings.Cut(work.Repository, ":") // as in review.Repository.Key
			if err := s.Learn(ctx, forge); err != nil {
				return fmt.Errorf("%w: %w", queue.ErrNotStarted, err)
			}
			return run(ctx, work)
		}
		guarded = append(guarded, lane)
	}
	return guarded
}
