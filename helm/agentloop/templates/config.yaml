{{- define "agentloop.config" }}
{{- $admin := dict "name" "chart-admin" "role" "admin" "token_file" "admin/token" }}
{{- $namespaces := dict "helm-test" (dict "tokens" (list $admin)) }}
{{- range $name, $team := include "agentloop.teams" . | fromJson }}
  {{- $namespace := omit $team "worker" "workerToken" "secret" }}
  {{- $workers := dict "name" "chart-workers" "role" "worker" "token_file" (printf "workers/%s/token" $name) }}
  {{- $_ := set $namespace "tokens" (concat (list $admin $workers) ($team.tokens | default list)) }}
  {{- range $team.pools }}{{ $_ = unset . "worker" }}{{ end }}
  {{- range $secret, $reference := $team.secrets }}{{ $_ = set $team.secrets $secret (dict "file" (printf "secrets/%s/%s/%s" $name $secret $reference.key)) }}{{ end }}
  {{- $_ = set $namespaces $name $namespace }}
{{- end }}
{{- $config := dict "namespaces" $namespaces }}
{{- with .Values.pipelines }}{{ $_ := set $config "pipelines" . }}{{ end }}
{{- range $name, $given := .Values.issuers }}
  {{- $issuer := omit $given "thisCluster" "caSecret" }}
  {{- if $given.caSecret }}{{ $_ := set $issuer "ca_file" (printf "issuers/%s/ca.crt" $name) }}{{ end }}
  {{- if $given.thisCluster }}
    {{- $issuer = merge $issuer (dict "kubernetes" true "keys_url" "https://kubernetes.default.svc/openid/v1/jwks" "ca_file" "cluster/ca.crt" "token_file" "cluster/token") }}
  {{- end }}
  {{- $_ := set $config "issuers" (set ($config.issuers | default dict) $name $issuer) }}
{{- end }}
# The services read this again when it changes, so no pod carries its checksum.
apiVersion: v1
kind: ConfigMap
metadata: {{- include "agentloop.metadata" (list . "config" "config") | nindent 2 }}
data:
  config.yaml: | {{- toYaml $config | nindent 4 }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.config") }}
