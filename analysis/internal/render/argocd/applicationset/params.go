package applicationset

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// params is what a generator gives for one Application. Go templates see the
// same Go types as under Argo CD, because their functions tell them apart.
type params = map[string]any

// addValues adds a generator's values to each set. They can use its other parameters but not each other.
func (e *evaluation) addValues(sets []params, values map[string]string) (err error) {
	for _, set := range sets {
		filled := map[string]string{}
		for _, key := range sortedKeys(values) {
			if filled[key], err = e.syntax.fill(values[key], set); err != nil {
				return err
			}
		}
		e.addMap(set, "values", filled)
	}
	return nil
}

// addMap adds a map that is not empty: whole for Go templates, and else key by key.
func (e *evaluation) addMap(set params, name string, entries map[string]string) {
	if e.Set.GoTemplate && len(entries) > 0 {
		set[name] = entries
		return
	}
	for key, value := range entries {
		set[name+"."+key] = value
	}
}

func textParams(set params) params {
	texts := params{}
	for key, text := range flatten(set) {
		texts[key] = text
	}
	return texts
}

// flatten gives each leaf as text, under a key such as "cluster.zones.0".
func flatten(set params) map[string]string {
	flat := map[string]string{}
	var add func(key string, value any)
	add = func(key string, value any) {
		switch nested := value.(type) {
		case map[string]any:
			for name, below := range nested {
				add(key+"."+name, below)
			}
		case map[string]string:
			for name, below := range nested {
				flat[key+"."+name] = below
			}
		case []any:
			for i, below := range nested {
				add(key+"."+strconv.Itoa(i), below)
			}
		default:
			flat[key] = fmt.Sprint(value)
		}
	}
	for key, value := range set {
		add(key, value)
	}
	return flat
}

func sortedKeys[V any](entries map[string]V) []string { return slices.Sorted(maps.Keys(entries)) }

// copyParams copies the maps of a set, which merging would otherwise change for every Application that shares them.
func copyParams(set params) params {
	copied := make(params, len(set))
	for key, value := range set {
		switch nested := value.(type) {
		case map[string]any:
			value = copyParams(nested)
		case map[string]string:
			value = maps.Clone(nested)
		}
		copied[key] = value
	}
	return copied
}
