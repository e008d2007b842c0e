package source

import (
	"context"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config/memo"
)

// mutableTTL is how long the cache answers for what can change: a range, a branch, a tag such as "latest".
const mutableTTL = 5 * time.Minute

var errOffline = &unit.Stop{
	Status: unit.StatusSkipped, Reason: "it is in neither the cache nor a mirror folder, and the run is offline",
	Offline: true, Remedy: "Run without `--offline`, or supply it with `--mirror`.",
}

// fetching makes the reviews of one process wait for each other's fetch of a cache entry.
var fetching memo.Locks[string]

// document is something remote that the cache keeps as one file.
type document struct {
	key string
	// pinned means that the caller wants an exact version, so a cached copy of any age will do.
	pinned bool
	fetch  func() ([]byte, error)
}

// readDocument calls read on the cached copy of a document, or failing that on a newly fetched one.
// Both copies are fixed for the whole review, so that a range resolves to the same version each time.
func readDocument[T any](
	ctx context.Context, f *Fetcher, wanted document, read func([]byte) (T, error),
) (none T, err error) {
	cached, err := f.cached.Get(ctx, wanted.key, func() (*cachedFile, error) {
		return f.cache.load(wanted.key), nil
	})
	if err != nil {
		return none, err
	}
	if cached != nil && (wanted.pinned || f.sources.Offline || cached.age < mutableTTL) {
		value, err := read(cached.content)
		// An old copy that lacks a version does not prove that there is none.
		if err == nil || (f.sources.Offline && unit.StopFor(err).Status != unit.StatusFailed) {
			return value, err
		}
	}
	if f.sources.Offline {
		return none, errOffline
	}
	content, err := f.fetched.Get(ctx, wanted.key, func() ([]byte, error) { return f.refresh(ctx, wanted, cached) })
	if err != nil {
		return none, err
	}
	return read(content)
}

// refresh fetches a document into the cache, unless another review has replaced the old copy meanwhile.
func (f *Fetcher) refresh(ctx context.Context, wanted document, old *cachedFile) ([]byte, error) {
	if !f.cache.enabled() {
		return wanted.fetch()
	}
	unlock, err := fetching.Lock(ctx, f.cache.path(wanted.key))
	if err != nil {
		return nil, err
	}
	defer unlock()
	if current := f.cache.load(wanted.key); current != nil && (old == nil || current.fetched != old.fetched) {
		return current.content, nil
	}
	content, err := wanted.fetch()
	if err == nil {
		f.cache.store(wanted.key, content, time.Now())
	}
	return content, err
}
