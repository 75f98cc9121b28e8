{{- define "agentloop.services" }}
{{- range $service := list "gateway" "memory" "planner" "dispatcher" "verifier" "compressor" }}
{{- $selector := include "agentloop.selector" (list $ $service) }}
{{- $isGateway := eq $service "gateway" }}
{{- $takesTokens := has $service (list "gateway" "dispatcher") }}
{{- /* Only the workers' base has git. */}}
{{- $fetches := and $isGateway (include "agentloop.usesGit" $) }}
{{- $repository := ternary (include "agentloop.workerRepository" $) $.Values.image.repository (not (empty $fetches)) }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "agentloop.metadata" (list $ $service $service) | nindent 2 }}
spec:
  replicas: {{ $.Values.services.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
    spec:
      {{- include "agentloop.pod" $ | nindent 6 }}
      {{- include "agentloop.spread" (list $ $service) | nindent 6 }}
      terminationGracePeriodSeconds: 45
      containers:
        - name: agentloop
          image: {{ include "agentloop.image" (list $ $repository) | quote }}
          args: [serve, {{ $service }}]
          {{- include "agentloop.container" $ | nindent 10 }}
          {{- include "agentloop.probes" "HTTPS" | nindent 10 }}
          ports: [{name: https, containerPort: 7420}]
          resources: {{ toJson $.Values.services.resources }}
          volumeMounts:
            - {name: settings, mountPath: /etc/agentloop, readOnly: true}
            {{- if $fetches }}
            - {name: checkouts, mountPath: /tmp}
            {{- end }}
          env:
            - {name: AGENTLOOP_LISTEN, value: ":7420"}
            {{- /* Callers learn a little late that a pod is going. */}}
            - {name: AGENTLOOP_STOP_DELAY, value: 5s}
            - {name: AGENTLOOP_TLS_CERT, value: /etc/agentloop/tls/tls.crt}
            - {name: AGENTLOOP_TLS_KEY, value: /etc/agentloop/tls/tls.key}
            - {name: AGENTLOOP_TLS_CA, value: /etc/agentloop/tls/ca.crt}
            {{- with $.Values.retention }}
            - {name: AGENTLOOP_RETENTION, value: {{ quote . }}}
            {{- end }}
            {{- include "agentloop.natsVariables" $ | nindent 12 }}
            {{- with include "agentloop.otelVariables" $ | fromJsonArray }}{{ toYaml . | nindent 12 }}{{ end }}
            {{- if eq $service "memory" }}
            {{- with include "agentloop.embeddingsVariables" $ }}{{ trim . | nindent 12 }}{{ end }}
            {{- end }}
            {{- if $takesTokens }}
            - {name: AGENTLOOP_CONFIG, value: /etc/agentloop/config.yaml}
            {{- include "agentloop.redisVariables" $ | nindent 12 }}
            {{- end }}
            {{- if has $service (list "gateway" "planner" "compressor") }}
            - {name: AGENTLOOP_MEMORY_ADDR, value: "{{ include "agentloop.host" (list $ "memory") }}:7420"}
            {{- end }}
            {{- if $isGateway }}
            - {name: AGENTLOOP_DISPATCHER_ADDR, value: "{{ include "agentloop.host" (list $ "dispatcher") }}:7420"}
            {{- end }}
            {{- if and $isGateway $.Values.tls.publicSecret }}
            - {name: AGENTLOOP_PUBLIC_CERT, value: /etc/agentloop/public/tls.crt}
            - {name: AGENTLOOP_PUBLIC_KEY, value: /etc/agentloop/public/tls.key}
            {{- end }}
      volumes:
        {{- if $fetches }}
        - {name: checkouts, emptyDir: {}}
        {{- end }}
        - name: settings
          projected:
            defaultMode: 288 # 0440
            sources:
              {{- include "agentloop.secretFiles" (list (include "agentloop.tlsSecret" $) "tls" "tls.crt" "tls.key" "ca.crt") | nindent 14 }}
              {{- with include "agentloop.natsFiles" $ }}{{ trim . | nindent 14 }}{{ end }}
              {{- if and $isGateway $.Values.tls.publicSecret }}
              {{- include "agentloop.secretFiles" (list $.Values.tls.publicSecret "public" "tls.crt" "tls.key") | nindent 14 }}
              {{- end }}
              {{- if $takesTokens }}
              - configMap: {name: {{ include "agentloop.name" $ }}-config}
              {{- include "agentloop.secretFiles" (list (include "agentloop.adminSecret" $) "admin" "token") | nindent 14 }}
              {{- range $name, $team := include "agentloop.teams" $ | fromJson }}
              {{- include "agentloop.secretFiles" (list $team.secret (printf "workers/%s" $name) "token") | nindent 14 }}
              {{- end }}
              {{- with include "agentloop.configFiles" $ }}{{ trim . | nindent 14 }}{{ end }}
              {{- with $.Values.redis.external.caSecret }}
              {{- include "agentloop.secretFiles" (list . "redis" "ca.crt") | nindent 14 }}
              {{- end }}
              {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "agentloop.metadata" (list $ $service $service) | nindent 2 }}
spec:
  {{- if $isGateway }}
  type: {{ $.Values.gateway.serviceType }}
  {{- else }}
  {{- /* Callers balance over the pods themselves. */}}
  clusterIP: None
  {{- end }}
  selector: {{- $selector | nindent 4 }}
  ports: [{name: https, port: 7420, targetPort: https}]
---
{{ include "agentloop.disruptionBudget" (list $ $service $service $selector) }}
{{- end }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.services") }}
