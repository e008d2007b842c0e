package locate

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
)

// maxDeferred is how many parts that cannot be undone alone a bisection puts aside before it gives up.
const maxDeferred = 6

// search undoes files, then hunks, then lines, until it has the smallest part whose undoing ends the problem.
// If the trials run out on the way, it returns the smallest that it has found.
func (f *causeFinder) search(p *problem, ranker *ranker) (blamed diffPart, found bool) {
	var undone []diffPart
	for parts := ranker.parts(); len(parts) > 0; parts = f.smallerParts(blamed, p, undone) {
		next, others, ok := f.bisect(p, undone, ranker.sorted(parts))
		if !ok {
			break
		}
		blamed, undone, found = next, others, true
	}
	return blamed, found
}

// smallerParts splits a blamed part for the next round of the search. It returns nil if the part is precise enough.
func (f *causeFinder) smallerParts(blamed diffPart, p *problem, undone []diffPart) []diffPart {
	if f.fieldInPart(blamed, p.subjects...) != nil {
		return nil
	}
	parts := f.change.split(blamed)
	if f.fieldInPart(blamed, p.inclusion) == nil {
		return parts
	}
	// The part adds a whole release, which needs most of its lines. Only its values can be a better cause than
	// the line that names its chart, and only if the problem goes without them.
	parts = slices.DeleteFunc(parts, func(part diffPart) bool {
		return !slices.ContainsFunc(p.inclusion.trail[1:], func(values trace.Spot) bool {
			return values.Path == part.path && values.Line <= part.After.End && part.After.End <= values.EndLine()
		})
	})
	if len(parts) > 0 && f.trials.runWithout(slices.Concat(undone, parts), p.Rule, p.units()).ends(p) {
		return parts
	}
	return nil
}

// bisect finds the first of the parts that ends a problem when it is undone together with all before it.
// Undoing all of them is known to end it. It returns that part, and the others that must be undone with it.
//
// The likeliest parts come first, so it takes doubling steps from the front before it halves. A part that breaks
// the render when it is undone belongs with another, as a template does with its include. Such a part is deferred:
// it is blamed only if undoing all the others leaves the problem.
func (f *causeFinder) bisect(p *problem, undone, parts []diffPart) (blamed diffPart, others []diffPart, found bool) {
	var deferred []diffPart
	// Undoing the first low parts leaves the problem. Undoing the first high parts gives stateAtHigh.
	for low := 0; len(deferred) <= maxDeferred; {
		// With parts deferred, undoing all the rest may not be enough, so high starts at one more than there are.
		high, stateAtHigh := len(parts)+min(len(deferred), 1), problemGone
		for step := 1; high-low > 1; step *= 2 {
			count := min(low+step, (low+high)/2)
			t := f.trials.runWithout(slices.Concat(undone, parts[:count]), p.Rule, p.units())
			if t == nil {
				return diffPart{}, nil, false
			}
			if state := t.stateOf(p); state == problemRemains {
				low = count
			} else {
				high, stateAtHigh = count, state
			}
		}
		if high > len(parts) {
			return deferred[0], slices.Concat(undone, parts, deferred[1:]), true
		}
		// The new file that includes the object is blamed even if its unit does not render without it.
		last := parts[high-1]
		if stateAtHigh == problemGone || (last.size == wholeFile && f.fieldInPart(last, p.inclusion) != nil) {
			return last, slices.Concat(undone, parts[:high-1]), true
		}
		deferred, parts = append(deferred, last), slices.Delete(parts, high-1, high)
	}
	return diffPart{}, nil, false
}
