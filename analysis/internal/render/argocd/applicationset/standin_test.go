package applicationset

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
)

func selected(selector string) string { return "{clusters: {selector: {" + selector + "}}}" }

func TestStandInsFromTheSetItself(t *testing.T) {
	const envs = "matchExpressions: [{key: env, operator: In, values: [dev, prod]}]"
	prod := selected("matchLabels: {env: prod, cloud: aws, cache: 'true'}")
	nameTests{
		"only Argo CD's own":  {plain, "{clusters: {}}", "{{name}}", "in-cluster"},
		"a label names it":    {plain, prod, "{{name}} {{server}}", "prod ${server of prod}"},
		"a switch names none": {plain, selected("matchLabels: {cache: 'true'}"), "{{name}}", "any-cluster"},
		"nor does a number":   {plain, selected("matchLabels: {kube_version: '1.30'}"), "{{name}}", "version-1.30"},
		"values that count":   {plain, selected(envs), "{{name}} {{metadata.labels.env}}", "dev dev; prod prod"},
		"values that do not":  {plain, selected(envs), "{{name}}", "dev"},
		"the rest is unknown": {goStrict, prod, `{{index .metadata.annotations "a/b"}}`, "${cluster.a/b}"},
		"a condition": {
			goStrict, "{clusters: {}}", `{{.name}} {{eq .metadata.labels.a "b"}}`, "any-cluster false; b true",
		},
		"a decision": {
			plain, "{clusterDecisionResource: {values: {a: b}}}", "{{name}} {{values.a}}", "any-cluster b",
		},
		"a flat list": {
			goStrict, "{clusters: {flatList: true, selector: {" + envs + "}}}", "{{len .clusters}}", "1",
		},
		"a matrix fills labels": {
			plain, matrix(list("{e: a}, {e: b}"), selected("matchLabels: {env: '{{e}}'}")), "{{name}}{{e}}", "aa; bb",
		},
		"a selector that takes none": {
			plain, selected("matchExpressions: [{key: a, operator: Exists}, {key: a, operator: DoesNotExist}]"),
			"a", "",
		},
		"a merge's list": {
			plain, merge("nameNormalized", prod, list("{nameNormalized: north, size: l}")), "{{name}}", "north; prod",
		},
		"a merge's servers": {
			plain, merge("server", prod, list("{server: 'https://eu.test'}")),
			"{{server}}", "${server of prod}; https://eu.test",
		},
		"a merge's selectors": {
			plain, merge("server", "{clusters: {values: {v: a}}}",
				"{clusters: {values: {v: b}, selector: {matchLabels: {env: qa}}}}"),
			"{{name}} {{values.v}}", "in-cluster a; qa b",
		},
		"a name that is taken out": {
			plain, selecting("matchExpressions: [{key: name, operator: NotIn, values: [north]}]",
				merge("name", prod, list("{name: north}, {name: south}"))), "{{name}}", "prod; south",
		},
		"a value that must be known": {
			goStrict, prod, "{{fromYamlArray .metadata.labels.zones}}",
			skipped + "the template needs more of its clusters than the repository tells (the template fails: " +
				"at <fromYamlArray .metadata.labels.zones>: error calling fromYamlArray: error unmarshaling JSON: " +
				"while decoding JSON: json: cannot unmarshal string into Go value of type []interface {})",
		},
		"no value mends the syntax": {
			goStrict, prod, "{{nothing}}",
			`failed at spec.template.metadata.name: the template fails: function "nothing" not defined`,
		},
	}.run(t, newWorld())
}

const clustersInPaths = `
-- chart/Chart.yaml --
-- chart/values.yaml --
-- chart/small.yaml --
-- overlays/base/kustomization.yaml --
-- overlays/north/kustomization.yaml --
-- overlays/south/kustomization.yaml --
-- tiers/default/cache.yaml --
-- tiers/prod/cache.yaml --
-- tiers/prod/eu.yaml --
-- tiers/qa/notes.txt --
-- sites/east/cache.yaml --
-- sites/west/cache.yaml --
`

func worldOfPaths() world { return world{Env: unittest.Env{Tree: unittest.Tree(clustersInPaths)}} }

func withSource(generators, source string) string {
	return fmt.Sprintf("goTemplate: true, generators: [%s], "+
		"template: {metadata: {name: '{{.name}}'}, spec: {source: {%s}}}", generators, source)
}

