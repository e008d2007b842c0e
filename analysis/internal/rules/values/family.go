// Package values holds the rules on what a chart does with its values.
package values

import "github.com/leadline-bot/leadline/analysis/internal/rules"

// Family holds the rules, each of which adds itself.
var Family = &rules.Family{Name: "values"}

// exampleChart is the chart that the rules' examples change.
const exampleChart = `
-- chart/Chart.yaml --
 apiVersion: v2
 name: shop
 version: 1.0.0
-- chart/values.yaml --
 replicaCount: 1
 service:
   type: ClusterIP
 metrics:
   enabled: false
   port: 9090
-- chart/templates/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: shop
 data:
   replicas: {{ .Values.replicaCount | quote }}
   type: {{ .Values.service.type | quote }}
   {{- if .Values.metrics.enabled }}
   port: {{ .Values.metrics.port | quote }}
   {{- end }}`
