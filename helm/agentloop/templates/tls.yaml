{{/* The CA is made once, and no pod mounts its key. The certificate is signed again only when its names change. */}}
{{- define "agentloop.tls" }}
{{- if not .Values.tls.existingSecret }}
{{- $name := include "agentloop.name" . }}
{{- $gateway := printf "%s-gateway" $name }}
{{- $hosts := list "localhost" $gateway (printf "%s.%s" $gateway .Release.Namespace) (printf "%s.%s.svc" $gateway .Release.Namespace) }}
{{- range list "gateway" "memory" "dispatcher" }}{{ $hosts = append $hosts (include "agentloop.host" (list $ .)) }}{{ end }}
{{- $addresses := list "127.0.0.1" }}
{{- range .Values.tls.extraNames }}
  {{- if regexMatch "^[0-9.]+$|:" . }}{{ $addresses = append $addresses . }}{{ else }}{{ $hosts = append $hosts . }}{{ end }}
{{- end }}

{{- $ca := dict }}
{{- with (lookup "v1" "Secret" .Release.Namespace (printf "%s-ca" $name)).data }}
  {{- $ca = buildCustomCert (get . "tls.crt") (get . "tls.key") }}
{{- else }}
  {{- $ca = genCA (printf "%s CA" $name) 3650 }}
{{- end }}

{{- $subject := list $ca.Cert $hosts $addresses | toJson | sha256sum }}
{{- $installed := lookup "v1" "Secret" .Release.Namespace (printf "%s-tls" $name) }}
{{- $data := $installed.data }}
{{- if ne (dig "metadata" "annotations" "agentloop/issued-for" "" $installed) $subject }}
  {{- $signed := genSignedCert $name $addresses $hosts 3650 $ca }}
  {{- $data = dict "tls.crt" (b64enc $signed.Cert) "tls.key" (b64enc $signed.Key) "ca.crt" (b64enc $ca.Cert) }}
{{- end }}
apiVersion: v1
kind: Secret
metadata: {{- include "agentloop.metadata" (list . "tls" "ca") | nindent 2 }}
type: kubernetes.io/tls
data:
  tls.crt: {{ b64enc $ca.Cert }}
  tls.key: {{ b64enc $ca.Key }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "agentloop.metadata" (list . "tls" "tls") | nindent 2 }}
  annotations: {agentloop/issued-for: {{ quote $subject }}}
type: kubernetes.io/tls
data: {{- toYaml $data | nindent 2 }}
{{- else if .Values.tls.extraNames }}
{{- fail "tls.extraNames is for the generated certificate; put those names in the certificate of tls.existingSecret instead" }}
{{- end }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.tls") }}
