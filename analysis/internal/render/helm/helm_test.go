package helm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

const (
	metadata  = "-- shop/Chart.yaml --\napiVersion: v2\nname: shop\nversion: 1.0.0\n"
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop}\ndata:\n"
)

// printing is a chart whose one ConfigMap holds some text under "out", on line 5 of its template.
func printing(code string) string {
	return "-- shop/templates/all.yaml --\n" + configMap + "  out: " + code + "\n" + metadata
}

func render(archive string, values ...helm.Values) *unit.Result {
	spec := helm.Spec{Release: unit.Release{Dir: "shop"}, Values: values}
	return spec.Render(unittest.Env{Tree: unittest.Tree(archive)})
}

func printed(t *testing.T, result *unit.Result) string {
	t.Helper()
	if result.Stop != nil {
		t.Fatalf("the render stopped: %+v", result.Stop)
	}
	return result.Objects[0].Get("data", "out").Scalar()
}

func TestLaterValuesWinAndTheReleaseRendersAgain(t *testing.T) {
	archive := printing("{{ toJson .Values | quote }}") + "-- shop/values.yaml --\n{a: 1, b: 1, c: 1, gone: 1}\n" +
		"-- prod.yaml --\n\ufeffb: 2\r\nc: 2\r\nlist: [x, z]\r\n"
	result := render(archive,
		helm.Values{Path: "prod.yaml"},
		helm.Values{Path: "absent.yaml", Optional: true},
		helm.Values{Text: "c: 3\ngone: null"},
		helm.Values{Set: "list[1]", Text: "w"},
		helm.Values{Set: "id", Text: "007", As: helm.String},
	)
	const want = `{"a":1,"b":2,"c":3,"id":"007","list":["x","w"]}`
	if got := printed(t, result); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	again := helm.Spec{Release: result.Releases[0]}.Render(unittest.Env{Tree: unittest.Tree(archive)})
	if got := printed(t, again); got != want || result.Releases[0].Layers[0].File != "prod.yaml" {
		t.Errorf("rendered again it is %s, from %+v", got, result.Releases[0].Layers[0])
	}
}

