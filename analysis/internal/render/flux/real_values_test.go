package flux

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/deploy/testprogram"
)

var mixes = flag.Int("flux.mixes", 60, "how many seeded mixes of values to compare with flux")

// valueSources is the data of the ConfigMap that the compared releases read.
var valueSources = []string{
	"a: file", "m: {a: file, b: file}", "m: {m: {a: file}}", "l: [{a: file}, {b: file}]", "m: {l: [file]}",
	"{a: null, m: {b: null}}", "a: first\n---\na: second", "", "m: &x {a: 1.5}\nn: *x",
}

// settings are the values that a targetPath sets.
var settings = []string{"set", "3", "'3'", "true", "null", "{x,y}", "007", "two words", "\"", "line\n"}

func (f realFlux) compareValues(t *testing.T) {
	data := map[string]string{}
	for i, text := range valueSources {
		data[fmt.Sprint("file", i)] = text
	}
	for i, text := range settings {
		data[fmt.Sprint("setting", i)] = text
	}
	encoded, err := json.Marshal(data)
	testprogram.Must(t, err)
	source := manifest("v1", "ConfigMap", "m", "data: "+string(encoded))
	file := func(i int) string { return fmt.Sprintf("{kind: ConfigMap, name: m, valuesKey: file%d}", i) }
	set := func(target string, i int) string {
		return fmt.Sprintf("{kind: ConfigMap, name: m, valuesKey: setting%d, targetPath: '%s'}", i, target)
	}
	spec := func(inline string, items ...string) string {
		return "values: {" + inline + "}, valuesFrom: [" + strings.Join(items, ", ") + "]"
	}
	specs := []string{
		spec("", set("a", 0), file(0)),
		spec("a: inline", set("a", 0)),
		spec("m: {a: inline}", set("m.a", 0)),
		spec("m: {a: inline}", file(1), set("m.a", 0)),
		spec("m: {a: inline, b: inline}", set("m.a", 0), set("m.b", 1)),
		spec("l: [{a: inline}]", set("a", 0), set("l[0].a", 0), set("l[1].a", 0)),
		spec("a: inline", set("a.b", 0)),
		spec("m: {a: inline}", set("m", 3), set("m.a", 2), set("m.a", 0)),
		spec("m: {b: inline}", set("m.l[0]", 4), set("a", 0), set("m.l[1]", 1), file(8)),
		spec("", file(6), "{kind: ConfigMap, name: m, valuesKey: gone, optional: true}"),
	}
	random := rand.New(rand.NewPCG(15, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range *mixes {
		var items []string
		for range 1 + random.IntN(4) {
			target := pick("a", "b", "m.a", "m.b", "m.m.a", "m.l[0]", "m.l[1]", "l[0].a", "l[1].b", `m.x\.y`, "m")
			setting := set(target, random.IntN(len(settings)))
			items = append(items, pick(file(random.IntN(len(valueSources))), setting, setting))
		}
		specs = append(specs, spec(pick("", "a: inline, ")+pick("", "l: [{a: inline}], ")+
			pick("", "m: {a: inline}", "m: {b: inline, m: {a: inline}}", "m: {l: [inline]}"), items...))
	}
	merged := 0
	for _, spec := range specs {
		if f.compareRelease(t, newWorld(t, source+release("interval: 1m, "+spec)+valuesOnlyChart), spec) {
			merged++
		}
	}
	if t.Logf("%d of %d releases have values that merge", merged, len(specs)); 4*merged < 3*len(specs) {
		t.Error("too few of them do")
	}
}

const valuesOnlyChart = "-- chart/Chart.yaml --\n{apiVersion: v2, name: shop, version: 1.0.0}\n"

// compareRelease reports whether the values merge.
func (f realFlux) compareRelease(t *testing.T, w *world, spec string) bool {
	owner, err := w.owner().Edited(func(content map[string]any) { content["apiVersion"] = HelmGroup + "/v2" })
	testprogram.Must(t, err)
	testprogram.Must(t, f.server.Apply(inDefault(t, w.List("", "ConfigMap")[0])))
	testprogram.Must(t, f.server.Apply(inDefault(t, owner)))
	output, refusal := f.run(t, "debug", "helmrelease", owner.Name, "--namespace=default", "--show-values")
	ours := w.render(t)
	if ours.Stop != nil || refusal != "" {
		if (ours.Stop != nil) != (refusal != "") {
			t.Errorf("%s\nwe give %q, and flux gives %s%s", spec, outcome(ours), output, refusal)
		}
		return false
	}
	theirs, err := yaml.YAMLToJSON(output)
	testprogram.Must(t, err)
	if got := object.Wrap(helm.Merge(ours.Releases[0].Layers)).JSON(); string(got) != string(theirs) {
		t.Errorf("%s\nwe give    %s\nflux gives %s", spec, got, theirs)
	}
	return true
}
