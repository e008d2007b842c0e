package flux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

// hookStrategy says how a chart's hooks pass through the post renderers. The values are those of postRenderStrategy.
type hookStrategy string

const (
	// combined sends hooks and templates in one stream, separate in two, and noHooks sends only the templates.
	combined hookStrategy = "combined"
	separate hookStrategy = "separate"
	noHooks  hookStrategy = "nohooks"
)

// firstCombining is the first Flux that sends hooks along in each of its patch releases. Only some of 2.8 do.
var firstCombining = unit.MinorOf(2, 9)

// hookStrategies lists the strategies that the release may run under, the likeliest first.
func (p planner) hookStrategies() []hookStrategy {
	all := []hookStrategy{combined, separate, noHooks}
	chosen, installation := p.spec("postRenderStrategy"), p.world.Installation()
	combines, known := installation.Since(firstCombining)
	switch strategy := hookStrategy(chosen.Str()); {
	case slices.Contains(all, strategy):
		return []hookStrategy{strategy}
	case chosen.Exists():
		return all
	case p.helm().Major == 3 || slices.Contains(installation.Switches, helm3Defaults):
		return []hookStrategy{noHooks}
	case combines && known:
		return []hookStrategy{combined}
	}
	return all
}

// postRendering is what helm-controller does to a chart's objects. It passes them through Kustomize
// even when the release has no post renderer of its own.
type postRendering struct {
	Renderers []kustomize.Overrides `json:",omitempty"`
	Metadata  commonMetadata
	// Strategies are tried in order, and the release fails only if it does under each.
	Strategies []hookStrategy
}

func (r postRendering) apply(env unit.Env, result *unit.Result) *unit.Stop {
	var first, stop *unit.Stop
	for _, strategy := range r.Strategies {
		rendered := r.under(env, strategy, result.Objects)
		if rendered.Stop == nil {
			result.Objects, result.Selections = rendered.Objects, append(result.Selections, rendered.Selections...)
			if first != nil {
				result.Notes = append(result.Notes, "With Flux 2.9 or later the release fails: "+first.Sentence())
			}
			return nil
		}
		first, stop = cmp.Or(first, rendered.Stop), rendered.Stop
	}
	return stop
}

func isHook(o *object.Object) bool { return o.Annotation("helm.sh/hook") != "" }

func (r postRendering) under(env unit.Env, strategy hookStrategy, objects []*object.Object) *unit.Result {
	var crds, templates, hooks []*object.Object
	for _, o := range objects {
		switch {
		case !strings.Contains(o.Origin.Template, "/templates/"):
			crds = append(crds, o)
		case isHook(o) && strategy != combined:
			hooks = append(hooks, o)
		default:
			templates = append(templates, o)
		}
	}
	result := r.stream(env, templates)
	if result.Stop == nil && strategy == separate && len(hooks) > 0 {
		second := r.stream(env, hooks)
		if second.Stop != nil {
			return second
		}
		hooks = second.Objects
		for i := range min(len(result.Selections), len(second.Selections)) {
			result.Selections[i].Matched = result.Selections[i].Matched || second.Selections[i].Matched
		}
	}
	result.Objects = slices.Concat(crds, result.Objects, hooks)
	return result
}

// stream passes objects through all the post renderers together.
func (r postRendering) stream(env unit.Env, objects []*object.Object) *unit.Result {
	result := &unit.Result{Objects: objects, Stop: hookWithTwin(objects)}
	for i := 0; i < len(r.Renderers) && result.Stop == nil; i++ {
		rendered := r.Renderers[i].Apply(env, result.Objects)
		result.Objects, result.Stop = rendered.Objects, rendered.Stop
		result.Selections = append(result.Selections, rendered.Selections...)
	}
	return r.Metadata.apply(result)
}

// hookWithTwin is the stop for a hook that Kustomize cannot tell from another object, or nil.
// Twins among the templates are left to the rule for objects that are defined twice.
func hookWithTwin(objects []*object.Object) *unit.Stop {
	seen := map[object.Ref]*object.Object{}
	for _, o := range objects {
		id := o.Ref()
		id.Namespace = cmp.Or(id.Namespace, "default")
		twin, name := seen[id], o.Get("metadata", "name")
		if twin == nil || !name.Exists() || !name.Known() || (!isHook(o) && !isHook(twin)) {
			seen[id] = o
			continue
		}
		if !isHook(o) {
			o = twin
		}
		stop := unit.Failed("the chart has %s twice, as a hook too, and Flux's post renderer "+
			"refuses that. `postRenderStrategy: nohooks` keeps hooks away from it", o.Title())
		if !o.Origin.Remote {
			stop.File = o.Origin.Path
		}
		return stop
	}
	return nil
}
