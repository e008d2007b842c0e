package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

func (p planner) release() unit.Plan {
	plan := unit.Plan{
		Kind: unit.KindFluxHelmRelease, Namespace: cmp.Or(p.spec("targetNamespace").Str(), p.owner.Namespace),
		Destination: p.destination(), Applier: p.releaseApplier(),
	}
	cluster := p.world.Cluster()
	if plan.Destination != "" {
		cluster = p.world.Destination(plan.Destination)
	}
	install, upgrade := p.spec("install"), p.spec("upgrade")
	installSkipsCRDs := install.Get("skipCRDs").Bool() || install.Get("crds").Str() == "Skip"
	chart := helm.Spec{Release: unit.Release{
		Name: p.releaseName(), Namespace: plan.Namespace, KubernetesVersion: cluster.KubernetesVersion,
		KubernetesAssumed: cluster.KubernetesAssumed, Helm: plan.Applier.Helm, Runner: unit.Controller,
		SkipCRDs:  installSkipsCRDs && cmp.Or(upgrade.Get("crds").Str(), "Skip") == "Skip",
		SkipTests: !p.spec("test", "enable").Bool(),
		SkipHooks: install.Get("disableHooks").Bool() && upgrade.Get("disableHooks").Bool(),
		SkipSchemaValidation: install.Get("disableSchemaValidation").Bool() ||
			upgrade.Get("disableSchemaValidation").Bool(),
	}}
	chartField, stop := p.findChart(&chart)
	p.addValues(&chart)
	if stop != nil {
		plan.Spec = chart.Unreachable(stop)
		return plan
	}
	spec := releaseSpec{
		Chart: chart, ChartField: chartField, Origin: p.origin(),
		Metadata: p.commonMetadata(), SpareHooks: p.spec("postRenderStrategy").Str() == "nohooks",
	}
	for _, renderer := range p.spec().Find("postRenderers[].kustomize") {
		spec.PostRenderers = append(spec.PostRenderers, overridesOf(renderer))
	}
	plan.Spec = spec
	return plan
}

// releaseName shortens a name that Helm would refuse, as helm-controller does.
func (p planner) releaseName() string {
	const longest, hashLength = 53, 12
	name := p.owner.Name
	if target := p.spec("targetNamespace").Str(); target != "" {
		name = target + "-" + name
	}
	if name = cmp.Or(p.spec("releaseName").Scalar(), name); len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:longest-hashLength-1], sha256.Sum256([]byte(name)))[:longest]
}

// releaseSpec is what helm-controller does with a HelmRelease.
type releaseSpec struct {
	Chart helm.Spec
	// ChartField is the field of the owner that is at fault when there is no such chart.
	ChartField    object.Path
	PostRenderers []kustomize.Overrides `json:",omitempty"`
	// SpareHooks keeps the post renderers off the chart's hooks.
	SpareHooks bool `json:",omitempty"`
	Metadata   commonMetadata
	Origin     object.Origin
}

// Inputs implements unit.Spec.
func (s releaseSpec) Inputs() []unit.Input { return s.Chart.Inputs() }

// Render implements unit.Spec.
func (s releaseSpec) Render(env unit.Env) *unit.Result {
	s.Chart.Release.NoDefaults = hasValuesFile(env, s.Chart)
	result := s.Chart.Render(env)
	if stop := result.Stop; stop != nil {
		if isUnlocatedFailure(stop) && result.Releases[0].Chart == "" {
			stop.Field = s.ChartField
		}
		roots, err := rootInValues(result.Releases[0]).objects(s.Origin)
		if err == nil && stop.Status == unit.StatusSkipped {
			result.Objects, result.Partial = roots, len(roots) > 0
		}
		return result
	}
	if unread := s.Chart.Release.Incomplete; unread != "" {
		result.Notes = append(result.Notes, "Some values are left out: "+unread+".")
	}
	for _, renderer := range s.PostRenderers {
		if stop := s.postRender(env, renderer, result); stop != nil {
			return &unit.Result{Stop: stop, Releases: result.Releases}
		}
	}
	return s.Metadata.apply(result)
}

// postRender applies a post renderer to a result. As in Helm, it gets none of the objects from crds/.
func (s releaseSpec) postRender(env unit.Env, renderer kustomize.Overrides, result *unit.Result) *unit.Stop {
	var crds, hooks, others []*object.Object
	for _, o := range result.Objects {
		switch {
		case !strings.Contains(o.Origin.Template, "/templates/"):
			crds = append(crds, o)
		case o.Annotation("helm.sh/hook") != "":
			hooks = append(hooks, o)
		default:
			others = append(others, o)
		}
	}
	rendered := renderer.Apply(env, others)
	if rendered.Stop != nil {
		return rendered.Stop
	}
	if len(hooks) > 0 && !s.SpareHooks {
		// Only newer versions of Flux pass hooks through, so a patch that fails on one proves nothing.
		if patched := renderer.Apply(env, hooks); patched.Stop == nil {
			hooks = patched.Objects
			for i, selection := range patched.Selections {
				rendered.Selections[i].Matched = rendered.Selections[i].Matched || selection.Matched
			}
		}
	}
	result.Objects = slices.Concat(crds, rendered.Objects, hooks)
	result.Selections = append(result.Selections, rendered.Selections...)
	return nil
}
