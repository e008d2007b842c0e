package helm_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/deploy/testprogram"
)

const (
	refused    = "(refused)"
	allValues  = "{{ toJson .Values | quote }}"
	defaultsAt = "-- shop/values.yaml --\n"
	givenAt    = "-- given.yaml --\n"
)

// differences holds a chart for each way in which the two Helms differ, with what each prints.
var differences = map[string]struct{ archive, helm3, helm4 string }{
	"null default": {
		printing(allValues) + defaultsAt + "{a: null, b: {c: null}}\n", `{"a":null,"b":{"c":null}}`, `{"b":{}}`,
	},
	"null default under a schema": {
		printing("x") + defaultsAt + "a:\n" +
			"-- shop/values.schema.json --\n{\"properties\": {\"a\": {\"type\": \"string\"}}}\n",
		refused, "x",
	},
	"null over a null default": {
		printing(allValues) + defaultsAt + "b: {c: null}\n" + givenAt + "b: {c: null, d: null}\n",
		`{"b":{"d":null}}`, `{"b":{"c":null,"d":null}}`,
	},
	"documents": {
		printing(allValues) + defaultsAt + "a: 1\n---\nb: 2\n" + givenAt + "c: {d: 3}\n---\nc: {e: 4}\n",
		`{"a":1,"c":{"d":3}}`, `{"a":1,"b":2,"c":{"d":3,"e":4}}`,
	},
	"broken second document": {printing("x") + givenAt + "a: 1\n---\nb: c: d\n", "x", refused},
	"new functions": {
		printing(`{{ print (mustToYaml (dict "a" 1)) (mustToToml (dict "b" 2) | trim) | quote }}`),
		refused, "a: 1b = 2",
	},
	"chart as a map": {printing(`x{{ .Chart.Missing }}{{ index .Chart "Name" }}`), refused, "xshop"},
	"version":        {printing(`v{{ (semver .Capabilities.HelmVersion.Version).Major }}`), "v3", "v4"},
	"apiVersion v3":  {strings.Replace(printing("x"), "v2", "v3", 1), "x", refused},
	"odd apiVersion": {strings.Replace(printing("x"), "v2", "apps/v1", 1), "x", refused},
	"own APIs":       {printing(`{{ .Capabilities.APIVersions.Has "autoscaling/v2beta2" | quote }}`), "true", "false"},
	"end of a text": {
		printing("|\n    x{{ \"  \" }}") + "-- shop/templates/z.yaml --\n" + configMap, "x\n", "x  \n",
	},
}

// asTemplate renders the chart shop as `helm template shop -f given.yaml` does.
func asTemplate(archive string, version unit.Helm) *unit.Result {
	return helm.Spec{
		Release: unit.Release{Dir: "shop", Helm: version, NoCluster: true},
		Values:  []helm.Values{{Path: "given.yaml", Optional: true}},
	}.Render(unittest.Env{Tree: unittest.Tree(archive)})
}

func TestEachHelmRendersInItsOwnWay(t *testing.T) {
	for name, c := range differences {
		for major, want := range map[int]string{3: c.helm3, 4: c.helm4} {
			got := refused
			if result := asTemplate(c.archive, unit.ConfiguredHelm(major)); result.Status() != unit.StatusFailed {
				got = printed(t, result)
			}
			if got != want {
				t.Errorf("%s: Helm %d gives %q, want %q", name, major, got, want)
			}
		}
	}
}

func TestDifferencesAreThoseOfTheRealHelms(t *testing.T) {
	archives := map[string]string{
		"all APIs": printing(`{{ .Capabilities.APIVersions | sortAlpha | join " " }}`),
		"nulls":    chartOfNulls(),
		"two aliases": metadata + "dependencies: [{name: a, version: 1.0.0, alias: b}, {name: a, version: 1.0.0}]\n" +
			subchart("shop", "a", "dependencies: [{name: c, version: 1.0.0}]\n") + subchart("shop/charts/a", "c", ""),
	}
	for name, c := range differences {
		archives[name] = c.archive
	}
	forEachHelm(t, func(t *testing.T, version unit.Helm) {
		for name, archive := range archives {
			flags := "shop"
			if strings.Contains(archive, givenAt) {
				flags += " -f given.yaml"
			}
			theirs, err := newRealHelm(t, version, archive).template(flags)
			ours := asTemplate(archive, version)
			if (err == nil) != (ours.Stop == nil) {
				t.Errorf("%s: Helm gives %v, and we give %v", name, err, ours.Stop)
			} else if diff := cmp.Diff(contents(theirs), contents(ours.Objects)); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		}
	})
}

