package reference

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func TestFrom(t *testing.T) {
	tests := []struct {
		name, manifest string
		want           []string
	}{
		{"pods", `{apiVersion: batch/v1, kind: CronJob, metadata: {name: a, namespace: web},
  spec: {jobTemplate: {spec: {template: {spec: {
  priorityClassName: high, serviceAccountName: "${ACCOUNT}",
  containers: [{name: a, env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: user, optional: true}}}]}],
  volumes: [{name: v, configMap: {name: files, items: [{key: x}, {key: z}]}}]}}}}}}`,
			[]string{
				" Secret/web/db key=user optional", " ConfigMap/web/files key=x key=z",
				"scheduling.k8s.io PriorityClass/high",
			}},
		{"ingress port", `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a, namespace: web},
  spec: {rules: [{http: {paths: [{backend: {service: {name: shop, port: {number: 80}}}}]}}]}}`,
			[]string{" Service/web/shop port=80"}},
		{"kind and namespace of the reference", `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute,
  metadata: {name: a, namespace: web},
  spec: {parentRefs: [{name: edge, namespace: net}, {name: mesh, kind: Service, group: ""}]}}`,
			[]string{"gateway.networking.k8s.io Gateway/net/edge", " Service/web/mesh"}},
		{
			"same kind in another group",
			`{apiVersion: example.test/v1, kind: Ingress, metadata: {name: a}, spec: {ingressClassName: x}}`,
			nil,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			objects, err := object.Decode([]byte(test.manifest), object.Origin{})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, reference := range From(objects[0]) {
				got = append(got, describe(reference))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func describe(reference Reference) string {
	text := fmt.Sprintf("%s %s", reference.Target.Group, reference.Target)
	for _, key := range reference.Keys {
		text += " key=" + key.Str()
	}
	if reference.Port.Exists() {
		text += " port=" + reference.Port.Scalar()
	}
	if reference.Optional {
		text += " optional"
	}
	return text
}
