package fleet_test

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/discover/fleet"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

func read(settings, values string) *fleet.Bundles {
	files := tree.FromMap(map[string][]byte{
		"shop/fleet.yaml": []byte(settings), "shop/Chart.yaml": []byte("name: shop"), "shop/prod.yaml": []byte(values),
		"other/a.yaml": []byte("a: b"),
	})
	return fleet.Read(files, nil, scan.New(files, scan.OpenCache("", "", nil)))
}

func TestValuesMisleadUnlessTheyAreAllThatTheChartGets(t *testing.T) {
	const target = "targetCustomizations: [{helm: {valuesFiles: [prod.yaml]}}]\n"
	for name, c := range map[string]struct {
		settings, values string
		misleads         bool
	}{
		"alone":                 {target, "a: b", false},
		"over the defaults":     {target + "helm: {valuesFiles: [values.yaml]}", "a: b", false},
		"templated":             {target, "a: ${ .ClusterName }", true},
		"over inline values":    {"\ufeff" + target + "helm: {values: {c: d}}\r\n", "a: b", true},
		"over another file":     {target + "helm: {valuesFiles: [common.yaml]}", "a: b", true},
		"for a chart elsewhere": {target + "helm: {repo: 'https://charts.example.test', chart: x}", "a: b", true},
	} {
		bundles := read(c.settings, c.values)
		if got := bundles.Misleads("shop/prod.yaml"); got != c.misleads {
			t.Errorf("%s: Misleads is %v", name, got)
		}
		if role := bundles.Only("shop/prod.yaml").Role; role != fleet.Values {
			t.Errorf("%s: the role is %v", name, role)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("helm: {chart: ../.., valuesFiles: [/x]}\nkustomize: {dir: ..}")
	f.Add("targets: [{yaml: {overlays: [../../.., '']}}]")
	f.Fuzz(func(t *testing.T, settings string) {
		if reason := read(settings, "a: b").Holds("other/a.yaml"); reason != "" {
			t.Errorf("a file outside the bundle is held: %s", reason)
		}
	})
}
