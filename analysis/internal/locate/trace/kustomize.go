package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

// build holds the kustomizations that a unit read, by their folders.
type build struct {
	kustomizations map[string]*kustomization
	roots          []*kustomization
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
		if read.Op != unit.ReadFile || !read.Source.Local() || !slices.Contains(kustomize.FileNames, path.Base(read.Path)) {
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

func (t *Tracer) listed(k *kustomization, keys ...string) []string {
	var names []string
	for _, key := range keys {
		for _, item := range k.Node.Get(key).Items() {
			names = append(names, t.resolve(path.Join(k.dir, item.Str())))
		}
	}
	return names
}

// over lists the kustomizations that can change an object from a file, in the order in which they apply.
// With no file, that is all of them.
func (b *build) over(file string) []*kustomization {
	var order []*kustomization
	holds := map[*kustomization]bool{}
	// A component also changes what its kustomization gathered before it.
	var visit func(k *kustomization, gathered bool) bool
	visit = func(k *kustomization, gathered bool) bool {
		if held, seen := holds[k]; k == nil || seen && (held || !gathered) {
			return held
		}
		holds[k] = gathered
		gathered = gathered || file == "" || file == k.Path
		for _, name := range k.resources {
			gathered = visit(b.kustomizations[name], false) || gathered || name == file
		}
		for _, name := range k.components {
			gathered = visit(b.kustomizations[name], gathered) || gathered
		}
		if holds[k] = gathered; gathered {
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
var ownerOverrides = []string{"spec", "spec.postRenderers[].kustomize", "spec.source.kustomize", "spec.sources[].kustomize"}

// overrides returns the patches and transformers that write a field, the last to apply first.
func (t *Tracer) overrides(q query) Trail {
	if q.unit == nil || len(q.path) == 0 {
		return nil
	}
	file := ""
	if origin := q.object.Origin; !origin.Remote && origin.Template == "" {
		file = t.resolve(origin.Path)
	}
	var trail Trail
	for _, k := range t.buildOf(q.unit).over(file) {
		trail = append(trail, t.applied(q, k.Spot, k.dir)...)
	}
	for _, settings := range t.ownerSettings(q.unit) {
		trail = append(trail, t.applied(q, settings, "")...)
	}
	slices.Reverse(trail)
	// A patch that only comes near a field says less about it than the object's own file.
	return slices.DeleteFunc(trail, func(s Spot) bool { return !s.Exact() && (q.value.Written() || len(s.Missing) > 1) })
}

func (t *Tracer) ownerSettings(u *unit.Rendered) []Spot {
	var spots []Spot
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

// applied returns what the settings of one kustomization write to a field, in the order in which they apply.
func (t *Tracer) applied(q query, settings Spot, dir string) Trail {
	var trail Trail
	for _, key := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for _, entry := range settings.Node.Get(key).Items() {
			trail = append(trail, t.patched(q, settings.at(entry), dir)...)
		}
	}
	return append(trail, transformed(q, settings)...)
}

// inGenerator traces a field of a ConfigMap or Secret that a kustomization generates.
func (t *Tracer) inGenerator(q query) Trail {
	file := t.File(q.object.Origin.Path)
	if file == nil || len(file.Documents) == 0 {
		return nil
	}
	entry := file.At(q.object.Origin.Line)
	for entry != nil && entry.Parent != nil && entry.Parent.Parent != entry.Root() {
		entry = entry.Parent
	}
	if entry == nil {
		return nil
	}
	generator := Spot{Path: t.resolve(q.object.Origin.Path)}.at(entry)
	if len(q.path) >= 2 && q.path[0].Key == "data" {
		if trail := t.generatedKey(q, generator); len(trail) > 0 {
			return trail
		}
	}
	if len(q.path) >= 2 && q.path[0].Key == "metadata" {
		field := q.path[1:]
		if field[0].Key == "labels" || field[0].Key == "annotations" {
			field = object.Keys("options").Join(field...)
		}
		return Trail{generator.find(field).judged(q.value)}
	}
	return Trail{{Path: generator.Path, Line: generator.Line}}
}

func (t *Tracer) generatedKey(q query, generator Spot) Trail {
	key, dir := q.path[1].Key, path.Dir(q.object.Origin.Path)
	for _, literal := range generator.Node.Get("literals").Items() {
		if strings.HasPrefix(literal.Str(), key+"=") {
			return Trail{generator.at(literal)}
		}
	}
	for _, item := range generator.Node.Get("files").Items() {
		name, file, named := strings.Cut(item.Str(), "=")
		if !named {
			name, file = path.Base(name), name
		}
		if file = path.Join(dir, file); name != key || t.File(file) == nil {
			continue
		}
		listed := Spot{Path: generator.Path, Line: item.Line(), Role: Near}
		if documents := t.documents(file); len(q.path) > 2 && len(documents) > 0 {
			return Trail{documents[0].find(q.path[2:]).judged(q.value), listed}
		}
		return Trail{{Path: t.resolve(file)}, listed}
	}
	for _, item := range generator.Node.Get("envs").Items() {
		name := path.Join(dir, item.Str())
		if line := lineStarting(t.File(name), key+"="); line > 0 {
			return Trail{{Path: t.resolve(name), Line: line}}
		}
	}
	return nil
}

func lineStarting(file *yamledit.File, prefix string) int {
	for line := 1; file != nil && line <= file.Lines(); line++ {
		if strings.HasPrefix(strings.TrimSpace(file.Line(line)), prefix) {
			return line
		}
	}
	return 0
}
