{{/* What every object's name starts with. It is short, since a pool's name and KEDA's prefix must fit in 63 bytes with it. */}}
{{- define "agentloop.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- if not (and (contains "agentloop" $name) (regexMatch "^[a-z]" $name)) }}{{ $name = printf "agentloop-%s" $name }}{{ end -}}
{{- if gt (len $name) 28 }}{{ $name = printf "%s-%s" (trunc 22 $name) (sha256sum .Release.Name | trunc 5) }}{{ end -}}
{{- $name -}}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "agentloop.selector" -}}
app.kubernetes.io/name: agentloop
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes (list $ COMPONENT NAME), with NAME less the prefix. */}}
{{- define "agentloop.metadata" -}}
{{- $ := first . -}}
name: {{ include "agentloop.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "agentloop.selector" (initial .) | nindent 2 }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
  helm.sh/chart: {{ $.Chart.Name }}-{{ $.Chart.Version | replace "+" "_" }}
{{- end }}

{{/* A Service's full DNS name. Takes (list $ NAME). */}}
{{- define "agentloop.host" -}}
{{- $ := first . -}}
{{ include "agentloop.name" $ }}-{{ last . }}.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}
{{- end }}

{{/* The user's Secret, or else the generated one. Takes (list $ EXISTING NAME). */}}
{{- define "agentloop.secret" -}}
{{ index . 1 | default (printf "%s-%s" (include "agentloop.name" (first .)) (last .)) }}
{{- end }}

{{- define "agentloop.tlsSecret" -}}
{{ include "agentloop.secret" (list . .Values.tls.existingSecret "tls") }}
{{- end }}

{{- define "agentloop.adminSecret" -}}
{{ include "agentloop.secret" (list . .Values.adminToken.existingSecret "admin-token") }}
{{- end }}

{{/* Takes (list $ REPOSITORY). */}}
{{- define "agentloop.image" -}}
{{- $image := (first .).Values.image -}}
{{- if not (and $image.repository $image.tag) -}}
{{- fail "set image.repository and image.tag: agentloop's images are not published, so build and push them as docs/kubernetes.md shows" -}}
{{- end -}}
{{ last . }}:{{ $image.tag }}
{{- end }}

{{- define "agentloop.workerImage" -}}
{{ include "agentloop.image" (list . (include "agentloop.workerRepository" .)) }}
{{- end }}

{{- define "agentloop.workerRepository" -}}
{{ .Values.image.workerRepository | default (printf "%s-worker" .Values.image.repository) }}
{{- end }}
