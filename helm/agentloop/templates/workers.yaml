{{- define "agentloop.workers" }}
{{- range include "agentloop.pools" . | fromJsonArray }}
{{- $selector := printf "%s\nagentloop/pool: %s" (include "agentloop.selector" (list $ "worker")) .id }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "agentloop.metadata" (list $ "worker" .id) | nindent 2 }}
spec:
  {{- if eq .worker.autoscaling.kind "none" }}
  replicas: {{ int .worker.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
    spec:
      {{- include "agentloop.pod" $ | nindent 6 }}
      {{- /* Handing back what the drain left takes a little longer. */}}
      terminationGracePeriodSeconds: {{ add .worker.drainSeconds 30 }}
      containers:
        - name: agentloop
          image: {{ .worker.image | default (include "agentloop.workerImage" $) | quote }}
          args: [worker]
          {{- /* A worker keeps workspaces outside its own folder, so that cannot be the root. */}}
          workingDir: /opt/agentloop
          {{- include "agentloop.container" $ | nindent 10 }}
          {{- include "agentloop.probes" "HTTP" | nindent 10 }}
          ports: [{name: http, containerPort: 7421}]
          resources: {{ toJson .worker.resources }}
          {{- include "agentloop.workerMounts" $ | nindent 10 }}
          {{- with .worker.envFrom }}
          envFrom: {{- toYaml . | nindent 12 }}
          {{- end }}
          env:
            {{- $own := include "agentloop.workerVariables" (list $ .namespace) | fromYamlArray }}
            {{- $own = append $own (dict "name" "AGENTLOOP_POOL" "value" .name) }}
            {{- $own = append $own (dict "name" "AGENTLOOP_CONCURRENCY" "value" (int .worker.concurrency | toString)) }}
            {{- $own = append $own (dict "name" "AGENTLOOP_DRAIN" "value" (printf "%ds" (int .worker.drainSeconds))) }}
            {{- $own = append $own (dict "name" "AGENTLOOP_LISTEN" "value" ":7421") }}
            {{- $container := dict "env" (concat $own (include "agentloop.otelVariables" $ | fromJsonArray)) }}
            {{- with .worker.env }}{{ include "agentloop.merge" (list $container (dict "env" .)) }}{{ end }}
            {{- toYaml $container.env | nindent 12 }}
      {{- include "agentloop.workerVolumes" (list $ .secret) | nindent 6 }}
---
{{ include "agentloop.disruptionBudget" (list $ "worker" .id $selector) }}
{{- end }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.workers") }}
