{{/* How a service reaches NATS and Redis: its variables, and the files that they name. */}}

{{- define "agentloop.natsVariables" -}}
{{- $external := .Values.nats.external -}}
{{- if $external.urls -}}
- {name: AGENTLOOP_NATS, value: {{ join "," $external.urls | quote }}}
- {name: AGENTLOOP_REPLICAS, value: {{ quote $external.replicas }}}
{{- if ne (eq $external.auth "none") (empty $external.authSecret) }}
{{- fail "nats.external: set both auth (password, token or creds) and authSecret, or neither" }}
{{- end }}
{{- if eq $external.auth "password" }}
{{ include "agentloop.secretVariable" (list "AGENTLOOP_NATS_USER" $external.authSecret "username") }}
{{ include "agentloop.secretVariable" (list "AGENTLOOP_NATS_PASSWORD" $external.authSecret "password") }}
{{- else if eq $external.auth "token" }}
{{ include "agentloop.secretVariable" (list "AGENTLOOP_NATS_TOKEN" $external.authSecret "token") }}
{{- else if eq $external.auth "creds" }}
- {name: AGENTLOOP_NATS_CREDS, value: /etc/agentloop/nats/nats.creds}
{{- end }}
{{- if $external.caSecret }}
- {name: AGENTLOOP_NATS_CA, value: /etc/agentloop/nats/ca.crt}
{{- end }}
{{- if $external.clientCertSecret }}
- {name: AGENTLOOP_NATS_CERT, value: /etc/agentloop/nats/tls.crt}
- {name: AGENTLOOP_NATS_KEY, value: /etc/agentloop/nats/tls.key}
{{- end }}
{{- else -}}
{{- if or $external.authSecret $external.caSecret $external.clientCertSecret }}
{{- fail "nats.external names a Secret but no urls; set nats.external.urls, or remove it to use the bundled NATS" }}
{{- end }}
{{- $urls := list }}
{{- range include "agentloop.natsHosts" . | fromJsonArray }}{{ $urls = append $urls (printf "nats://%s:4222" .) }}{{ end -}}
- {name: AGENTLOOP_NATS, value: {{ join "," $urls | quote }}}
- {name: AGENTLOOP_REPLICAS, value: {{ quote .Values.nats.replicas }}}
- {name: AGENTLOOP_NATS_USER, value: agentloop}
{{ include "agentloop.secretVariable" (list "AGENTLOOP_NATS_PASSWORD" (include "agentloop.natsSecret" .) "password") }}
{{- end }}
{{- end }}

{{- define "agentloop.natsFiles" -}}
{{- with .Values.nats.external }}
{{- if and .urls (eq .auth "creds") }}
{{ include "agentloop.secretFiles" (list .authSecret "nats" "nats.creds") }}
{{- end }}
{{- with .caSecret }}
{{ include "agentloop.secretFiles" (list . "nats" "ca.crt") }}
{{- end }}
{{- with .clientCertSecret }}
{{ include "agentloop.secretFiles" (list . "nats" "tls.crt" "tls.key") }}
{{- end }}
{{- end }}
{{- end }}

{{- define "agentloop.redisVariables" -}}
{{- $external := .Values.redis.external -}}
{{- if $external.url -}}
- {name: AGENTLOOP_REDIS, value: {{ quote $external.url }}}
{{- with $external.passwordSecret }}
{{ include "agentloop.secretVariable" (list "AGENTLOOP_REDIS_PASSWORD" . "password") }}
{{- end }}
{{- if $external.caSecret }}
- {name: AGENTLOOP_REDIS_CA, value: /etc/agentloop/redis/ca.crt}
{{- end }}
{{- else -}}
{{- if or $external.passwordSecret $external.caSecret }}
{{- fail "redis.external names a Secret but no url; set redis.external.url, or remove it to use the bundled Redis" }}
{{- end -}}
- {name: AGENTLOOP_REDIS, value: "redis://{{ include "agentloop.host" (list . "redis") }}:6379"}
{{ include "agentloop.secretVariable" (list "AGENTLOOP_REDIS_PASSWORD" (include "agentloop.redisSecret" .) "password") }}
{{- end }}
{{- end }}

{{- define "agentloop.natsHosts" -}}
{{- $hosts := list -}}
{{- range until (int .Values.nats.replicas) -}}
{{- $hosts = append $hosts (printf "%s-nats-%d.%s" (include "agentloop.name" $) . (include "agentloop.host" (list $ "nats"))) -}}
{{- end -}}
{{- toJson $hosts -}}
{{- end }}

{{- define "agentloop.natsSecret" -}}
{{ include "agentloop.secret" (list . .Values.nats.existingSecret "nats") }}
{{- end }}

{{- define "agentloop.redisSecret" -}}
{{ include "agentloop.secret" (list . .Values.redis.existingSecret "redis") }}
{{- end }}
