package access

import (
	"context"
	"crypto/sha256"
	"maps"
	"sync"
	"time"

	"github.com/leadline-bot/leadline/config/memo"
)

// failureAge is how long a failure is remembered, so that reloading a page cannot flood a forge that is unwell.
const failureAge = 5 * time.Second

// question asks whether a reader, known by the hash of their token, may read a repository.
type question struct {
	repository string
	reader     [sha256.Size]byte
}

type answer struct {
	shown   bool
	err     error
	expires time.Time
}

// recentAnswers remembers for a short time what the forge said. The zero value is ready.
type recentAnswers struct {
	asking  memo.Locks[question]
	mu      sync.Mutex
	answers map[question]answer
}

// get returns an answer that is no older than age, and calls ask if it has none.
func (r *recentAnswers) get(
	ctx context.Context, q question, age time.Duration, ask func() (bool, error),
) (bool, error) {
	unlock, err := r.asking.Lock(ctx, q)
	if err != nil {
		return false, err
	}
	defer unlock()
	now := time.Now()
	r.mu.Lock()
	a := r.answers[q]
	r.mu.Unlock()
	if now.Before(a.expires) {
		return a.shown, a.err
	}
	if a.shown, a.err = ask(); a.err != nil {
		age = min(age, failureAge)
	}
	if ctx.Err() == nil {
		a.expires = now.Add(age)
		r.remember(q, a)
	}
	return a.shown, a.err
}

func (r *recentAnswers) remember(q question, a answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.answers == nil {
		r.answers = map[question]answer{}
	}
	now := time.Now()
	maps.DeleteFunc(r.answers, func(_ question, old answer) bool { return now.After(old.expires) })
	r.answers[q] = a
}
