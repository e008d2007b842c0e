package helmfile

import (
	"cmp"
	"path"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// Controller plans the releases that a Run declares.
type Controller struct{}

// Owners implements unit.Planner.
func (Controller) Owners() []object.ID { return []object.ID{Release} }

// Plan implements unit.Planner.
func (Controller) Plan(world unit.World, owner *object.Object) unit.Plan {
	var d description
	err := owner.Get("spec").Decode(&d)
	plan := unit.Plan{
		Kind: unit.KindHelmfileRelease, Namespace: cmp.Or(owner.Namespace, "default"), Destination: d.Context,
	}
	cluster := world.Cluster()
	plan.Applier = applier(unit.ConfiguredHelm(cluster.HelmVersion), d.Force)
	if err != nil {
		plan.Spec = unit.Stopping(unit.StopFor(err))
		return plan
	}
	spec := releaseSpec{Uninstalled: d.Uninstalled, Notes: d.Notes, Stop: d.Stop, Chart: helm.Spec{
		Values: d.Values,
		Release: unit.Release{
			Name: d.Name, Namespace: plan.Namespace, Source: d.Origin.Source, Dir: d.Origin.Dir,
			KubernetesVersion: cmp.Or(strings.TrimPrefix(d.KubeVersion, "v"), cluster.KubernetesVersion),
			KubernetesAssumed: d.KubeVersion == "" && cluster.KubernetesAssumed,
			Helm:              plan.Applier.Helm, APIVersions: d.APIVersions, SkipTests: true, SkipCRDs: d.SkipCRDs,
			SkipSchemaValidation: d.SkipSchemaValidation, Incomplete: d.Incomplete,
		},
	}}
	spec.IfMissing = d.IfMissing
	if here, err := world.Open(unit.Source{}); err == nil && d.Origin.Dir != "" {
		spec.takeTwin(world, here, d)
		if release := spec.Chart.Release; release.Source.Local() && release.Dir != "" {
			spec.Plain = here.Stat(release.Dir) == tree.Dir &&
				here.Stat(path.Join(release.Dir, "Chart.yaml")) == tree.Missing
		}
	}
	plan.Spec = spec
	return plan
}

// applier is `helm upgrade --install`. A release that leaves the helmfile stays in the cluster:
// helmfile removes only one that says `installed: false`, which renders to nothing here and so is pruned.
func applier(version unit.Helm, force bool) unit.Applier {
	approach := unit.Approach{Method: unit.ClientSide, Assumed: !version.Known}
	if version.Major == 4 {
		approach.Method = unit.ServerSide
	}
	a := unit.Applier{
		Tool: "helmfile", OnRefusal: "the release will fail", Helm: version, Release: true,
		Install: approach, Update: approach, Readers: []unit.ObjectReader{unit.HelmMarks{}},
		Deletion: unit.Deletion{Prunes: true, KeepMark: "helm.sh/resource-policy: keep"},
	}
	if force {
		a.Update = unit.Approach{Method: unit.Replace}
	}
	return a
}
