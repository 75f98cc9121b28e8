{{/* Takes (list $ COMPONENT...). */}}
{{- define "agentloop.pods" -}}
podSelector:
  matchLabels: {app.kubernetes.io/name: agentloop, app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}}
  matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: {{ toJson (rest .) }}}]
{{- end }}

{{/* An ingress rule. Takes (list $ PORT COMPONENT...). */}}
{{- define "agentloop.fromPods" -}}
- ports: [{port: {{ index . 1 }}}]
  from:
    - {{ include "agentloop.pods" (prepend (slice . 2) (first .)) | indent 6 | trim }}
{{- end }}

{{/* An ingress rule. Takes (list PORT NAMESPACE). A worker is no KEDA or Prometheus, even if it shares their namespace. */}}
{{- define "agentloop.fromNamespace" -}}
- ports: [{port: {{ first . }}}]
  from:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ last . | quote }}}}
      podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: NotIn, values: [agentloop]}]}
{{- end }}

{{/* The start of a component's policy. Takes (list $ COMPONENT). */}}
{{- define "agentloop.policy" -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "agentloop.metadata" (append . (last .)) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "agentloop.selector" . | nindent 6 }}
{{- end }}

{{- define "agentloop.networkPolicies" }}
{{- if .Values.networkPolicy.enabled }}
{{- $settings := .Values.networkPolicy }}
{{- $callers := dict "memory" (list "gateway" "planner" "compressor") "dispatcher" (list "gateway") "planner" list "verifier" list "compressor" list }}
{{ include "agentloop.policy" (list . "gateway") }}
  policyTypes: [Ingress]
  ingress: [{ports: [{port: 7420}]}]
{{- range $service, $from := $callers }}
---
{{ include "agentloop.policy" (list $ $service) }}
  policyTypes: [Ingress]
  {{- if or $from $.Values.serviceMonitor.enabled }}
  ingress:
    {{- if $from }}{{ include "agentloop.fromPods" (concat (list $ 7420) $from) | nindent 4 }}{{ end }}
    {{- if $.Values.serviceMonitor.enabled }}{{ include "agentloop.fromNamespace" (list 7420 $settings.monitoringNamespace) | nindent 4 }}{{ end }}
  {{- end }}
{{- end }}

{{- if not .Values.nats.external.urls }}
---
{{ include "agentloop.policy" (list . "nats") }}
  policyTypes: [Ingress]
  ingress:
    {{- include "agentloop.fromPods" (concat (list . 4222 "gateway") (keys $callers | sortAlpha)) | nindent 4 }}
    {{- include "agentloop.fromPods" (list . 6222 "nats") | nindent 4 }}
    {{- if include "agentloop.usesKeda" . }}{{ include "agentloop.fromNamespace" (list 8222 $settings.kedaNamespace) | nindent 4 }}{{ end }}
{{- end }}

{{- if not .Values.redis.external.url }}
---
{{ include "agentloop.policy" (list . "redis") }}
  policyTypes: [Ingress]
  ingress: {{- include "agentloop.fromPods" (list . 6379 "gateway" "dispatcher") | nindent 4 }}
{{- end }}

{{- if .Values.otel.collector.enabled }}
---
{{ include "agentloop.policy" (list . "collector") }}
  policyTypes: [Ingress]
  ingress:
    {{- include "agentloop.fromPods" (concat (list . 4318 "gateway" "worker") (keys $callers | sortAlpha)) | nindent 4 }}
    {{- include "agentloop.fromNamespace" (list 8889 $settings.monitoringNamespace) | nindent 4 }}
{{- end }}
---
{{ include "agentloop.policy" (list . "worker") }}
  policyTypes: [Ingress, Egress]
  {{- if .Values.serviceMonitor.enabled }}
  ingress: {{- include "agentloop.fromNamespace" (list 7421 $settings.monitoringNamespace) | nindent 4 }}
  {{- end }}
  egress:
    {{- /* To any address, since a node's own DNS cache is no pod. */}}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - ports: [{port: 7420}]
      to:
        - {{ include "agentloop.pods" (list . "gateway") | indent 10 | trim }}
    {{- if .Values.otel.collector.enabled }}
    - ports: [{port: 4318}]
      to:
        - {{ include "agentloop.pods" (list . "collector") | indent 10 | trim }}
    {{- end }}
    {{- if $settings.workerInternet }}
    - to:
        - ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]}
    {{- end }}
    {{- with $settings.workerEgress }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.networkPolicies") }}
