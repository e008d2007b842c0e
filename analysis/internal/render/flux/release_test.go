package flux

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

const chartFiles = `
-- chart/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- chart/values.yaml --
a: chart
-- chart/values-prod.yaml --
b: prod
-- chart/templates/values.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }} }
data: {{ toJson .Values }}
`

func release(spec string) string {
	if !strings.Contains(spec, "chart") {
		spec += ", chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: main}}}"
	}
	return manifest(HelmGroup+"/v2beta1", "HelmRelease", "shop", "spec: {"+spec+"}")
}

func TestReleaseNames(t *testing.T) {
	for spec, want := range map[string]string{
		"interval: 1m":                          "flux/shop",
		"targetNamespace: web":                  "web/web-shop",
		"targetNamespace: web, releaseName: eu": "web/eu",
		// The example in Flux's documentation.
		"releaseName: a-very-lengthy-target-namespace-with-a-nice-object-name": "flux/" +
			"a-very-lengthy-target-namespace-with-a-n-97af5d7f41f3",
	} {
		equal(t, outcome(newWorld(t, release(spec)+chartFiles).render(t)), "ConfigMap/"+want)
	}
}

func TestValues(t *testing.T) {
	objects := manifest("v1", "ConfigMap", "m",
		`data: {values.yaml: "{a: map, b: map}", more: "b: more", count: "3", quoted: "'3'", text: "{x,y}"}`) +
		manifest("v1", "Secret", "s",
			`stringData: {key: hunter2, values.yaml: "a: ENC[AES256_GCM,data:abc,type:str]\nsops: {}"}`)
	const m = "{kind: ConfigMap, name: m"
	for name, test := range map[string]struct{ spec, want, incomplete string }{
		"order": {
			"valuesFrom: [" + m + "}, " + m + ", valuesKey: more}], values: {a: inline}",
			`{"a":"inline","b":"more"}`, "",
		},
		"target path": {
			"valuesFrom: [" + m + ", valuesKey: count, targetPath: 'l[0].v'}], values: {l: [{k: x}]}",
			`{"a":"chart","l":[{"k":"x","v":3}]}`, "",
		},
		"later file over a target path": {
			"valuesFrom: [" + m + ", valuesKey: count, targetPath: a}, " + m + "}]", `{"a":"map","b":"map"}`, "",
		},
		"inline over a target path at the top": {
			"valuesFrom: [" + m + ", valuesKey: count, targetPath: a}], values: {a: inline}", `{"a":"inline"}`, "",
		},
		"only the first nested target path over inline": {
			"valuesFrom: [" + m + ", valuesKey: count, targetPath: d.e}, " +
				m + ", valuesKey: count, targetPath: d.f}], " +
				"values: {d: {e: inline, f: inline}}",
			`{"a":"chart","d":{"e":3,"f":"inline"}}`, "",
		},
		"quoted": {"valuesFrom: [" + m + ", valuesKey: quoted, targetPath: a}]", `{"a":"3"}`, ""},
		"literal": {
			"valuesFrom: [" + m + ", valuesKey: text, targetPath: a, literal: true}]", `{"a":"{x,y}"}`, "",
		},
		"optional key": {"valuesFrom: [" + m + ", valuesKey: gone, optional: true}]", `{"a":"chart"}`, ""},
		"secret": {
			"valuesFrom: [{kind: Secret, name: s, valuesKey: key, targetPath: a}]", `{"a":"${unknown}"}`,
			"key of Secret/flux/s",
		},
		"encrypted": {
			"valuesFrom: [{kind: Secret, name: s}]", `{"a":"${unknown}"}`, "values.yaml of Secret/flux/s",
		},
		"unseen": {
			"valuesFrom: [{kind: Secret, name: gone}]", `{"a":"chart"}`, "values.yaml of Secret/flux/gone",
		},
		"no values file": {
			"chart: {spec: {chart: chart, valuesFiles: [gone.yaml], ignoreMissingValuesFiles: true, " +
				"sourceRef: {kind: GitRepository, name: main}}}",
			`{"a":"chart"}`, "",
		},
		"values files": {
			"chart: {spec: {chart: chart, valuesFiles: [chart/values-prod.yaml], " +
				"sourceRef: {kind: GitRepository, name: main}}}",
			`{"b":"prod"}`, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := newWorld(t, objects+release(test.spec)+chartFiles).render(t)
			equal(t, field(t, result, "data"), test.want)
			incomplete := strings.TrimPrefix(result.Releases[0].Incomplete, "the repository does not show ")
			equal(t, incomplete, test.incomplete)
		})
	}
}

