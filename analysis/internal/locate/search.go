package locate

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
)

// maxBreakers bounds the pieces that one search finds it cannot undo alone, before it gives up.
const maxBreakers = 6

// search undoes files, then hunks, then lines, until it has the smallest piece whose undoing ends the problem.
func (l *locator) search(p *problem, s *suspicion) (guilty piece, found bool) {
	var undone []piece
	for pieces := s.pieces(); len(pieces) > 0; pieces = l.suspectsIn(guilty, p, undone) {
		next, others, ok := l.bisect(p, undone, s.ranked(pieces))
		if !ok {
			break
		}
		guilty, undone, found = next, others, true
	}
	return guilty, found
}

// suspectsIn returns the parts of a guilty piece that are worth telling apart.
func (l *locator) suspectsIn(guilty piece, p *problem, undone []piece) []piece {
	if l.spotIn(guilty, p.parties...) != nil {
		return nil
	}
	parts := l.change.parts(guilty)
	if l.spotIn(guilty, p.entry) == nil {
		return parts
	}
	// A new release cannot do without most of its lines. Only its values can be more to blame than its chart.
	parts = slices.DeleteFunc(parts, func(part piece) bool {
		return !slices.ContainsFunc(p.entry.trail[1:], func(values trace.Spot) bool {
			return values.Path == part.path && values.Line <= part.After.End && part.After.End <= values.EndLine()
		})
	})
	if len(parts) > 0 {
		if t := l.tryWithout(slices.Concat(undone, parts), p.Rule, p.units()); t != nil && l.outcome(t, p) == gone {
			return parts
		}
	}
	return nil
}

// bisect finds the first of the pieces that ends a problem, when it is undone with all before it. Undoing all
// of them is known to end it. It returns that piece and the others that must be undone for it to matter.
//
// The pieces are likeliest first, so it gallops from the front. A piece that breaks the render when it is undone
// belongs with another, such as a template with its include, and is put off to the end.
func (l *locator) bisect(p *problem, undone, pieces []piece) (guilty piece, others []piece, found bool) {
	var breakers []piece
	for cleared := 0; len(breakers) <= maxBreakers; {
		// first is the count of pieces known to change the outcome. One past the end stands for the breakers too.
		first, result := len(pieces)+min(len(breakers), 1), gone
		for step := 1; first-cleared > 1; step *= 2 {
			count := min(cleared+step, (cleared+first)/2)
			t := l.tryWithout(slices.Concat(undone, pieces[:count]), p.Rule, p.units())
			if t == nil {
				return piece{}, nil, false
			}
			if now := l.outcome(t, p); now == stays {
				cleared = count
			} else {
				first, result = count, now
			}
		}
		switch {
		case first > len(pieces):
			return breakers[0], slices.Concat(undone, pieces, breakers[1:]), true
		case result == gone, pieces[first-1].size == wholeFile && l.spotIn(pieces[first-1], p.entry) != nil:
			return pieces[first-1], slices.Concat(undone, pieces[:first-1]), true
		}
		breakers, pieces = append(breakers, pieces[first-1]), slices.Delete(pieces, first-1, first)
	}
	return piece{}, nil, false
}
