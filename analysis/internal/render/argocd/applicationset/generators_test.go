package applicationset

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func TestListGenerator(t *testing.T) {
	nameTests{
		"one for each element": {plain, list("{app: a}, {app: b}"), "{{app}}", "a; b"},
		"no elements":          {plain, list(""), "{{app}}", ""},
		"two generators":       {plain, list("{app: a}") + ", " + list("{app: b}"), "{{app}}", "a; b"},
		"values":               {plain, list("{values: {tier: web}}"), "{{values.tier}}", "web"},
		"Go keeps the types":   {goSyntax, list("{db: {port: 1}, ha: false}"), "{{.db.port}} {{not .ha}}", "1 true"},
		"elementsYaml": {
			goSyntax, `{list: {elements: [{app: a}], elementsYaml: "- app: b"}}`, "{{.app}}", "a; b",
		},
		"the plain syntax takes only text": {
			plain, list("{app: a}, {app: 2}"), "{{app}}",
			failed + `element 2 of the list generator: "app" must be a string unless goTemplate is set`,
		},
		"an element that is no map": {
			goSyntax, list("a"), "a", failed + "element 1 of the list generator is not a map",
		},
		"elementsYaml that is no list": {
			goSyntax, `{list: {elementsYaml: "app: b"}}`, "a",
			failed + "elementsYaml of the list generator is not a list of maps",
		},
	}.run(t, newWorld())
}

func TestClustersGenerator(t *testing.T) {
	const prod = "{clusters: {selector: {matchLabels: {env: prod}}}}"
	nameTests{
		"adds Argo CD's own cluster": {plain, "{clusters: {}}", "{{name}}", "Prod_EU; in-cluster; staging"},
		"a selector leaves that out": {
			plain, "{clusters: {selector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}}}",
			"{{name}}", "staging",
		},
		"no match": {plain, "{clusters: {selector: {matchLabels: {env: qa}}}}", "{{name}}", ""},
		"parameters": {
			plain, prod, "{{nameNormalized}} {{server}} {{project}}", "prod-eu https://eu.example.test shop",
		},
		"plain metadata": {plain, prod, "{{metadata.labels.env}} {{metadata.annotations.owner}}", "prod web"},
		"Go metadata":    {goStrict, prod, "{{.metadata.labels.env}} {{.metadata.annotations.owner}}", "prod web"},
		"values use the parameters, and not each other": {
			plain, `{clusters: {selector: {matchLabels: {env: staging}}, values: {a: "{{name}}", b: "{{values.a}}"}}}`,
			"{{values.a}} {{values.b}}", "staging {{values.a}}",
		},
		"flatList": {goStrict, "{clusters: {flatList: true}}", "{{len .clusters}}", "3"},
	}.run(t, newWorld(registered...))

	nameTests{
		"its own cluster under another name": {plain, "{clusters: {}}", "{{name}}", "home"},
	}.run(t, newWorld(Cluster{Name: "home", Server: "https://kubernetes.default.svc"}))
}

func TestGitDirectoriesGenerator(t *testing.T) {
	cart := ownGit("directories: [{path: apps/My*}]")
	prefixed := ownGit("pathParamPrefix: app, directories: [{path: apps/shop}]")
	nameTests{
		"no files, hidden folders or subfolders": {
			plain, ownGit("directories: [{path: apps/*}]"), "{{path}}", "apps/My_Cart; apps/shop",
		},
		"two levels": {plain, ownGit("directories: [{path: '*/*/*'}]"), "{{path}}", "apps/shop/eu"},
		"two patterns give a folder once": {
			plain, ownGit("directories: [{path: apps/s*}, {path: '*/shop'}]"), "{{path}}", "apps/shop",
		},
		"an exclusion wins in any order": {
			plain, ownGit("directories: [{path: apps/shop, exclude: true}, {path: apps/*}]"),
			"{{path}}", "apps/My_Cart",
		},
		"no such folder": {plain, ownGit("directories: [{path: gone/*}]"), "{{path}}", ""},
		"plain parameters": {
			plain, cart, "{{path[0]}} {{path.basename}} {{path.basenameNormalized}}", "apps My_Cart my-cart",
		},
		"Go parameters": {
			goStrict, cart, "{{.path.path}} {{index .path.segments 1}} {{.path.basenameNormalized}}",
			"apps/My_Cart My_Cart my-cart",
		},
		"plain prefix": {plain, prefixed, "{{app.path}} {{app.path[1]}} {{path}}", "apps/shop shop {{path}}"},
		"Go prefix":    {goStrict, prefixed, "{{.app.path.basename}}", "shop"},
		"values": {
			goStrict, ownGit(`directories: [{path: apps/shop}], values: {a: "x-{{.path.basename}}"}`),
			"{{.values.a}}", "x-shop",
		},
		"another repository": {plain, "{git: {repoURL: other, directories: [{path: apps/*}]}}", "{{path}}", "apps/far"},
		"directories win over files": {
			plain, ownGit("directories: [{path: teams}], files: [{path: apps/shop/app.yaml}]"), "{{path}}", "teams",
		},
		"neither": {plain, ownGit(""), "a", failed + "a git generator needs directories or files"},
	}.run(t, newWorld())
}

