package helmfile

import (
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// This file tells the faults that an unknown value could mend from those that none could.

const acceptUnknown unit.Remedy = "If the fault is not in that template, let the chart name a Secret that is " +
	"made elsewhere, or set the value in git."

var absentKey = regexp.MustCompile(`map has no entry for key|there is no value for the key|needs the map`)

// missesKey reports whether a helmfile's template or condition stopped at a key whose name git shows.
func missesKey(stop *unit.Stop) bool {
	return stop.NeedsValues && absentKey.MatchString(stop.Reason) && !object.HasPlaceholder(stop.Reason)
}

// explained returns the stop of a release. A placeholder has its key, so where no file of values is lacking,
// a key that is absent here is absent in the cluster too.
func (s releaseSpec) explained(result *unit.Result) *unit.Stop {
	if result.Stop == nil {
		return nil
	}
	stop := *result.Stop
	switch {
	case stop.Missing != "" && s.IfMissing != nil:
		stop = *s.IfMissing
	case stop.Remedy == unit.SetVariable:
		// A cluster's variables do not reach a helmfile.
		stop.Remedy = acceptUnknown
	case stop.Status != unit.StatusFailed || s.Chart.Release.Incomplete != "":
	case missesKey(&stop), s.Twin == nil && requiresAbsentKey(result):
		stop.NeedsValues = false
	}
	return &stop
}

// requiresAbsentKey reports whether a chart requires a value that none of the release's layers has.
func requiresAbsentKey(result *unit.Result) bool {
	key := result.Stop.ValuesKey
	sets := func(layer unit.Layer) bool { return object.WrapJSON(layer.Values).At(key).Written() }
	return len(key) > 0 && len(result.Releases) > 0 && !slices.ContainsFunc(result.Releases[0].Layers, sets)
}
