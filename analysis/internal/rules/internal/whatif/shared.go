package whatif

import (
	"cmp"
	"maps"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// Charts decodes the description of a chart, once for all of its releases.
var Charts = &rules.Shared[*unit.Result, *helm.Description]{Name: "chart descriptions", Do: helm.Described}

// Values merges a release's layers of values with its chart's defaults.
var Values = &rules.Shared[valuesKey, object.Node]{Name: "merged values", Do: mergeValues}

type valuesKey struct {
	release *unit.Release
	// chart is nil when the chart could not be read.
	chart *helm.Description
}

func mergeValues(key valuesKey) object.Node {
	return object.Wrap(laidOver(cmp.Or(key.chart, unknownChart).Defaults, helm.Merge(key.release.Layers)))
}

// unknownChart stands in for a chart that could not be read. It has no defaults.
var unknownChart = &helm.Description{}

// laidOver merges two maps of values into a new one, and changes neither.
func laidOver(below, above map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, below)
	for key, value := range above {
		upper, upperIsMap := value.(map[string]any)
		if lower, lowerIsMap := below[key].(map[string]any); upperIsMap && lowerIsMap {
			value = laidOver(lower, upper)
		}
		merged[key] = value
	}
	return merged
}