func TestChartSources(t *testing.T) {
	const registry = "oci://registry.example.test/shop"
	oci := func(ref string) string {
		return manifest(SourceGroup+"/v1", "OCIRepository", "s", `spec: {url: "`+registry+`", ref: {`+ref+"}}") +
			release("chartRef: {kind: OCIRepository, name: s}")
	}
	repository := manifest(SourceGroup+"/v1", "HelmRepository", "s",
		`spec: {url: "https://example.test", secretRef: {name: login}}`)
	const template = "{chart: shop, version: 1.x, sourceRef: {kind: HelmRepository, name: s}}"
	helmChart := manifest(SourceGroup+"/v1", "HelmChart", "c", "spec: "+template)
	indexed := unit.Source{Kind: unit.Chart, URL: "https://example.test", Name: "shop", Range: "1.x", NeedsLogin: true}
	at := func(ref string) unit.Source {
		return unit.Source{Kind: unit.Chart, URL: registry, Ref: ref, Layer: unit.FirstLayer}
	}
	for archive, want := range map[string]unit.Source{
		oci("tag: 1.2.3"):                     at("1.2.3"),
		oci("tag: main"):                      at("main"),
		oci("tag: 1.2.3, digest: 'sha256:a'"): at("1.2.3@sha256:a"),
		oci(""):                               at("latest"),
		oci("semver: 1.2.3, semverFilter: rc}, layerSelector: {mediaType: text/x"): {
			Kind: unit.Chart, URL: registry, Range: "1.2.3", Search: true, TagFilter: "rc", Layer: "text/x",
		},

		repository + release("chart: {spec: "+template+"}"):                      indexed,
		repository + helmChart + release("chartRef: {kind: HelmChart, name: c}"): indexed,
	} {
		result := newWorld(t, archive).render(t)
		equal(t, result.Status(), unit.StatusSkipped)
		equal(t, result.Releases[0].Source, want)
	}
}

func TestATagCannotHoldAPlus(t *testing.T) {
	source := manifest(SourceGroup+"/v1", "OCIRepository", "s",
		`spec: {url: "oci://example.test/a", ref: {tag: 1.0.0+b}}`)
	result := newWorld(t, source+release("chartRef: {kind: OCIRepository, name: s}")).render(t)
	equal(t, result.Status(), unit.StatusFailed)
}

func TestValuesOfAChartThatCannotBeNamed(t *testing.T) {
	result := newWorld(t, release("chartRef: {kind: OCIRepository, name: gone}, values: {a: b}")).render(t)
	equal(t, outcome(result), "skipped at : its source OCIRepository/flux/gone is not in the repository")
	equal(t, string(result.Releases[0].Layers[0].Values), `{"a":"b"}`)
}

func TestPostRenderers(t *testing.T) {
	const label = `patch: "- {op: add, path: /metadata/labels, value: {patched: x}}"`
	archive := chartFiles + "-- chart/crds/a.yaml --\n" +
		manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "crd", "") +
		"-- chart/templates/hooks.yaml --\n" +
		"{apiVersion: v1, kind: Pod, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}}\n---\n" +
		"{apiVersion: v1, kind: Pod, metadata: {name: test, annotations: {helm.sh/hook: test}}}\n"
	for strategy, want := range map[string]string{"combined": "crd= shop=x hook=x", "nohooks": "crd= shop=x hook="} {
		renderers := "postRenderers: [{kustomize: {patches: [{target: {name: '.*'}, " + label + "}]}}]"
		result := newWorld(t, release("postRenderStrategy: "+strategy+", "+renderers)+archive).render(t)
		var got []string
		for _, o := range result.Objects {
			got = append(got, o.Name+"="+o.Labels()["patched"])
		}
		equal(t, strings.Join(got, " "), want)
	}
}

