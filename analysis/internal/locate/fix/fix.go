// Package fix turns the change that a rule wants in a rendered object into edits of the lines that it came from.
// It proposes; package locate proves.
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

// step is a wanted edit at one place in the source.
type step struct {
	edit model.Edit
	spot trace.Spot
}

// Site is where a finding is to be fixed.
type Site struct {
	Head   *tree.Tree
	Tracer *trace.Tracer
	// Cause is the line that the finding is blamed on, if head has it. It stands in where a trace loses the value.
	Cause trace.Spot
	// InChange marks the places that are tried before others.
	InChange func(trace.Spot) bool
}

// Proposals returns ways to make all the wanted edits in the source, the likeliest first.
func (site Site) Proposals(wanted []model.Edit) [][]report.Edit {
	var choices [][]step
	most := 0
	for _, edit := range wanted {
		steps := site.places(edit)
		if len(steps) == 0 {
			return nil
		}
		choices, most = append(choices, steps), max(most, len(steps))
	}
	var proposals [][]report.Edit
	for attempt := range most {
		var steps []step
		for _, choice := range choices {
			steps = append(steps, choice[min(attempt, len(choice)-1)])
		}
		edits := site.perform(steps)
		if len(edits) > 0 && !slices.ContainsFunc(proposals, func(other []report.Edit) bool { return slices.Equal(other, edits) }) {
			proposals = append(proposals, edits)
		}
	}
	return proposals
}

// places lists the spots at which an edit can be made and changes something.
func (site Site) places(edit model.Edit) []step {
	if edit.At.Base {
		return nil
	}
	trail := site.Tracer.Trace(edit.At)
	if field := edit.At.Field; len(field) > 0 && (edit.Op == model.Move || edit.Op == model.Delete) {
		trail = trail.ForKey(field[len(field)-1].Key)
	}
	if cause := site.Cause; (cause.Node != nil || cause.Line > 0 && edit.Op == model.Replace) && edit.Op != model.Append && edit.At.Object.Root().At(edit.At.Field).Scalar() != "" &&
		!slices.ContainsFunc(trail, func(spot trace.Spot) bool {
			return spot.Node == cause.Node && (spot.Node != nil || spot.Line == cause.Line)
		}) {
		cause.Role = trace.Guess
		trail = append(trail, cause)
	}
	var first, rest []step
	for _, spot := range trail {
		s, file := step{edit, spot}, site.Tracer.File(spot.Path)
		if text, err := s.apply(file); err != nil || text == file.Text() {
			continue
		}
		if spot.Role < trace.Near && site.InChange(spot) {
			first = append(first, s)
		} else {
			rest = append(rest, s)
		}
	}
	steps := append(first, rest...)
	return steps[:min(len(steps), maxPlaces)]
}

// perform makes the steps from the bottom of each file up, so that those to come still find their fields.
func (site Site) perform(steps []step) []report.Edit {
	slices.SortStableFunc(steps, func(a, b step) int { return b.spot.Line - a.spot.Line })
	files, done := map[string]*yamledit.File{}, map[string]bool{}
	for _, s := range steps {
		// Many rendered fields can come from one line.
		if done[s.identity()] {
			continue
		}
		done[s.identity()] = true
		file := cmp.Or(files[s.spot.Path], site.Tracer.File(s.spot.Path))
		text, err := s.apply(file)
		if err != nil {
			return nil
		}
		files[s.spot.Path] = file.Reparse(text)
	}
	var edits []report.Edit
	for _, name := range slices.Sorted(maps.Keys(files)) {
		stored, err := site.Head.ReadFile(name)
		byteOrderMark, isUTF8 := strings.CutSuffix(string(stored), site.Tracer.File(name).Text())
		if err != nil || !isUTF8 {
			return nil
		}
		edits = append(edits, lineEdits(name, string(stored), byteOrderMark+files[name].Text())...)
	}
	return edits
}

func (s step) identity() string {
	to := s.edit.To[max(len(s.edit.To)-1, 0):]
	return fmt.Sprintf("%s:%d %p %s %d %v %s %q", s.spot.Path, s.spot.Line, s.spot.Node, s.spot.Missing, s.edit.Op, s.edit.Value, to, s.edit.Old)
}
