package helmfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
)

// withWeb is a helmfile with the environment prod, whose release web has further fields from line 8 on.
func withWeb(fields string) string {
	return `
-- helmfile.yaml.gotmpl --
environments:
  prod:
    values: [{size: 3}]
---
releases:
  - name: web
    chart: ./chart
    ` + fields + "\n"
}

func withTemplate(content string) string {
	return withWeb("values: [web.yaml.gotmpl]") + "-- web.yaml.gotmpl --\n" + content + "\n"
}

// sharedHook follows the fields of web, at the top of the helmfile.
const sharedHook = "\nhooks: [{events: [prepare], command: sh}]"

var prod = Run{Path: "helmfile.yaml.gotmpl", Environment: "prod"}

func TestStops(t *testing.T) {
	const top = "-- helmfile.yaml.gotmpl --\nenvironments: {prod: {}}\n---\n"
	for _, test := range []struct{ archive, want, says string }{
		{withTemplate("a: 1\nb: {{ .Values.sise }}"), "failed web.yaml.gotmpl:2", `no entry for key "sise"`},
		{withTemplate("{{ range until 5 }}\n# x\n{{ end }}\na: b: c"), "failed web.yaml.gotmpl:4", "is no YAML"},
		{withTemplate(`a: {{ required "give a" "" }}`), "failed web.yaml.gotmpl:1", "give a"},
		{withTemplate(`a: {{ readFile "gone.txt" }}`), "failed web.yaml.gotmpl:1", "gone.txt"},
		{withTemplate(`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`),
			"failed web.yaml.gotmpl:1", "nested more than"},
		{withWeb("values: [gone.yaml]"), "failed helmfile.yaml.gotmpl:8", "gone.yaml does not exist"},
		{withWeb("vexsion: 1.0.0"), "failed helmfile.yaml.gotmpl:8", "Did you mean `version`?"},
		{withWeb("valeus:\n      - a.yaml"), "failed helmfile.yaml.gotmpl:8", "Did you mean `values`?"},
		{top + "relases:\n  - name: web", "failed helmfile.yaml.gotmpl:3", "Did you mean `releases`?"},
		{withWeb("values: one.yaml"), "failed helmfile.yaml.gotmpl:8", "does not take text here"},
		{withWeb("inherit: [{template: base}]"), "failed helmfile.yaml.gotmpl:6", "no template `base`"},
		{withWeb("condition: web.enabled"), "failed helmfile.yaml.gotmpl:6", "needs the map `web`"},
		{withWeb("\n  - {name: web, chart: chart}"), "failed helmfile.yaml.gotmpl:9", "listed twice"},
		{withWeb("directory: ./gone"), "failed helmfile.yaml.gotmpl:6", "the chart gone does not exist"},
		{top + "helmfiles: [helmfile.yaml.gotmpl]", "failed helmfile.yaml.gotmpl:0", "in a circle"},
		{top + "helmfiles: [{selectors: [a=b]}]", "failed helmfile.yaml.gotmpl:3", "needs a `path`"},
		{top + "repositories: [{name: vendor, url: 'https://a.test'}]\nreleases: [{name: web, chart: vendr/web}]",
			"failed helmfile.yaml.gotmpl:4", "Did you mean `vendor`?"},

		{withTemplate(`a: {{ exec "true" list }}`), "skipped web.yaml.gotmpl:1", "`exec` runs a program"},
		{withTemplate(`a: {{ tpl "{{ envExec dict \"true\" list }}" . }}`), "skipped web.yaml.gotmpl:1", "`envExec`"},
		{withTemplate(`a: {{ readFile "/etc/hostname" }}`), "skipped web.yaml.gotmpl:1", "git does not hold"},
		{withTemplate(`a: {{ readFile "../outside" }}`), "skipped web.yaml.gotmpl:1", "git does not hold"},
		{withWeb("hooks: [{events: [prepare], command: ./log}]"), "skipped helmfile.yaml.gotmpl:8", "`prepare` hook"},
		{withWeb("values: [made.yaml]" + sharedHook), "skipped helmfile.yaml.gotmpl:9", "`prepare` hook"},
		{withWeb("directory: ./made" + sharedHook), "skipped helmfile.yaml.gotmpl:9", "`prepare` hook"},
		{withWeb("set: [{name: a, file: made}]" + sharedHook), "skipped helmfile.yaml.gotmpl:9", "`prepare` hook"},
		{withWeb("jsonPatches: [{}]"), "skipped helmfile.yaml.gotmpl:6", "`jsonPatches`"},
		{withWeb("postRenderer: ./edit"), "skipped helmfile.yaml.gotmpl:6", "`postRenderer`"},
		{withWeb("\nhelmDefaults: {args: [--set, a=b]}"), "skipped helmfile.yaml.gotmpl:6", "`--set`"},
		{top + "bases: ['git::https://me:word@a.test/b.git@c.yaml?sshkey=word']",
			"skipped helmfile.yaml.gotmpl:3", "`git::https://a.test/b.git@c.yaml`"},
	} {
		stop := renderAll(t, test.archive, prod).stop()
		if stop == nil || fmt.Sprintf("%s %s:%d", stop.Status, stop.File, stop.Line) != test.want ||
			!strings.Contains(stop.Reason, test.says) {
			t.Errorf("%s\ngot %#v, want %s with %q", test.archive, stop, test.want, test.says)
		}
	}
}

