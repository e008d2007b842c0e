package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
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
	found, stop := p.findChart(&chart)
	p.addValues(&chart)
	if stop != nil {
		plan.Spec = chart.Unreachable(stop)
		return plan
	}
	spec := releaseSpec{
		Chart: chart, Found: found, Origin: p.origin(),
		Post: postRendering{Metadata: p.commonMetadata(), Strategies: p.hookStrategies()},
	}
	for _, renderer := range p.spec().Find("postRenderers[].kustomize") {
		spec.Post.Renderers = append(spec.Post.Renderers, overridesOf(renderer))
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
	Chart  helm.Spec
	Found  foundChart
	Post   postRendering
	Origin object.Origin
}

// Inputs implements unit.Spec.
func (s releaseSpec) Inputs() []unit.Input { return s.Chart.Inputs() }

// Render implements unit.Spec.
func (s releaseSpec) Render(env unit.Env) *unit.Result {
	result := s.renderChart(env)
	if stop := result.Stop; stop != nil {
		if isUnlocatedFailure(stop) && result.Releases[0].Chart == "" {
			stop.Field = s.Found.Field
		}
		roots, err := rootInValues(result.Releases[0]).objects(env, s.Origin)
		if err == nil && stop.Status == unit.StatusSkipped {
			result.Objects, result.Partial = roots, len(roots) > 0
		}
		return result
	}
	if unread := s.Chart.Release.Incomplete; unread != "" {
		result.Notes = append(result.Notes, "Some values are left out: "+unread+".")
	}
	if stop := s.Post.apply(env, result); stop != nil {
		return &unit.Result{Stop: stop, Releases: result.Releases}
	}
	return result
}

// renderChart renders the chart from the files that its source's artifact holds.
func (s releaseSpec) renderChart(env unit.Env) *unit.Result {
	var files *artifactFS
	if at := s.Found.Location; at != nil {
		// Helm's renderer reports a source that does not open.
		if whole, err := at.open(env); err == nil {
			files = newArtifactFS(whole, *at)
			env = artifactEnv{env, files}
		}
	}
	s.Chart.Release.NoDefaults = hasValuesFile(env, s.Chart)
	result := s.Chart.Render(env)
	if result.Stop != nil && files != nil {
		files.explain(result.Stop)
	}
	return result
}
