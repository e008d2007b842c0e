package trace

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

const chart = `-- argocd/shop.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  destination: {name: in-cluster, namespace: shop}
  source:
    repoURL: ` + origin + `
    path: chart
    helm:
      valueFiles: [prod.yaml]
      values: |
        affinity: ClientIP
      parameters:
        - name: address
          value: 10.0.0.9
-- chart/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
-- chart/values.yaml --
type: ClusterIP
policy: Cluster
affinity: None
address: 10.0.0.1
ports: []
-- chart/prod.yaml --
type: NodePort
ports:
  - number: 8080
  - number: 9090
-- chart/templates/_helpers.tpl --
{{- define "labels" -}}
team: sales
{{- end }}
-- chart/templates/service.yaml --
apiVersion: v1
kind: Service
metadata:
  name: shop
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  type: {{ .Values.type }}
  externalTrafficPolicy: {{ .Values.policy }}
  sessionAffinity: {{ .Values.affinity }}
  clusterIP: {{ .Values.address }}
  ports:
    {{- range .Values.ports }}
    - port: {{ .number }}
      protocol: TCP
    {{- end }}
`

func TestTraceThroughAChart(t *testing.T) {
	const template = "chart/templates/service.yaml | "
	rendered(t, chart).run(t, []traceTest{
		{"a literal of the template", "Service metadata/name", []string{"source " + template + "name: shop"}},
		{"a literal in a range", "Service spec/ports/1/protocol", []string{"source " + template + "protocol: TCP"}},
		{"a default", "Service spec/externalTrafficPolicy", []string{
			"source chart/values.yaml | policy: Cluster",
			"relay " + template + "externalTrafficPolicy: {{ .Values.policy }}",
		}},
		{"a values file", "Service spec/type", []string{
			"source chart/prod.yaml | type: NodePort",
			"relay " + template + "type: {{ .Values.type }}",
		}},
		{"a value in a range", "Service spec/ports/1/port", []string{
			"source chart/prod.yaml | - number: 9090",
			"relay " + template + "- port: {{ .number }}",
		}},
		{"values in an Application's block string", "Service spec/sessionAffinity", []string{
			"source argocd/shop.yaml | affinity: ClientIP",
			"relay " + template + "sessionAffinity: {{ .Values.affinity }}",
		}},
		{"a parameter", "Service spec/clusterIP", []string{
			"source argocd/shop.yaml | value: 10.0.0.9",
			"relay " + template + "clusterIP: {{ .Values.address }}",
		}},
		{"a named template", "Service metadata/labels/team", []string{
			"relay " + template + `{{- include "labels" . | nindent 4 }}`,
			"guess chart/templates/_helpers.tpl | team: sales",
		}},
	})
}

func TestTraceOfAValuesKey(t *testing.T) {
	r := rendered(t, chart)
	u := r.revision.Unit(r.subject(t, "Service").Unit)
	release, key := &u.Releases[0], object.Keys("type")
	r.expect(t, r.Trace(model.Value(u.ID, release, nil, key)), "source chart/values.yaml | type: ClusterIP")
	r.expect(t, r.Trace(model.Value(u.ID, release, &release.Layers[0], key)), "source chart/prod.yaml | type: NodePort")
}

func TestAChartIsIncludedByItsOwnersPath(t *testing.T) {
	r := rendered(t, chart)
	r.expect(t, r.Inclusion(r.subject(t, "Service").Object),
		"relay argocd/shop.yaml | path: chart",
		"near argocd/shop.yaml | helm:",
	)
}
