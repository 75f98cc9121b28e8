{{/* The namespaces by name, each with its `default` pool and the name of its workers' Secret, as JSON. */}}
{{- define "agentloop.teams" -}}
{{- $teams := dict -}}
{{- range $name, $given := .Values.namespaces -}}
  {{- if eq $name "helm-test" }}{{ fail "namespaces.helm-test: `helm test` uses that namespace; choose another name" }}{{ end -}}
  {{- if kindIs "map" $given -}}
    {{- $team := deepCopy $given -}}
    {{- $pools := dict "default" dict -}}
    {{- range $pool, $settings := $team.pools }}{{ $_ := set $pools $pool ($settings | default dict) }}{{ end -}}
    {{- $_ := set $team "pools" $pools -}}
    {{- $_ = set $team "secret" (include "agentloop.secret" (list $ ($team.workerToken).existingSecret (printf "worker-%s-token" $name))) -}}
    {{- $_ = set $teams $name $team -}}
  {{- end -}}
{{- end -}}
{{- toJson $teams -}}
{{- end }}

{{/* The pools that have workers here, each with its settings resolved, as a JSON array. */}}
{{- define "agentloop.pools" -}}
{{- $pools := list -}}
{{- $room := sub 53 (len (include "agentloop.name" .)) | int -}}
{{- range $namespace, $team := include "agentloop.teams" . | fromJson -}}
  {{- range $name, $pool := $team.pools -}}
    {{- $worker := deepCopy $.Values.worker -}}
    {{- range list $team.worker $pool.worker -}}
      {{- $layer := deepCopy (. | default dict) -}}
      {{- /* A pool that adds a source of variables keeps its team's keys. */ -}}
      {{- $_ := set $layer "envFrom" (concat $worker.envFrom ($layer.envFrom | default list) | default list) -}}
      {{- if not $layer.env }}{{ $_ = unset $layer "env" }}{{ end -}}
      {{- include "agentloop.merge" (list $worker $layer) -}}
    {{- end -}}
    {{- /* A name that is cut, altered or could be read two ways gets a hash. */ -}}
    {{- $id := printf "worker-%s-%s" $namespace $name -}}
    {{- if or (gt (len $id) $room) (not (regexMatch "^[a-z0-9]+$" $name)) -}}
      {{- $id = printf "%s-%s" ($id | lower | replace "_" "-" | trunc (sub $room 7 | int)) (printf "%s/%s" $namespace $name | sha256sum | trunc 6) -}}
    {{- end -}}
    {{- if $worker.enabled -}}
      {{- $pools = append $pools (dict "id" $id "namespace" $namespace "name" $name "secret" $team.secret "worker" $worker) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toJson $pools -}}
{{- end }}

{{- define "agentloop.usesKeda" -}}
{{- range include "agentloop.pools" . | fromJsonArray }}{{ if eq .worker.autoscaling.kind "keda" }}yes{{ end }}{{ end -}}
{{- end }}

{{- define "agentloop.usesGit" -}}
{{- range include "agentloop.teams" . | fromJson }}{{ if .repositories }}yes{{ end }}{{ end -}}
{{- end }}

{{/* The sources of a projected volume for the files that the config names, besides its tokens. */}}
{{- define "agentloop.configFiles" -}}
{{- range $name, $team := include "agentloop.teams" . | fromJson }}
{{- range $secret, $reference := $team.secrets }}
{{ include "agentloop.secretFiles" (list $reference.secretName (printf "secrets/%s/%s" $name $secret) $reference.key) }}
{{- end }}
{{- end }}
{{- $thisCluster := false }}
{{- range $name, $issuer := .Values.issuers }}
{{- $thisCluster = or $thisCluster $issuer.thisCluster }}
{{- with $issuer.caSecret }}
{{ include "agentloop.secretFiles" (list . (printf "issuers/%s" $name) "ca.crt") }}
{{- end }}
{{- end }}
{{- /* Any service account may read the cluster's public keys. */}}
{{- if $thisCluster }}
- serviceAccountToken: {path: cluster/token}
- configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: cluster/ca.crt}]}
{{- end }}
{{- end }}
