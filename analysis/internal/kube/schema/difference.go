package schema

import (
	"maps"
	"reflect"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Differences lists the fields, at or under path, in which the API server would store two versions of a built-in
// object differently. A default written out, another spelling of a quantity and an unknown value are no difference.
func Differences(before, after *object.Object, path object.Path) []object.Path {
	t := builtInType(after.APIVersion, after.Kind)
	if t == nil {
		return nil
	}
	var found []object.Path
	var compare func(was, now object.Node, s *shape)
	compare = func(was, now object.Node, s *shape) {
		here := now.Path()
		if !here.Overlaps(path) || !was.Known() || !now.Known() || !s.form.accepts(was.Value) || !s.form.accepts(now.Value) {
			return
		}
		wasItems, nowItems := was.Items(), now.Items()
		switch {
		case s.form == structForm:
			for _, key := range keysOfBoth(was, now) {
				field, known := s.fields[key]
				if !known || key == "status" {
					continue
				}
				wasField, nowField := s.stored(was, key), s.stored(now, key)
				if field.keepsZero && wasField.IsMap() != nowField.IsMap() && len(here) >= len(path) && wasField.Known() && nowField.Known() {
					found = append(found, nowField.Path())
				} else {
					compare(wasField, nowField, field.shape)
				}
			}
		case s.form == mapForm && keysKnown(was) && keysKnown(now):
			for _, key := range keysOfBoth(was, now) {
				compare(was.Get(key), now.Get(key), s.elem)
			}
		case s.form == mapForm:
		case s.form == listForm && len(wasItems) == len(nowItems):
			for i := range nowItems {
				compare(wasItems[i], nowItems[i], s.elem)
			}
		case s.form == quantityForm && was.Exists() && now.Exists():
			if Exceeds(was, now) || Exceeds(now, was) {
				found = append(found, here)
			}
		case !reflect.DeepEqual(was.Value, now.Value):
			found = append(found, here)
		}
	}
	compare(before.Root(), after.Root(), shapeOf(t))
	return slices.DeleteFunc(found, func(p object.Path) bool { return !p.HasPrefix(path) })
}

func keysOfBoth(a, b object.Node) []string {
	keys := slices.AppendSeq(a.Keys(), maps.Keys(b.Map()))
	slices.Sort(keys)
	return slices.Compact(keys)
}
