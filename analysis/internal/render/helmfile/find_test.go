package helmfile

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
)

func find(archive string) []Run {
	env := unittest.Env{Tree: unittest.Tree(echoChart + archive)}
	noBase := func(unit.Spec) *unit.Result { return nil }
	return Find(env.Tree.Paths(), func(spec unit.Spec) *unit.Result { return spec.Render(env) }, noBase)
}

func TestFind(t *testing.T) {
	const web = "releases: [{name: web, chart: ./chart}]\n"
	for name, test := range map[string]struct{ archive, want string }{
		"no environments": {"-- helmfile.yml --\n" + web + "-- helmfile-notes.yaml --\na: b\n", "helmfile.yml:"},
		"a folder is one run": {
			"-- helmfile.d/a.yaml --\n" + web + "-- helmfile.d/b.yaml --\nenvironments: {prod: {}}\n",
			"helmfile.d:prod",
		},
		"environments of a base": {
			"-- helmfile.yaml --\nbases: [helmfile-envs.yaml]\n---\n" + web +
				"-- helmfile-envs.yaml --\nenvironments: {prod: {}, qa: {}}\n", "helmfile.yaml:prod helmfile.yaml:qa",
		},
		"a default that stands alone": {
			"-- helmfile.yaml --\nenvironments: {default: {}, prod: {}}\n---\n" + web,
			"helmfile.yaml:default helmfile.yaml:prod",
		},
		"a default that does not": {
			"-- helmfile.yaml.gotmpl --\nenvironments: {default: {}, prod: {values: [{a: b}]}}\n---\n" +
				"namespace: {{ .Values.a }}\n" + web, "helmfile.yaml.gotmpl:prod",
		},
		"any name that has a file": {
			"-- helmfile.yaml.gotmpl --\nenvironments:\n  {{ .Environment.Name }}:\n" +
				"    values: [envs/all.yaml, 'envs/{{ .Environment.Name }}.yaml']\n---\n" + web +
				"-- envs/all.yaml --\n-- envs/eu.yaml --\n-- envs/us.yaml --\n",
			"helmfile.yaml.gotmpl:eu helmfile.yaml.gotmpl:us",
		},
		"a broken file still includes": {
			"-- helmfile.yaml.gotmpl --\nenvironments: {prod: {}}\n---\n{{ end }}\n" +
				"helmfiles:\n  - path: apps/{{ .Values.a }}/helmfile.yaml\n-- apps/a/helmfile.yaml --\n" + web,
			"helmfile.yaml.gotmpl:prod",
		},
		"an environment that only the included file has": {
			"-- helmfile.yaml --\nenvironments: {prod: {}}\nhelmfiles: [a/helmfile.yaml]\n" +
				"-- a/helmfile.yaml --\nenvironments: {prod: {}, lab: {}}\n---\n" + web,
			"a/helmfile.yaml:lab helmfile.yaml:prod",
		},
	} {
		var got []string
		for _, run := range find(test.archive) {
			got = append(got, run.Path+":"+run.Environment)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v, want %s", name, got, test.want)
		}
	}
}
