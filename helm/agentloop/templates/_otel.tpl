{{/* The OTEL_ variables of the services and the workers, as a list in JSON. */}}
{{- define "agentloop.otelVariables" -}}
{{- $otel := .Values.otel -}}
{{- $container := dict "env" list -}}
{{- if $otel.endpoint -}}
  {{- $to := ternary (printf "http://%s:4318" (include "agentloop.host" (list . "collector"))) $otel.endpoint $otel.collector.enabled -}}
  {{- $_ := set $container "env" (list
    (dict "name" "OTEL_EXPORTER_OTLP_ENDPOINT" "value" $to)
    (dict "name" "OTEL_EXPORTER_OTLP_PROTOCOL" "value" $otel.protocol)
    (dict "name" "OTEL_METRICS_EXPORTER" "value" (ternary "otlp" "none" $otel.metrics))) -}}
{{- else if $otel.metrics -}}
  {{- fail "otel.metrics has nowhere to go: set otel.endpoint" -}}
{{- end -}}
{{- if and $otel.collector.enabled (eq $otel.protocol "grpc") -}}
  {{- fail "otel.collector speaks only http/protobuf to otel.endpoint: leave otel.protocol at that" -}}
{{- end -}}
{{- with $otel.env }}{{ include "agentloop.merge" (list $container (dict "env" (deepCopy .))) }}{{ end -}}
{{- toJson $container.env -}}
{{- end }}
