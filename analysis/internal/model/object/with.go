package object

import (
	"maps"
	"slices"
)

// With returns a copy of values in which a key has a value. It shares the parts that stay.
func With(values any, key Path, value any) any {
	if len(key) == 0 {
		return value
	}
	step := key[0]
	if list, _ := values.([]any); step.Item {
		list = slices.Clone(list)
		if step.Index < len(list) {
			list[step.Index] = With(list[step.Index], key[1:], value)
		}
		return list
	}
	fields := map[string]any{}
	maps.Copy(fields, Wrap(values).Map())
	fields[step.Key] = With(fields[step.Key], key[1:], value)
	return fields
}
