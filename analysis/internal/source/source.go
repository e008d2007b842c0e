// Package source fetches the charts, repositories and files that a repository names.
// It is the only part of the analysis that uses the network.
package source

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/memo"
	"github.com/leadline-bot/leadline/config/outbound"
	"github.com/leadline-bot/leadline/vcs/git"
)

// Options say how sources are reached.
type Options struct {
	Sources config.Sources
	Limits  config.Limits
	// CacheDir keeps sources between reviews, if it is set.
	CacheDir string
	// Repository is "host/owner/name". It decides which of the operator's credentials may be used.
	Repository string
	// Self is the repository under review, or nil when folders are compared.
	Self *git.Repo
	// Origins are its addresses. The relative address of a submodule starts from the first.
	Origins []string
	Forge   Forge
}

// Fetcher is the unit.Fetcher of one review. It is safe for concurrent use.
type Fetcher struct {
	sources config.Sources
	limits  config.Limits
	self    *git.Repo
	origins []string
	forge   Forge
	logins  *logins
	cache   *cache
	network func() (*outbound.Network, error)

	fileLimit, chartLimit, sourceLimit limit

	// These remember for one review. cached holds documents from the cache, and fetched those from the network.
	trees    memo.Map[unit.Source, *tree.Tree]
	commits  memo.Map[string, *tree.Tree]
	cached   memo.Map[string, *cachedFile]
	fetched  memo.Map[string, []byte]
	loans    memo.Map[string, Loan]
	selfRefs memo.Map[struct{}, refs]
	// checkouts holds the git sources with their submodules.
	checkouts  memo.Map[unit.Source, *tree.Tree]
	submodules submodules

	mu       sync.Mutex
	cleanups []func() error
}

// New makes a fetcher, which touches neither disk nor network before the first Fetch. Close it after use.
func New(options Options) (*Fetcher, error) {
	logins, err := newLogins(options.Sources, options.Repository)
	if err != nil {
		return nil, err
	}
	limits := options.Limits.WithDefaults()
	f := &Fetcher{
		sources: options.Sources,
		limits:  limits,
		self:    options.Self,
		origins: options.Origins,
		forge:   options.Forge,
		logins:  logins,
		cache:   newCache(options.CacheDir, logins.scope()),

		fileLimit:   limit{"fileSize", limits.FileSize},
		chartLimit:  limit{"chartSize", limits.ChartSize},
		sourceLimit: limit{"sourceSize", limits.SourceSize},
	}
	f.network = sync.OnceValues(func() (*outbound.Network, error) {
		network, err := outbound.New(f.sources)
		if err == nil {
			f.onClose(func() error { network.CloseIdleConnections(); return nil })
		}
		return network, err
	})
	return f, nil
}

// Fetch implements unit.Fetcher.
func (f *Fetcher) Fetch(ctx context.Context, source unit.Source) (*tree.Tree, error) {
	files, err := f.fetch(ctx, source)
	if err != nil || (source.Kind != unit.Git && source.Kind != unit.SelfAt) {
		return files, err
	}
	// Nothing in this can fail or wait, so the context's end need not cut it short.
	return f.checkouts.Get(context.WithoutCancel(ctx), source, func() (*tree.Tree, error) {
		return files.Opening(f.opener(ctx, f.superprojectOf(source))), nil
	})
}

// fetch leaves the submodules of a git source unread.
func (f *Fetcher) fetch(ctx context.Context, source unit.Source) (*tree.Tree, error) {
	files, err := f.trees.Get(ctx, source, func() (*tree.Tree, error) {
		timed, cancel := context.WithTimeout(ctx, f.limits.FetchTime)
		defer cancel()
		files, err := f.open(timed, source)
		if err != nil && timed.Err() != nil && ctx.Err() == nil {
			err = unit.Errored("it took longer than the fetchTime limit of %s", f.limits.FetchTime)
		}
		if err != nil {
			stop := explain(source, err)
			// When the run is offline, what a mirror folder cannot supply is also missing for that reason.
			stop.Offline = stop.Offline || (f.sources.Offline && stop.Remedy == unit.AddMirror)
			return nil, stop
		}
		return files, nil
	})
	if stop := new(unit.Stop); err != nil && !errors.As(err, &stop) {
		return nil, explain(source, err)
	}
	return files, err
}

func (f *Fetcher) open(ctx context.Context, source unit.Source) (files *tree.Tree, err error) {
	defer unit.OnPanic("fetching", func(crash *unit.Stop) { err = crash })
	if strings.Contains(source.URL+source.Name+source.Ref+source.Range+source.TagFilter+source.Layer, "${") {
		return nil, unit.Skipped("it is named by a variable whose value is unknown").WithRemedy(unit.SetVariable)
	}
	if stop := mistyped(source.URL); stop != nil && source.Kind != unit.SelfAt {
		return nil, stop
	}
	switch source.Kind {
	case unit.SelfAt:
		return f.openSelf(ctx, source)
	case unit.Git:
		return f.openGit(ctx, source)
	case unit.Chart:
		return f.openChart(ctx, source)
	case unit.Artifact:
		return f.openArtifact(ctx, source)
	case unit.Download:
		return f.openDownload(ctx, source)
	}
	return nil, unit.Errored("a source of kind %q cannot be fetched", source.Kind)
}

func (f *Fetcher) onClose(cleanup func() error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cleanups = append(f.cleanups, cleanup)
}

// Close releases what the fetched trees read from, and trims the cache.
func (f *Fetcher) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var failures []error
	for _, cleanup := range f.cleanups {
		failures = append(failures, cleanup())
	}
	f.cleanups = nil
	f.cache.trim(cacheSize, cacheAge)
	return errors.Join(failures...)
}
