// Package render runs specs and remembers their results by what they read.
// Its subpackages hold the renderers, the controllers and the pool of workers.
package render

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/cachefile"
	"github.com/leadline-bot/leadline/config"
)

// Runner runs a spec, in this process or in another.
type Runner func(ctx context.Context, spec unit.Spec, env unit.Env) *unit.Result

// Options set up a Renderer.
type Options struct {
	Fetcher unit.Fetcher
	Limits  config.Limits
	// CacheDir keeps results between reviews, unless it is empty.
	CacheDir string
	// Runner runs the specs. If it is nil, they run in this process.
	Runner Runner
	// Done is called after each render that was run or read from disk.
	Done func()
}

// Renderer renders for one review. It is safe for concurrent use.
type Renderer struct {
	options          Options
	disk             diskCache
	specs            sync.Map // specKey → *specResults
	opened           sync.Map // *tree.Tree → unit.Source
	rendered, cached atomic.Int64
}

type specKey [sha256.Size]byte

// specResults holds the results that one spec gave on different trees.
type specResults struct {
	mu      sync.Mutex
	entries []*cachedRender
	loaded  bool
}

// Job is a spec with the tree and the cluster that it is rendered for.
type Job struct {
	Spec unit.Spec
	Tree *tree.Tree
	APIs []string
	// Scratch keeps the result out of the disk cache.
	Scratch bool
}

// New makes a Renderer.
func New(options Options) *Renderer {
	return &Renderer{
		options: options,
		disk:    diskCache{cachefile.In(options.CacheDir, "renders", fmt.Sprint(options.Limits))},
	}
}

// Counts says how many renders were run, and how many were read from disk.
func (r *Renderer) Counts() (rendered, cached int) {
	return int(r.rendered.Load()), int(r.cached.Load())
}

// Open returns a source's files, given the tree under review.
func (r *Renderer) Open(ctx context.Context, here *tree.Tree, source unit.Source) (*tree.Tree, error) {
	if source.NoSubmodules {
		source.NoSubmodules = false
		files, err := r.Open(ctx, here, source)
		if err != nil {
			return nil, err
		}
		return files.Hollow(), nil
	}
	if source.Local() {
		return here, nil
	}
	files, err := r.options.Fetcher.Fetch(ctx, source)
	if err == nil {
		r.opened.Store(files, source)
	}
	return files, err
}

// Failures lists the reads of other sources that have failed so far.
func (r *Renderer) Failures() []error {
	var failures []error
	for files, source := range r.opened.Range {
		for _, err := range files.(*tree.Tree).Failures() {
			failures = append(failures, fmt.Errorf("in %s, %w", source, err))
		}
	}
	return failures
}

// Render returns a job's result, which the caller must not change.
// Two jobs whose spec reads the same things get the very same pointer.
func (r *Renderer) Render(ctx context.Context, job Job) *unit.Result {
	encoded, err := unit.Encode(job.Spec)
	if err != nil {
		return &unit.Result{Stop: unit.Errored("cannot encode the unit: %v", err)}
	}
	key := specKey(sha256.Sum256(append([]byte(encoded.Type), encoded.JSON...)))
	stored, _ := r.specs.LoadOrStore(key, &specResults{})
	results := stored.(*specResults)
	results.mu.Lock()
	defer results.mu.Unlock()

	env := &recorder{ctx: ctx, renderer: r, job: job, seen: map[unit.Read]bool{}}
	if result := r.lookUp(key, results, env); result != nil {
		return result
	}
	if ctx.Err() != nil {
		return &unit.Result{Stop: unit.Errored("the review was stopped: %v", context.Cause(ctx))}
	}
	fresh := env.finish(r.run(ctx, job.Spec, env))
	result := fresh.result
	results.entries = append(results.entries, fresh)
	if !job.Scratch && result.Status() != unit.StatusError && ctx.Err() == nil && !runsCommand(job.Spec) {
		r.disk.store(key, results.entries)
	}
	r.count(&r.rendered)
	return result
}

// lookUp returns an earlier result whose reads would return the same in this job, or nil.
func (r *Renderer) lookUp(key specKey, results *specResults, env *recorder) *unit.Result {
	if !results.loaded {
		results.entries, results.loaded = r.disk.load(key), true
	}
	for i, known := range slices.Backward(results.entries) {
		if !env.readsMatch(known) {
			continue
		}
		if known.result == nil {
			if known.decode() != nil {
				results.entries = slices.Delete(results.entries, i, i+1)
				return nil
			}
			r.count(&r.cached)
		}
		return known.result
	}
	return nil
}

func (r *Renderer) count(counter *atomic.Int64) {
	counter.Add(1)
	if r.options.Done != nil {
		r.options.Done()
	}
}

func (r *Renderer) run(ctx context.Context, spec unit.Spec, env unit.Env) (result *unit.Result) {
	defer unit.OnPanic("rendering", func(crash *unit.Stop) { result = unit.Stopped(crash) })
	if _, parsesOnly := spec.(unit.ParseOnlySpec); parsesOnly || r.options.Runner == nil {
		return spec.Render(env)
	}
	return r.options.Runner(ctx, spec, env)
}

// runsCommand reports whether a spec's result also depends on a program that can change.
func runsCommand(spec unit.Spec) bool {
	if holder, ok := spec.(unit.CommandHolder); ok {
		return holder.HoldsCommand()
	}
	_, runs := spec.(unit.CommandSpec)
	return runs
}
