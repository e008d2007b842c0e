package snapshot

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Refreshed returns the target's snapshot with what a change's copy may say in its own review. The copy can show that
// something exists by now, which ends a warning. It cannot undo a fact that an error rests on, or make one unknown.
func (s *Snapshot) Refreshed(proposed *Snapshot) *Snapshot {
	merged := *proposed
	merged.Edited = true
	if s == nil {
		return &merged
	}
	// Parse has checked both.
	if version.MustParseGeneric(s.KubernetesVersion).GreaterThan(version.MustParseGeneric(merged.KubernetesVersion)) {
		merged.KubernetesVersion = s.KubernetesVersion
	}
	merged.NotListed = slices.DeleteFunc(slices.Clone(proposed.NotListed), func(gap Gap) bool {
		return !s.lacks(gap.What)
	})
	merged.APIs = union(s.APIs, proposed.APIs, func(old, now API) API {
		return API{slices.Concat(old.Namespaced, now.Namespaced), slices.Concat(old.Cluster, now.Cluster)}
	})
	merged.Namespaces = union(s.Namespaces, proposed.Namespaces, withNewKeys)
	merged.Secrets = union(s.Secrets, proposed.Secrets, later)
	merged.ConfigMaps = union(s.ConfigMaps, proposed.ConfigMaps, later)
	merged.Classes = union(s.Classes, nil, nil)
	for kind, classes := range proposed.Classes {
		merged.Classes[kind] = map[string]Class{}
		for name := range classes {
			merged.Classes[kind][name] = s.Classes[kind][name]
		}
	}
	merged.ArgoClusters = union(s.ArgoClusters, proposed.ArgoClusters, func(old, now ArgoCluster) ArgoCluster {
		old.Labels, old.Annotations = withNewKeys(old.Labels, now.Labels), withNewKeys(old.Annotations, now.Annotations)
		return old
	})
	merged.Definitions = union(s.Definitions, proposed.Definitions, Definition.widened)
	return &merged
}

// union returns a new map. both gives the value of a key that the two share.
func union[M ~map[string]V, V any](old, now M, both func(old, now V) V) M {
	merged := M{}
	maps.Copy(merged, old)
	for key, value := range now {
		if earlier, shared := old[key]; shared {
			value = both(earlier, value)
		}
		merged[key] = value
	}
	return merged
}

func later(_, now map[string]Data) map[string]Data { return now }

func withNewKeys(old, now map[string]string) map[string]string {
	return union(old, now, func(old, _ string) string { return old })
}

// widened adds the versions, fields and allowed values that only the newer definition has.
func (d Definition) widened(now Definition) Definition {
	d.Versions = slices.Clone(d.Versions)
	for _, newer := range now.Versions {
		switch i := slices.IndexFunc(d.Versions, func(v Version) bool { return v.Name == newer.Name }); {
		case i < 0:
			d.Versions = append(d.Versions, newer)
		case d.Versions[i].Schema != newer.Schema && d.Versions[i].Schema != "":
			schema := object.WrapJSON([]byte(d.Versions[i].Schema))
			widen(schema, object.WrapJSON([]byte(newer.Schema)))
			// What came from JSON can be written as JSON.
			text, _ := json.Marshal(schema.Value)
			d.Versions[i].Schema = string(text)
		}
	}
	return d
}

func widen(schema, newer object.Node) {
	if !schema.IsMap() || !newer.IsMap() {
		return
	}
	if schema.Get("enum").IsList() && newer.Get("enum").IsList() {
		schema.Map()["enum"] = newer.Get("enum").Value
	}
	properties := schema.Get("properties")
	for name, property := range newer.Get("properties").Fields() {
		if properties.IsMap() && !properties.Get(name).Exists() {
			properties.Map()[name] = property.Value
		} else {
			widen(properties.Get(name), property)
		}
	}
	for _, key := range []string{"items", "additionalProperties"} {
		widen(schema.Get(key), newer.Get(key))
	}
}
