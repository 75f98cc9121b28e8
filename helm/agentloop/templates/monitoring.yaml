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
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.monitoring") }}
