{{- /* What the values schema could refuse too, but not explain. */ -}}
{{- if and (gt (int .Values.replicas) 1) (not .Values.postgresql.existingSecret) -}}
  {{- fail "SQLite serves one replica: set postgresql.existingSecret, or replicas to 1" -}}
{{- end -}}

{{- if and .Values.postgresql.existingSecret .Values.persistence.existingClaim -}}
  {{- fail "with PostgreSQL each pod has a folder of its own: remove persistence.existingClaim" -}}
{{- end -}}

{{- $settings := .Values.settings | default dict -}}
{{- $owned := dict "listen" "service.port" "dataDir" "persistence" "databaseURL" "postgresql.existingSecret" "drainTime" "drainSeconds" -}}
{{- range $key, $value := $owned -}}
  {{- if hasKey $settings $key -}}
    {{- fail (printf "the chart sets settings.%s itself: use %s" $key $value) -}}
  {{- end -}}
{{- end -}}

{{- range $forge := list "github" "gitlab" "gitea" -}}
  {{- range $key := list "token" "privateKey" "webhookSecret" "clientSecret" -}}
    {{- if get (get $settings $forge | default dict) $key -}}
      {{- fail (printf "settings.%s.%s would be stored in a ConfigMap: put it in existingSecret" $forge $key) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- range get (get $settings "sources" | default dict) "credentials" | default list -}}
  {{- if .password -}}
    {{- fail "a password in settings.sources.credentials would be stored in a ConfigMap: put the list in existingSecret, as LEADLINE_SOURCES_CREDENTIALS" -}}
  {{- end -}}
{{- end -}}
