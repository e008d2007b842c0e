package locate

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// wroteKey reports whether the change wrote the line that gives a problem's field its name.
func (r *revisions) wroteKey(p *problem) bool {
	key := p.At.Field.LastKey()
	for _, spot := range p.subjects[0].trail.ForKey(p.At.Field) {
		file := r.tracers[model.Head].File(spot.Path)
		for _, line := range namingLines(spot) {
			if file != nil && strings.Contains(file.Line(line), key) {
				return r.change.touches(model.Head, spot.Path, line)
			}
		}
	}
	return false
}

// namingLines lists the lines that can name a spot's field. A JSON patch or a parameter names it beside the value.
func namingLines(spot trace.Spot) []int {
	lines := []int{spot.Line}
	if spot.Node != nil && spot.Node.Parent != nil {
		for _, key := range []string{"path", "name"} {
			if name := spot.Node.Parent.Get(key); name != nil && spot.Node.Key == "value" {
				lines = append(lines, name.Line())
			}
		}
	}
	return lines
}
