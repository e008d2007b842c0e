// Package fix turns the change that a rule wants in a rendered object into edits of the lines that it came from.
// It only proposes them. Package locate proves them by a trial.
package fix

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/report"
)

// maxPlaces bounds the places at which one edit is tried.
const maxPlaces = 3

// placedEdit is a wanted edit at one place in the source.
type placedEdit struct {
	edit model.Edit
	spot trace.Spot
}

// Proposer proposes the edits that fix one finding.
type Proposer struct {
	Head   *tree.Tree
	Tracer *trace.Tracer
	// Cause is the line that the finding is blamed on, if head has it. It is tried where a trace loses the value.
	Cause trace.Spot
	// InChange marks the places that are tried before others.
	InChange func(trace.Spot) bool
}

// Proposals returns ways to make all the wanted edits in the source, the likeliest first.
func (p Proposer) Proposals(wanted []model.Edit) (proposals [][]report.Edit) {
	var choices [][]placedEdit
	most := 0
	for _, edit := range wanted {
		placed := p.places(edit)
		if len(placed) == 0 {
			return nil
		}
		choices, most = append(choices, placed), max(most, len(placed))
	}
	for attempt := range most {
		var placed []placedEdit
		for _, choice := range choices {
			placed = append(placed, choice[min(attempt, len(choice)-1)])
		}
		edits := p.perform(placed)
		known := slices.ContainsFunc(proposals, func(other []report.Edit) bool { return slices.Equal(other, edits) })
		if len(edits) > 0 && !known {
			proposals = append(proposals, edits)
		}
	}
	return proposals
}

// places lists the spots at which an edit can be made and changes something.
func (p Proposer) places(edit model.Edit) []placedEdit {
	if edit.At.Base {
		return nil
	}
	trail := p.Tracer.Trace(edit.At)
	if edit.Op == model.Move || edit.Op == model.Delete {
		trail = trail.ForKey(edit.At.Field)
	}
	if cause := p.Cause; canEditAtCause(edit, cause) && !slices.ContainsFunc(trail, p.isCause) {
		cause.Role = trace.Guess
		trail = append(trail, cause)
	}
	var first, rest []placedEdit
	for _, spot := range trail {
		e, file := placedEdit{edit, spot}, p.Tracer.File(spot.Path)
		if text, err := e.apply(file); err != nil || text == file.Text() {
			continue
		}
		if spot.Role < trace.Near && p.InChange(spot) {
			first = append(first, e)
		} else {
			rest = append(rest, e)
		}
	}
	placed := append(first, rest...)
	return placed[:min(len(placed), maxPlaces)]
}

// canEditAtCause reports whether an edit is worth trying at the cause. It must be to a scalar,
// and only a replacement of text can be made on a line that starts no field.
func canEditAtCause(edit model.Edit, cause trace.Spot) bool {
	hasPlace := cause.Node != nil || (cause.Line > 0 && edit.Op == model.Replace)
	return hasPlace && edit.Op != model.Append && renderedValue(edit) != ""
}

func (p Proposer) isCause(spot trace.Spot) bool {
	return spot.Node == p.Cause.Node && (spot.Node != nil || spot.Line == p.Cause.Line)
}

// perform makes the edits from the bottom of each file up, so that those to come still find their fields.
func (p Proposer) perform(placed []placedEdit) (edits []report.Edit) {
	slices.SortStableFunc(placed, func(a, b placedEdit) int { return b.spot.Line - a.spot.Line })
	files, done := map[string]*yamledit.File{}, map[string]bool{}
	for _, e := range placed {
		// Many rendered fields can come from one line.
		if done[e.identity()] {
			continue
		}
		done[e.identity()] = true
		file := cmp.Or(files[e.spot.Path], p.Tracer.File(e.spot.Path))
		text, err := e.apply(file)
		if err != nil {
			return nil
		}
		files[e.spot.Path] = file.Reparse(text)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		stored, err := p.Head.ReadFile(name)
		byteOrderMark, isUTF8 := strings.CutSuffix(string(stored), p.Tracer.File(name).Text())
		if err != nil || !isUTF8 {
			return nil
		}
		edits = append(edits, lineEdits(name, string(stored), byteOrderMark+files[name].Text())...)
	}
	return edits
}

// identity is the same for two edits that would do the same at one place.
func (e placedEdit) identity() string {
	to := e.edit.To[max(len(e.edit.To)-1, 0):]
	return fmt.Sprintf("%s:%d %p %s %d %v %s %q",
		e.spot.Path, e.spot.Line, e.spot.Node, e.spot.Missing, e.edit.Op, e.edit.Value, to, e.edit.Old)
}
