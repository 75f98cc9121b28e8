{{- define "agentloop.monitoring" }}
{{- if .Values.serviceMonitor.enabled }}
apiVersion: v1
kind: Service
metadata: {{- include "agentloop.metadata" (list . "worker" "workers") | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "agentloop.selector" (list . "worker") | nindent 4 }}
  ports: [{name: http, port: 7421, targetPort: http}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "agentloop.metadata" (list . "metrics" "metrics") | nindent 2 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: agentloop, app.kubernetes.io/instance: {{ quote .Release.Name }}}
  endpoints:
    - port: https
      scheme: https
      tlsConfig:
        {{- /* Every service shows the same certificate. */}}
        serverName: {{ include "agentloop.host" (list . "gateway") }}
        ca: {secret: {name: {{ include "agentloop.tlsSecret" . | quote }}, key: ca.crt}}
    - port: http
  podTargetLabels: [agentloop/pool]
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "agentloop.metadata" (list . "metrics" "alerts") | nindent 2 }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | trim | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "agentloop.metadata" (list . "metrics" "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  agentloop.json: | {{- .Files.Get "monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.monitoring") }}
