package flux

import (
	"bytes"
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// inOrder stacks the items of valuesFrom and the inline values, lowest first, so that they merge as in Flux.
// The items lie under the inline values, but for each targetPath whose value Flux keeps to the end.
// Where no such stack gives what Flux does, the merged values are one layer, whose place is whole.
func inOrder(items, inline []helm.Values, whole unit.Layer) []helm.Values {
	if !slices.ContainsFunc(items, func(item helm.Values) bool { return item.Set != "" }) {
		return slices.Concat(items, inline)
	}
	merged, refused := mergeAsFlux(items, inline)
	result := object.Wrap(merged).JSON()
	var under, over []helm.Values
	for i, item := range items {
		again := object.WrapJSON(result)
		kept := item.Set != "" && item.SetIn(again.Map()) == nil && bytes.Equal(again.JSON(), result)
		switch {
		case i == refused:
			// The render meets the same values there, and reports the fault.
			return slices.Concat(items[:i], inline, items[i:])
		case kept:
			over = append(over, item)
		default:
			under = append(under, item)
		}
	}
	stack := slices.Concat(under, inline, over)
	// With no inline values to share, that merge is Helm's.
	if stacked, refused := mergeAsFlux(stack, nil); refused < 0 && bytes.Equal(object.Wrap(stacked).JSON(), result) {
		return stack
	}
	whole.Secret = slices.ContainsFunc(items, func(item helm.Values) bool { return item.Place.Secret })
	return []helm.Values{{Text: string(result), Place: whole}}
}

// mergeAsFlux returns the merged values, and the position of the item that cannot be set, or -1.
//
// Flux lays the inline values over the rest before each targetPath, and again at the end. It shares their maps and
// lists when it does. So a targetPath beats an inline value only where it writes into a part that is still shared.
func mergeAsFlux(items, inline []helm.Values) (merged map[string]any, refused int) {
	var own map[string]any
	if len(inline) > 0 {
		own = firstDocument(inline[0].Text)
	}
	for i, item := range items {
		if item.Set == "" {
			merged = overlay(merged, firstDocument(item.Text))
		} else if merged = overlay(merged, own); item.SetIn(merged) != nil {
			return merged, i
		}
	}
	return overlay(merged, own), -1
}

// firstDocument is nil for values that do not parse, which the render reports.
func firstDocument(text string) map[string]any {
	if documents, _ := object.Documents([]byte(text)); len(documents) > 0 {
		return object.WrapJSON(documents[0].JSON).Map()
	}
	return nil
}

// overlay makes a new map wherever both sides have one, and shares all else.
func overlay(below, above map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, below)
	for key, value := range above {
		if lower, upper := object.Wrap(below[key]), object.Wrap(value); lower.IsMap() && upper.IsMap() {
			value = overlay(lower.Map(), upper.Map())
		}
		merged[key] = value
	}
	return merged
}
