// Package desk does what events ask for.
//
// Each merge request has an inbox, and one run at a time in the request lane, which alone changes
// its state and writes to the forge. What is slow runs in other lanes and reports to that inbox.
// So a command is answered during a review, and a stale result is known when it arrives.
package desk

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/bot/internal/metrics"
	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/outbound"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/git"
)

const (
	requestLane = "request"
	reviewLane  = "review"
	targetLane  = "target"
	catchUpLane = "catch-up"
)

// LaneNames lists the lanes of the queue.
var LaneNames = []string{requestLane, reviewLane, targetLane, catchUpLane}

// The priorities of work.
const (
	awaited = iota
	background
)

// Forge is a forge and the address that a browser reaches it by.
type Forge struct {
	vcs.Forge
	Site *url.URL
}

// Desk is what all work needs.
type Desk struct {
	Settings config.Server
	DB       *store.DB
	Queue    *queue.Queue
	Forges   map[string]Forge
	// Network is the way to the forges. Sources have their own, under the guard.
	Network *outbound.Network
	Mirrors *git.Mirrors
	Workers *analysis.Workers
	Metrics *metrics.Metrics
	Logger  *slog.Logger
}

// Lanes returns the work that the queue is to run.
func (d *Desk) Lanes() []queue.Lane {
	return []queue.Lane{
		// This lane mostly waits for the forge.
		{Name: requestLane, Workers: 4 * d.Settings.Concurrency, Run: d.attend},
		{Name: reviewLane, Workers: d.Settings.Concurrency, Supersede: true, Run: d.runReview},
		{Name: targetLane, Workers: 1, Run: d.followTarget},
		{Name: catchUpLane, Workers: 1, Run: d.catchUpWith},
	}
}

// CacheDir is where a server keeps sources and renders.
func CacheDir(settings config.Server) string { return filepath.Join(settings.DataDir, "cache") }

// repository is a repository on one of the forges.
type repository struct {
	Forge string
	vcs.Repo
}

// key survives a rename.
func (r repository) key() string { return fmt.Sprintf("%s:%d", r.Forge, r.ID) }

// subject is a merge request or, with Queued set, the commit that a merge queue made for one.
type subject struct {
	Repository repository
	Number     int
	Queued     string `json:",omitempty"`
}

func (s subject) key() string {
	key := fmt.Sprintf("%s#%d", s.Repository.key(), s.Number)
	if s.Queued != "" {
		key += "@" + s.Queued
	}
	return key
}

func (s subject) ref() vcs.Ref { return vcs.Ref{Repo: s.Repository.Repo, Number: s.Number} }

func (d *Desk) logger(s subject) *slog.Logger {
	return d.Logger.With("forge", s.Repository.Forge, "repository", s.Repository.Path, "request", s.Number)
}

// name is "host/owner/name", as the operator's settings have it.
func (d *Desk) name(r repository) string { return d.Forges[r.Forge].Site.Host + "/" + r.Path }

// serves is asked again when work runs, because the settings may have changed since it was stored.
func (d *Desk) serves(r repository) bool {
	_, configured := d.Forges[r.Forge]
	return configured && d.Settings.Serves(d.name(r))
}

func (d *Desk) want(ctx context.Context, tx store.Tx, lane, key string, r repository, priority int, spec any) error {
	encoded, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	return d.Queue.Want(ctx, tx, store.Work{Lane: lane, Subject: key, Repository: r.key(), Priority: priority, Spec: encoded})
}

func decode[T any](data []byte) (value T, err error) {
	err = json.Unmarshal(data, &value)
	return value, err
}

// fetch brings a repository's mirror up to date. The caller closes the mirror, after an error too.
func (d *Desk) fetch(ctx context.Context, r repository, refs ...string) (*git.Mirror, git.Remote, error) {
	mirror := d.Mirrors.Open(d.Forges[r.Forge].Site.Host + r.key())
	access, err := d.Forges[r.Forge].CloneAccess(ctx, r.Repo)
	if err != nil {
		return mirror, git.Remote{}, err
	}
	remote := git.Remote{URL: access.URL, Username: access.Username, Password: access.Password}
	if remote.Env, err = d.Network.GitEnv(ctx, nil, access.URL); err != nil {
		return mirror, remote, err
	}
	return mirror, remote, mirror.Fetch(ctx, remote, refs...)
}

func closeMirror(mirror *git.Mirror) { _ = mirror.Close() } // it only stops a process that reads

func (d *Desk) reviewer(r repository, mirror *git.Mirror, branch string) review.Reviewer {
	sources := d.Settings.Sources
	sources.Guard, sources.AllowHosts = true, slices.Clone(d.Settings.AllowHosts)
	for _, forge := range d.Forges {
		sources.AllowHosts = append(sources.AllowHosts, forge.Site.Host)
	}
	return review.Reviewer{
		Repo:      mirror.Repo,
		Forge:     d.Forges[r.Forge].Capabilities(),
		Configure: func(data []byte) (config.Repo, error) { return d.Settings.RepoConfig(data, review.Rules()) },
		Options: analysis.Options{
			TargetBranch: branch,
			Origins:      []string{d.Forges[r.Forge].Site.JoinPath(r.Path).String()},
			Repository:   d.name(r),
			CacheDir:     CacheDir(d.Settings),
			Sources:      sources,
			Limits:       d.Settings.Limits,
			Plugins:      d.Settings.Plugins,
			Workers:      d.Workers,
			Logger:       d.Logger.With("repository", r.Path),
		},
	}
}
