package kustomize_test

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: far}}\n"

func TestAddresses(t *testing.T) {
	files := unittest.Tree("-- deploy/kustomization.yaml --\nresources: [a.yaml]\n" +
		"-- deploy/a.yaml --\n" + account + "-- download --\n" + account)
	git := func(address, ref string) unit.Source { return unit.Source{Kind: unit.Git, URL: address, Ref: ref} }
	const release = "https://example.test/releases/v1/install.yaml"
	const generated = "https://example.test/manifest?namespace=system1"
	for reference, source := range map[string]unit.Source{
		"https://git.example.test/a/b//deploy?ref=v1":    git("https://git.example.test/a/b", "v1"),
		"https://git.example.test/a/b/c.git/deploy":      git("https://git.example.test/a/b/c.git", ""),
		"https://git.example.test/a/b/deploy?version=v2": git("https://git.example.test/a/b", "v2"),
		"git@git.example.test:a/b.git//deploy?ref=main":  git("git@git.example.test:a/b.git", "main"),
		"ssh://git@git.example.test/a/b//deploy":         git("ssh://git@git.example.test/a/b", ""),
		"github.com/a/b/deploy?ref=v1":                   git("https://github.com/a/b", "v1"),

		release:   {Kind: unit.Download, URL: release},
		generated: {Kind: unit.Download, URL: generated},
	} {
		t.Run(reference, func(t *testing.T) {
			archive := "-- app/kustomization.yaml --\nresources: ['" + reference + "']\n"
			result := render(t, kustomize.Spec{}, archive, map[unit.Source]*tree.Tree{source: files})
			if result.Stop != nil {
				t.Fatal(result.Stop)
			}
			equal(t, result.Objects[0].Name, "far")
			equal(t, result.Objects[0].Origin.Remote, true)
		})
	}
}

func TestTheRestBuildsWithoutAPartOutOfReach(t *testing.T) {
	for name, part := range map[string]string{
		"file":   "- https://example.test/far.yaml\n",
		"base":   "- https://git.example.test/a/b//deploy?ref=v1\n",
		"chart":  "helmCharts:\n- {name: far, repo: 'https://charts.example.test', version: 1.0.0}\n",
		"plugin": "generators:\n- '{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: far}}'\n",
	} {
		t.Run(name, func(t *testing.T) {
			result := render(t, kustomize.Spec{}, "-- app/kustomization.yaml --\nresources:\n- ../base\n"+part+
				"patches:\n- path: far.yaml\n-- app/far.yaml --\n"+account, nil)
			equal(t, result.Status(), unit.StatusSkipped)
			equal(t, result.Partial, true)
			equal(t, origins(result), []string{"Service/shop base/shop.yaml:15", "Deployment/shop base/shop.yaml:2"})
		})
	}
}

func TestRemoteChart(t *testing.T) {
	source := unit.Source{Kind: unit.Chart, URL: "oci://registry.example.test/charts", Name: "far", Range: "1.0.0"}
	result := render(t, kustomize.Spec{}, `
-- app/kustomization.yaml --
helmCharts:
  - {name: far, repo: "oci://registry.example.test/charts", version: 1.0.0, valuesInline: {name: near}}
`, map[unit.Source]*tree.Tree{source: unittest.Tree(`
-- Chart.yaml --
{apiVersion: v2, name: far, version: 1.0.0}
-- templates/a.yaml --
{apiVersion: v1, kind: ServiceAccount, metadata: {name: {{ .Values.name }} }}
`)})
	equal(t, result.Stop, nil)
	equal(t, result.Objects[0].Name, "near")
	layer := result.Releases[0].Layers[0]
	equal(t, layer.File+" "+layer.Field.String(), "app/kustomization.yaml helmCharts[0].valuesInline")
}
