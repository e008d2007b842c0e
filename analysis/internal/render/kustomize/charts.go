package kustomize

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// inflate renders an item of helmCharts.
func (p *preparation) inflate(chart *types.HelmChart) error {
	globals := cmp.Or(p.k.HelmGlobals, &types.HelmGlobals{})
	chart.Namespace = cmp.Or(chart.Namespace, p.namespace)
	var inline unit.Layer
	if p.k.dir.source.Local() {
		inline = unit.Layer{File: p.k.file, Field: p.k.written(p.at).Child("valuesInline")}
	}
	return p.inflateFrom(*globals, *chart, inline)
}

// inflateFrom makes a chart's objects resources of the kustomization. inline is where valuesInline is written.
func (p *preparation) inflateFrom(globals types.HelmGlobals, chart types.HelmChart, inline unit.Layer) error {
	if p.spec.NoCharts {
		return unit.Failed("%s inflates the chart %s, and its controller runs Kustomize without Helm", p.k, chart.Name)
	}
	source, dir, err := p.findChart(globals, chart)
	if err != nil {
		return err
	}
	if strings.Contains(chart.NameTemplate, "{{") {
		return unit.Skipped("the chart %s takes its release name from a template", chart.Name)
	}
	spec := helm.Spec{Release: unit.Release{
		Name:              cmp.Or(chart.ReleaseName, chart.NameTemplate, "release-name"),
		Namespace:         chart.Namespace,
		Source:            source,
		Dir:               dir,
		KubernetesVersion: cmp.Or(chart.KubeVersion, p.spec.KubernetesVersion),
		KubernetesAssumed: chart.KubeVersion == "" && p.spec.KubernetesAssumed,
		Helm:              p.spec.Helm,
		Runner:            unit.TemplateOnly,
		APIVersions:       slices.Concat(chart.ApiVersions, p.spec.APIVersions),
		NoCluster:         p.spec.KubernetesVersion == "",
		RepeatsDefaults:   chart.ValuesFile == "" && (len(chart.ValuesInline) == 0 || chart.ValuesMerge != "replace"),
		SkipCRDs:          !chart.IncludeCRDs,
		SkipTests:         chart.SkipTests,
		SkipHooks:         chart.SkipHooks,
	}}
	if spec.Values, err = p.chartValues(chart, spec.Release, inline); err != nil {
		return err
	}
	result := spec.Render(p.env)
	p.releases = append(p.releases, result.Releases...)
	p.notes = append(p.notes, result.Notes...)
	if result.Stop != nil {
		return result.Stop
	}
	p.k.inflated[len(p.k.Resources)] = p.at
	p.addObjects(p.k, result.Objects, builtByHelm)
	return nil
}

// findChart prefers a copy in the chart home to the repository, as Kustomize does.
func (p *preparation) findChart(globals types.HelmGlobals, chart types.HelmChart) (unit.Source, string, error) {
	home := p.k.dir.join(cmp.Or(globals.ChartHome, types.HelmDefaultHome))
	if chart.Version != "" && chart.Repo != "" {
		home = home.join(chart.Name + "-" + chart.Version)
	}
	switch local := home.join(chart.Name); {
	case chart.Name == "":
		return unit.Source{}, "", unit.Failed("a chart in %s has no name", p.k)
	case local.stat() == tree.Dir:
		return local.source, local.path, nil
	case chart.Repo == "":
		return unit.Source{}, "", local.missing("folder")
	case object.HasPlaceholder(chart.Repo + chart.Version):
		return unit.Source{}, "", unit.Skipped("the address or version of the chart %s holds a variable", chart.Name)
	}
	source := unit.Source{Kind: unit.Chart, URL: chart.Repo, Name: chart.Name, Range: chart.Version}
	if chart.Devel && chart.Version == "" {
		source.Range = ">0.0.0-0"
	}
	return source, ".", nil
}

// chartValues lists a chart's values, lowest first.
func (p *preparation) chartValues(
	chart types.HelmChart, release unit.Release, inline unit.Layer,
) ([]helm.Values, error) {
	var values []helm.Values
	if chart.ValuesFile != "" {
		file := p.valuesFile(chart.ValuesFile)
		// Kustomize decodes the file itself if it has inline values to merge with it.
		file.Place.OneDocument = len(chart.ValuesInline) > 0
		values = append(values, file)
	}
	if len(chart.ValuesInline) > 0 {
		text, err := json.Marshal(chart.ValuesInline)
		if err != nil {
			return nil, err
		}
		own := []helm.Values{{Text: string(text), Place: inline}}
		switch chart.ValuesMerge {
		case "", "override":
			values = append(values, own...)
		case "replace":
			values = own
		case "merge":
			if values == nil {
				values = []helm.Values{{Source: release.Source, Path: path.Join(release.Dir, "values.yaml")}}
			}
			values = append(own, values...)
		default:
			return nil, unit.Failed("valuesMerge must be merge, override or replace")
		}
	}
	for _, file := range chart.AdditionalValuesFiles {
		values = append(values, p.valuesFile(file))
	}
	return values, nil
}

func (p *preparation) valuesFile(reference string) helm.Values {
	if isDownload(reference) {
		address := download(reference)
		return helm.Values{Source: address.source, Path: address.path}
	}
	file := p.k.dir.join(reference)
	return helm.Values{Source: file.source, Path: file.path}
}
