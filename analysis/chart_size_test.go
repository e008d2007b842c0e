package analysis_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
)

const (
	smallChart  = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"
	raisedLimit = "apiVersion: fluxcd.controlplane.io/v1\nkind: Settings\nargs: [--helm-chart-file-max-size=9000000]\n"
)

func releaseOf(chart, source string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n" +
		"metadata: {name: shop, namespace: flux-system}\n" +
		"spec: {interval: 1m, chart: {spec: {chart: " + chart + ", reconcileStrategy: Revision, " +
		"sourceRef: " + source + "}}}\n"
}

func TestAFileOverFluxsLimitIsAWarning(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads large files")
	}
	base := fluxClusters(releaseOf("charts/shop", "{kind: GitRepository, name: flux-system}"), "prod")
	base["charts/shop/Chart.yaml"] = smallChart
	large := with(base, "charts/shop/templates/_large.tpl", "{{/*"+strings.Repeat("x", 5<<20)+"*/}}")
	wantThreads(t, base, large, "apply-size-limit warning charts/shop/templates/_large.tpl:1")
	wantThreads(t, base, with(large, "charts/shop/.helmignore", "*.tpl\n"))
	wantThreads(t, with(base, "docs/flux.yaml", raisedLimit), with(large, "docs/flux.yaml", raisedLimit))
	wantThreads(t, large, with(large, "charts/shop/values.yaml", "# It was as large before.\n"))
}

func TestAChartOrIndexOverFluxsLimitIsAWarning(t *testing.T) {
	if testing.Short() {
		t.Skip("it serves large files")
	}
	dir, noise := t.TempDir(), make([]byte, 4<<20)
	remote := files{"small/Chart.yaml": smallChart, "large/Chart.yaml": smallChart}
	for i := range 3 {
		_, _ = rand.Read(noise)
		remote[fmt.Sprint("large/noise", i)] = string(noise)
	}
	remote.writeMirror(t, dir)
	index := func(archive string) string {
		return "apiVersion: v1\nentries:\n  shop:\n  - version: 1.0.0\n    urls: [../" + archive + "]\ngenerated: now\n"
	}
	files{"heavy/index.yaml": index("large.tgz"), "long/index.yaml": index("small.tgz")}.write(t, dir)
	must(t, os.Truncate(filepath.Join(dir, "long", "index.yaml"), 50<<20+1))
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()

	for folder, flag := range map[string]string{"heavy": "--helm-chart-max-size", "long": "--helm-index-max-size"} {
		repository := "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\n" +
			"metadata: {name: charts, namespace: flux-system}\nspec: {url: " + server.URL + "/" + folder + "}\n---\n"
		release := releaseOf("shop, version: 1.0.0", "{kind: HelmRepository, name: charts}")
		head := fluxClusters(repository+release, "prod")
		online := func(options *analysis.Options) { options.Sources.Offline = false }
		result := (&reviewCase{base: fluxClusters("", "prod")}).review(t, head, online)
		warned := slices.ContainsFunc(threads(result), func(line string) bool {
			return strings.HasPrefix(line, "apply-size-limit warning apps/prod/all.yaml")
		})
		if !warned || !strings.Contains(inEveryFormat(t, result), flag) || result.Verdict != "pass" {
			t.Errorf("%s gives %s, with %+v and %+v", folder, result.Verdict, result.Findings, result.Units)
		}
	}
}