func TestStandIns(t *testing.T) {
	t.Setenv("TOKEN", "ours")
	const sealed = "-- sealed.yaml --\nuser: me\nword: ENC[AES256_GCM,data:abc,type:str]\nsops: {mac: x}\n"
	hidden := strings.Trim(secretFor("ENC[AES256_GCM,data:abc,type:str]"), "<>")
	fetched := strings.Trim(secretFor("ref+vault://a#/b"), "<>")
	inProd := func(fields, archive string) string { return strings.Replace(archive, "values: [{size: 3}]", fields, 1) }
	for _, test := range []struct{ archive, values, reason string }{
		{withTemplate(`a: {{ env "TOKEN" | quote }}`), `{"a":"ENV_TOKEN"}`, "the variable `TOKEN`"},
		{withTemplate(`a: {{ requiredEnv "TOKEN" }}`), `{"a":"ENV_TOKEN"}`, "the variable `TOKEN`"},
		{withTemplate(`a: {{ expandenv "$TOKEN" }}`), `{"a":"ENV_TOKEN"}`, "the variable `TOKEN`"},
		{withTemplate(`a: {{ env "TOKEN" | default "b" }}`), `{"a":"b"}`, "its default"},
		{withTemplate(`a: {{ if env "TOKEN" }}set{{ else }}unset{{ end }}`), `{"a":"unset"}`, "unset"},
		{withWeb("values: [/etc/site.yaml, {a: b}]"), `{"a":"b"}`, "`/etc/site.yaml`"},
		{withWeb("values: [{a: b}]" + sharedHook), `{"a":"b"}`, "`prepare` hook"},
		{withWeb("values: [mine.yaml]") + "-- .gitignore --\nmine.yaml\n", `{}`, "`mine.yaml`"},
		{withWeb("secrets: [sealed.yaml]") + sealed, `{"user":"me","word":"` + hidden + `"}`, "secrets"},
		{withWeb("secrets: [bare.yaml]") + "-- bare.yaml --\nword: open\n", `{"word":"SECRET_VALUE"}`, "secrets"},
		{withWeb("values: [a.yaml]") + "-- a.yaml --\n{a: ref+vault://a#/b}\n", `{"a":"` + fetched + `"}`, "secrets"},
		{withWeb("set: [{name: a, value: 'ref+vault://a#/b'}]"), `{"a":"` + fetched + `"}`, "secrets"},
		{inProd("secrets: [sealed.yaml]", withTemplate("a: {{ .Values.word }}")) + sealed,
			`{"a":"` + hidden + `"}`, "secrets"},
		{inProd("values: [/etc/site.yaml]", withTemplate("a: {{ .Values.x.y }}\nb: {{ len (merge .Values.m) }}\n"+
			`c: {{ semverCompare ">1.30" .Values.v }}`)), `{"a":"UNKNOWN_VALUE","b":0,"c":true}`, "`/etc/site.yaml`"},

		{inProd("secrets: [sealed.yaml]", withTemplate("a: {{ .Values.user }}")) + sealed, `{"a":"me"}`, ""},
		{withTemplate(" a: b\nlost: c"), `{"a":"b"}`, ""},
		{withTemplate(`a: b{{ if false }}{{ exec "true" list }}{{ end }}`), `{"a":"b"}`, ""},
		{withWeb("hooks: [{events: [prepare], command: echo}, {events: [postsync], command: ./x}]"), `{}`, ""},
	} {
		o := renderAll(t, test.archive, prod)
		got := strings.NewReplacer(`\u003c`, "", `\u003e`, "").Replace(o.values(t))
		standIn := o.StandInFor(o.Declared[0]).Join(o.releases["web"].StandInFor(nil))
		if got != test.values || (standIn == nil) != (test.reason == "") ||
			(standIn != nil && !strings.Contains(standIn.Reason, test.reason)) {
			t.Errorf("%s\ngot %s and %+v, want %s and %q", test.archive, got, standIn, test.values, test.reason)
		}
	}
}

