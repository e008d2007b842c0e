package locate

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// blame gives each problem a cause. The gravest get the trials first, and of those the cheapest, whose answer the others may share.
func (l *locator) blame(problems []*problem) {
	for _, p := range problems {
		p.cause = l.evident(p)
	}
	open := slices.DeleteFunc(slices.Clone(problems), func(p *problem) bool { return p.cause != nil })
	slices.SortStableFunc(open, func(a, b *problem) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), l.cost(a.units())-l.cost(b.units()))
	})
	for _, p := range open {
		if p.cause != nil {
			continue
		}
		// A render that ran away would do so again in most trials.
		if u := l.Head.Unit(p.At.Unit); l.canTry(l.keptForFixes()) && (u == nil || u.Stop == nil || !u.Stop.Runaway) {
			s := l.suspicion(p)
			if guilty, found := l.search(p, s); found {
				p.cause = l.placeIn(guilty, p)
				l.share(guilty, p, s, open)
				continue
			}
		}
		l.unblamed++
		p.cause = l.likeliest(p)
	}
	for _, p := range problems {
		p.cause = cmp.Or(l.lineInText(p), p.cause)
	}
}

// lineInText narrows a cause at the start of a text of many lines, such as a new script, to the changed line that a fix would rewrite.
func (l *locator) lineInText(p *problem) *model.Place {
	text, file := p.At.Object.Root().At(p.At.Field).Str(), l.tracers[model.Head].File(p.cause.Path)
	if len(p.Fixes) == 0 || len(p.Fixes[0].Edits) == 0 || p.cause.Side != model.Head || file == nil ||
		!strings.Contains(text, "\n") {
		return nil
	}
	old := p.Fixes[0].Edits[0].Old
	for line := p.cause.First; old != "" && line <= p.cause.Last+strings.Count(text, "\n"); line++ {
		if strings.Contains(file.Line(line), old) && l.change.touches(model.Head, p.cause.Path, line) {
			return &model.Place{Path: p.cause.Path, Side: model.Head, First: line, Last: line}
		}
	}
	return nil
}

// evident returns the cause if the trace alone shows it: the change altered a field, and of
// the lines that its value passes, it wrote the one that decides it and no other.
func (l *locator) evident(p *problem) *model.Place {
	if hunks := l.change.hunks(p.At.File); p.OnChange && len(hunks) > 0 {
		return l.placeIn(hunks[0], p)
	} else if p.OnChange {
		return l.placeOf(p.parties[0].side(), trace.Spot{Path: p.At.File})
	}
	for _, one := range p.parties {
		if !l.altered(one) {
			continue
		}
		if len(one.trail) == 0 {
			return nil
		}
		// An error is often reported some lines from its cause.
		if u := l.Head.Unit(one.Unit); u != nil && u.Status() == unit.StatusFailed && one.Release == nil {
			return l.inNewFile(one)
		}
		spot := one.trail[0]
		switch {
		case spot.Role != trace.Source || len(l.changedOn(one)) > 1:
		case spot.Node == nil || spot.Exact() && spot.Node.Kind == yamledit.Scalar && spot.Line == spot.EndLine():
			if l.change.touches(one.side(), spot.Path, spot.Line) {
				return l.placeOf(one.side(), spot)
			}
		case slices.ContainsFunc(l.change.hunks(spot.Path), func(hunk piece) bool { return l.isAllOf(hunk, one, spot) }):
			return l.placeOf(one.side(), spot)
		}
		return l.inNewFile(one)
	}
	return nil
}

// changedOn lists the spots that a party's value passes and that are in the change.
func (l *locator) changedOn(one party) trace.Trail {
	return slices.DeleteFunc(slices.Clone(one.trail), func(spot trace.Spot) bool {
		return spot.Role > trace.Relay || !l.change.touches(one.side(), spot.Path, spot.Line)
	})
}

// inNewFile returns the first changed line that a value passes, if one of the files that it passes is new.
// Undoing that file would only show that something lists it.
func (l *locator) inNewFile(one party) *model.Place {
	changed := l.changedOn(one)
	if slices.ContainsFunc(changed, func(spot trace.Spot) bool { return l.change.touches(one.side(), spot.Path, 0) }) {
		return l.placeOf(one.side(), changed[0])
	}
	return nil
}

// isAllOf reports whether a piece does nothing but add, or take away, a run of lines that holds a spot.
func (l *locator) isAllOf(p piece, one party, spot trace.Spot) bool {
	return p.span(opposite(one.side())).Len() == 0 && l.change.holds(p, one.side(), spot.Path, spot.Line)
}

// altered reports whether a party differs from what the other side has, or could.
func (l *locator) altered(one party) bool {
	if one.Object == nil {
		return one.File == "" || l.change.file(one.File) != nil
	}
	other := l.counterpart(one)
	return other == nil || !bytes.Equal(other.Root().At(one.Field).JSON(), one.Object.Root().At(one.Field).JSON()) ||
		len(other.Duplicates) != len(one.Object.Duplicates)
}

// counterpart is a party's object on the other side, or nil.
func (l *locator) counterpart(one party) *object.Object {
	return objectIn(l.revision(opposite(one.side())), one.Object)
}

// objectIn returns an object as another revision renders it, or nil.
func objectIn(revision model.Revision, o *object.Object) *object.Object {
	if o == nil {
		return nil
	}
	if u := revision.Unit(o.Unit); u != nil {
		if i := slices.IndexFunc(u.Objects, func(other *object.Object) bool { return other.ID == o.ID }); i >= 0 {
			return u.Objects[i]
		}
	}
	return nil
}

// share settles, with one trial, the rule's other problems that go when the same piece is undone.
func (l *locator) share(guilty piece, settled *problem, s *suspicion, open []*problem) {
	units := settled.units()
	var others []*problem
	for _, p := range open {
		if p.cause == nil && p.Rule == settled.Rule && (!s.read[guilty.path] || l.filesRead(p)[guilty.path]) {
			others, units = append(others, p), append(units, p.units()...)
		}
	}
	if len(others) == 0 {
		return
	}
	slices.Sort(units)
	t := l.tryWithout([]piece{guilty}, settled.Rule, slices.Compact(units))
	for _, p := range others {
		if t != nil && l.outcome(t, p) == gone {
			p.cause = l.placeIn(guilty, p)
		}
	}
}

// likeliest is the place for a problem whose cause was not found: a changed line of its trails, or else where it is written.
func (l *locator) likeliest(p *problem) *model.Place {
	for _, one := range append(slices.Clone(p.parties), p.entry) {
		for _, spot := range one.trail {
			if l.change.touches(one.side(), spot.Path, spot.Line) {
				return l.placeOf(one.side(), spot)
			}
		}
	}
	for _, at := range []party{p.parties[0], p.entry} {
		if len(at.trail) > 0 {
			return l.placeOf(at.side(), at.trail[0])
		}
	}
	s := l.suspicion(p)
	if pieces := s.ranked(s.pieces()); len(pieces) > 0 {
		return l.placeIn(pieces[0], p)
	}
	return l.placeOf(p.parties[0].side(), trace.Spot{Path: p.At.File})
}