func TestHooksFollowTheStrategy(t *testing.T) {
	const hook = "-- chart/templates/hook.yaml --\n{apiVersion: v1, metadata: {name: shop, namespace: flux, " +
		"annotations: {helm.sh/hook: pre-install}}, "
	const patch = `postRenderers: [{kustomize: {patches: [{target: {name: shop}, ` +
		`patch: "- {op: remove, path: /data}"}]}}]`
	at := func(minor int, switches ...string) unit.Installation {
		return unit.Installation{Versions: []unit.Minor{unit.MinorOf(2, minor)}, Switches: switches}
	}
	for name, test := range map[string]struct {
		flux                  unit.Installation
		spec                  string
		twinFails, patchFails bool
	}{
		"2.9":             {at(9), "", true, true},
		"2.8":             {at(8), "", false, false},
		"2.7":             {at(7), "", false, false},
		"unknown":         {unit.Installation{}, "", false, false},
		"Helm 3 defaults": {at(9, helm3Defaults), "", false, false},
		"nohooks":         {at(9), "postRenderStrategy: nohooks, ", false, false},
		"separate":        {at(9), "postRenderStrategy: separate, ", false, true},
		"combined":        {unit.Installation{}, "postRenderStrategy: combined, ", true, true},
	} {
		t.Run(name, func(t *testing.T) {
			status := func(spec, kind string) unit.Status {
				w := newWorld(t, release(test.spec+spec)+chartFiles+hook+"kind: "+kind+"}\n")
				w.flux = test.flux
				return w.render(t).Status()
			}
			want := map[bool]unit.Status{true: unit.StatusFailed, false: unit.StatusRendered}
			equal(t, status("interval: 1m", "ConfigMap"), want[test.twinFails])
			equal(t, status(patch, "ServiceAccount"), want[test.patchFails])
		})
	}
}

func TestChartVersionGetsItsSuffix(t *testing.T) {
	const version = "-- chart/templates/values.yaml --\n" +
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: '{{ .Chart.Version }}'}}\n"
	for fields, want := range map[string]string{
		"reconcileStrategy: ChartVersion":                               "1.0.0",
		"reconcileStrategy: Revision":                                   "1.0.0+0123456789ab",
		"valuesFiles: [chart/values.yaml]":                              "1.0.0+1",
		"valuesFiles: [chart/values.yaml], reconcileStrategy: Revision": "1.0.0+0123456789ab.1",
	} {
		owner := release("chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: main}, " + fields + "}}")
		equal(t, field(t, newWorld(t, owner+chartFiles+version).render(t), "data", "v"), `"`+want+`"`)
	}
	w := newWorld(t, manifest(SourceGroup+"/v1", "OCIRepository", "s", `spec: {url: "oci://example.test/a"}`)+
		release("chartRef: {kind: OCIRepository, name: s}"))
	equal(t, w.render(t).Releases[0].Build, "0123456789ab")
	w.flux = Controller{}.InstallationIn([]byte("- --feature-gates=OOMWatch=true,DisableChartDigestTracking=true"))
	equal(t, w.render(t).Releases[0].Build, "")
}

func TestAChartInGitLacksIgnoredFiles(t *testing.T) {
	archive := release("interval: 1m") + chartFiles + "-- chart/logo.png --\npicture\n" +
		"-- chart/templates/values.yaml --\n" +
		manifest("v1", "ConfigMap", "a", `data: {logo: "{{ .Files.Get "logo.png" | trim }}"}`)
	equal(t, field(t, newWorld(t, archive).render(t), "data", "logo"), `""`)
	equal(t, field(t, newWorld(t, archive+"-- .sourceignore --\n*.md\n").render(t), "data", "logo"), `"picture"`)
}