func TestValuesFromWhoeverRunsIt(t *testing.T) {
	const own = "values: [{a: 1}]\n---\n"
	const web = "releases:\n  - name: web\n    chart: ./chart\n    installed: {{ .Values.on }}\n    values: "
	for content, want := range map[string]unit.Status{
		web + "[]":       unit.StatusRendered,
		own + web + "[]": unit.StatusFailed,
		own + web + "[{b: {{ .Values.b }}, c: {{ .Values.c }} }]": unit.StatusRendered,
	} {
		archive := "-- helmfile.yaml.gotmpl --\n" + content
		o := renderAll(t, archive, find(archive)[0])
		if o.Status() != want || (want == unit.StatusRendered && (o.values(t) == "" || len(o.StandIns) == 0)) {
			t.Errorf("%s\ngot %v with %v, want %s", content, o.Stop, o.StandIns, want)
		}
	}
}

func TestOneFileOutOfReachHidesNoOther(t *testing.T) {
	o := renderAll(t, withWeb("\nhelmfiles: ['git::https://a.test/b.git@helmfile.yaml']"), prod)
	if o.Status() != unit.StatusSkipped || !o.Partial || len(o.releases["web"].Objects) != 1 {
		t.Errorf("got %+v", o.Result)
	}
}

func TestHelmfile0(t *testing.T) {
	const environments = "environments:\n  prod:\n    values: [{size: 3, debug: no}]\n"
	const web = "releases:\n  - name: web\n    chart: ./chart\n    values:\n      - "
	for content, want := range map[string]string{
		environments + web + "a: {{ .Values.size }}":                                 `{"a":3}`,
		environments + web + `a: {{ .Values | get "size" 1 }}`:                       `{"a":3}`,
		environments + "---\n" + web + "a: {{ not .Values.debug }}":                  `{"a":true}`,
		environments + "---\n" + web + `a: "{{ .Environment.Name }}"`:                `{"a":"prod"}`,
		"bases: [envs.yaml]\n" + web + `a: {{ .Values | get "size" 1 }}`:             `{"a":3}`,
		environments + "---\n" + web + "\"{{`{{ .Release.Name }}`}}.yaml\"":          `{"file":"web"}`,
		environments + "---\n# {{ not rendered\n" + web + `a: "{{ .Values.image }}"`: `{"a":"{{ .Values.image }}"}`,
	} {
		archive := "-- helmfile.yaml --\n" + content + "\n-- envs.yaml --\n" + environments +
			"-- web.yaml --\nfile: web\n"
		if got := renderAll(t, archive, Run{Path: "helmfile.yaml", Environment: "prod"}).values(t); got != want {
			t.Errorf("%s\ngot %s, want %s", content, got, want)
		}
	}
}

