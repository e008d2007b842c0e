package trace

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

const manifests = `-- app/all.yaml --
` + deployment + `---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels:
    team: &team sales
data:
  owner: *team
  app.yaml: |
    log:
      level: debug
-- app/list.yaml --
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ServiceAccount
    metadata: {name: account}
  - apiVersion: v1
    kind: Service
    metadata: {name: service}
`

func TestTraceThroughManifests(t *testing.T) {
	rendered(t, manifests).run(t, []traceTest{
		{"a field", "Deployment spec/replicas", []string{"source app/all.yaml | replicas: 1"}},
		{"a list item", "Deployment spec/template/spec/containers/1/image", []string{
			"source app/all.yaml | image: shop:1",
		}},
		{"a field that is not written", container + "/resources/limits", []string{
			"source app/all.yaml | - name: proxy | lacks resources.limits",
		}},
		{"a later document", "ConfigMap metadata/name", []string{"source app/all.yaml | name: settings"}},
		{"an alias", "ConfigMap data/owner", []string{"source app/all.yaml | team: &team sales"}},
		{"YAML in a string", "ConfigMap data/app.yaml/log/level", []string{"source app/all.yaml | level: debug"}},
		{"an item of a List", "Service metadata/name", []string{"source app/list.yaml | metadata: {name: service}"}},
	})
}

func TestTraceOfAFile(t *testing.T) {
	r := rendered(t, manifests)
	r.expect(t, r.Trace(model.Line("", "app/all.yaml", 2)), "source app/all.yaml | kind: Deployment")
	r.expect(t, r.Trace(model.Subject{File: "app/all.yaml"}), "source app/all.yaml")
	r.expect(t, r.Trace(model.Subject{File: "app/gone.yaml", Line: 1}))
	inSecondDocument := model.Subject{File: "app/all.yaml", Field: object.Keys("metadata", "labels")}
	r.expect(t, r.Trace(inSecondDocument), "source app/all.yaml | labels:")
}
