package schema

import (
	"maps"
	"reflect"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// differences lists the fields, at or under path, in which the API server would store two versions of a built-in
// object differently. A default written out, another spelling of a quantity and an unknown value are no difference.
func differences(before, after *object.Object, path object.Path) []object.Path {
	t := builtInType(after.APIVersion, after.Kind)
	if t == nil {
		return nil
	}
	d := &differ{scope: path}
	d.compare(before.Root(), after.Root(), shapeOf(t))
	return slices.DeleteFunc(d.found, func(p object.Path) bool { return !p.HasPrefix(path) })
}

// differ gathers the differences that overlap one path.
type differ struct {
	scope object.Path
	found []object.Path
}

func (d *differ) compare(was, now object.Node, s *shape) {
	usable := func(n object.Node) bool { return n.Known() && s.form.accepts(n.Value) }
	here := now.Path()
	if !here.Overlaps(d.scope) || !usable(was) || !usable(now) {
		return
	}
	wasItems, nowItems := was.Items(), now.Items()
	switch {
	case s.form == structForm:
		d.compareStructs(was, now, s)
	case s.form == mapForm && keysKnown(was) && keysKnown(now):
		for _, key := range keysOfBoth(was, now) {
			d.compare(was.Get(key), now.Get(key), s.elem)
		}
	case s.form == mapForm:
	case s.form == listForm && len(wasItems) == len(nowItems):
		for i := range nowItems {
			d.compare(wasItems[i], nowItems[i], s.elem)
		}
	case s.form == quantityForm && was.Exists() && now.Exists():
		if exceeds(was, now) || exceeds(now, was) {
			d.found = append(d.found, here)
		}
	case !reflect.DeepEqual(was.Value, now.Value):
		d.found = append(d.found, here)
	}
}

func (d *differ) compareStructs(was, now object.Node, s *shape) {
	inScope := len(now.Path()) >= len(d.scope)
	for _, key := range keysOfBoth(was, now) {
		field, known := s.fields[key]
		if !known || key == "status" {
			continue
		}
		wasField, nowField := s.stored(was, key), s.stored(now, key)
		// A patch merges equal items of a list with keys, and the server compares a quota's scopes as a set.
		if field.keyed || key == "scopes" {
			wasField, nowField = withoutRepeats(wasField), withoutRepeats(nowField)
		}
		addedOrRemoved := field.keepsZero && wasField.IsMap() != nowField.IsMap()
		if addedOrRemoved && inScope && wasField.Known() && nowField.Known() {
			d.found = append(d.found, nowField.Path())
		} else {
			d.compare(wasField, nowField, field.shape)
		}
	}
}

func withoutRepeats(list object.Node) object.Node {
	var kept []any
	for _, item := range list.Items() {
		if !slices.ContainsFunc(kept, func(earlier any) bool { return reflect.DeepEqual(earlier, item.Value) }) {
			kept = append(kept, item.Value)
		}
	}
	if kept != nil {
		list.Value = kept
	}
	return list
}

func keysOfBoth(a, b object.Node) []string {
	keys := slices.AppendSeq(a.Keys(), maps.Keys(b.Map()))
	slices.Sort(keys)
	return slices.Compact(keys)
}
