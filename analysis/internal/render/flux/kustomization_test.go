package flux

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func TestKustomization(t *testing.T) {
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
	for name, test := range map[string]struct{ archive, want string }{
		"folder": {
			app + a + b + configMapFile("app/c.json", "c") + "-- app/.sops.yaml --\nrules: []\n",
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
		"included": {
			source("GitRepository", `url: "`+ownAddress+`", include: [{repository: {name: app}}]`),
			"skipped at : app comes from another source",
		},
		"submodule": {
			app + "-- .gitmodules --\n[submodule \"x\"]\n\tpath = app\n", "skipped at : app comes from another source",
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
	} {
		t.Run(name, func(t *testing.T) { equal(t, outcome(newWorld(t, test.archive).render(t)), test.want) })
	}
}

func TestOverrides(t *testing.T) {
	result := newWorld(t, kustomization(`path: app,
  images: [{name: shop, newTag: "2"}],
  commonMetadata: {labels: {team: web}},
  patches: [{target: {kind: Pod}, patch: "- {op: add, path: /spec/hostname, value: a}"}],
  patchesStrategicMerge: [{apiVersion: v1, kind: Pod, metadata: {name: shop}, spec: {subdomain: b}}],
  patchesJson6902: [{target: {kind: Pod, name: shop}, patch: [{op: add, path: /spec/nodeName, value: c}]}]`)+`
-- app/kustomization.yaml --
resources: [pod.yaml]
images: [{name: shop, newName: mirror/shop, newTag: "1"}]
-- app/pod.yaml --
`+manifest("v1", "Pod", "shop", "spec: {containers: [{name: shop, image: shop}]}")).render(t)
	equal(t, field(t, result, "spec"),
		`{"containers":[{"image":"mirror/shop:2","name":"shop"}],"hostname":"a","nodeName":"c","subdomain":"b"}`)
	equal(t, field(t, result, "metadata", "labels"), `{"team":"web"}`)
}

func TestRefs(t *testing.T) {
	for ref, want := range map[string]unit.Address{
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
