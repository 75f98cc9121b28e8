{{- define "agentloop.config" }}
{{- $admin := dict "name" "chart-admin" "role" "admin" "token_file" "admin/token" }}
{{- $namespaces := dict "helm-test" (dict "tokens" (list $admin)) }}
{{- range $name, $team := include "agentloop.teams" . | fromJson }}
  {{- $namespace := omit $team "worker" "workerToken" "secret" }}
  {{- $workers := dict "name" "chart-workers" "role" "worker" "token_file" (printf "workers/%s/token" $name) }}
  {{- $_ := set $namespace "tokens" (concat (list $admin $workers) ($team.tokens | default list)) }}
  {{- range $team.pools }}{{ $_ = unset . "worker" }}{{ end }}
  {{- $_ = set $namespaces $name $namespace }}
{{- end }}
# The services read this again when it changes, so no pod carries its checksum.
apiVersion: v1
kind: ConfigMap
metadata: {{- include "agentloop.metadata" (list . "config" "config") | nindent 2 }}
data:
  config.yaml: | {{- dict "namespaces" $namespaces | toYaml | nindent 4 }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.config") }}
