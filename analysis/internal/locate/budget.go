package locate

import (
	"cmp"
	"context"
	"time"
)

// budget limits the trials of one review, by their number and by the clock.
type budget struct {
	total, left int
	// deadline is when the last trial can start, or zero.
	deadline time.Time
}

// newBudget takes at most half of the time that the review has left,
// since a finding with no fix is better than no review.
func newBudget(ctx context.Context, count int) budget {
	b := budget{total: count, left: count}
	if deadline, limited := ctx.Deadline(); limited {
		b.deadline = deadline.Add(-time.Until(deadline) / 2)
	}
	return b
}

// reservedForFixes is the number of trials that the search for causes must leave.
func (b budget) reservedForFixes() int { return b.total / 3 }

// canRun reports whether there is time for a trial, and more trials are left than are reserved.
func (r *trialRunner) canRun(reserved int) bool {
	return r.budget.left > reserved && r.ctx.Err() == nil &&
		(r.budget.deadline.IsZero() || time.Now().Before(r.budget.deadline))
}

// A kustomization of some megabytes takes seconds to build, and must not be built two hundred times.
const (
	// bytesPerTrial is the size of rendered objects that counts as one more trial.
	bytesPerTrial = 128 << 10
	// pairsPerTrial does the same for pairs of objects, since Kustomize compares each object with every other.
	pairsPerTrial = 8000
)

// cost is how much of the budget one trial on these units takes.
// It goes by their size and not by the clock, so that two reviews of one change agree.
func (r *trialRunner) cost(units []string) int {
	largest := 0
	for _, id := range units {
		if u := cmp.Or(r.head.Unit(id), r.base.Unit(id)); u != nil {
			size := 0
			for _, o := range u.Objects {
				size += len(o.JSON)
			}
			largest = max(largest, size/bytesPerTrial+len(u.Objects)*len(u.Objects)/pairsPerTrial)
		}
	}
	return 1 + largest
}
