package controllers

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func TestHelmFollowsTheInstalledController(t *testing.T) {
	three, four := unit.Helm{Major: 3, Known: true}, unit.Helm{Major: 4, Known: true}
	assumed := unit.Helm{Major: 4}
	const instance = "kind: FluxInstance\nspec:\n  distribution:\n    version: "
	const chart = "kind: Application\nspec:\n  source:\n    chart: argo-cd\n    targetRevision: "
	type row struct {
		text string
		want unit.Helm
	}
	for _, tool := range []struct {
		controller discover.Controller
		since      unit.Minor
		rows       []row
	}{
		{fluxCD{}, unit.MinorOf(2, 8), []row{
			{"# Flux Version: v2.7.5\nimage: ghcr.io/fluxcd/helm-controller:v1.4.5", three},
			{"image: ghcr.io/fluxcd/helm-controller:v1.5.0", four},
			{"image: ghcr.io/fluxcd/helm-controller:v0.37.4", three},
			{"resources:\n- github.com/fluxcd/flux2/manifests/install?ref=v2.6.1", three},
			{"resources:\n- https://github.com/fluxcd/flux2/releases/download/v2.9.0/install.yaml", four},
			{"spec:\n  url: oci://ghcr.io/fluxcd/flux-manifests\n  ref:\n    tag: v2.4.0@sha256:ab", three},
			{instance + "2.9.x", four},
			{instance + `"2.7.5"`, three},
			{instance + "2.x", assumed},
			{instance + `">=2.5"`, assumed},
			{"chart: flux-instance\nvalues:\n  instance:\n    distribution: {version: 2.6.4}", three},
			{instance + "2.7.5\n---\n" + instance + "2.8.1", assumed},
		}},
		{argoCD{}, unit.MinorOf(3, 5), []row{
			{"image: quay.io/argoproj/argocd:v3.4.7", three},
			{"image: quay.io/argoproj/argocd:v3.10.0", four},
			{"images:\n- name: quay.io/argoproj/argocd\n  newTag: v3.5.1", four},
			{"resources:\n- https://raw.githubusercontent.com/argoproj/argo-cd/v3.5.1/manifests/install.yaml", four},
			{"resources:\n- github.com/argoproj/argo-cd//manifests/cluster-install?ref=v2.14.2", three},
			{"resources:\n- https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml", assumed},
			{chart + "9.7.1", three},
			{chart + "9.*", assumed},
			{chart + "11.0.0", assumed},
			{chart + "9.7.1\n    helm: {valuesObject: {global: {image: {tag: v3.5.0}}}}", four},
			{"name: argo-cd\nversion: 1.0.0\ndependencies:\n- name: argo-cd\n  version: 8.1.0", three},
			{"name: argo-cd\nversion: 1.0.0", assumed},
			{"metadata:\n  labels:\n    app.kubernetes.io/name: argo-cd\n    version: 1.0.0", assumed},
		}},
	} {
		scanner := scan.New(tree.FromMap(nil), scan.OpenCache("", "", discover.Marks(All)))
		for _, row := range tool.rows {
			for _, saved := range []string{row.text, "\ufeff" + strings.ReplaceAll(row.text+"\n", "\n", "\r\n")} {
				var found unit.Installation
				text := tree.Text([]byte(saved))
				if strings.Contains(strings.Join(scanner.WordsIn(text), " "), tool.controller.Signs().Installed) {
					found = tool.controller.(discover.InstallationReader).InstallationIn(text)
				}
				if got := found.Helm(0, tool.since); got != row.want {
					t.Errorf("%q: got %+v, want %+v", saved, got, row.want)
				}
				if got := found.Helm(3, tool.since); got != three {
					t.Errorf("%q: the configuration does not win: %+v", saved, got)
				}
			}
		}
	}
}
