{{- define "agentloop.autoscaling" }}
{{- $monitoring := dict "endpoint" (printf "%s:8222" (include "agentloop.host" (list . "nats"))) "https" false "account" "$G" }}
{{- if .Values.nats.external.urls }}{{ $monitoring = .Values.nats.external.monitoring }}{{ end }}
{{- range include "agentloop.pools" . | fromJsonArray }}
{{- $scaling := .worker.autoscaling }}
{{- $place := printf "pool %s of namespace %s" .name .namespace }}
{{- if and (ne $scaling.kind "none") (gt (int $scaling.minReplicas) (int $scaling.maxReplicas)) }}
{{- fail (printf "%s: autoscaling.minReplicas is above maxReplicas; raise maxReplicas" $place) }}
{{- end }}
{{- if eq $scaling.kind "keda" }}
{{- if not $monitoring.endpoint }}
{{- fail (printf "%s: KEDA reads its backlog from NATS's monitoring port; set nats.external.monitoring.endpoint" $place) }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "agentloop.metadata" (list $ "worker" .id) | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ include "agentloop.name" $ }}-{{ .id }}}
  minReplicaCount: {{ int $scaling.minReplicas }}
  maxReplicaCount: {{ int $scaling.maxReplicas }}
  pollingInterval: 10
  cooldownPeriod: {{ int $scaling.cooldownSeconds }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: {{ int $scaling.cooldownSeconds }}}
  triggers:
    {{- /* The lag counts running tasks too, so a busy pool never reaches zero. */}}
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: {{ quote $monitoring.endpoint }}
        useHttps: {{ quote $monitoring.https }}
        account: {{ quote $monitoring.account }}
        stream: loops
        consumer: pool_{{ .namespace }}_{{ .name }}
        lagThreshold: {{ int .worker.concurrency | quote }}
{{- else if eq $scaling.kind "hpa" }}
{{- if not ((.worker.resources).requests).cpu }}
{{- fail (printf "%s: an HPA measures CPU against the request; set worker.resources.requests.cpu" $place) }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "agentloop.metadata" (list $ "worker" .id) | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "agentloop.name" $ }}-{{ .id }}}
  minReplicas: {{ max 1 $scaling.minReplicas }}
  maxReplicas: {{ int $scaling.maxReplicas }}
  behavior:
    scaleDown: {stabilizationWindowSeconds: {{ int $scaling.cooldownSeconds }}}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ int $scaling.cpuPercent }}}
{{- end }}
{{- end }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.autoscaling") }}
