package locate

import (
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// maxTrialsNearBase bounds the search for a head that is as near to base as can render.
const maxTrialsNearBase = 24

// proveNew clears MayBeOld on those problems that are new, although their unit did not render at base.
// A problem is new if the change wrote a line that its value passes through, or if it goes when as much
// of the change is undone as its unit can render without. A note is not worth the trials.
func (f *causeFinder) proveNew(problems []*problem) {
	var open []*problem
	for _, p := range problems {
		p.MayBeOld = p.MayBeOld && len(f.changedSpots(p.subjects[0])) == 0
		if p.MayBeOld && p.Severity != model.Note {
			open = append(open, p)
		}
	}
	nearest := f.nearestToBase(open)
	for _, p := range open {
		p.MayBeOld = !nearest.ends(p)
	}
}

// nearestToBase returns the trial that undoes as much of the change as it can while the problems' units still render.
// It returns nil if nothing can be undone.
func (f *causeFinder) nearestToBase(problems []*problem) (nearest *trial) {
	var rules, units []string
	read := map[string]bool{}
	for _, p := range problems {
		rules = append(rules, p.Rule)
		if !slices.Contains(units, p.At.Unit) {
			units = append(units, p.At.Unit)
			maps.Copy(read, f.filesRead(p))
		}
	}
	var hunks, undone []diffPart
	for _, name := range f.change.paths {
		if read[name] {
			hunks = append(hunks, f.change.hunks(name)...)
		}
	}
	// A batch that cannot be undone whole goes back into the queue in smaller batches.
	queue := [][]diffPart{hunks}
	for i := 0; len(hunks) > 0 && i < min(len(queue), maxTrialsNearBase); i++ {
		batch := queue[i]
		head := f.change.without(slices.Concat(undone, batch))
		switch t := f.trials.run(head, sortedSet(rules), units, f.trials.budget.reservedForFixes()); {
		case t == nil:
			return nearest
		case !slices.ContainsFunc(units, t.rendersLess):
			undone, nearest = append(undone, batch...), t
		case len(batch) > 1:
			queue = append(queue, batch[:len(batch)/2], batch[len(batch)/2:])
		case batch[0].size == oneHunk && batch[0].Before.Len()+batch[0].After.Len() > 2:
			queue = append(queue, f.change.split(batch[0]))
		}
	}
	return nearest
}

// rendersLess reports whether a unit does not get as far in the trial as it does at head.
func (t *trial) rendersLess(id string) bool {
	head, altered := t.head.Unit(id), t.altered.Unit(id)
	if head == nil || altered == nil {
		return true
	}
	return altered.Stop != nil && (head.Stop == nil || altered.Stop.Gist() != head.Stop.Gist())
}
