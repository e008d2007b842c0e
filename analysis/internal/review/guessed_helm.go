package review

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// lowerGuess makes a warning of an error at a field that the Helm which was not assumed renders differently.
func (c *comparison) lowerGuess(found *model.Found) {
	o := found.At.Object
	if found.Severity != model.Error || o == nil || o.Origin.Template == "" {
		return
	}
	holder := c.head.Unit(found.At.Unit)
	if holder == nil || holder.Stop != nil {
		return
	}
	for _, release := range holder.Releases {
		if release.Helm.Known || release.Name != o.Origin.Release {
			continue
		}
		// The chart's own output is compared, since what comes after it is the same under both.
		other := helm.OtherHelm(release)
		other.Helm.Known = true
		theirs := c.head.Render(holder.Cluster, helm.Spec{Release: other})
		ours := c.head.Render(holder.Cluster, helm.Spec{Release: release})
		if theirs.Stop == nil && ours.Stop == nil &&
			!reflect.DeepEqual(printedAt(ours, o, found.At.Field), printedAt(theirs, o, found.At.Field)) {
			found.Severity = model.Warning
			found.Message += fmt.Sprintf(
				" That is under Helm %d, which is assumed. Helm %d renders this differently; %s",
				cmp.Or(release.Helm.Major, 3), other.Helm.Major, helm.SettleHelm)
			return
		}
	}
}

// printed is what a render has at a field of one object.
type printed struct {
	written bool
	value   any
}

// printedAt lists a field of the objects that one could have come from. A later step can have renamed it.
// For a whole object, only its being there and its apiVersion count.
func printedAt(result *unit.Result, o *object.Object, field object.Path) (fields []printed) {
	alike := slices.DeleteFunc(slices.Clone(result.Objects), func(other *object.Object) bool {
		return other.Origin.Template != o.Origin.Template || other.Kind != o.Kind
	})
	renamed := !slices.ContainsFunc(alike, func(other *object.Object) bool { return other.Name == o.Name })
	if len(field) == 0 {
		field = object.Keys("apiVersion")
	}
	for _, other := range alike {
		if node := other.Root().At(field); renamed || other.Name == o.Name {
			fields = append(fields, printed{node.Written(), withoutNulls(node)})
		}
	}
	return fields
}

// withoutNulls drops the nulls inside a field. The two Helms often differ in those, and they excuse
// no error but one about the null itself.
func withoutNulls(node object.Node) any {
	switch {
	case node.IsMap():
		kept := map[string]any{}
		for key, field := range node.Fields() {
			if field.Exists() {
				kept[key] = withoutNulls(field)
			}
		}
		return kept
	case node.IsList():
		var items []any
		for _, item := range node.Items() {
			items = append(items, withoutNulls(item))
		}
		return items
	}
	return node.Value
}