// subchart is a vendored chart that prints its values.
func subchart(parent, name, more string) string {
	return fmt.Sprintf("-- %[1]s/charts/%[2]s/Chart.yaml --\napiVersion: v2\nname: %[2]s\nversion: 1.0.0\n%[3]s"+
		"-- %[1]s/charts/%[2]s/templates/all.yaml --\n%[4]s  out: %[5]s\n", parent, name, more, configMap, allValues)
}

// chartOfNulls has seeded values, of which many are null, at each level of a chart with two dependencies.
func chartOfNulls() string {
	random := rand.New(rand.NewPCG(1, 1))
	var value func(depth int) any
	value = func(depth int) any {
		if kind := random.IntN(4); depth == 0 || kind < 2 {
			return []any{nil, random.IntN(9)}[kind%2]
		}
		return map[string]any{"a": value(depth - 1), []string{"b", "c"}[random.IntN(2)]: value(depth - 1)}
	}
	keys := func() map[string]any {
		values := map[string]any{}
		for i := range 200 {
			if random.IntN(4) > 0 {
				values[fmt.Sprint("k", i)] = value(2)
			}
		}
		return values
	}
	file := func(maps ...string) string {
		values := keys()
		for _, name := range maps {
			values[name] = keys()
		}
		encoded, _ := json.Marshal(values) // it holds only JSON's types
		return string(encoded) + "\n"
	}
	return printing(allValues) + "dependencies: [{name: listed, version: 1.0.0}]\n" +
		subchart("shop", "listed", "") + subchart("shop", "unlisted", "") +
		"-- shop/charts/listed/values.yaml --\n" + file("global") +
		"-- shop/charts/unlisted/values.yaml --\n" + file() +
		defaultsAt + file("listed", "unlisted", "global") + givenAt + file("listed", "unlisted", "global")
}

// The lock is the real program's. Each edit then makes its `dependency build` and our render fail together, or neither.
func TestLockIsHeldAgainstTheChartAsHelmDoes(t *testing.T) {
	edits := map[string][2]string{
		"the chart's own version": {"name: shop\nversion: 1.0.0", "name: shop\nversion: 2.0.0"},
		"a wider range":           {"name: common, version: 1.0.0", "name: common, version: ^1.0.0"},
		"a condition":             {"sessions.enabled", "sessions.on"},
		"a local dependency":      {"name: common\nversion: 1.0.0", "name: common\nversion: 1.0.1"},
	}
	forEachHelm(t, func(t *testing.T, version unit.Helm) {
		locking := newRealHelm(t, version, wholeChart)
		locking.run("dependency update --skip-refresh shop")
		locked := wholeChart + "-- shop/Chart.lock --\n" + string(locking.read("shop/Chart.lock"))
		var taken []string
		for _, name := range slices.Sorted(maps.Keys(edits)) {
			archive := strings.Replace(locked, edits[name][0], edits[name][1], 1)
			_, err := newRealHelm(t, version, archive).try("dependency build --skip-refresh shop")
			spec := helm.Spec{Release: unit.Release{Dir: "shop", Helm: version, Runner: unit.BuildAndTemplate}}
			if stop := spec.Render(unittest.Env{Tree: unittest.Tree(archive)}).Stop; (err == nil) != (stop == nil) {
				t.Errorf("%s: Helm gives %v, and we give %v", name, err, stop)
			} else if err == nil {
				taken = append(taken, name)
			}
		}
		if len(taken) != 1 {
			t.Errorf("these edits are taken: %q", taken)
		}
	})
}

func TestReleaseNamesAreRefusedAsHelmDoes(t *testing.T) {
	forEachHelm(t, func(t *testing.T, version unit.Helm) {
		h := newRealHelm(t, version, printing("x"))
		_, err := h.template(strings.Repeat("a", 53) + " shop")
		testprogram.Must(t, err)
		for _, name := range []string{strings.Repeat("a", 54), "My_shop"} {
			if _, err := h.template(name + " shop"); err == nil || helm.CheckName(name) == nil {
				t.Errorf("%s: Helm gives %v, and we give %v", name, err, helm.CheckName(name))
			}
		}
	})
}