func TestGitFilesGenerator(t *testing.T) {
	files := func(pattern string) string { return ownGit("files: [{path: '" + pattern + "'}]") }
	nameTests{
		"a star crosses folders": {plain, files("apps/*/app.yaml"), "{{team}}", "eu; web"},
		"exclusion": {
			plain, ownGit("files: [{path: apps/*.yaml}, {path: '*/eu/*', exclude: true}]"), "{{team}}", "web",
		},
		"plain content is flat": {plain, files("apps/shop/app.yaml"), "{{db.port}} {{db.zones.1}}", "5432 b"},
		"Go content is nested":  {goStrict, files("apps/shop/app.yaml"), "{{.db.port}} {{last .db.zones}}", "5432 b"},
		"a list gives several": {
			plain, files("teams/*.json"), "{{team}} {{path}} {{path.filenameNormalized}}",
			"blue teams all-teams.json; red teams all-teams.json",
		},
		"an empty file gives one": {
			goStrict, files("teams/empty.yaml"), "{{.path.path}} {{.path.filename}}", "teams empty.yaml",
		},
		"text is refused": {
			plain, files("teams/text.yaml"), "a",
			"failed at teams/text.yaml: teams/text.yaml:1: a git generator's file holds a map or a list of maps",
		},
	}.run(t, newWorld())
}

func TestGitGeneratorsDeclareTheirFolders(t *testing.T) {
	generators := matrix(
		ownGit("directories: [{path: apps/s*/eu}, {path: old/*, exclude: true}]"),
		ownGit("files: [{path: teams/empty.yaml}]"),
	)
	equal(t, newWorld().plan(t, naming(plain, generators, "a")).Inputs(),
		[]unit.Input{{Path: "apps", Values: true}, {Path: "teams", Values: true}})
}

func TestMatrixGenerator(t *testing.T) {
	letters, digits := list("{a: p}, {a: q}"), list("{b: '1'}, {b: '2'}")
	nameTests{
		"every pair":    {plain, matrix(letters, digits), "{{a}}{{b}}", "p1; p2; q1; q2"},
		"an empty side": {plain, matrix(letters, list("")), "{{a}}", ""},
		"nested": {
			plain, matrix(list("{c: x}"), matrix(letters, list("{b: z}"))), "{{c}}{{a}}{{b}}", "xpz; xqz",
		},
		"a shared value": {plain, matrix(list("{a: p}"), list("{a: p}")), "{{a}}", "p"},
		"a plain conflict": {
			plain, matrix(list("{a: p}"), list("{a: q}")), "{{a}}",
			failed + `the two generators of a matrix give "a" different values`,
		},
		"with Go the first wins, key by key": {
			goStrict, matrix(list("{m: {a: p}}"), list("{m: {a: q, b: r}}")), "{{.m.a}}{{.m.b}}", "pr",
		},
		"the first fills a pattern": {
			goStrict, matrix(list("{app: shop}"), ownGit("files: [{path: 'apps/{{.app}}/app.yaml'}]")),
			"{{.team}}", "web",
		},
		"the first fills a selector": {
			plain, matrix(list("{env: prod}"), "{clusters: {selector: {matchLabels: {env: '{{env}}'}}}}"),
			"{{name}}", "Prod_EU",
		},
		"the first fills an address": {
			plain, matrix(list("{url: other}"), "{git: {repoURL: '{{url}}', directories: [{path: apps/*}]}}"),
			"{{path}}", "apps/far",
		},
		"the first fills elementsYaml": {
			goStrict, matrix(list("{apps: [{a: p}, {a: q}]}"), "{list: {elementsYaml: '{{toJson .apps}}'}}"),
			"{{.a}}", "p; q",
		},
		"values take from either": {
			goStrict,
			matrix(list("{a: p}"), ownGit("directories: [{path: teams}], values: {b: '{{.a}}', c: '{{.path.path}}'}")),
			"{{.values.b}} {{.values.c}}", "p teams",
		},
		"one generator": {plain, matrix(letters), "a", failed + "a matrix generator takes two generators, not 1"},
		"three generators": {
			plain, matrix(letters, digits, digits), "a", failed + "a matrix generator takes two generators, not 3",
		},
	}.run(t, newWorld(registered...))
}

func TestMergeGenerator(t *testing.T) {
	const incomplete = failed + "a merge generator takes two or more generators, and mergeKeys"
	base := list("{app: a, size: s}, {app: b, size: s}")
	nameTests{
		"overrides what matches, and adds no set": {
			plain, merge("app", base, list("{app: b, size: m}, {app: c, size: m}")), "{{app}}{{size}}", "as; bm",
		},
		"the last wins": {
			plain, merge("app", base, list("{app: a, size: m}"), list("{app: a, size: l}")),
			"{{app}}{{size}}", "al; bs",
		},
		"every key must match": {
			plain, merge("app, size", base, list("{app: a, size: m, c: x}, {app: b, size: s, c: z}")),
			"{{app}}{{c}}", "a{{c}}; bz",
		},
		"Go merges maps": {
			goStrict, merge("app", list("{app: a, m: {b: p, c: p}}"), list("{app: a, m: {c: q}}")),
			"{{.m.b}}{{.m.c}}", "pq",
		},
		"a key twice": {
			plain, merge("size", base, list("")), "a", failed + `one generator of a merge gives {"size":"s"} twice`,
		},
		"no keys":       {plain, merge("", base, base), "a", incomplete},
		"one generator": {plain, merge("app", base), "a", incomplete},
	}.run(t, newWorld())
}

