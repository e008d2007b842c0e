package whatif

import (
	"cmp"
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// Release is a Helm release of a unit, at one revision. Describe, Defaults and Has accept a nil Release,
// which is what a Pair has at base for a new one.
type Release struct {
	*unit.Release
	Unit     *unit.Rendered
	Revision model.Revision

	renderer    *Renderer
	description *helm.Description
}

// Setting gives a key a value in a trial. A nil value removes the chart's default too.
type Setting struct {
	Key   object.Path
	Value any
}

// Describe says which values the chart has and reads. It is nil when the chart could not be read.
// Other rules get the same description, so the caller must not change it.
func (r *Release) Describe() *helm.Description {
	if r == nil {
		return nil
	}
	if r.description == nil && r.Chart != "" {
		r.description = r.describe(helm.DescribeChartOf(*r.Release))
	}
	return r.description
}

// DescribeLines is Describe with the branches that lead to some lines of templates, given by file.
func (r *Release) DescribeLines(lines map[string][]int) *helm.Description {
	question := helm.DescribeChartOf(*r.Release)
	question.Code, question.Watched = nil, lines
	return r.describe(question)
}

func (r *Release) describe(question helm.Describe) *helm.Description {
	return Charts.Get(r.renderer.pass, r.Revision.Render(r.Unit.Cluster, question))
}

// Defaults returns the chart's default values, or none when the chart could not be read.
func (r *Release) Defaults() object.Node {
	return object.Wrap(cmp.Or(r.Describe(), unknownChart).Defaults)
}

// Has reports whether the release's values or the chart's defaults have a key, even as null.
func (r *Release) Has(key object.Path) bool { return r != nil && r.Values().At(key).Written() }

// Values returns the release's values laid over the chart's defaults, if those are known.
// Other rules get the same maps, so the caller must not change them.
func (r *Release) Values() object.Node {
	return Values.Get(r.renderer.pass, valuesKey{r.Release, r.Describe()})
}

// Render renders the chart with the settings on top of its values. It skips post-renderers and the values schema.
// Once the budget is spent, the result has the status skipped.
func (r *Release) Render(settings ...Setting) *unit.Result { return r.RenderWithAPIs(nil, settings...) }

// RenderWithAPIs is Render in a cluster that serves more API versions.
func (r *Release) RenderWithAPIs(apis []string, settings ...Setting) *unit.Result {
	trial := *r.Release
	trial.SkipSchemaValidation, trial.APIVersions = true, slices.Concat(trial.APIVersions, apis)
	if len(settings) > 0 {
		trial.Layers = append(slices.Clip(trial.Layers), r.layerOf(settings))
	}
	return r.renderer.render(r, helm.Spec{Release: trial})
}

// RenderWithout is Render as if the release's values did not have some keys. Setting them to null
// is not the same, as that leaves each key in its map.
func (r *Release) RenderWithout(keys ...object.Path) *unit.Result {
	values := any(helm.Merge(r.Layers))
	for _, key := range keys {
		parent := key[:len(key)-1]
		if fields := maps.Clone(object.Wrap(values).At(parent).Map()); fields != nil {
			delete(fields, key.LastKey())
			values = object.With(values, parent, fields)
		}
	}
	trial := *r.Release
	trial.SkipSchemaValidation, trial.Layers = true, []unit.Layer{{Values: object.Wrap(values).JSON()}}
	return r.renderer.render(r, helm.Spec{Release: trial})
}

// layerOf turns settings into values. Helm replaces a list as a whole, so a setting inside a list
// brings the whole list with it.
func (r *Release) layerOf(settings []Setting) unit.Layer {
	all, layer := r.Values().Value, any(nil)
	for _, setting := range settings {
		all = object.With(all, setting.Key, setting.Value)
		key := setting.Key
		if item := slices.IndexFunc(key, func(step object.Step) bool { return step.Item }); item >= 0 {
			key = key[:item]
		}
		layer = object.With(layer, key, object.Wrap(all).At(key).Value)
	}
	return unit.Layer{Values: object.Wrap(layer).JSON()}
}
