package flux

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

// origin is the file that an owner is written in. It has no line, since a spec is a cache key.
func (p planner) origin() object.Origin {
	return object.Origin{Path: p.owner.Origin.Path, Remote: p.owner.Origin.Remote}
}

func (p planner) instance() unit.Plan {
	namespace := cmp.Or(p.owner.Namespace, bootstrapName)
	spec := instanceSpec{Namespace: namespace, Instance: p.spec().JSON(), Origin: p.origin()}
	return unit.Plan{
		Kind: unit.KindFluxKustomization, Spec: spec, Namespace: namespace,
		Applier: operatorApplier(false), Generator: true,
	}
}

// instanceSpec makes the source and the Kustomization that the operator makes of a FluxInstance's sync.
type instanceSpec struct {
	Namespace string
	// Instance is the spec of the FluxInstance.
	Instance json.RawMessage
	Origin   object.Origin
}

// Inputs implements unit.Spec.
func (instanceSpec) Inputs() []unit.Input { return nil }

// Render implements unit.Spec.
func (s instanceSpec) Render(env unit.Env) *unit.Result {
	objects, err := operatorRoot(object.WrapJSON(s.Instance), s.Namespace).objects(env, s.Origin)
	if err != nil {
		return unit.Stopped(err)
	}
	return &unit.Result{Objects: objects}
}

// syncRoot is the source and the Kustomization that a cluster starts from. The zero value is none.
type syncRoot struct {
	name, namespace, sourceKind string
	source, kustomization       map[string]any
	// patches are meant for all that the operator installs.
	patches []kustomize.Entry[types.Patch]
}

func operatorRoot(instance object.Node, namespace string) syncRoot {
	sync := instance.Get("sync").StringMap()
	if sync["url"] == "" {
		return syncRoot{}
	}
	r := syncRoot{
		name: cmp.Or(sync["name"], namespace), namespace: namespace, sourceKind: cmp.Or(sync["kind"], "GitRepository"),
		source:        map[string]any{"interval": cmp.Or(sync["interval"], "1m")},
		kustomization: map[string]any{"path": sync["path"]},
		patches:       kustomize.EntriesOf[types.Patch](instance.Get("kustomize", "patches")),
	}
	switch r.sourceKind {
	case "Bucket":
		r.source["endpoint"], r.source["bucketName"] = sync["url"], sync["ref"]
	case "OCIRepository":
		r.source["url"], r.source["ref"] = sync["url"], map[string]any{"tag": sync["ref"]}
	default:
		r.source["url"], r.source["ref"] = sync["url"], map[string]any{"name": sync["ref"]}
	}
	if secret := sync["pullSecret"]; secret != "" {
		r.source["secretRef"] = map[string]any{"name": secret}
	}
	if provider := sync["provider"]; provider != "" {
		r.source["provider"] = provider
	}
	return r
}

// rootInValues reads the values of the charts flux-instance and flux2-sync,
// which is enough when the chart is out of reach.
func rootInValues(release unit.Release) syncRoot {
	values := object.Wrap(helm.Merge(release.Layers))
	source, kustomization := values.Get("gitRepository", "spec"), values.Get("kustomization", "spec")
	switch chart := cmp.Or(release.Source.Name, path.Base(release.Source.URL)); {
	case chart == "flux-instance":
		return operatorRoot(values.Get("instance"), release.Namespace)
	case chart != "flux2-sync" || source.Get("url").Str() == "":
		return syncRoot{}
	}
	r := syncRoot{
		name: release.Name, namespace: release.Namespace, sourceKind: "GitRepository",
		source: map[string]any{"interval": "5m"}, kustomization: kustomization.Map(),
	}
	maps.Copy(r.source, source.Map())
	return r
}

func (r syncRoot) objects(env unit.Env, origin object.Origin) ([]*object.Object, error) {
	if r.source == nil {
		return nil, nil
	}
	spec := map[string]any{
		"interval": "10m", "prune": true,
		"sourceRef": map[string]any{"kind": r.sourceKind, "name": r.name},
	}
	maps.Copy(spec, r.kustomization)
	source, sourceErr := r.object(SourceGroup, r.sourceKind, r.source, origin)
	kustomization, err := r.object(KustomizeGroup, "Kustomization", spec, origin)
	if err = cmp.Or(sourceErr, err); err != nil {
		return nil, err
	}
	return r.patched(env, []*object.Object{source, kustomization}), nil
}

// patched applies the patches one by one, since one for a controller's Deployment can fail for want of it.
func (r syncRoot) patched(env unit.Env, objects []*object.Object) []*object.Object {
	for i, patch := range r.patches {
		if target := patch.Value.Target; target != nil && target.Kind == "Deployment" {
			continue
		}
		if result := (kustomize.Overrides{Patches: r.patches[i : i+1]}).Apply(env, objects); result.Stop == nil {
			objects = result.Objects
		}
	}
	return objects
}

func (r syncRoot) object(group, kind string, spec map[string]any, origin object.Origin) (*object.Object, error) {
	return object.New(map[string]any{
		"apiVersion": group + "/v1", "kind": kind,
		"metadata": map[string]any{"name": r.name, "namespace": r.namespace},
		"spec":     spec,
	}, origin)
}