func TestStops(t *testing.T) {
	const template = "shop/templates/all.yaml"
	for name, c := range map[string]struct {
		archive, says string
		want          unit.Stop
	}{
		"syntax": {
			printing("{{ .Values.a | nosuch }}"),
			"nosuch",
			unit.Stop{File: template, Line: 5},
		},
		"unclosed block": {
			printing("x\n{{ if true }}\n  more: y"),
			"unexpected EOF",
			unit.Stop{File: template, Line: 8},
		},
		"required": {
			printing(`{{ required "give a host" .Values.db.host }}`) + "-- shop/values.yaml --\ndb: {}\n",
			"give a host",
			unit.Stop{File: template, Line: 5, NeedsValues: true, ValuesKey: object.Keys("db", "host")},
		},
		"in a helper": {
			printing(`{{ include "host" . }}`) +
				"-- shop/templates/_h.tpl --\n{{ define \"host\" }}\n{{ .Values.db.host }}{{ end }}\n",
			"nil pointer",
			unit.Stop{File: "shop/templates/_h.tpl", Line: 2, ValuesKey: object.Keys("db", "host")},
		},
		"in a helper's function": {
			printing(`{{ include "host" . }}`) +
				"-- shop/templates/_h.tpl --\n{{ define \"host\" }}\n{{ div 1 0 }}{{ end }}\n",
			"divide by zero",
			unit.Stop{File: "shop/templates/_h.tpl", Line: 2},
		},
		"no such helper": {
			printing(`{{ include "host" . }}`),
			"no template",
			unit.Stop{File: template, Line: 5},
		},
		"in tpl": {
			printing(`{{ tpl "{{ .Values.db.host }}" . }}`),
			"nil pointer",
			unit.Stop{File: template, Line: 5, ValuesKey: object.Keys("db", "host")},
		},
		"output, at its source line": {
			printing("x\n{{- range until 9 }}\n  k{{ . }}: v\n{{- end }}\n  bad: a: b"),
			"invalid YAML",
			unit.Stop{File: template, Line: 9, BadOutput: true},
		},
		"defaults": {
			printing("x") + "-- shop/values.yaml --\na: 1\nb: c: d\n",
			"mapping values",
			unit.Stop{File: "shop/values.yaml", Line: 2},
		},
		"schema": {
			printing("x") + "-- shop/values.yaml --\nport: http\n" +
				"-- shop/values.schema.json --\n{\"properties\": {\"port\": {\"type\": \"integer\"}}}\n",
			"`port` must be of type integer",
			unit.Stop{ValuesKey: object.Keys("port")},
		},
		"library": {
			metadata + "type: library\n",
			"library chart",
			unit.Stop{},
		},
		"no chart": {
			"-- other --\n",
			"does not exist",
			unit.Stop{Missing: "shop"},
		},
		"own parent": {
			metadata + "dependencies: [{name: shop, version: 1.0.0, repository: 'file://.'}]\n",
			"depends on itself",
			unit.Stop{File: "shop/Chart.yaml"},
		},
		"dependency out of reach": {
			metadata + "dependencies: [{name: db, version: 1.0.0, repository: 'https://charts.example.test'}]\n",
			"dependency db",
			unit.Stop{Status: unit.StatusSkipped, File: "shop/Chart.yaml", Line: 4},
		},
	} {
		t.Run(name, func(t *testing.T) {
			stop := renderAs(unit.Release{Helm: unit.ConfiguredHelm(3)}, c.archive).Stop
			other := renderAs(unit.Release{Helm: unit.ConfiguredHelm(4)}, c.archive).Stop
			if diff := cmp.Diff(stop, other); diff != "" {
				t.Errorf("Helm 4 stops in another way: %s", diff)
			}
			if stop == nil || !strings.Contains(stop.Reason, c.says) {
				t.Fatalf("got %+v, want a stop that says %q", stop, c.says)
			}
			if c.want.Reason = stop.Reason; c.want.Status == "" {
				c.want.Status = unit.StatusFailed
			}
			if diff := cmp.Diff(c.want, *stop); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestValuesThatGitCannotShowAreNoFault(t *testing.T) {
	incomplete := helm.Spec{Release: unit.Release{Dir: "shop", Incomplete: "Secret shop is not in git"}}
	requiresHost := unittest.Tree(printing(`{{ required "give a host" .Values.host }}`))
	comparesVersion := printing(`{{ semverCompare ">1" (.Values.version | default "2") }}`)
	for name, result := range map[string]*unit.Result{
		"unread values": incomplete.Render(unittest.Env{Tree: requiresHost}),
		"a variable":    render(comparesVersion, helm.Values{Text: "version: ${VERSION}"}),
	} {
		if result.Status() != unit.StatusSkipped {
			t.Errorf("%s: got %+v", name, result.Stop)
		}
	}
}

func TestSchemaReferencesAreNotFollowed(t *testing.T) {
	result := render(printing("x") + "-- shop/values.yaml --\nport: 1\n-- shop/other.json --\nfalse\n" +
		"-- shop/values.schema.json --\n{\"properties\": {\"port\": {\"$ref\": \"other.json\"}}}\n")
	if printed(t, result); len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "refers to other files") {
		t.Errorf("got the notes %q", result.Notes)
	}
}

func TestDependencyIsFetchedAtItsLockedVersionUnlessSwitchedOff(t *testing.T) {
	const url = "https://charts.example.test"
	env := unittest.Env{
		Tree: unittest.Tree(metadata + "dependencies:\n- {name: db, version: ^1.0.0, repository: '" + url + "'}\n" +
			"- {name: unreachable, version: 1.0.0, repository: '" + url + "', condition: extra}\n" +
			"-- shop/values.yaml --\nextra: false\n" +
			"-- shop/Chart.lock --\ndependencies: [{name: db, version: 1.2.0, repository: '" + url + "'}]\n"),
		Remote: map[unit.Source]*tree.Tree{{Kind: unit.Chart, URL: url, Name: "db", Range: "1.2.0"}: unittest.Tree(
			"-- Chart.yaml --\napiVersion: v2\nname: db\nversion: 1.2.0\n" +
				"-- templates/a.yaml --\n" + configMap + "  out: {{ .Chart.Version }}\n")},
	}
	result := helm.Spec{Release: unit.Release{Dir: "shop"}}.Render(env)
	if got := printed(t, result); got != "1.2.0" || !result.Objects[0].Origin.Remote {
		t.Errorf("got %s from %+v", got, result.Objects[0].Origin)
	}
}

func TestCapabilitiesAreTheClusters(t *testing.T) {
	env := unittest.Env{APIs: []string{"monitoring.coreos.com/v1"}, Tree: unittest.Tree(printing(
		`{{ .Capabilities.KubeVersion.Minor }}` +
			`{{ range list "policy/v1beta1" "apps/v1/Deployment" "monitoring.coreos.com/v1" }}` +
			` {{ $.Capabilities.APIVersions.Has . }}{{ end }}`))}
	for want, release := range map[string]unit.Release{
		"24 true true true":   {Dir: "shop", KubernetesVersion: "1.24"},
		"34 false true true":  {Dir: "shop", KubernetesVersion: "1.34"},
		"34 true false false": {Dir: "shop", KubernetesVersion: "1.34", NoCluster: true},
	} {
		if got := printed(t, helm.Spec{Release: release}.Render(env)); got != want {
			t.Errorf("%+v: got %q, want %q", release, got, want)
		}
	}
}

func TestRandomOutputIsMaskedAndTheRestIsKept(t *testing.T) {
	for code, want := range map[string]string{
		`pg://shop:{{ randAlphaNum 24 }}@db`:   "pg://shop:(random)@db",
		`{{ randNumeric 1 | quote }}`:          "(random)",
		`at {{ now | date "2006" }}`:           "at (random)",
		`id {{ uuidv4 }}`:                      "id (random)",
		`{{ tpl .Values.code . }}`:             "(random)",
		`{{ keys .Values.names | join "-" }}`:  "a-b-c-d",
		`{{ "randAlphaNum is only a word" }}!`: "randAlphaNum is only a word!",
	} {
		archive := printing(code) + defaultsAt + "code: '{{ randAlpha 20 }}'\nnames: {d: 1, c: 1, b: 1, a: 1}\n"
		for major := range programs {
			result := renderAs(unit.Release{Helm: unit.ConfiguredHelm(major)}, archive)
			got := printed(t, result)
			if got != want || (len(result.Objects[0].Random) > 0) != strings.Contains(want, object.RandomText) {
				t.Errorf("%s: got %q with the random fields %v, want %q", code, got, result.Objects[0].Random, want)
			}
		}
	}
}

func TestDuplicateKeysAreKept(t *testing.T) {
	result := render(printing("first\n  out: second"))
	got, duplicates := printed(t, result), result.Objects[0].Duplicates
	if got != "second" || len(duplicates) != 1 || duplicates[0].Path.String() != "data.out" {
		t.Errorf("got %q with the duplicates %+v", got, duplicates)
	}
}

func BenchmarkReleasesOfOneChart(b *testing.B) {
	env := unittest.Env{Tree: unittest.Tree(wholeChart)}
	for i := 0; b.Loop(); i++ {
		spec := helm.Spec{Release: unit.Release{Dir: "shop", Name: fmt.Sprint("shop", i)}}
		if stop := spec.Render(env).Stop; stop != nil {
			b.Fatal(stop)
		}
	}
}
