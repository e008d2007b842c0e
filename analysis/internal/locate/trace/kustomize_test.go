package trace

import "testing"

const base = `-- base/kustomization.yaml --
resources: [shop.yaml]
-- base/shop.yaml --
` + deployment

const patched = base + `-- prod/kustomization.yaml --
resources: [../base]
components: [../slow]
patches:
  - path: patch.yaml
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/paused
        value: true
  - target: {kind: StatefulSet}
    patch: |
      - op: replace
        path: /spec/revisionHistoryLimit
        value: 3
-- prod/patch.yaml --
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 4
  template:
    spec:
      containers:
        - name: shop
          ports:
            - containerPort: 53
              protocol: TCP
              hostPort: 5353
-- slow/kustomization.yaml --
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: shop}
      spec:
        replicas: 2
        minReadySeconds: 60
`

func TestTraceThroughPatches(t *testing.T) {
	rendered(t, patched).run(t, []traceTest{
		{"the last patch wins", "Deployment spec/replicas", []string{
			"source prod/patch.yaml | replicas: 4",
			"near slow/kustomization.yaml | replicas: 2",
			"near base/shop.yaml | replicas: 1",
		}},
		{"a component's inline patch", "Deployment spec/minReadySeconds", []string{
			"source slow/kustomization.yaml | minReadySeconds: 60",
			"near base/shop.yaml | minReadySeconds: 5",
		}},
		{"a JSON patch", "Deployment spec/paused", []string{
			"source prod/kustomization.yaml | value: true",
			"relay prod/kustomization.yaml | path: /spec/paused",
			"near base/shop.yaml | paused: false",
		}},
		{"a patch for another kind", "Deployment spec/revisionHistoryLimit", []string{
			"source base/shop.yaml | revisionHistoryLimit: 3",
		}},
		{"a field beside the patched ones", container + "/workingDir", []string{
			"source base/shop.yaml | workingDir: /srv",
		}},
		{"an item that is merged by its port", container + "/ports/1/hostPort", []string{
			"source prod/patch.yaml | hostPort: 5353",
			"near base/shop.yaml | - containerPort: 53 | lacks hostPort",
		}},
		{"the name in a patch", "Deployment metadata/name", []string{"source base/shop.yaml | name: shop"}},
	})
}

func TestAProblemWithAKeyIsAtThePathOfAJSONPatch(t *testing.T) {
	r := rendered(t, patched)
	paused := r.subject(t, "Deployment spec/paused")
	r.expect(t, r.Trace(paused).ForKey(paused.Field),
		"source prod/kustomization.yaml | path: /spec/paused",
		"near base/shop.yaml | paused: false",
		"near prod/kustomization.yaml | value: true",
	)
}

func TestTraceThroughTransformers(t *testing.T) {
	rendered(t, base+`-- prod/kustomization.yaml --
resources: [../base]
namespace: sales
namePrefix: prod-
labels:
  - pairs:
      team: red
replicas:
  - name: shop
    count: 7
images:
  - name: other
    newTag: "2"
  - name: proxy
    newTag: "2" # of the proxy
`).run(t, []traceTest{
		{"namespace", "Deployment metadata/namespace", []string{
			"source prod/kustomization.yaml | namespace: sales",
			"near base/shop.yaml | metadata: | lacks namespace",
		}},
		{"namePrefix", "Deployment metadata/name", []string{
			"source prod/kustomization.yaml | namePrefix: prod-",
			"near base/shop.yaml | name: shop",
		}},
		{"labels", "Deployment metadata/labels/team", []string{
			"source prod/kustomization.yaml | team: red",
			"near base/shop.yaml | metadata: | lacks labels.team",
		}},
		{"replicas", "Deployment spec/replicas", []string{
			"source prod/kustomization.yaml | count: 7",
			"near base/shop.yaml | replicas: 1",
		}},
		{"images", container + "/image", []string{
			`source prod/kustomization.yaml | newTag: "2" # of the proxy`,
			"near base/shop.yaml | image: proxy:1",
		}},
		{"an image that no entry names", "Deployment spec/template/spec/containers/1/image", []string{
			"source base/shop.yaml | image: shop:1",
		}},
	})
}

func TestTraceThroughAGenerator(t *testing.T) {
	rendered(t, `-- app/kustomization.yaml --
configMapGenerator:
  - name: settings
    literals:
      - MODE=live
    files:
      - app.yaml=config.yaml
    envs:
      - more.env
    options:
      labels:
        team: red
-- app/config.yaml --
log:
  level: debug
-- app/more.env --
ZONE_NAME=north
ZONE=2
`).run(t, []traceTest{
		{"a literal", "ConfigMap data/MODE", []string{"source app/kustomization.yaml | - MODE=live"}},
		{"an env file", "ConfigMap data/ZONE", []string{"source app/more.env | ZONE=2"}},
		{"a field in a file", "ConfigMap data/app.yaml/log/level", []string{
			"source app/config.yaml | level: debug",
			"near app/kustomization.yaml | - app.yaml=config.yaml",
		}},
		{"a label", "ConfigMap metadata/labels/team", []string{"source app/kustomization.yaml | team: red"}},
	})
}
