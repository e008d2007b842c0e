package naming

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

func TestFoldersAreJudgedByWhatLiesAroundThem(t *testing.T) {
	content := map[string][]byte{"apps/archive/wayback/web.yaml": []byte("metadata:\r\n  namespace: archive\r\n")}
	for file := range strings.FieldsSeq(`
		argocd/live/shop.yaml argocd/staging/shop.yaml argocd/base/shop.yaml
		sets/test-runner/app.yaml sets/web/app.yaml apps/test-runner/app.yaml apps/prod-reports/app.yaml
		regions/dev-eu/a.yaml regions/prod-eu/a.yaml envs/blue/prod/a.yaml
		clusters/prod/00/a.yaml clusters/prod/eu1/a.yaml clusters/aat/eu1/a.yaml clusters/aws/shop/a.yaml
		apps/attic/base/web.yaml apps/attic/overlays/prod/web.yaml apps/.archive/a/web.yaml tools/attic/web.yaml
		archive/web.yaml k8s/Archive/media/plex/web.yaml k8s/retired/plex/web.yaml cmd/testdata/a/web.yaml
		tests/wide/a.yaml e2e/a.yaml shop/test/a.yaml shop/overlays/tests/a.yaml`) {
		content[file] = nil
	}
	files := tree.FromMap(content)
	for name, test := range map[string]struct {
		of   func(*tree.Tree, string) string
		want map[string]string
	}{
		"Environment": {Environment, map[string]string{
			"argocd/live": "live", "argocd/staging": "staging", "argocd/base": "", "sets/test-runner": "",
			"sets/web": "", "apps/test-runner": "", "apps/prod-reports": "", "regions/dev-eu": "dev-eu",
			"regions/prod-eu": "prod-eu", "envs/blue/prod": "blue", "envs": "",
		}},
		"NestedCluster": {NestedCluster, map[string]string{
			"clusters/prod/00": "prod-00", "clusters/prod/00/flux-system": "prod-00", "clusters/aat/eu1": "aat-eu1",
			"clusters/aws/shop": "", "clusters/prod": "", ".": "",
		}},
		"Archive": {Archive, map[string]string{
			"archive": "archive", "apps/.archive/a": "apps/.archive", "k8s/Archive/media/plex": "k8s/Archive",
			"k8s/retired/plex": "k8s/retired", "cmd/testdata/a": "cmd/testdata",
			"apps/attic/overlays/prod": "", "tools/attic": "", "apps/archive/wayback": "",
		}},
		"TestsAbove": {TestsAbove, map[string]string{
			"tests/wide": "tests", "e2e": "e2e", "shop/test": "", "shop/overlays/tests": "",
		}},
	} {
		for dir, want := range test.want {
			if got := test.of(files, dir); got != want {
				t.Errorf("%s(%s) = %q, want %q", name, dir, got, want)
			}
		}
	}
}

func TestEnvironmentOfValues(t *testing.T) {
	for file, want := range map[string]string{
		"charts/shop/values-prod.yaml": "prod", "charts/shop/values.prod-eu.yml": "prod-eu",
		"charts/shop/env/live.yaml": "live", "charts/shop/values/prod/eu1.yaml": "prod-eu1",
		"charts/shop/prod-values.yaml": "prod", "charts/shop/values-shop-sit.yaml": "sit",
		"envs/prod/values.yaml": "prod", "envs/eu1/shop/values.yaml": "eu1", "charts/values/shop.qa.yaml": "qa",
		"team/a/clusters/prod/shop.yaml": "prod", "config/shop/values.yaml": "",
	} {
		if got := EnvironmentOfValues(file, "charts/shop"); got != want {
			t.Errorf("%s is for %q, want %q", file, got, want)
		}
	}
}
