package source

import (
	"context"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config/memo"
)

// recent is how long the cache answers for what can move: a range, a branch, a tag such as "latest".
const recent = 5 * time.Minute

var errOffline = &unit.Stop{
	Status: unit.StatusSkipped, Reason: "it is in neither the cache nor a mirror folder, and the run is offline",
	Offline: true, Remedy: "Run without `--offline`, or supply it with `--mirror`.",
}

// fetching makes the reviews of one process wait for each other's fetch of a cache entry.
var fetching memo.Locks[string]

// document is something remote that the cache keeps as one file.
type document struct {
	key string
	// settled means that a copy of any age answers the question that is asked of it.
	settled bool
	fetch   func() ([]byte, error)
}

// obtain reads an answer from the cache's copy of a document, or failing that from a new one.
// Both copies are fixed for the review, so that one question always gets one answer.
func obtain[T any](ctx context.Context, f *Fetcher, wanted document, read func([]byte) (T, error)) (none T, err error) {
	kept, err := f.kept.Get(ctx, wanted.key, func() (*entry, error) { return f.cache.load(wanted.key), nil })
	if err != nil {
		return none, err
	}
	if kept != nil && (wanted.settled || f.sources.Offline || kept.age < recent) {
		value, err := read(kept.content)
		// An old copy that lacks a version does not prove that there is none.
		if err == nil || f.sources.Offline && unit.StopFor(err).Status != unit.StatusFailed {
			return value, err
		}
	}
	if f.sources.Offline {
		return none, errOffline
	}
	content, err := f.fetched.Get(ctx, wanted.key, func() ([]byte, error) { return f.refresh(ctx, wanted, kept) })
	if err != nil {
		return none, err
	}
	return read(content)
}

func (f *Fetcher) refresh(ctx context.Context, wanted document, old *entry) ([]byte, error) {
	if !f.cache.keeps() {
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
