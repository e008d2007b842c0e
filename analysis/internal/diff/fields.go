package diff

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// unordered names the lists whose order Kubernetes ignores in its own kinds. The catalog names those of other kinds.
var unordered = []string{
	"containers", "ports", "volumes", "volumeMounts", "volumeDevices", "imagePullSecrets", "tolerations", "secrets",
	"matchExpressions", "nodeSelectorTerms", "subjects", "verbs", "apiGroups", "resources", "resourceNames",
	"accessModes", "policyTypes", "finalizers", "add", "drop",
}

var namespaceField = object.Keys("metadata", "namespace")

// Fields lists the fields in which two versions of an object differ. What is random in both is left out.
func Fields(before, after *object.Object) []object.Path {
	if bytes.Equal(before.JSON, after.JSON) {
		return nil
	}
	found := differences{of: after}
	found.values(before.Content(), after.Content(), nil)
	return slices.DeleteFunc(found.fields, func(field object.Path) bool {
		random := slices.ContainsFunc(before.Random, field.HasPrefix) &&
			slices.ContainsFunc(after.Random, field.HasPrefix)
		// The random words of a text are masked alike, so what still differs there is a change.
		if partlyRandom(before.Root().At(field).Str()) && partlyRandom(after.Root().At(field).Str()) {
			return false
		}
		// Writing out the namespace that an object lands in anyway changes nothing.
		return random || (field.HasPrefix(namespaceField) && before.Namespace == after.Namespace)
	})
}

// differences gathers the fields that differ in one object.
type differences struct {
	of     *object.Object
	fields []object.Path
}

// values compares two values. Its path is a stack that later calls overwrite.
func (d *differences) values(before, after any, path object.Path) {
	oldMap, wasMap := before.(map[string]any)
	newMap, isMap := after.(map[string]any)
	oldList, wasList := before.([]any)
	newList, isList := after.([]any)
	switch key := path.LastKey(); {
	case wasMap && isMap, emptyMeansAbsent(key) && (wasMap || before == nil) && (isMap || after == nil):
		d.maps(oldMap, newMap, path)
	case wasList && isList:
		d.lists(oldList, newList, path)
	case wasMap || isMap || wasList || isList || before != after:
		d.fields = append(d.fields, slices.Clone(path))
	}
}

// emptyMeansAbsent reports whether the map under a key means the same when it is empty and when it is absent.
func emptyMeansAbsent(key string) bool {
	return key == "labels" || key == "annotations" || key == "data" || key == "stringData"
}

func (d *differences) maps(before, after map[string]any, path object.Path) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		d.values(before[key], after[key], append(path, object.Step{Key: key}))
	}
}

// lists pairs items by name if all have one, and otherwise by position.
func (d *differences) lists(before, after []any, path object.Path) {
	oldNames, newNames := object.ItemNames(before), object.ItemNames(after)
	switch {
	case len(oldNames) == len(before) && len(newNames) == len(after):
		if !slices.Equal(shared(oldNames, newNames), shared(newNames, oldNames)) && !d.orderIsFree(path, after) {
			d.fields = append(d.fields, slices.Clone(path))
			return
		}
		for i, name := range newNames {
			var old any
			if at := slices.Index(oldNames, name); at >= 0 {
				old = before[at]
			}
			d.values(old, after[i], append(path, object.Step{Item: true, Index: i, Name: name}))
		}
		for i, name := range oldNames {
			if !slices.Contains(newNames, name) {
				d.fields = append(d.fields, path.Join(object.Step{Item: true, Index: i, Name: name}))
			}
		}
	case len(before) != len(after):
		d.fields = append(d.fields, slices.Clone(path))
	case reflect.DeepEqual(before, after):
	case path.LastKey() != "env" && d.orderIsFree(path, after) && slices.Equal(sortedItems(before), sortedItems(after)):
		// Only the order differs, and it does not matter.
	default:
		for i := range after {
			d.values(before[i], after[i], append(path, object.Step{Item: true, Index: i}))
		}
	}
}

// orderIsFree reports whether a list's order does not matter. That holds for environment variables too,
// unless one is made from another.
func (d *differences) orderIsFree(path object.Path, items []any) bool {
	template := d.of.PodTemplate()
	isKubernetes := !schema.Custom(d.of) || path[0].Key == "metadata" ||
		(template.Exists() && path.HasPrefix(template.Path()))
	if !isKubernetes {
		return slices.ContainsFunc(d.of.Root().FindAll(d.of.Entry().Unordered), func(list object.Node) bool {
			return len(list.Path()) == len(path) && path.HasPrefix(list.Path())
		})
	}
	key := path.LastKey()
	return slices.Contains(unordered, key) || (key == "env" && !bytes.Contains(object.Wrap(items).JSON(), []byte("$(")))
}

// shared lists the names that others has too, in their own order.
func shared(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(others, name) })
}

func sortedItems(items []any) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(object.Wrap(item).JSON())
	}
	slices.Sort(texts)
	return texts
}

func partlyRandom(text string) bool {
	return text != object.RandomText && strings.Contains(text, object.RandomText)
}
