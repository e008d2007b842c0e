// Package flux renders what the controllers of Flux and the Flux Operator would apply.
package flux

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

// The API groups of Flux. Fields are read by name, so every version of a group is understood.
const (
	KustomizeGroup = "kustomize.toolkit.fluxcd.io"
	HelmGroup      = "helm.toolkit.fluxcd.io"
	SourceGroup    = "source.toolkit.fluxcd.io"
	OperatorGroup  = "fluxcd.controlplane.io"
	generatorGroup = "source.extensions.fluxcd.io"
)

func init() {
	unit.Register[kustomizationSpec]()
	unit.Register[releaseSpec]()
	unit.Register[resourceSetSpec]()
	unit.Register[instanceSpec]()
}

// Controller plans Kustomizations, HelmReleases, FluxInstances and ResourceSets.
type Controller struct{}

// Owners implements unit.Planner.
func (Controller) Owners() []object.ID {
	return []object.ID{
		{Group: KustomizeGroup, Kind: "Kustomization"}, {Group: HelmGroup, Kind: "HelmRelease"},
		{Group: OperatorGroup, Kind: "FluxInstance"}, {Group: OperatorGroup, Kind: "ResourceSet"},
	}
}

// Plan implements unit.Planner.
func (Controller) Plan(world unit.World, owner *object.Object) unit.Plan {
	p := planner{world, owner}
	switch owner.Kind {
	case "HelmRelease":
		return p.release()
	case "FluxInstance":
		return p.instance()
	case "ResourceSet":
		return p.resourceSet()
	}
	return p.kustomization()
}

// planner plans one owner.
type planner struct {
	world unit.World
	owner *object.Object
}

func (p planner) spec(keys ...string) object.Node { return p.owner.Get("spec").Get(keys...) }

// destination names another cluster after the kubeconfig that leads to it.
func (p planner) destination() string {
	return cmp.Or(p.spec("kubeConfig", "secretRef", "name").Str(), p.spec("kubeConfig", "configMapRef", "name").Str())
}

// overridesOf reads the Kustomize fields that a Kustomization and a post renderer share.
func overridesOf(spec object.Node) kustomize.Overrides {
	overrides := kustomize.Overrides{Images: kustomize.EntriesOf[types.Image](spec.Get("images"))}
	var merges, operations []kustomize.Entry[types.Patch]
	for _, item := range spec.Get("patchesStrategicMerge").Items() {
		patch := types.Patch{Patch: string(item.JSON())}
		merges = append(merges, kustomize.Entry[types.Patch]{Value: patch, Field: item.Path()})
	}
	for _, item := range spec.Get("patchesJson6902").Items() {
		patch := types.Patch{Patch: string(item.Get("patch").JSON())}
		if item.Get("target").Decode(&patch.Target) == nil {
			operations = append(operations, kustomize.Entry[types.Patch]{Value: patch, Field: item.Path()})
		}
	}
	overrides.Patches = slices.Concat(merges, kustomize.EntriesOf[types.Patch](spec.Get("patches")), operations)
	return overrides
}

// commonMetadata is what an owner sets on each of its objects, and not on their pods or selectors.
type commonMetadata struct {
	Labels, Annotations map[string]string `json:",omitempty"`
}

func (p planner) commonMetadata() commonMetadata {
	return commonMetadata{
		Labels:      p.spec("commonMetadata", "labels").StringMap(),
		Annotations: p.spec("commonMetadata", "annotations").StringMap(),
	}
}

// apply changes the objects of a result.
func (m commonMetadata) apply(result *unit.Result) *unit.Result {
	if len(m.Labels)+len(m.Annotations) == 0 {
		return result
	}
	for i, o := range result.Objects {
		edited, err := o.Edited(func(content map[string]any) {
			if metadata := object.Wrap(content).Get("metadata").Map(); metadata != nil {
				setAll(metadata, "labels", m.Labels)
				setAll(metadata, "annotations", m.Annotations)
			}
		})
		if err != nil {
			return unit.Stopped(err)
		}
		result.Objects[i] = edited
	}
	return result
}

func setAll(metadata map[string]any, field string, pairs map[string]string) {
	for key, value := range pairs {
		if !object.Wrap(metadata[field]).IsMap() {
			metadata[field] = map[string]any{}
		}
		object.Wrap(metadata[field]).Map()[key] = value
	}
}

// at places a stop at a field of the owner.
func at(field object.Node, stop *unit.Stop) *unit.Stop {
	stop.Field = field.Path()
	return stop
}
