package helm_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/deploy/testprogram"
)

// wholeChart uses what a chart can have.
const wholeChart = metadata + `dependencies:
  - {name: cache, version: 1.0.0, alias: sessions, repository: "file://../cache",
     condition: sessions.enabled, import-values: [ports]}
  - {name: cache, version: 1.0.0, alias: pages, repository: "file://../cache", tags: [extras]}
  - {name: common, version: 1.0.0, repository: "file://../common"}
-- shop/values.yaml --
global: {zone: eu}
tags: {extras: false}
sessions: {enabled: true, size: 2}
big: 10000000
limits: {cpu: 1, memory: 1Gi}
-- shop/.helmignore --
*.bak
drafts/
-- shop/files/a.conf --
a
-- shop/files/b.bak --
b
-- shop/templates/drafts/broken.yaml --
{{ fail "ignored" }}
-- shop/templates/NOTES.txt --
Installed {{ .Release.Name }}.
-- shop/crds/widgets.yaml --
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test}
-- shop/templates/all.yaml --
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "common.name" . }}
  annotations: {helm.sh/hook: pre-upgrade}
---
apiVersion: v1
kind: Pod
metadata:
  name: check
  annotations: {helm.sh/hook: test}
---
# nothing
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
data:
  big: {{ .Values.big | quote }}
  kube: {{ .Capabilities.KubeVersion.Version }}
  values: {{ pick .Values "limits" "cachePort" "hosts" | toJson | quote }}
  {{- (.Files.Glob "files/*").AsConfig | nindent 2 }}
  last: |
    no line break at the end
---
apiVersion: v1
kind: Namespace
metadata: {name: shop}
-- cache/Chart.yaml --
apiVersion: v2
name: cache
version: 1.0.0
-- cache/values.yaml --
size: 1
exports:
  ports: {cachePort: 6379}
-- cache/templates/service.yaml --
apiVersion: v1
kind: Service
metadata: {name: {{ .Chart.Name }}-{{ .Values.global.zone }}-{{ .Values.size }}}
-- common/Chart.yaml --
apiVersion: v2
name: common
version: 1.0.0
type: library
-- common/templates/_name.tpl --
{{- define "common.name" }}{{ .Release.Name }}-{{ .Chart.Name }}{{ end }}
-- prod.yaml --
tags: {extras: true}
limits: {cpu: null}
hosts: [a, b]
`

// realHelm runs the helm program in a folder that holds wholeChart.
func realHelm(t *testing.T) (run func(arguments ...string) []byte, dir string) {
	program, dir := testprogram.Need(t, "helm"), t.TempDir()
	files, err := txtar.FS(txtar.Parse([]byte(wholeChart)))
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	run = func(arguments ...string) []byte {
		var problems strings.Builder
		command := exec.CommandContext(t.Context(), program, arguments...)
		command.Dir, command.Env, command.Stderr = dir, []string{"HOME=" + dir}, &problems
		output, err := command.Output()
		if err != nil {
			t.Fatalf("helm %s: %v: %s", arguments, err, &problems)
		}
		return output
	}
	run("dependency", "update", "--skip-refresh", "shop")
	return run, dir
}

func contents(objects []*object.Object) []string {
	var texts []string
	for _, o := range objects {
		texts = append(texts, string(o.JSON))
	}
	return texts
}

func packaged(t *testing.T, run func(...string) []byte, dir string) *tree.Tree {
	run("package", "shop")
	packed, err := os.ReadFile(filepath.Join(dir, "shop-1.0.0.tgz"))
	if err != nil {
		t.Fatal(err)
	}
	return tree.FromMap(map[string][]byte{"shop.tgz": packed})
}

func TestAgreesWithHelm(t *testing.T) {
	run, dir := realHelm(t)
	files, plain := unittest.Tree(wholeChart), unit.Release{Dir: "shop", SkipCRDs: true}
	for flags, c := range map[string]struct {
		files *tree.Tree
		helm.Spec
	}{
		"shop": {
			files,
			helm.Spec{Release: plain},
		},
		"shop-1.0.0.tgz": {
			packaged(t, run, dir),
			helm.Spec{Release: unit.Release{Dir: "shop.tgz", SkipCRDs: true}},
		},
		"web shop -n web": {
			files,
			helm.Spec{Release: unit.Release{Dir: "shop", Name: "web", Namespace: "web", SkipCRDs: true}},
		},
		"shop --include-crds": {
			files,
			helm.Spec{Release: unit.Release{Dir: "shop"}},
		},
		"shop --skip-tests": {
			files,
			helm.Spec{Release: unit.Release{Dir: "shop", SkipCRDs: true, SkipTests: true}},
		},
		"shop --no-hooks": {
			files,
			helm.Spec{Release: unit.Release{Dir: "shop", SkipCRDs: true, SkipHooks: true}},
		},
		"shop --set big=20000000": {
			files,
			helm.Spec{Release: plain, Values: []helm.Values{{Set: "big", Text: "20000000"}}},
		},
		"shop --set-file big=prod.yaml": {
			files,
			helm.Spec{Release: plain, Values: []helm.Values{{Set: "big", Path: "prod.yaml", As: helm.FromFile}}},
		},
		"shop -f prod.yaml --set hosts[1]=c --set sessions.enabled=false": {
			files,
			helm.Spec{Release: plain, Values: []helm.Values{
				{Path: "prod.yaml"}, {Set: "hosts[1]", Text: "c"}, {Set: "sessions.enabled", Text: "false"},
			}},
		},
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			version := config.DefaultKubernetesVersion + ".0"
			output := run(strings.Fields("template --kube-version " + version + " " + flags)...)
			theirs, err := object.Decode(output, object.Origin{})
			c.Release.NoCluster = true
			ours := c.Render(unittest.Env{Tree: c.files})
			if err != nil || ours.Stop != nil {
				t.Fatal(err, ours.Stop)
			}
			if diff := cmp.Diff(contents(theirs), contents(ours.Objects)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPackagedChartIsHeldToItsSizeLimit(t *testing.T) {
	run, dir := realHelm(t)
	stop := renderPackaged(packaged(t, run, dir).Content("shop.tgz"), config.Limits{ChartSize: 1024}).Stop
	if stop == nil || !strings.Contains(stop.Reason, "chartSize") {
		t.Errorf("got %+v", stop)
	}
}
