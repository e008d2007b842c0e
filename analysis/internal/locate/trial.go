package locate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// trials counts and remembers the reviews of altered heads.
type trials struct {
	left    int
	results map[string]*trial
	// until is when the last trial can start, or zero.
	until time.Time
}

// newTrials takes at most half of the time that the review has left, since a finding with no fix is better than no review.
func newTrials(ctx context.Context, count int) trials {
	t := trials{left: count, results: map[string]*trial{}}
	if deadline, limited := ctx.Deadline(); limited {
		t.until = deadline.Add(-time.Until(deadline) / 2)
	}
	return t
}

// canTry reports whether more trials are left than are to be kept.
func (l *locator) canTry(kept int) bool {
	return l.trials.left > kept && l.ctx.Err() == nil && (l.trials.until.IsZero() || time.Now().Before(l.trials.until))
}

// A kustomization of some megabytes takes seconds to build, and must not be built two hundred times.
const (
	// bytesPerTrial is the size of rendered objects that counts as one more trial.
	bytesPerTrial = 128 << 10
	// pairsPerTrial does the same for pairs of objects, since Kustomize compares each object with every other.
	pairsPerTrial = 8000
)

// cost is how many trials one on these units counts as. It goes by size and not by the clock, so that reviews agree.
func (l *locator) cost(units []string) int {
	largest := 0
	for _, id := range units {
		if u := cmp.Or(l.Head.Unit(id), l.Base.Unit(id)); u != nil {
			size := 0
			for _, o := range u.Objects {
				size += len(o.JSON)
			}
			largest = max(largest, size/bytesPerTrial+len(u.Objects)*len(u.Objects)/pairsPerTrial)
		}
	}
	return 1 + largest
}

// trial is what came of reviewing an altered head.
type trial struct {
	revision model.Revision
	members  map[string]bool
	// fresh lists the problems that the real head does not have.
	fresh []model.Found
}

// try reviews an altered head, for some rules or, if they are nil, for all. It returns nil if only kept
// trials are left, or if that head cannot be reviewed, which says nothing about the real one.
func (l *locator) try(head *tree.Tree, only []string, units []string, kept int) *trial {
	if !l.canTry(kept) {
		return nil
	}
	l.trials.left -= l.cost(units)
	found, revision, err := l.Detect(l.ctx, head, only, units)
	if err != nil {
		return nil
	}
	t := &trial{revision: revision, members: map[string]bool{}}
	for _, f := range found {
		t.members[f.Member] = true
		if !l.known[f.Member] {
			t.fresh = append(t.fresh, f)
		}
	}
	return t
}

// tryWithout reviews head with some pieces undone. The problems of a rule in the same units share the answer.
func (l *locator) tryWithout(pieces []piece, rule string, units []string) *trial {
	key := fmt.Sprint(rule, units, pieces)
	if l.trials.results[key] == nil {
		l.trials.results[key] = l.try(l.change.without(pieces), []string{rule}, units, l.keptForFixes())
	}
	return l.trials.results[key]
}

func (l *locator) keptForFixes() int { return l.Trials / 3 }

// outcome is what became of a problem in a trial.
type outcome int

const (
	stays outcome = iota
	gone
	// hidden means that something else broke, so that nothing can be said.
	hidden
)

func (l *locator) outcome(t *trial, p *problem) outcome {
	for _, id := range p.units() {
		head, tried := l.Head.Unit(id), t.revision.Unit(id)
		switch {
		case head == nil:
		case tried == nil:
			if l.Base.Unit(id) != nil {
				return hidden
			}
		case tried.Stop != nil && (head.Stop == nil || withoutNumbers(tried.Stop.Reason) != withoutNumbers(head.Stop.Reason)):
			if base := l.Base.Unit(id); base == nil || base.Stop == nil || base.Stop.Reason != tried.Stop.Reason {
				return hidden
			}
		}
	}
	if t.members[p.Member] {
		return stays
	}
	// Undoing a rename, or an item further up a list, makes another member of the same problem.
	for _, f := range t.fresh {
		if f.Shape() == p.Found.Shape() {
			return stays
		}
	}
	return gone
}

var number = regexp.MustCompile(`\d+`)

func withoutNumbers(text string) string { return number.ReplaceAllString(text, "") }
