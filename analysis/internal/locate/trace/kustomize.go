package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

// build holds the kustomizations that a unit read, by their folders.
type build struct {
	kustomizations map[string]*kustomization
	// roots lists those that no other one uses.
	roots []*kustomization
}

type kustomization struct {
	Spot
	dir string
	// resources and components are paths in the repository.
	resources, components []string
}

func (t *Tracer) buildOf(u *unit.Rendered) *build {
	if b := t.builds[u.ID]; b != nil {
		return b
	}
	b := &build{kustomizations: map[string]*kustomization{}}
	t.builds[u.ID] = b
	used := map[string]bool{}
	for _, read := range u.Reads {
		isKustomization := slices.Contains(kustomize.FileNames, path.Base(read.Path))
		if read.Op != unit.ReadFile || !read.Source.Local() || !isKustomization {
			continue
		}
		if documents := t.documents(read.Path); len(documents) > 0 {
			k := &kustomization{Spot: documents[0], dir: t.resolve(path.Dir(read.Path))}
			k.resources, k.components = t.listed(k, "resources", "bases"), t.listed(k, "components")
			for _, name := range slices.Concat(k.resources, k.components) {
				used[name] = true
			}
			b.kustomizations[k.dir], b.roots = k, append(b.roots, k)
		}
	}
	b.roots = slices.DeleteFunc(b.roots, func(k *kustomization) bool { return used[k.dir] })
	return b
}

// listed returns the paths that a kustomization lists under some keys.
func (t *Tracer) listed(k *kustomization, keys ...string) (names []string) {
	for _, key := range keys {
		for _, item := range k.Node.Get(key).Items() {
			names = append(names, t.resolve(path.Join(k.dir, item.Str())))
		}
	}
	return names
}

// affecting lists the kustomizations that can change an object from a file, in the order in which they apply.
// With no file, that is all of them.
func (b *build) affecting(file string) (order []*kustomization) {
	affects := map[*kustomization]bool{}
	// visit reports whether the object is among what a kustomization gathers. gathered is set for a component
	// whose kustomization has the object already, since a component also changes what was gathered before it.
	var visit func(k *kustomization, gathered bool) bool
	visit = func(k *kustomization, gathered bool) bool {
		if affected, seen := affects[k]; k == nil || affected || (seen && !gathered) {
			return affected
		}
		affects[k] = gathered
		gathered = gathered || file == "" || file == k.Path
		for _, name := range k.resources {
			gathered = visit(b.kustomizations[name], false) || gathered || name == file
		}
		for _, name := range k.components {
			gathered = visit(b.kustomizations[name], gathered) || gathered
		}
		affects[k] = gathered
		if gathered {
			order = append(order, k)
		}
		return gathered
	}
	for _, root := range b.roots {
		visit(root, false)
	}
	// A component that nothing lists was named by the unit's owner.
	for _, root := range b.roots {
		if root.Node.Get("kind").Str() == "Component" {
			visit(root, true)
		}
	}
	return order
}

// ownerOverrides lists the fields in which Flux and Argo CD take the settings of a kustomization.
var ownerOverrides = []string{
	"spec", "spec.postRenderers[].kustomize", "spec.source.kustomize", "spec.sources[].kustomize",
}

// overrides returns the patches and transformers that write a field, the last to apply first.
func (t *Tracer) overrides(q query) (trail Trail) {
	if q.unit == nil || len(q.path) == 0 {
		return nil
	}
	file := ""
	if origin := q.object.Origin; !origin.Remote && origin.Template == "" {
		file = t.resolve(origin.Path)
	}
	for _, k := range t.buildOf(q.unit).affecting(file) {
		trail = append(trail, t.inSettings(q, k.Spot, k.dir)...)
	}
	for _, settings := range t.ownerSettings(q.unit) {
		trail = append(trail, t.inSettings(q, settings, "")...)
	}
	slices.Reverse(trail)
	// A patch that only comes near a field says less about it than the object's own file.
	return slices.DeleteFunc(trail, func(s Spot) bool {
		return !s.Exact() && (q.value.Written() || len(s.Missing) > 1)
	})
}

// ownerSettings returns the places where a unit's owner gives patches or transformers.
func (t *Tracer) ownerSettings(u *unit.Rendered) (spots []Spot) {
	for _, pattern := range ownerOverrides {
		for _, settings := range u.Owner.Root().Find(pattern) {
			if !slices.ContainsFunc(settings.Keys(), isOverride) {
				continue
			}
			for _, spot := range slices.Backward(t.field(u.Owner, settings.Path())) {
				if spot.Exact() {
					spots = append(spots, spot)
				}
			}
		}
	}
	return spots
}

func isOverride(key string) bool {
	return strings.HasPrefix(key, "patches") || slices.ContainsFunc(transformers, func(tr transformer) bool {
		return slices.ContainsFunc(tr.settings, func(setting []string) bool { return setting[0] == key })
	})
}

// inSettings returns what the settings of one kustomization write to a field, in the order in which they apply.
func (t *Tracer) inSettings(q query, settings Spot, dir string) (trail Trail) {
	for _, key := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for _, entry := range settings.Node.Get(key).Items() {
			trail = append(trail, t.inPatch(q, settings.at(entry), dir)...)
		}
	}
	return append(trail, inTransformers(q, settings)...)
}
