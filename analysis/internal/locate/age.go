package locate

import (
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// maxAgeTrials bounds the search for a head that is as near to base as can render.
const maxAgeTrials = 24

// proveNew settles the problems whose unit did not render at base. One is new if the change wrote a line that its
// value passes, or if it goes when as much of the change is undone as its unit can render without.
func (l *locator) proveNew(problems []*problem) {
	var open []*problem
	for _, p := range problems {
		if p.Unproven = p.Unproven && len(l.changedOn(p.parties[0])) == 0; p.Unproven && p.Severity != model.Note {
			open = append(open, p)
		}
	}
	if len(open) == 0 {
		return
	}
	if nearest := l.nearestToBase(open); nearest != nil {
		for _, p := range open {
			p.Unproven = l.outcome(nearest, p) != gone
		}
	}
}

// nearestToBase undoes every piece without which the problems' units still render. It returns nil if there is none.
func (l *locator) nearestToBase(problems []*problem) (nearest *trial) {
	var only []string
	var units []string
	read := map[string]bool{}
	for _, p := range problems {
		if !slices.Contains(only, p.Rule) {
			only = append(only, p.Rule)
		}
		if !slices.Contains(units, p.At.Unit) {
			units = append(units, p.At.Unit)
			maps.Copy(read, l.filesRead(p))
		}
	}
	var pieces, undone []piece
	for _, name := range l.change.paths {
		if read[name] {
			pieces = append(pieces, l.change.hunks(name)...)
		}
	}
	queue := [][]piece{pieces}
	for tries := 0; len(queue) > 0 && len(pieces) > 0 && tries < maxAgeTrials; tries, queue = tries+1, queue[1:] {
		some := queue[0]
		t := l.try(l.change.without(slices.Concat(undone, some)), only, units, l.keptForFixes())
		switch {
		case t == nil:
			return nearest
		case l.rendersAsFar(t, units):
			undone, nearest = append(undone, some...), t
		case len(some) > 1:
			queue = append(queue, some[:len(some)/2], some[len(some)/2:])
		case some[0].size == oneHunk && some[0].Before.Len()+some[0].After.Len() > 2:
			queue = append(queue, l.change.parts(some[0]))
		}
	}
	return nearest
}

// rendersAsFar reports whether the units get as far in a trial as they do at head.
func (l *locator) rendersAsFar(t *trial, units []string) bool {
	return !slices.ContainsFunc(units, func(id string) bool {
		head, tried := l.Head.Unit(id), t.revision.Unit(id)
		return head == nil || tried == nil ||
			tried.Stop != nil && (head.Stop == nil || tried.Stop.Gist() != head.Stop.Gist())
	})
}
