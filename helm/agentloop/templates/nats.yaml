{{- define "agentloop.natsConfig" -}}
server_name: $POD_NAME
port: 4222
http_port: 8222
authorization { user: agentloop, password: $QUOTED_PASSWORD }
jetstream {
  store_dir: /data
  # An acknowledged event is on disk.
  sync_interval: always
}
{{- if gt (int .Values.nats.replicas) 1 }}
cluster {
  name: agentloop
  port: 6222
  no_advertise: true
  authorization { user: agentloop, password: $QUOTED_PASSWORD }
  routes: [$ROUTE_0, $ROUTE_1, $ROUTE_2]
}
{{- end }}
{{- end }}

{{- define "agentloop.nats" }}
{{- if not .Values.nats.external.urls }}
{{- $name := printf "%s-nats" (include "agentloop.name" .) }}
{{- $selector := include "agentloop.selector" (list . "nats") }}
{{- $replicas := int .Values.nats.replicas }}
{{- with (lookup "apps/v1" "StatefulSet" .Release.Namespace $name).metadata }}
{{- $size := dig "annotations" "agentloop/size" (toString $replicas) . }}
{{- if ne $size (toString $replicas) }}
{{- fail (printf "nats.replicas: this release keeps its loops on %s NATS node(s), and another size would lose them; set it back to %s, or install a new release" $size $size) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "agentloop.metadata" (list . "nats" "nats") | nindent 2 }}
data:
  nats.conf: | {{- include "agentloop.natsConfig" . | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "agentloop.metadata" (list . "nats" "nats") | nindent 2 }}
spec:
  clusterIP: None
  {{- /* The nodes must find each other to become ready. */}}
  publishNotReadyAddresses: true
  selector: {{- $selector | nindent 4 }}
  ports: [{name: nats, port: 4222}, {name: routes, port: 6222}, {name: monitor, port: 8222}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "agentloop.metadata" (list . "nats" "nats") | nindent 2 }}
  annotations: {agentloop/size: {{ quote $replicas }}}
spec:
  serviceName: {{ $name }}
  replicas: {{ $replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
      annotations: {checksum/config: {{ include "agentloop.natsConfig" . | sha256sum | quote }}}
    spec:
      {{- include "agentloop.pod" . | nindent 6 }}
      {{- include "agentloop.spread" (list . "nats") | nindent 6 }}
      terminationGracePeriodSeconds: 60
      containers:
        - name: nats
          image: {{ quote .Values.nats.image }}
          args: [--config, /etc/nats/nats.conf]
          {{- include "agentloop.container" . | nindent 10 }}
          ports: [{name: nats, containerPort: 4222}, {name: routes, containerPort: 6222}, {name: monitor, containerPort: 8222}]
          resources: {{ toJson .Values.nats.resources }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            {{- include "agentloop.secretVariable" (list "PASSWORD" (include "agentloop.natsSecret" .) "password") | nindent 12 }}
            {{- /* NATS parses a variable's value, and would take "5k..." for a size. */}}
            - {name: QUOTED_PASSWORD, value: "'$(PASSWORD)'"}
            {{- if gt $replicas 1 }}
            {{- range $i, $host := include "agentloop.natsHosts" . | fromJsonArray }}
            - {name: ROUTE_{{ $i }}, value: "'nats://agentloop:$(PASSWORD)@{{ $host }}:6222'"}
            {{- end }}
            {{- end }}
          {{- /* This passes once the node's streams have caught up, which paces a rolling restart. */}}
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 450
          readinessProbe:
            httpGet: {path: "/healthz?js-server-only=true", port: monitor}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: data, mountPath: /data}
      volumes: [{name: config, configMap: {name: {{ $name }}}}]
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.nats.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: {requests: {storage: {{ quote .Values.nats.storage.size }}}}
---
{{ include "agentloop.disruptionBudget" (list . "nats" "nats" $selector) }}
{{- end }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.nats") }}
