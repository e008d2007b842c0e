package analysis

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
	"github.com/leadline-bot/leadline/analysis/internal/source"
)

// workshop is the fetcher, the renderer and the caches of one review or render.
type workshop struct {
	graph   discover.Options
	fetcher *source.Fetcher

	mu       sync.Mutex
	stage    string
	progress func(Progress)
}

func newWorkshop(ctx context.Context, here *Tree, options Options) (*workshop, error) {
	limits := options.Limits.WithDefaults()
	fetcher, err := source.New(source.Options{
		Sources: options.Sources, Limits: limits, CacheDir: options.CacheDir, Repository: options.Repository, Self: here.repo,
	})
	if err != nil {
		return nil, err
	}
	w := &workshop{fetcher: fetcher, progress: options.Progress}
	rendering := render.Options{Fetcher: fetcher, Limits: limits, CacheDir: options.CacheDir, Done: w.tell}
	if options.Workers != nil {
		rendering.Runner = options.Workers.pool.Render
	}
	w.graph = discover.Options{
		Renderer:    render.New(rendering),
		Memory:      scan.OpenMemory(options.CacheDir, cmp.Or(options.Repository, strings.Join(options.Origins, " "))),
		Controllers: []unit.Controller{argocd.Controller{}, flux.Controller{}},
		Config:      options.Config, Limits: limits, Plugins: options.Plugins, Offline: options.Sources.Offline,
		Self: discover.Self{
			Origins: options.Origins, TargetBranch: options.TargetBranch, DefaultBranch: options.DefaultBranch,
			IsTag: here.isTag(ctx), Lacks: here.lacksBranch(ctx),
		},
	}
	return w, nil
}

func (w *workshop) close() {
	w.graph.Memory.Save()
	w.fetcher.Close()
}

func (w *workshop) enter(stage string) {
	w.mu.Lock()
	w.stage = stage
	w.mu.Unlock()
	w.tell()
}

func (w *workshop) tell() {
	if w.progress == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	rendered, cached := w.graph.Renderer.Counts()
	w.progress(Progress{Stage: w.stage, Rendered: rendered, Cached: cached})
}
