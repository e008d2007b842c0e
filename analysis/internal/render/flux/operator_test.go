package flux

import "testing"

func TestRoots(t *testing.T) {
	const sync = `sync: {kind: GitRepository, url: "` + ownAddress + `", ref: refs/heads/main, path: clusters/prod}`
	chart := func(name, values string) string {
		return manifest(SourceGroup+"/v1", "OCIRepository", "s", `spec: {url: "oci://example.test/`+name+`"}`) +
			release("releaseName: flux, chartRef: {kind: OCIRepository, name: s}, values: {"+values+"}")
	}
	for name, archive := range map[string]string{
		"FluxInstance":  manifest(OperatorGroup+"/v1", "FluxInstance", "flux", "spec: {"+sync+"}"),
		"flux-instance": chart("flux-instance", "instance: {"+sync+"}"),
		"flux2-sync": chart("flux2-sync",
			`gitRepository: {spec: {url: "`+ownAddress+`"}}, kustomization: {spec: {path: clusters/prod}}`),
	} {
		t.Run(name, func(t *testing.T) {
			result := newWorld(t, archive).render(t)
			equal(t, field(t, result, "spec", "url"), `"`+ownAddress+`"`)
			equal(t, result.Objects[1].String(), "Kustomization/flux/flux")
			equal(t, string(result.Objects[1].Get("spec").JSON()),
				`{"interval":"10m","path":"clusters/prod","prune":true,`+
					`"sourceRef":{"kind":"GitRepository","name":"flux"}}`)
		})
	}
}

func TestResourceSet(t *testing.T) {
	set := func(name, spec string) string {
		return manifest(OperatorGroup+"/v1", "ResourceSet", "my-set",
			"spec: {"+spec+`, resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: '`+name+`'}}]}`)
	}
	provider := func(kind string) string {
		return manifest(OperatorGroup+"/v1", "ResourceSetInputProvider", "more",
			"spec: {type: "+kind+", defaultValues: {app: c}}")
	}
	const inputs = "inputs: [{app: a}, {app: 'B / b'}]"
	for name, test := range map[string]struct{ archive, want string }{
		"no inputs": {set("a", "wait: true"), "ConfigMap/a"},
		"inputs":    {set("<< inputs.app | slugify >>", inputs), "ConfigMap/a ConfigMap/b-b"},
		"once each": {set("a", inputs), "ConfigMap/a"},
		"template": {
			set("a", inputs+`, resourcesTemplate: "<< if eq inputs.app \"a\" >>`+
				`{apiVersion: v1, kind: Secret, metadata: {name: << inputs.provider.name >>}}`+
				`<< end >>"`),
			"ConfigMap/a Secret/my-set",
		},
		"static": {provider("Static") + set("<< inputs.app >>", "inputsFrom: [{name: more}]"), "ConfigMap/c"},
		"permuted": {
			provider("Static") + set("<< inputs.my_set.app | slugify >><< inputs.more.app >>",
				inputs+", inputStrategy: {name: Permute}, inputsFrom: [{selector: {}}]"),
			"ConfigMap/ac ConfigMap/b-bc",
		},
		"live": {
			provider("GitHubPullRequest") + set("a", "inputsFrom: [{name: more}]"),
			"skipped at : its inputs come from ResourceSetInputProvider/flux/more, " +
				"which asks a live service (GitHubPullRequest)",
		},
		"missing input": {
			set("<< inputs.ap >>", inputs),
			`failed at spec.resources[0]: spec.resources[0] does not render: ` +
				`at <inputs>: map has no entry for key "ap"`,
		},
		"no environment": {
			set(`<< env "HOME" >>`, inputs),
			`failed at spec.resources[0]: spec.resources[0] does not render: function "env" not defined`,
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, outcome(newWorld(t, test.archive).render(t)), test.want) })
	}
}
