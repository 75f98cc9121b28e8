{{- define "agentloop.collector" }}
{{- if .Values.otel.collector.enabled }}
{{- $selector := include "agentloop.selector" (list . "collector") }}
{{- $config := .Files.Get "monitoring/collector.yaml" }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "agentloop.metadata" (list . "collector" "collector") | nindent 2 }}
data:
  collector.yaml: | {{- trim $config | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "agentloop.metadata" (list . "collector" "collector") | nindent 2 }}
spec:
  selector: {{- $selector | nindent 4 }}
  ports: [{name: otlp, port: 4318, targetPort: otlp}, {name: metrics, port: 8889, targetPort: metrics}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "agentloop.metadata" (list . "collector" "collector") | nindent 2 }}
spec:
  {{- /* Two would each hold some of a process's counts. */}}
  replicas: 1
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
      annotations: {agentloop/config: {{ sha256sum $config | quote }}}
    spec:
      {{- include "agentloop.pod" . | nindent 6 }}
      containers:
        - name: collector
          image: {{ quote .Values.otel.collector.image }}
          args: [--config, /etc/collector/collector.yaml]
          {{- include "agentloop.container" . | nindent 10 }}
          ports: [{name: otlp, containerPort: 4318}, {name: metrics, containerPort: 8889}]
          resources: {{ toJson .Values.otel.collector.resources }}
          volumeMounts: [{name: config, mountPath: /etc/collector, readOnly: true}]
          env:
            - {name: BIND, value: 0.0.0.0}
            - name: TRACES_ENDPOINT
              value: {{ required "otel.collector passes spans on: set otel.endpoint to your backend's OTLP/HTTP address" .Values.otel.endpoint | quote }}
          readinessProbe: {tcpSocket: {port: otlp}, periodSeconds: 2}
          livenessProbe: {tcpSocket: {port: otlp}, timeoutSeconds: 5, failureThreshold: 6}
      volumes: [{name: config, configMap: {name: {{ include "agentloop.name" . }}-collector}}]
{{- end }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.collector") }}