func TestCharts(t *testing.T) {
	const rest = `
repositories:
  - {name: vendor, url: "https://charts.example.test"}
  - {name: registry, url: oci.example.test/charts, oci: true}
-- helmfile.lock --
dependencies: [{name: locked, version: 2.3.4}]
-- charts/shop/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.2.0}
-- charts/redis/Chart.yaml --
{apiVersion: v2, name: redis, version: 1.0.0, dependencies: [{name: redis, repository: "https://a.test"}]}
`
	for fields, want := range map[string]string{
		"chart: vendor/cache, version: 1.10":            "cache from https://charts.example.test at 1.10",
		"chart: vendor/locked, version: ^2":             "locked from https://charts.example.test at 2.3.4",
		"chart: registry/cache, version: 1.0.0":         "oci://oci.example.test/charts/cache at 1.0.0",
		"chart: 'oci://oci.example.test:8443/a:1.0.0'":  "oci://oci.example.test:8443/a at 1.0.0",
		"chart: 'git::https://a.test/b.git@c/d?ref=v1'": "https://a.test/b.git at v1 in c/d",
		"chart: charts/shop":                            "in charts/shop",
		"chart: ours/shop, version: ~1.2":               "in charts/shop as a twin",
		"chart: vendor/shop":                            "in charts/shop as a twin",
		"chart: vendor/shop, version: 1.1.0":            "shop from https://charts.example.test at 1.1.0",
		"chart: ours/shop, version: 1.1.0":              "",
		"chart: ours/redis":                             "",
	} {
		o := renderAll(t, "-- helmfile.yaml --\nreleases: [{name: web, "+fields+"}]"+rest, Run{Path: "helmfile.yaml"})
		spec := o.plans["web"].Spec.(releaseSpec)
		var got []string
		if source := spec.Chart.Release.Source; !source.Local() {
			got = append(got, source.String())
		}
		if dir := spec.Chart.Release.Dir; len(dir) > 1 {
			got = append(got, "in "+dir)
		}
		if spec.Twin != nil {
			got = append(got, "as a twin")
		}
		if strings.Join(got, " ") != want || (want == "" && o.stop().Status != unit.StatusSkipped) {
			t.Errorf("%s: got %q and %v, want %q", fields, got, o.stop(), want)
		}
	}
}

func TestFoldersAsCharts(t *testing.T) {
	const files = "-- plain/a.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n" +
		"-- built/kustomization.yaml --\n{resources: [../plain/a.yaml], namePrefix: built-}\n"
	for dir, want := range map[string]string{"plain": "a", "built": "built-a"} {
		result := renderAll(t, withWeb("directory: "+dir)+files, prod).releases["web"]
		if len(result.Objects) != 1 || result.Objects[0].Name != want {
			t.Errorf("%s: got %v and %v, want %s", dir, result.Objects, result.Stop, want)
		}
	}
}

func TestEachContextIsADestination(t *testing.T) {
	o := renderAll(t, withWeb("\n  - {name: web, chart: chart, kubeContext: edge}"), prod)
	got := []string{o.plans["web"].Destination, o.plans["web@edge"].Destination}
	if !slices.Equal(got, []string{"", "edge"}) || o.releases["web@edge"].Objects[0].Name != "web" {
		t.Errorf("got %q", got)
	}
}

func TestLineEndsAndByteOrderMark(t *testing.T) {
	files := unittest.Tree(echoChart + withTemplate("a: {{ .Values.size }}"))
	edits := map[string][]byte{}
	for _, file := range []string{prod.Path, "web.yaml.gotmpl"} {
		edits[file] = []byte("\ufeff" + strings.ReplaceAll(string(files.Content(file)), "\n", "\r\n"))
	}
	want, got := prod.Render(unittest.Env{Tree: files}), prod.Render(unittest.Env{Tree: files.With(edits)})
	if len(got.Declared) != 1 || string(got.Declared[0].JSON) != string(want.Declared[0].JSON) {
		t.Errorf("got %v and %v", got.Declared, got.Stop)
	}
}

func FuzzRun(f *testing.F) {
	f.Add("environments:\n  prod:\n    values: [v.yaml.gotmpl, /x, {a: [1]}]\n    secrets: [v.yaml.gotmpl]\n---\n"+
		"releases:\n- name: web\n  chart: ./chart\n  condition: a.enabled\n  values: [v.yaml.gotmpl]\n",
		`a: {{ .Values | get "a.b" (dict "enabled" true) | toJson }}`)
	f.Add("bases: [v.yaml.gotmpl]\ntemplates:\n  a: &a {chart: 'oci://a/b:c', set: [{name: a, values: [b]}]}\n"+
		"releases:\n- {<<: *a, name: '{{`{{ .Values.a }}`}}', inherit: {template: a}, valuesTemplate: [{a: b}]}\n",
		"values: [{a: {{ env \"A\" }} }]\nhelmfiles: [{path: '*/*.yaml', selectors: [a=b]}]")
	f.Fuzz(func(t *testing.T, helmfile, other string) {
		archive := "-- helmfile.yaml --\n" + helmfile + "\n-- v.yaml.gotmpl --\n" + other
		for _, run := range find(archive) {
			if stop := renderAll(t, archive, run).stop(); stop != nil && stop.Reason == "" {
				t.Error("a stop has no reason")
			}
		}
	})
}
