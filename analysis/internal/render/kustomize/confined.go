package kustomize

import (
	"cmp"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// mayLoad is Kustomize's load restrictor: a kustomization reads only the files in and below its own folder.
// The library cannot apply it, since it is served downloads as files.
func (p *preparation) mayLoad(file location) error {
	if !p.spec.Confined || file.mounted != p.k.dir.mounted || tree.Under(file.path, p.k.dir.path) {
		return nil
	}
	return unit.Failed("%s reads %s, which lies outside its folder, "+
		"and %s lacks `--load-restrictor LoadRestrictionsNone`", p.k, file, p.spec.FlagsIn)
}

// chart inflates an item of helmCharts, if the flags allow the chart and its values files.
func (p *preparation) chart(chart *types.HelmChart) error {
	if p.spec.NoCharts && p.spec.FlagsIn != "" {
		return unit.Failed("%s inflates the chart %s, and %s lacks `--enable-helm`", p.k, chart.Name, p.spec.FlagsIn)
	}
	files := slices.Clone(chart.AdditionalValuesFiles)
	if chart.ValuesMerge != "replace" || len(chart.ValuesInline) == 0 {
		// With no values file, Kustomize loads the chart's own.
		home := cmp.Or(cmp.Or(p.k.HelmGlobals, &types.HelmGlobals{}).ChartHome, types.HelmDefaultHome)
		files = append(files, cmp.Or(chart.ValuesFile, path.Join(home, chart.Name, "values.yaml")))
	}
	for _, file := range slices.DeleteFunc(files, isDownload) {
		if err := p.mayLoad(p.k.dir.join(file)); err != nil {
			return err
		}
	}
	return p.inflate(chart)
}
