package helm

import (
	"context"
	"encoding/json"
	"maps"

	chart3 "helm.sh/helm/v3/pkg/chart"
	chartutil3 "helm.sh/helm/v3/pkg/chartutil"
	engine3 "helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// helm3 is Helm 3.19, the last that Argo CD and Flux shipped. The linked library is newer.
type helm3 struct{}

func (helm3) major() int                       { return 3 }
func (helm3) takes(string) bool                { return true }
func (helm3) mergesDocuments() bool            { return false }
func (helm3) asDocuments(output string) string { return asHelmSplits(output) }
func (helm3) installOrder() []string           { return releaseutil.InstallOrder }

func (helm3) version() any {
	build := chartutil3.DefaultCapabilities.HelmVersion
	build.Version = "v3.19.4"
	return build
}

func (helm3) ownAPIs() []string {
	return withSharedAPIs(
		"autoscaling/v2beta1", "autoscaling/v2beta2", "scheduling.k8s.io/v1alpha1", "storagemigration.k8s.io/v1alpha1")
}

// coalesce takes one chart at a time, since what a chart is given must be known to see which nulls meet.
func (h helm3) coalesce(c *chart.Chart, given map[string]any) (map[string]any, error) {
	alone := &chart3.Chart{Metadata: &chart3.Metadata{Name: c.Name()}, Values: withoutMetNulls(c.Values, given)}
	for _, dependency := range c.Dependencies() {
		alone.AddDependency(&chart3.Chart{Metadata: &chart3.Metadata{Name: dependency.Name()}})
	}
	values, err := chartutil3.CoalesceValues(alone, given)
	if err != nil {
		return nil, err
	}
	for _, dependency := range c.Dependencies() {
		handed := object.Wrap(values[dependency.Name()]).Map()
		inner, err := h.coalesce(dependency, handed)
		if err != nil {
			return nil, err
		}
		overwrite(handed, inner)
	}
	return values, nil
}

// overwrite makes a map equal to another, and keeps the maps inside it. Helm shares the deeper maps
// under global between the charts, so what a dependency does to them shows in all.
func overwrite(target, wanted map[string]any) {
	maps.DeleteFunc(target, func(key string, _ any) bool {
		_, stays := wanted[key]
		return !stays
	})
	for key, value := range wanted {
		inner, isMap := value.(map[string]any)
		if kept, wasMap := target[key].(map[string]any); isMap && wasMap {
			overwrite(kept, inner)
		} else {
			target[key] = value
		}
	}
}

// withoutMetNulls gives a value to each null default that is set to null again. The library then
// removes that key, as Helm 3.19 does.
func withoutMetNulls(defaults, given map[string]any) map[string]any {
	changed := make(map[string]any, len(defaults))
	for key, value := range defaults {
		above, isGiven := given[key]
		lower, lowerIsMap := value.(map[string]any)
		if upper, upperIsMap := above.(map[string]any); upperIsMap && lowerIsMap {
			value = withoutMetNulls(lower, upper)
		} else if isGiven && above == nil {
			value = true
		}
		changed[key] = value
	}
	return changed
}

func (helm3) render(_ context.Context, c *chart.Chart, top common.Values) (map[string]string, error) {
	converted, err := asChart3(c)
	if err != nil {
		return nil, err
	}
	top["Values"] = chartutil3.Values(object.Wrap(top["Values"]).Map())
	return engine3.Render(converted, chartutil3.Values(top))
}

// asChart3 copies what the engine reads of a chart.
func asChart3(c *chart.Chart) (*chart3.Chart, error) {
	files := func(all []*common.File) (converted []*chart3.File) {
		for _, file := range all {
			converted = append(converted, &chart3.File{Name: file.Name, Data: file.Data})
		}
		return converted
	}
	converted := &chart3.Chart{Templates: files(c.Templates), Files: files(c.Files)}
	metadata, err := json.Marshal(c.Metadata)
	if err != nil {
		return nil, err
	}
	for _, dependency := range c.Dependencies() {
		inner, err := asChart3(dependency)
		if err != nil {
			return nil, err
		}
		converted.AddDependency(inner)
	}
	return converted, json.Unmarshal(metadata, &converted.Metadata)
}
