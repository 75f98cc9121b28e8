{{/* All that Redis holds can be rebuilt, so it has no volume. */}}
{{- define "agentloop.redis" }}
{{- if not .Values.redis.external.url }}
{{- $selector := include "agentloop.selector" (list . "redis") }}
apiVersion: v1
kind: Service
metadata: {{- include "agentloop.metadata" (list . "redis" "redis") | nindent 2 }}
spec:
  selector: {{- $selector | nindent 4 }}
  ports: [{name: redis, port: 6379, targetPort: redis}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "agentloop.metadata" (list . "redis" "redis") | nindent 2 }}
spec:
  replicas: 1
  {{- /* Two at once would each hold half the counts. */}}
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
    spec:
      {{- include "agentloop.pod" . | nindent 6 }}
      containers:
        - name: redis
          image: {{ quote .Values.redis.image }}
          command: [redis-server, --save, "", --requirepass, $(PASSWORD)]
          {{- include "agentloop.container" . | nindent 10 }}
          ports: [{name: redis, containerPort: 6379}]
          resources: {{ toJson .Values.redis.resources }}
          env:
            {{- include "agentloop.secretVariable" (list "PASSWORD" (include "agentloop.redisSecret" .) "password") | nindent 12 }}
          readinessProbe: {tcpSocket: {port: redis}, periodSeconds: 2}
          livenessProbe: {tcpSocket: {port: redis}, timeoutSeconds: 5, failureThreshold: 6}
{{- end }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.redis") }}
