package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// templateID names a template of a release in a unit.
type templateID struct{ unit, release, template string }

// templateOutput is what a template printed.
type templateOutput struct {
	documents []Spot
	// sourceLines holds, for each line of the output, the line of the template that printed it.
	sourceLines []int
}

// inChart traces a field that a chart rendered, to its values and, if the chart is in the repository, its templates.
func (t *Tracer) inChart(q query) Trail {
	if q.unit == nil {
		return nil
	}
	i := slices.IndexFunc(q.unit.Releases, func(r unit.Release) bool { return r.Name == q.object.Origin.Release })
	if i < 0 {
		return nil
	}
	release := &q.unit.Releases[i]
	var file *yamledit.File
	if origin := q.object.Origin; !origin.Remote && t.IsTemplate(origin.Path) {
		file = t.File(origin.Path)
	} else if !origin.Remote && path.Ext(origin.Path) != ".tgz" {
		// The files under crds are installed as they are.
		return t.inManifest(q)
	}
	if file == nil {
		return t.inValues(q, release, "")
	}
	spot := t.inTemplate(q, release, file)
	if spot.Role == Source {
		return Trail{spot}
	}
	return slices.Concat(t.inValues(q, release, actionsAt(file, spot)), Trail{spot}, t.inHelpers(q, spot))
}

// inTemplate finds the line of the object's own template that printed a field.
func (t *Tracer) inTemplate(q query, release *unit.Release, file *yamledit.File) Spot {
	spot := Spot{Path: t.resolve(q.object.Origin.Path), Role: Near}
	output := t.outputOf(q, release)
	document, found := closestTo(q.object, output.documents)
	if !found {
		return spot
	}
	field := document.find(q.path)
	if field.Line > len(output.sourceLines) {
		return spot
	}
	spot.Line, spot.Role = output.sourceLines[field.Line-1], Relay
	node := file.At(spot.Line)
	// A line can start an item and the item's first field.
	for node != nil && node.Line() == spot.Line && !canPrint(node, field.Node) {
		node = node.Parent
	}
	if node == nil || node.Line() != spot.Line {
		return spot
	}
	spot = spot.at(node)
	spot.Missing = field.Missing
	switch {
	case field.comparedWith(q.value).Role == Near:
		spot.Role = Near
	case !node.Templated() && len(node.Emitters) == 0:
		spot.Role = Source
	}
	return spot
}

// canPrint reports whether a field of a template can be the one that printed a field of its output.
func canPrint(written, printed *yamledit.Node) bool {
	return strings.Contains(written.Key, "{{") || (written.Key == printed.Key && written.IsItem() == printed.IsItem())
}

// outputOf renders the object's template again, with marks that say which line printed what.
func (t *Tracer) outputOf(q query, release *unit.Release) *templateOutput {
	id := templateID{q.unit.ID, release.Name, q.object.Origin.Template}
	if t.outputs[id] == nil {
		marked := helm.Marked{Release: *release, Template: id.template}
		text, lines := helm.SourceLines(t.revision.Render(q.unit.Cluster, marked))
		output := &templateOutput{sourceLines: lines}
		for _, document := range yamledit.Parse(text).Documents {
			output.documents = append(output.documents, Spot{}.at(document))
			for _, item := range document.Get("items").Items() {
				output.documents = append(output.documents, Spot{}.at(item))
			}
		}
		t.outputs[id] = output
	}
	return t.outputs[id]
}

// actionsAt returns the template text that says where a line takes its values from:
// the line, the actions that fill its field, and the nearest with or range above it.
func actionsAt(file *yamledit.File, spot Spot) string {
	text := file.Line(spot.Line)
	if spot.Node != nil {
		for _, line := range spot.Node.Emitters {
			text += file.Line(line)
		}
	}
	for line := spot.EndLine(); line > 0 && !strings.Contains(text, ".Values."); line-- {
		if above := file.Line(line); strings.Contains(above, " with ") || strings.Contains(above, " range ") {
			return text + above
		}
	}
	return text
}

// inHelpers returns the lines of the chart's named templates that can have printed a field.
func (t *Tracer) inHelpers(q query, relay Spot) (trail Trail) {
	if relay.Node != nil || q.value.Key() == "" || !q.value.Written() {
		return nil
	}
	templates := path.Join(t.chartOf(relay.Path), "templates")
	// A folder that cannot be listed has no helpers to offer.
	_ = tree.Walk(t.revision.Tree(), templates, func(name string, _ tree.Entry) error {
		if !strings.HasPrefix(path.Base(name), "_") {
			return nil
		}
		for _, document := range t.documents(name) {
			document.Node.Walk(func(node *yamledit.Node) {
				if node.Key == q.value.Key() && document.at(node).comparedWith(q.value).Role <= Relay {
					trail = append(trail, document.at(node).as(Guess))
				}
			})
		}
		return nil
	})
	return trail
}
