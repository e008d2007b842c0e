package analysis

import (
	"context"
	"encoding/json"
	"fmt"
	"path"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/redact"
	"github.com/leadline-bot/leadline/analysis/internal/render"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/review"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

// Render renders every unit of a tree.
func Render(ctx context.Context, files *Tree, options Options) (*report.Rendering, error) {
	e, err := newEngine(ctx, files, options)
	if err != nil {
		return nil, err
	}
	defer e.close()
	e.enterStage("render")
	checkout := e.fetcher.WithSubmodules(ctx, files.files, nil)
	rendering, err := review.RenderAll(ctx, checkout, e.discovery, options.ShowSecrets)
	return rendering, new(redact.Redactor).Error(err)
}

// ValuesFile is a file of Helm values, from anywhere.
type ValuesFile struct {
	Name    string
	Content []byte
}

// RenderPath renders the chart or kustomization in one folder of a tree, as `helm template`
// or `kustomize build` prints it. Like them, it shows the values of Secrets.
func RenderPath(
	ctx context.Context, files *Tree, dir string, values []ValuesFile, options Options,
) (*report.Rendering, error) {
	dir = path.Clean(dir)
	e, err := newEngine(ctx, files, options)
	if err != nil {
		return nil, err
	}
	defer e.fetcher.Close()
	checkout := e.fetcher.WithSubmodules(ctx, files.files, nil)
	kind, spec, err := specOfFolder(checkout, dir, values, options.Config.HelmVersion)
	if err != nil {
		return nil, err
	}
	result := e.discovery.Renderer.Render(ctx, render.Job{Spec: spec, Tree: checkout, Scratch: true})
	rendered := report.RenderedUnit{
		Unit: report.Unit{
			ID: string(kind) + "/" + dir, Kind: kind, Cluster: "./" + dir, Path: dir,
			Status: report.Status(result.Status()), Evidence: "it was asked for",
		},
		Objects: []json.RawMessage{}, Notes: result.Notes,
	}
	if result.Stop != nil {
		known := redact.Known{Units: []*unit.Rendered{{Unit: &unit.Unit{}, Result: result}}}
		rendered.Reason = redact.New(known).Prose(result.Stop.Reason)
	}
	for _, o := range result.Objects {
		rendered.Objects = append(rendered.Objects, o.JSON)
	}
	return &report.Rendering{Units: []report.RenderedUnit{rendered}}, nil
}

func specOfFolder(
	files *tree.Tree, dir string, values []ValuesFile, helmVersion int,
) (report.UnitKind, unit.Spec, error) {
	program := unit.ConfiguredHelm(helmVersion)
	if _, err := files.ReadDir(dir); tree.IsOutOfReach(err) {
		return "", nil, err
	}
	isChart := files.Stat(path.Join(dir, "Chart.yaml")) == tree.File
	switch {
	case len(values) == 0 && kustomize.FileIn(files, dir) != "":
		return report.KindKustomize, kustomize.Spec{
			Dir: dir, KubernetesVersion: config.DefaultKubernetesVersion, KubernetesAssumed: true, Helm: program,
		}, nil
	case !isChart && len(values) > 0:
		return "", nil, fmt.Errorf("values need a chart, and %s has no Chart.yaml", dir)
	case !isChart:
		return "", nil, fmt.Errorf("%s has neither a Chart.yaml nor a kustomization.yaml", dir)
	}
	spec := helm.Spec{Release: unit.Release{
		Name: "release-name", Namespace: "default", Dir: dir, Helm: program,
		KubernetesVersion: config.DefaultKubernetesVersion, KubernetesAssumed: true, NoCluster: true, SkipCRDs: true,
	}}
	for _, file := range values {
		spec.Values = append(spec.Values, helm.Values{
			Text: string(tree.Text(file.Content)), Place: unit.Layer{File: file.Name},
		})
	}
	return report.KindHelm, spec, nil
}
