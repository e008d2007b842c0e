package locate

import (
	"cmp"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// maxLines bounds a location, since a wider one points at nothing.
const maxLines = 3

// placeOf returns the lines to show for a spot. For a line of base that the change rewrote, that is its line at head.
func (r *revisions) placeOf(side model.Side, spot trace.Spot) *model.Place {
	p := &model.Place{Path: spot.Path, Side: side, First: spot.Line, Last: min(spot.EndLine(), spot.Line+maxLines-1)}
	node := spot.Node
	if file := r.tracers[side].File(spot.Path); spot.Line == 0 {
		p.First, p.Last = 1, 1
		if file != nil && len(file.Documents) > 0 {
			node = file.Documents[0]
		}
	}
	if node != nil && node.Parent == nil {
		p.First, p.Last = heading(node)
	}
	if side == model.Base {
		if line := r.change.lineAtHead(p.Path, p.Last); line > 0 && node != nil && node.Line() == node.EndLine() {
			return &model.Place{Path: p.Path, Side: model.Head, First: line, Last: line}
		}
	}
	return p
}

// heading returns the lines that say what a document is: those of its kind and its name.
func heading(document *yamledit.Node) (first, last int) {
	kind, name := document.Get("kind"), document.Get("metadata", "name")
	switch {
	case name == nil:
		return document.Line(), document.Line()
	case kind != nil && kind.Line() <= name.Line() && name.Line()-kind.Line() < maxLines:
		return kind.Line(), name.Line()
	}
	return name.Line(), name.Line()
}

// fieldInPart returns the place of a subject's field, if a part only adds or removes lines and that field is on them.
func (r *revisions) fieldInPart(part diffPart, subjects ...tracedSubject) *model.Place {
	for _, s := range subjects {
		for _, spot := range s.trail {
			if spot.Role <= trace.Relay && r.change.onlyAddsOrRemoves(part, s.side(), spot) {
				return r.placeOf(s.side(), spot)
			}
		}
	}
	return nil
}

// placeOfPart returns the lines to show for the part of the change that caused a problem.
func (r *revisions) placeOfPart(part diffPart, p *problem) *model.Place {
	if field := cmp.Or(r.fieldInPart(part, p.subjects...), r.fieldInPart(part, p.inclusion)); field != nil {
		return field
	}
	side := model.Head
	if r.change.leavesNothing(part) {
		side = model.Base
	}
	if part.size == wholeFile {
		return r.placeOf(side, trace.Spot{Path: part.path})
	}
	span := part.span(side)
	if part.size == oneLine {
		// The line itself comes last, after the keys that lead to it.
		span.Start = max(span.Start, span.End-maxLines)
	}
	return &model.Place{Path: part.path, Side: side, First: span.Start + 1, Last: min(span.End, span.Start+maxLines)}
}
