{{/* A random value, kept from the installed Secret if there is one. Takes (list $ COMPONENT NAME KEY PREFIX). */}}
{{- define "agentloop.randomSecret" }}
{{- $ := first . }}
{{- $key := index . 3 }}
{{- $installed := lookup "v1" "Secret" $.Release.Namespace (include "agentloop.secret" (list $ "" (index . 2))) }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "agentloop.metadata" (slice . 0 3) | nindent 2 }}
data:
  {{ $key }}: {{ dig "data" $key "" $installed | default (print (last .) (randAlphaNum 48) | b64enc) | quote }}
{{- end }}

{{- define "agentloop.secrets" }}
{{- if not .Values.adminToken.existingSecret }}
{{- include "agentloop.randomSecret" (list . "gateway" "admin-token" "token" "agl_") }}
{{- end }}
{{- range $name, $team := include "agentloop.teams" . | fromJson }}
{{- if not ($team.workerToken).existingSecret }}
{{- include "agentloop.randomSecret" (list $ "worker" (printf "worker-%s-token" $name) "token" "agl_") }}
{{- end }}
{{- end }}
{{- if not (or .Values.nats.external.urls .Values.nats.existingSecret) }}
{{- include "agentloop.randomSecret" (list . "nats" "nats" "password" "") }}
{{- end }}
{{- if not (or .Values.redis.external.url .Values.redis.existingSecret) }}
{{- include "agentloop.randomSecret" (list . "redis" "redis" "password" "") }}
{{- end }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.secrets") }}
