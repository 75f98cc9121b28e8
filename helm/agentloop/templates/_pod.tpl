{{/* What every pod has: the "restricted" level, and no way to the Kubernetes API. */}}
{{- define "agentloop.pod" -}}
automountServiceAccountToken: false
{{- /* Service links would define AGENTLOOP_ variables, which agentloop reads as settings. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "agentloop.container" -}}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Takes the scheme. A slow start, such as a wait for NATS, is given five minutes. */}}
{{- define "agentloop.probes" -}}
startupProbe:
  httpGet: {path: /healthz, port: {{ lower . }}, scheme: {{ . }}}
  periodSeconds: 2
  timeoutSeconds: 5
  failureThreshold: 150
readinessProbe:
  httpGet: {path: /readyz, port: {{ lower . }}, scheme: {{ . }}}
  periodSeconds: 5
  timeoutSeconds: 5
livenessProbe:
  httpGet: {path: /healthz, port: {{ lower . }}, scheme: {{ . }}}
  timeoutSeconds: 5
  failureThreshold: 6
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "agentloop.spread" -}}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "agentloop.selector" . | nindent 8 }}
{{- end }}

{{/* Takes (list $ COMPONENT NAME SELECTOR). */}}
{{- define "agentloop.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "agentloop.metadata" (initial .) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- last . | nindent 6 }}
{{- end }}

{{/* Takes (list VARIABLE SECRET KEY). */}}
{{- define "agentloop.secretVariable" -}}
- name: {{ first . }}
  valueFrom: {secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ last . }}}}
{{- end }}

{{/* One source of a projected volume. Takes (list SECRET FOLDER KEY...). */}}
{{- define "agentloop.secretFiles" -}}
{{- $folder := index . 1 -}}
- secret:
    name: {{ first . | quote }}
    items:
      {{- range slice . 2 }}
      - {key: {{ quote . }}, path: {{ $folder }}/{{ . }}}
      {{- end }}
{{- end }}
