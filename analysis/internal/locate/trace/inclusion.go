package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

var (
	// sourceFields say what an owner installs, the most specific first.
	sourceFields = []string{
		"spec.chart.spec.version", "spec.chart.spec.chart", "spec.chartRef.name", "spec.path",
		"spec.source.path", "spec.source.targetRevision", "spec.sources[].chart", "spec.sources[].path",
		"spec.version", "spec.chart",
	}
	valuesFields = []string{"spec.values", "spec.source.helm", "spec.sources[].helm"}
)

// Inclusion returns the line that includes an object in its unit, as a Relay: a chart's version, a path
// or a remote base. The values that go with that line follow it, as Near.
func (t *Tracer) Inclusion(o *object.Object) Trail {
	u := t.revision.Unit(o.Unit)
	if u == nil {
		return nil
	}
	if trail := t.inclusionInBuild(u, o); len(trail) > 0 {
		return trail
	}
	source := t.firstWritten(u.Owner, sourceFields)
	if len(source) == 0 {
		return nil
	}
	return slices.Concat(Trail{source[0].as(Relay)}, t.firstWritten(u.Owner, valuesFields).weakenedTo(Near))
}

// firstWritten returns the place of the first of an owner's fields that the repository spells out.
func (t *Tracer) firstWritten(owner *object.Object, patterns []string) Trail {
	for _, pattern := range patterns {
		for _, field := range owner.Root().Find(pattern) {
			if trail := t.field(owner, field.Path()); len(trail) > 0 && trail[0].Exact() {
				return trail[:1]
			}
		}
	}
	return nil
}

// inclusionInBuild finds the chart or the remote resource of a kustomization that an object comes from.
func (t *Tracer) inclusionInBuild(u *unit.Rendered, o *object.Object) Trail {
	var remote Trail
	for _, k := range t.buildOf(u).affecting("") {
		for _, chart := range k.Node.Get("helmCharts").Items() {
			if name := chart.Get("name"); name != nil && strings.HasPrefix(o.Origin.Template, name.Str()+"/") {
				trail := Trail{k.at(cmp.Or(chart.Get("version"), name)).as(Relay)}
				if values := chart.Get("valuesInline"); values != nil {
					trail = append(trail, k.at(values).as(Near))
				}
				return trail
			}
		}
		for _, item := range slices.Concat(k.Node.Get("resources").Items(), k.Node.Get("bases").Items()) {
			if o.Origin.Remote && item.Str() == o.Origin.Path {
				return Trail{k.at(item).as(Relay)}
			}
			isAddress := strings.Contains(item.Str(), "://") || strings.Contains(item.Str(), "ref=")
			if o.Origin.Remote && o.Origin.Template == "" && isAddress {
				remote = append(remote, k.at(item).as(Relay))
			}
		}
	}
	if len(remote) > 1 {
		return remote.weakenedTo(Guess)
	}
	return remote
}
