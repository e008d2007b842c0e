package applicationset

import (
	"fmt"
	"strings"
	"testing"
)

const failedAtName = "failed at spec.template.metadata.name: "

var shop = list("{app: shop}")

func TestTemplateSyntax(t *testing.T) {
	nameTests{
		"plain allows spaces":         {plain, shop, "{{ app }}-{{app}}", "shop-shop"},
		"plain keeps what is missing": {plain, shop, "{{ env }} {{.app}}", "{{ env }} {{.app}}"},
		"plain fills once":            {plain, list("{a: '{{b}}', b: c}"), "{{a}}", "{{b}}"},
		"Go":                          {goSyntax, shop, `{{if eq .app "shop"}}{{upper .app}}{{end}}`, "SHOP"},
		"Go prints what is missing":   {goSyntax, shop, "{{.env}}", "<no value>"},
		"missingkey=error": {
			goStrict, shop, "{{.env}}", failedAtName + `the template fails: at <.env>: map has no entry for key "env"`,
		},
		"a plain tag under Go": {
			goSyntax, shop, "{{app}}", failedAtName + `the template fails: function "app" not defined`,
		},
		"an unknown option": {
			goSyntax + ", goTemplateOptions: [strict]", shop, "a",
			`failed at spec.goTemplateOptions: "strict" is not an option of Go templates`,
		},
		"no name": {goSyntax, shop, `{{""}}`, failedAtName + "the template gives an Application no name"},
		"a name twice": {
			plain, shop + ", " + shop, "{{app}}",
			failedAtName + `the ApplicationSet generates two Applications named "shop"`,
		},
	}.run(t, newWorld())
}

func TestTemplateFunctions(t *testing.T) {
	const undefined = failedAtName + "the template fails: function %q not defined"
	for action, want := range map[string]string{
		`normalize "-Feature/New_UI.v2."`:     "feature-new-ui.v2",
		`repeat 300 "a" | normalize | len`:    "253",
		`slugify "Feature/New_UI.v2"`:         "feature-new-ui-v2",
		`repeat 60 "a" | slugify | len`:       "50",
		`slugify 10 "red-green-blue"`:         "red-green",
		`slugify 11 false "red-green-blue"`:   "red-green-b",
		`toYaml .`:                            "app: shop",
		`(fromYaml "a: b").a`:                 "b",
		`fromYamlArray "[a, b]" | last`:       "b",
		`env "HOME"`:                          fmt.Sprintf(undefined, "env"),
		`expandenv "$HOME"`:                   fmt.Sprintf(undefined, "expandenv"),
		`if false}}{{getHostByName ""}}{{end`: fmt.Sprintf(undefined, "getHostByName"),
		// Unlike Argo CD's, these give the same answer every time.
		`randAlpha 8`:   "(random)",
		`randInt 3 900`: "3",
		`now.Year`:      "1970",
	} {
		t.Run(action, func(t *testing.T) {
			equal(t, summary(newWorld().render(t, naming(goSyntax, shop, "{{"+action+"}}"))), want)
		})
	}
}

func TestApplication(t *testing.T) {
	const named = "template: {metadata: {name: a}}"
	for name, test := range map[string]struct{ generator, fields, field, want string }{
		"the namespace is the set's": {
			shop, "template: {metadata: {name: a, namespace: web}}", "metadata.namespace", `"argocd"`,
		},
		"keys and items are filled": {
			shop, `template: {metadata: {name: a}, spec: {info: [{"{{app}}": "{{app}}"}], revisionHistoryLimit: 2}}`,
			"spec", `{"info":[{"shop":"shop"}],"revisionHistoryLimit":2}`,
		},
		"the default finalizer": {shop, named, "metadata.finalizers", `["resources-finalizer.argocd.argoproj.io"]`},
		"its own finalizer": {
			shop, "template: {metadata: {name: a, finalizers: [b]}}", "metadata.finalizers", `["b"]`,
		},
		"preserveResourcesOnDeletion": {
			shop, named + ", syncPolicy: {preserveResourcesOnDeletion: true}", "metadata.finalizers", "null",
		},
		"the generator's template wins": {
			"{list: {elements: [{app: shop}], template: {spec: {source: {path: '{{app}}'}}}}}",
			"template: {metadata: {name: a}, spec: {source: {path: base, repoURL: own}}}",
			"spec.source", `{"path":"shop","repoURL":"own"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, fieldOfApplication(t, "generators: ["+test.generator+"], "+test.fields, test.field), test.want)
		})
	}
}

func patching(patch string) string {
	return fmt.Sprintf(`goTemplate: true, generators: [%s], templatePatch: %q, template: {
		metadata: {name: a, labels: {b: c}, finalizers: [own]},
		spec: {project: web, source: {path: p, helm: {valueFiles: [one]}}}}`, shop, patch)
}

func TestTemplatePatch(t *testing.T) {
	for name, test := range map[string]struct{ patch, field, want string }{
		"is filled and merged": {"metadata: {labels: {app: {{.app}} }}", "metadata.labels", `{"app":"shop","b":"c"}`},
		"replaces a list": {
			"spec: {source: {helm: {valueFiles: [two]}}}", "spec.source.helm", `{"valueFiles":["two"]}`,
		},
		"adds to finalizers":     {"metadata: {finalizers: [more]}", "metadata.finalizers", `["more","own"]`},
		"removes with null":      {"spec: {source: {helm: null}}", "spec.source", `{"path":"p"}`},
		"cannot set the project": {"spec: {project: default}", "spec.project", `"web"`},
		"can come out empty":     {"{{if .absent}}metadata: {name: b}{{end}}", "metadata.name", `"a"`},
	} {
		t.Run(name, func(t *testing.T) { equal(t, fieldOfApplication(t, patching(test.patch), test.field), test.want) })
	}
}

func TestTemplatePatchThatFails(t *testing.T) {
	for patch, want := range map[string]string{
		"- a":     "it is not a map",
		"{{app}}": `the template fails: function "app" not defined`,
	} {
		equal(t, summary(newWorld().render(t, patching(patch))), "failed at spec.templatePatch: templatePatch: "+want)
	}
}

// fieldOfApplication gives, as JSON, a field of the one Application that a spec generates.
func fieldOfApplication(t *testing.T, spec, field string) string {
	t.Helper()
	result := newWorld().render(t, spec)
	if len(result.Objects) != 1 {
		t.Fatalf("want one Application, got %q", summary(result))
	}
	return string(result.Objects[0].Get(strings.Split(field, ".")...).JSON())
}