// described lists each Application with its paths, and then those that were left out.
func described(result *unit.Result) string {
	var parts []string
	for _, application := range result.Objects {
		part := application.Name
		for _, one := range pathsOfApplication(application) {
			part += " " + unknownParts.ReplaceAllString(one.name, "?")
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	for _, lacking := range result.LeftOut {
		parts = append(parts, lacking.Application+" lacks "+lacking.Path)
	}
	if result.Stop != nil {
		parts = append(parts, result.Stop.Reason)
	}
	return strings.Join(parts, "; ")
}

func TestStandInsFromPaths(t *testing.T) {
	const tier = "/tiers/{{.metadata.labels.tier}}/cache.yaml"
	on := selected("matchLabels: {cache: 'true'}")
	optional := func(files string) string {
		return "path: chart, helm: {ignoreMissingValueFiles: true, valueFiles: [" + files + "]}"
	}
	for name, test := range map[string]struct{ generators, source, want string }{
		"folders, and not their base": {
			on, "path: 'overlays/{{.nameNormalized | lower}}'", "north overlays/north; south overlays/south",
		},
		"files, and not the chart's own": {
			on, "path: chart, helm: {valueFiles: ['{{.metadata.labels.size}}.yaml']}", "small chart chart/small.yaml",
		},
		"a file that all read names none": {
			on, optional("/tiers/default/cache.yaml, '" + tier + "'"),
			"any-cluster chart tiers/default/cache.yaml tiers/?/cache.yaml; " +
				"prod chart tiers/default/cache.yaml tiers/prod/cache.yaml",
		},
		"two patterns add, and do not multiply": {
			on, "path: 'overlays/{{.name}}', helm: {valueFiles: ['/sites/{{.metadata.labels.site}}/cache.yaml']}",
			"north overlays/north sites/east/cache.yaml; north-north overlays/north sites/west/cache.yaml; " +
				"south overlays/south sites/east/cache.yaml",
		},
		"the selector has a say": {
			selected("matchExpressions: [{key: tier, operator: NotIn, values: [default]}]"),
			"path: chart, helm: {valueFiles: ['" + tier + "']}", "prod chart tiers/prod/cache.yaml",
		},
		"through values": {
			"{clusters: {values: {dir: '{{.metadata.labels.site}}'}}}", "path: 'sites/{{.values.dir}}'",
			"east sites/east; west sites/west",
		},
		"a base path": {
			on, "path: '{{.metadata.annotations.base}}sites/{{.name}}'", "east sites/east; west sites/west",
		},
		"a git generator": {
			matrix(on, "{git: {repoURL: '{{.metadata.annotations.url}}', files: [{path: 'sites/{{.name}}/*.yaml'}]}}"),
			"path: '{{.path.path}}'", "east sites/east; west sites/west",
		},
		"a listed cluster whose folder is missing": {
			merge("name", on, list("{name: north}, {name: nort}")), "path: 'overlays/{{.name}}'",
			"north overlays/north; south overlays/south; nort lacks overlays/nort",
		},
		"a pattern that matches nothing": {on, "path: 'overlay/{{.name}}'", "any-cluster lacks overlay/*"},
		"another repository's path":      {on, "repoURL: other, path: deploy", "any-cluster deploy"},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, described(worldOfPaths().render(t, withSource(test.generators, test.source))), test.want)
		})
	}
}

func TestStandInsSeeTheFilesOfBothSides(t *testing.T) {
	w, on := worldOfPaths(), selected("matchLabels: {cache: 'true'}")
	w.oneSided = []string{"sites/new/cache.yaml"}
	equal(t, described(w.render(t, withSource(on, "path: 'sites/{{.name}}'"))),
		"east sites/east; west sites/west; new lacks sites/new")
	optional := "path: chart, helm: {ignoreMissingValueFiles: true, valueFiles: ['/sites/{{.name}}/cache.yaml']}"
	equal(t, w.render(t, withSource(on, optional)).Clusters, []string{"any-cluster", "east", "new", "west"})
}

func TestOnlyTheApplicationsOfStandInsRestOnThem(t *testing.T) {
	generators := list("{name: real}") + ", " + selected("matchLabels: {env: prod}")
	result := newWorld().render(t, naming(plain, generators, "{{name}}"))
	equal(t, summary(result), "prod; real")
	equal(t, result.StandInFor(result.Objects[0]), nil)
	equal(t, result.StandInFor(result.Objects[1]).Cluster, "prod")
	equal(t, newWorld(registered...).render(t, naming(plain, generators, "{{name}}")).StandIns, nil)
}

func TestWhatOnlyAnOverrideGivesIsUnknown(t *testing.T) {
	generators := merge("name", selected("matchLabels: {env: prod}"), list("{name: north, size: l}"))
	result := newWorld().render(t, "generators: ["+generators+"], "+
		"template: {metadata: {name: '{{name}}'}, spec: {project: '{{size}} {{typo}}'}}")
	equal(t, result.Objects[0].Get("spec", "project").Str(), "${cluster.value} {{typo}}")
	equal(t, result.Objects[1].Get("spec", "project").Str(), "l {{typo}}")
}

func TestStandInsStopAtTheirLimit(t *testing.T) {
	render := func(sites int) *unit.Result {
		var files strings.Builder
		for i := range sites {
			fmt.Fprintf(&files, "-- sites/s%d/a.yaml --\n", i)
		}
		w := world{Env: unittest.Env{Tree: unittest.Tree(files.String())}}
		return w.render(t, "generators: [{clusters: {}}], "+
			"template: {metadata: {name: '{{name}}'}, spec: {source: {path: 'sites/{{name}}'}}}")
	}
	equal(t, len(render(maxStandIns).Objects), maxStandIns)
	equal(t, summary(render(maxStandIns+1)), skipped+errTooManyStandIns.Reason)
}

func FuzzStandInPaths(f *testing.F) {
	for _, seed := range []string{
		"sites/{{name}}", "{{metadata.annotations.a}}/sites", "zzunknown9zz/*/{{name}}", "../{{name}}(",
	} {
		f.Add(seed)
	}
	w := worldOfPaths()
	f.Fuzz(func(t *testing.T, pattern string) {
		s := Spec{Set: definition{
			Generators: []generator{{Clusters: &clusterGenerator{}}},
			Template: map[string]any{
				"metadata": map[string]any{"name": "{{name}}"},
				"spec":     map[string]any{"source": map[string]any{"path": pattern}},
			},
		}}
		if result := s.Render(w); len(result.Objects) > strings.Count(clustersInPaths, "/")+1 {
			t.Errorf("%q gives more stand-ins than the tree has paths: %s", pattern, summary(result))
		}
	})
}
