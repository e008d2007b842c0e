package helm_test

import (
	"fmt"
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

// programs names the real Helm of each major version.
var programs = map[int]string{3: "helm", 4: "helm4"}

// forEachHelm runs a test for each Helm, side by side.
func forEachHelm(t *testing.T, test func(t *testing.T, version unit.Helm)) {
	for major, name := range programs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, unit.ConfiguredHelm(major))
		})
	}
}

// realHelm is a Helm program, and a folder in which it runs.
type realHelm struct {
	t            *testing.T
	program, dir string
}

func newRealHelm(t *testing.T, version unit.Helm, archive string) realHelm {
	if testing.Short() {
		t.Skip("it runs the real Helm")
	}
	h := realHelm{t, testprogram.Need(t, programs[version.Major]), t.TempDir()}
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	testprogram.Must(t, err)
	testprogram.Must(t, os.CopyFS(h.dir, files))
	return h
}

func (h realHelm) try(arguments string) ([]byte, error) {
	var problems strings.Builder
	command := exec.CommandContext(h.t.Context(), h.program, strings.Fields(arguments)...)
	command.Dir, command.Env, command.Stderr = h.dir, []string{"HOME=" + h.dir}, &problems
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("helm %s: %w: %s", arguments, err, &problems)
	}
	return output, nil
}

func (h realHelm) run(arguments string) {
	_, err := h.try(arguments)
	testprogram.Must(h.t, err)
}

// template returns the objects that `helm template` prints for the Kubernetes version that we assume.
func (h realHelm) template(arguments string) ([]*object.Object, error) {
	output, err := h.try("template --kube-version " + config.DefaultKubernetesVersion + ".0 " + arguments)
	if err != nil {
		return nil, err
	}
	return object.Decode(output, object.Origin{})
}

func (h realHelm) read(name string) []byte {
	content, err := os.ReadFile(filepath.Join(h.dir, name))
	testprogram.Must(h.t, err)
	return content
}

func contents(objects []*object.Object) []string {
	var texts []string
	for _, o := range objects {
		texts = append(texts, string(o.JSON))
	}
	return texts
}

// withPackagedChart returns a Helm whose folder holds wholeChart with its dependencies, and a tree of that packaged.
func withPackagedChart(t *testing.T, version unit.Helm) (realHelm, *tree.Tree) {
	h := newRealHelm(t, version, wholeChart)
	h.run("dependency update --skip-refresh shop")
	h.run("package shop")
	return h, tree.FromMap(map[string][]byte{"shop.tgz": h.read("shop-1.0.0.tgz")})
}

func TestAgreesWithHelm(t *testing.T) { forEachHelm(t, agreesWithHelm) }

func agreesWithHelm(t *testing.T, version unit.Helm) {
	h, packaged := withPackagedChart(t, version)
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
			packaged,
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
			theirs, err := h.template(flags)
			c.Release.NoCluster, c.Release.Helm = true, version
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
	_, packaged := withPackagedChart(t, unit.ConfiguredHelm(3))
	stop := renderPackaged(packaged.Content("shop.tgz"), config.Limits{ChartSize: 1024}).Stop
	if stop == nil || !strings.Contains(stop.Reason, "chartSize") {
		t.Errorf("got %+v", stop)
	}
}