func TestSelectors(t *testing.T) {
	apps := list("{app: a, env: prod}, {app: b, env: 'https://qa'}, {app: c}")
	env := func(rest string) string {
		return selecting("matchExpressions: [{key: env, operator: "+rest+"}]", apps)
	}
	nameTests{
		"empty":        {plain, selecting("", apps), "{{app}}", "a; b; c"},
		"matchLabels":  {plain, selecting("matchLabels: {env: prod}", apps), "{{app}}", "a"},
		"all at once":  {plain, selecting("matchLabels: {env: prod, app: b}", apps), "{{app}}", ""},
		"In":           {plain, env("In, values: ['https://qa', dev]"), "{{app}}", "b"},
		"NotIn":        {plain, env("NotIn, values: [prod]"), "{{app}}", "b; c"},
		"Exists":       {plain, env("Exists"), "{{app}}", "a; b"},
		"DoesNotExist": {plain, env("DoesNotExist"), "{{app}}", "c"},
		"unknown":      {plain, env("Equals"), "{{app}}", failed + `"Equals" is not an operator of a selector`},
		"a nested parameter": {
			goStrict, selecting("matchLabels: {db.ha: 'true'}", list("{app: a, db: {ha: true}}, {app: b}")),
			"{{.app}}", "a",
		},
		"inside a matrix": {plain, matrix(env("DoesNotExist"), list("{b: x}")), "{{app}}{{b}}", "cx"},
	}.run(t, newWorld())
}

func TestGeneratorsThatGitCannotAnswer(t *testing.T) {
	const pullRequests = skipped + "the pullRequest generator asks a forge for its open pull requests"
	nameTests{
		"pullRequest": {plain, "{pullRequest: {}}", "a", pullRequests},
		"scmProvider": {
			plain, "{scmProvider: {}}", "a", skipped + "the scmProvider generator asks a forge for its repositories",
		},
		"plugin":       {plain, "{plugin: {}}", "a", skipped + "the plugin generator calls a service in the cluster"},
		"unknown kind": {plain, "{future: {}}", "a", skipped + "a generator is of no known kind"},
		"out of reach": {
			plain, "{git: {repoURL: far, files: [{path: a}]}}", "a", skipped + "far is out of reach offline",
		},
		"in a matrix":          {plain, matrix(list("{a: p}"), "{pullRequest: {}}"), "a", pullRequests},
		"in a merge":           {plain, merge("a", list("{a: p}"), "{pullRequest: {}}"), "a", pullRequests},
		"the others still run": {plain, "{pullRequest: {}}, " + list("{a: p}"), "{{a}}", "p; " + pullRequests},
		"a failure wins": {
			plain, "{pullRequest: {}}, " + list("a"), "a",
			"failed at spec.generators[1]: element 1 of the list generator is not a map",
		},
	}.run(t, newWorld())

	nameTests{
		"clusterDecisionResource": {
			plain, "{clusterDecisionResource: {}}", "a",
			skipped + "the clusterDecisionResource generator reads the status of an object in the cluster",
		},
	}.run(t, newWorld(registered...))
}

func TestSkippedGeneratorsSayWhatTheyWouldRead(t *testing.T) {
	result := newWorld().render(t, "generators: ["+matrix(list("{app: shop}"), "{plugin: {}}")+`],
		template: {spec: {source: {repoURL: own, path: "apps/{{app}}", helm: {valueFiles: ["{{env}}.yaml"]}}}}`)
	var got [][]string
	for _, wanted := range result.Wanted {
		got = append(got, append([]string{wanted.URL, wanted.Field.String()}, wanted.Parts...))
	}
	equal(t, got, [][]string{
		{"own", "spec.template.spec.source.path", "apps/shop"},
		{"own", "spec.template.spec.source.helm.valueFiles[0]", "apps/shop/", ".yaml"},
	})
}

func TestMatrixStopsAtTheLimitOfUnits(t *testing.T) {
	w, letters := newWorld(), list("{a: p}, {a: q}")
	w.limits.Units = 4
	nameTests{
		"at the limit": {plain, matrix(letters, list("{b: r}, {b: s}")), "{{a}}{{b}}", "pr; ps; qr; qs"},
		"over it": {
			plain, matrix(letters, list("{b: r}, {b: s}, {b: t}")), "{{a}}{{b}}",
			"error at spec.generators[0]: the matrix generator gives more Applications than the limit of 4 units",
		},
	}.run(t, w)
}
