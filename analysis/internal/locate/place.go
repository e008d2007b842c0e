package locate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/report"
)

// maxLines bounds a location, since a wider one points at nothing.
const maxLines = 3

func label(p model.Place) string { return fmt.Sprintf("%s:%d", p.Path, p.First) }

// placeOf returns the lines to show for a spot. A line of base that was rewritten is shown as it is now.
func (l *locator) placeOf(side model.Side, spot trace.Spot) *model.Place {
	p := &model.Place{Path: spot.Path, Side: side, First: spot.Line, Last: min(spot.EndLine(), spot.Line+maxLines-1)}
	node := spot.Node
	if file := l.tracers[side].File(spot.Path); spot.Line == 0 {
		p.First, p.Last = 1, 1
		if file != nil && len(file.Documents) > 0 {
			node = file.Documents[0]
		}
	}
	if node != nil && node.Parent == nil {
		p.First, p.Last = heading(node)
	}
	if side == model.Base {
		if line := l.change.atHead(p.Path, p.Last); line > 0 && node != nil && node.Line() == node.EndLine() {
			return &model.Place{Path: p.Path, Side: model.Head, First: line, Last: line}
		}
	}
	return p
}

// heading returns the lines that say what a document is.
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

// spotIn returns the place of a party's field, if a piece does nothing but add it or take it away.
func (l *locator) spotIn(guilty piece, parties ...party) *model.Place {
	for _, one := range parties {
		for _, spot := range one.trail {
			if spot.Role <= trace.Relay && l.isAllOf(guilty, one, spot) {
				return l.placeOf(one.side(), spot)
			}
		}
	}
	return nil
}

// placeIn returns the lines to show for the piece that caused a problem.
func (l *locator) placeIn(guilty piece, p *problem) *model.Place {
	if found := cmp.Or(l.spotIn(guilty, p.parties...), l.spotIn(guilty, p.entry)); found != nil {
		return found
	}
	side := model.Head
	if l.change.onlyRemoves(guilty) {
		side = model.Base
	}
	if guilty.size == wholeFile {
		return l.placeOf(side, trace.Spot{Path: guilty.path})
	}
	span := guilty.span(side)
	if guilty.size == oneLine {
		span.Start = max(span.Start, span.End-maxLines)
	}
	return &model.Place{Path: guilty.path, Side: side, First: span.Start + 1, Last: min(span.End, span.Start+maxLines)}
}

func (l *locator) location(p model.Place) report.Location {
	location := report.Location{Path: p.Path, Side: p.Side, StartLine: p.First, EndLine: p.Last}
	if file := l.tracers[p.Side].File(p.Path); file != nil {
		for line := p.First; line <= p.Last; line++ {
			location.Source = append(location.Source, file.Line(line))
		}
	}
	return location
}

// name says what is written at a place in terms that no edit elsewhere changes: the document and the field.
func (l *locator) name(p model.Place) string {
	tracer := l.tracers[p.Side]
	file := tracer.File(p.Path)
	if file == nil {
		return p.Path
	}
	node := file.Innermost(p.First)
	if node == nil {
		return p.Path + " " + lineIdentity(file, 1, p.First)
	}
	var words []string
	if node.Line() != p.First || tracer.IsTemplate(p.Path) {
		// The branches of a template can write one field twice.
		words = append(words, lineIdentity(file, node.Line(), p.First))
	}
	for ; node.Parent != nil || node.Holder() != nil; node = cmp.Or(node.Parent, node.Holder()) {
		words = append(words, stepName(node))
	}
	return strings.Join(append(words, node.Get("kind").Str(), node.Get("metadata", "name").Str(),
		node.Get("metadata", "namespace").Str(), p.Path), " ")
}

func stepName(node *yamledit.Node) string {
	if !node.IsItem() {
		return node.Key
	}
	// A scalar is named by its position, since its text could be a secret.
	address := node.Address()
	return cmp.Or(node.Get("name").Str(), node.Get("path").Str(), fmt.Sprint(address[len(address)-1]))
}

// lineIdentity is the start of a line's text, which stops short of any value, and how often that came since another line.
func lineIdentity(file *yamledit.File, since, line int) string {
	start := func(number int) string {
		text := strings.TrimSpace(file.Line(number))
		if cut := strings.IndexAny(text, ":="); cut >= 0 {
			return text[:cut]
		}
		return text
	}
	count := 0
	for earlier := since; earlier < line; earlier++ {
		if start(earlier) == start(line) {
			count++
		}
	}
	return fmt.Sprint(start(line), count)
}
