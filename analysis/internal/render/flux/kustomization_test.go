package flux

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// fixture is a cluster with its files, and the outcome of its last owner.
type fixture struct{ archive, want string }

func TestKustomization(t *testing.T) {
	for name, test := range kustomizationFixtures() {
		t.Run(name, func(t *testing.T) { equal(t, outcome(newWorld(t, test.archive).render(t)), test.want) })
	}
}

func kustomizationFixtures() map[string]fixture {
	const (
		sopsRules = "-- app/.sops.yaml --\nrules: []\n"
		picture   = "-- app/logo.png --\n-- app/kustomization.yaml --\n" +
			"configMapGenerator: [{name: logo, files: [logo.png], options: {disableNameSuffixHash: true}}]\n"
		ruleElsewhere = "-- docs/.sourceignore --\n*.md\n"
	)
	a, b := configMapFile("app/a.yaml", "a"), configMapFile("app/sub/b.yml", "b")
	app := kustomization("path: ./app")
	source := func(kind, spec string) string {
		return manifest(SourceGroup+"/v1beta2", kind, "other", "spec: {"+spec+"}") +
			kustomization("path: app, sourceRef: {kind: "+kind+", name: other}")
	}
	generated := func(dir, copies string) string {
		return manifest(generatorGroup+"/v1beta1", "ArtifactGenerator", "g",
			"spec: {sources: [{alias: git, kind: GitRepository, name: main}], "+
				"artifacts: [{name: made, copy: ["+copies+"]}]}") +
			kustomization("path: "+dir+", sourceRef: {kind: ExternalArtifact, name: made}")
	}
	return map[string]fixture{
		"folder": {
			app + a + b + configMapFile("app/c.json", "c") + sopsRules,
			"ConfigMap/a ConfigMap/b",
		},
		"subfolder's own": {
			app + b + configMapFile("app/sub/c.yaml", "c") + "-- app/sub/kustomization.yaml --\nresources: [b.yml]\n",
			"ConfigMap/b",
		},
		"no manifests": {app + "-- app/README.md --\n", ""},
		"other YAML": {
			app + "-- app/values.yaml --\nreplicas: 1\n",
			"failed at app/values.yaml: app/values.yaml:1: the document has no kind",
		},
		"rewritten by Flux": {app + "-- app/kustomization.yaml --\nunheard: of\nresources:\n", ""},
		"path climbs":       {kustomization("path: ../../app") + a, "ConfigMap/a"},
		"missing path":      {kustomization("path: ./gone"), "failed at spec.path: the folder gone does not exist"},
		"variable in path": {
			kustomization("path: './${ENV}'"),
			"skipped at : the path ./${ENV} holds a variable whose value is not in the repository",
		},
		"names": {
			kustomization("path: app, targetNamespace: web, namePrefix: x-, nameSuffix: -y") + a, "ConfigMap/web/x-a-y",
		},
		"charts": {
			app + "-- app/kustomization.yaml --\nhelmCharts: [{name: db}]\n",
			"failed at app/kustomization.yaml: app/kustomization.yaml inflates the chart db, " +
				"and its controller runs Kustomize without Helm",
		},
		"component": {
			kustomization("path: app, components: [../c, ../gone], ignoreMissingComponents: true") +
				a + configMapFile("c/c.yaml", "c") +
				"-- c/kustomization.yaml --\n{kind: Component, resources: [c.yaml]}\n",
			"ConfigMap/a ConfigMap/c",
		},
		"ignore file": {app + a + b + "-- .sourceignore --\nsub/\r\n", "ConfigMap/a"},
		"nearer ignore file": {
			app + a + b + "-- .sourceignore --\n*.y*ml\n-- app/.sourceignore --\n!/sub/b.yml\n", "ConfigMap/b",
		},
		"ignored resource": {
			app + a + "-- app/kustomization.yaml --\nresources: [a.yaml]\n-- .sourceignore --\na.yaml\n",
			"failed at app/kustomization.yaml: the source leaves out app/a.yaml, so Flux does not find it",
		},
		"ignored by source": {
			source("GitRepository", `url: "`+ownAddress+`", ignore: "/*\n!/app/sub"`) + a + b, "ConfigMap/b",
		},
		"ignored path": {
			source("GitRepository", `url: "`+ownAddress+`", ignore: "/*\n!/clusters"`) + a,
			"failed at spec.path: the source leaves out all of app, so Flux does not find that path",
		},
		"default list": {
			app + picture + "-- .sourceignore --\n# no rule\n",
			"failed at app/kustomization.yaml: the source leaves out app/logo.png, so Flux does not find it. " +
				"That is Flux's default for such files, until a .sourceignore holds a rule",
		},
		"default list replaced by a file": {app + picture + ruleElsewhere, "ConfigMap/logo"},
		"default list replaced by the source": {
			source("GitRepository", `url: "`+ownAddress+`", ignore: "/docs"`) + picture, "ConfigMap/logo",
		},
		"default list of an unseen source": {
			kustomization("path: app, sourceRef: {kind: GitRepository, name: x}") + picture, "ConfigMap/logo",
		},
		"no default list for the scan": {
			app + a + sopsRules + ruleElsewhere,
			"failed at app/.sops.yaml: app/.sops.yaml:1: the document has no kind. " +
				"The source's own ignore rules replace Flux's default list, so they must name this file too",
		},
		"lists itself": {
			app + a + "-- app/kustomization.yaml --\n" +
				manifest("kustomize.config.k8s.io/v1beta1", "Kustomization", "k",
					"resources: [a.yaml, kustomization.yaml]"),
			"ConfigMap/a",
		},
		"included": {
			source("GitRepository", `url: "`+ownAddress+`", include: [{repository: {name: app}}]`),
			"skipped at : app comes from another source",
		},
		"another repository": {
			source("GitRepository", `url: "https://example.test/b", ref: {tag: v1}`) + a,
			"skipped at : https://example.test/b at v1 is out of reach offline",
		},
		"bucket": {
			source("Bucket", "bucketName: b"),
			"skipped at : its source Bucket/flux/other is a bucket, and buckets are not read",
		},
		"unseen source": {
			kustomization("path: app, sourceRef: {kind: GitRepository, name: x}") + a, "ConfigMap/a",
		},
		"unseen stranger": {
			kustomization("path: far, sourceRef: {kind: GitRepository, name: x}"),
			"skipped at : its source GitRepository/flux/x is not in the repository",
		},
		"slip in a path of an unseen source": {
			kustomization("path: app, sourceRef: {kind: GitRepository, name: x}") +
				kustomization("path: ap, sourceRef: {kind: GitRepository, name: x}") + a,
			"failed at spec.path: the folder ap does not exist",
		},
		"copied contents": {generated("sub", `{from: "@git/app/**", to: "@artifact/"}`) + a + b, "ConfigMap/b"},
		"copied folder":   {generated(".", `{from: "@git/app/sub/", to: "@artifact/"}`) + a + b, "ConfigMap/b"},
		"copied file":     {generated(".", `{from: "@git/app/a.yaml", to: "@artifact/"}`) + a + b, "ConfigMap/a"},
		"excluded": {
			generated(".", `{from: "@git/app/**", to: "@artifact/", exclude: ["sub/**"]}`) + a + b, "ConfigMap/a",
		},
		"base not copied": {
			generated("sub", `{from: "@git/app/sub/**", to: "@artifact/sub/"}`) + a +
				"-- app/sub/kustomization.yaml --\nresources: [../a.yaml]\n",
			"failed at app/sub/kustomization.yaml: the source leaves out app/a.yaml, so Flux does not find it",
		},
		"composed": {
			generated(".", `{from: "@git/app/**", to: "@artifact/"}, {from: "@git/more/**", to: "@artifact/"}`),
			"skipped at : . in ExternalArtifact/flux/made is put together from several places",
		},
	}
}

