package argocd

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
)

// settingsOf joins what all the files of an archive show.
func settingsOf(files *tree.Tree) (all unit.Settings) {
	for _, file := range files.Paths() {
		if !strings.HasSuffix(file, ".yaml") {
			continue
		}
		shown := Controller{}.SettingsIn(files, file)
		all.Complete, all.Blank = all.Complete || shown.Complete, all.Blank || shown.Blank
		all.Unread = append(all.Unread, shown.Unread...)
		for key, values := range shown.Values {
			all.Add(key, values...)
		}
	}
	return all
}

const (
	configMap = "-- argo/cm.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: argocd-cm\n"
	upstream  = "-- argo/kustomization.yaml --\n" +
		"resources: [https://raw.githubusercontent.com/argoproj/argo-cd/v3.1.0/manifests/install.yaml]\n"
	chartSourceOf = "-- argo.yaml --\nkind: Application\nspec:\n  source:\n    chart: argo-cd\n    helm:\n      "
)

func TestBuildLimitsFollowWhatGitShows(t *testing.T) {
	lenient, strict, withHelm := buildLimits{}, buildLimits{Confined: true, NoCharts: true}, buildLimits{Confined: true}
	for _, test := range []struct {
		name, files string
		want        buildLimits
	}{
		{"nothing", "-- a.yaml --\na: 1\n", lenient},
		{"no options", configMap, strict},
		{"options in a comment", configMap + "data:\n  # kustomize.buildOptions: --enable-helm\n  a: b\n", strict},
		{"both flags", configMap +
			"data: {kustomize.buildOptions: --enable-helm --load-restrictor=LoadRestrictionsNone}\n", lenient},
		{"Helm turned off", configMap + "data: {kustomize.buildOptions: --enable-helm=false}\n", strict},
		{"a variable", configMap + "data: {kustomize.buildOptions: '${OPTIONS}'}\n", lenient},
		{"CRLF", strings.ReplaceAll(configMap+"data: {kustomize.buildOptions: --enable-helm}\n---\n", "\n ", "\r\n "),
			withHelm},
		{"another ConfigMap", strings.Replace(configMap, "argocd-cm", "argocd-cmd-params-cm", 1), lenient},
		{"a resource", configMap + "-- argo/kustomization.yaml --\nresources: [cm.yaml]\n", strict},
		{"a file that nothing lists", configMap + "-- argo/kustomization.yaml --\nresources: [other.yaml]\n", lenient},
		{"a patch over another's base", configMap +
			"-- argo/kustomization.yaml --\nresources: [github.com/acme/argo]\npatches: [{path: cm.yaml}]\n", lenient},
		{"a patch over Argo CD's manifests", configMap + "data: {kustomize.buildOptions: --enable-helm}\n" +
			upstream + "patches: [{path: cm.yaml}]\n", withHelm},
		{"a component from elsewhere", upstream + "components: [github.com/acme/argo]\n", lenient},
		{"an inline JSON patch", upstream + "patches:\n- patch: |\n" +
			"    - {op: add, path: /data/kustomize.buildOptions, value: --enable-helm}\n", withHelm},
		{"a literal", upstream + "configMapGenerator:\n" +
			"- {name: argocd-cm, behavior: merge, literals: ['kustomize.buildOptions=\"--enable-helm\"']}\n", withHelm},
		{"a file of variables", upstream +
			"configMapGenerator: [{name: argocd-cm, behavior: merge, envs: [cm.env]}]\n" +
			"-- argo/cm.env --\nkustomize.buildOptions=--enable-helm\n", withHelm},
		{"a file that git lacks", upstream + "configMapGenerator: [{name: argocd-cm, behavior: merge, envs: [a]}]\n",
			lenient},
		{"the chart", chartSourceOf + "valuesObject: {configs: {cm: {url: a}}}\n", strict},
		{"the chart's values as text", chartSourceOf +
			`values: "configs:\n  cm:\n    kustomize.buildOptions: --enable-helm\n"` + "\n", withHelm},
		{"the chart's parameter", chartSourceOf +
			`parameters: [{name: 'configs.cm.kustomize\.buildOptions', value: --enable-helm}]` + "\n", withHelm},
		{"the chart's values file", chartSourceOf + "valueFiles: [$v/v.yaml]\n" +
			"-- v.yaml --\nconfigs: {cm: {kustomize.buildOptions: --enable-helm}}\n", withHelm},
		{"values from elsewhere", chartSourceOf + "valueFiles: [$v/v.yaml]\n", lenient},
		{"a chart that makes none", chartSourceOf + "valuesObject: {configs: {cm: {create: false}}}\n", lenient},
		{"a plugin that picks its sources", chartSourceOf +
			"valuesObject:\n        configs: {cmp: {plugins: {own: {\n" +
			"          discover: {fileName: kustomization.yaml}}}}}\n", lenient},
		{"a release with valuesFrom", "-- a.yaml --\nkind: HelmRelease\n" +
			"spec: {chart: {spec: {chart: argo-cd}}, valuesFrom: [{kind: Secret, name: a}]}\n", lenient},
		{"a chart around it", "-- argo/Chart.yaml --\ndependencies: [{name: argo-cd, alias: cd}]\n" +
			"-- argo/values.yaml --\ncd: {configs: {cm: {url: a}}}\n", strict},
		{"a template", configMap + "-- own/templates/cm.yaml --\ndata:\n  kustomize.buildOptions: {{ .Values.a }}\n",
			lenient},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := limitsIn(settingsOf(unittest.Tree(test.files))); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestOnlyKustomizeSourcesDependOnBuildOptions(t *testing.T) {
	w := fixtureWorld(t)
	for source, want := range map[string]bool{
		"path: kustomize/base": true, "path: plain": false, "path: charts/echo": false,
		"path: kustomize/base, kustomize: {version: v4}": false,
	} {
		spec := Controller{}.Plan(w, declared(t, "Application", "source: {OWN, "+source+"}")).Spec.(Spec)
		if got := spec.Sources[0].Limits.Confined; got != want {
			t.Errorf("%s: confined is %v", source, got)
		}
	}
}

func TestKindsThatArgoCDLeavesOut(t *testing.T) {
	const kinds = `
{apiVersion: v1, kind: Endpoints, metadata: {name: a}}
---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: a}}
---
{apiVersion: backup.velero.io/v1, kind: Backup, metadata: {name: a}}
---
{apiVersion: v1, kind: Service, metadata: {name: a}}`
	with := func(key, list string) string { return configMap + "data:\n  " + key + ": |\n    " + list + "\n" }
	for _, test := range []struct {
		name, files string
		version     unit.Minor
		want        string
	}{
		{"assumed defaults", "", 0, "Endpoints Lease"},
		{"Argo CD 2", "", unit.MinorOf(2, 14), "Lease"},
		{"its own manifests", upstream, unit.MinorOf(3, 1), "Endpoints Lease"},
		{"a ConfigMap without the key", configMap, 0, "Lease"},
		{"the key removed", upstream + "patches: [{patch: '[{op: remove, path: /data/resource.exclusions}]'}]\n",
			0, "Lease"},
		{"the chart's default unset", chartSourceOf + "valuesObject: {configs: {cm: {resource.exclusions: null}}}\n", 0,
			"Lease"},
		{"a glob", with(exclusionsKey, `[{apiGroups: ["*.velero.io"], kinds: ["*"]}]`), 0, "Lease Backup"},
		{"this cluster", with(exclusionsKey, `[{kinds: [Backup], clusters: ["https://prod.*"]}]`), 0, "Lease Backup"},
		{"another cluster", with(exclusionsKey, `[{kinds: [Backup], clusters: ["https://staging.*"]}]`), 0, "Lease"},
		{"inclusions", with(inclusionsKey, `[{apiGroups: [""]}]`), 0, "Lease Backup"},
		{"another's inclusions", with(inclusionsKey, `[{kinds: [Pod], clusters: ["https://staging.*"]}]`), 0, "Lease"},
		{"files that disagree", with(exclusionsKey, `[{kinds: [Backup, Service]}]`) +
			"-- b.yaml --\ndata: {resource.exclusions: '[{kinds: [Backup]}]'}\n", 0, "Lease Backup"},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := fixtureWorld(t)
			if w.settings = settingsOf(unittest.Tree(test.files)); test.version != 0 {
				w.installation.Versions = []unit.Minor{test.version}
			}
			plan := Controller{}.Plan(w, declared(t, "Application", "destination: {name: Prod_1}"))
			var ignored []string
			for _, o := range decode(t, kinds) {
				if plan.Applier.Updating(o).Ignored != "" {
					ignored = append(ignored, o.Kind)
				}
			}
			if got := strings.Join(ignored, " "); got != test.want {
				t.Errorf("it leaves out %q, want %q", got, test.want)
			}
		})
	}
}