// overridden is a Kustomization that edits a Pod, with further fields.
func overridden(fields string) string {
	return kustomization(`path: app,
  images: [{name: shop, newTag: "2"}],
  commonMetadata: {labels: {team: web}},
  patches: [{target: {kind: Pod}, patch: "- {op: add, path: /spec/hostname, value: a}"}], `+fields) + `
-- app/kustomization.yaml --
resources: [pod.yaml]
images: [{name: shop, newName: mirror/shop, newTag: "1"}]
-- app/pod.yaml --
` + manifest("v1", "Pod", "shop", "spec: {containers: [{name: shop, image: shop}]}")
}

func TestOverrides(t *testing.T) {
	result := newWorld(t, overridden(`
  patchesStrategicMerge: [{apiVersion: v1, kind: Pod, metadata: {name: shop}, spec: {subdomain: b}}],
  patchesJson6902: [{target: {kind: Pod, name: shop}, patch: [{op: add, path: /spec/nodeName, value: c}]}]`)).render(t)
	equal(t, field(t, result, "spec"),
		`{"containers":[{"image":"mirror/shop:2","name":"shop"}],"hostname":"a","nodeName":"c","subdomain":"b"}`)
	equal(t, field(t, result, "metadata", "labels"), `{"team":"web"}`)
}

func TestRefs(t *testing.T) {
	for ref, want := range map[string]unit.Address{
		"":                                {Branch: "master"},
		"branch: main":                    {Branch: "main"},
		"branch: main, tag: v1":           {Pin: "v1"},
		"tag: v1, semver: 1.x":            {Range: "1.x"},
		"semver: 1.x, name: refs/heads/a": {Branch: "a"},
		"name: refs/tags/v2":              {Pin: "v2"},
		"name: refs/heads/a, commit: abc": {Pin: "abc"},
	} {
		w := newWorld(t, manifest(SourceGroup+"/v1", "GitRepository", "a", "spec: {ref: {"+ref+"}}"))
		equal(t, addressOf(w.objects[1]), want)
	}
}
