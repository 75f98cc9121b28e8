# An OpenTelemetry Collector for agentloop. docs/monitoring.md explains it.
#   TRACES_ENDPOINT=http://jaeger:4318 otelcol --config collector.yaml
# It checks no caller, so it listens on loopback unless BIND names another address.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:BIND:-127.0.0.1}:${env:GRPC_PORT:-4317}
      http:
        endpoint: ${env:BIND:-127.0.0.1}:${env:HTTP_PORT:-4318}

processors:
  memory_limiter: {check_interval: 1s, limit_mib: 400}
  batch: {send_batch_size: 512, send_batch_max_size: 512}

exporters:
  otlp_http:
    endpoint: ${env:TRACES_ENDPOINT}
  prometheus:
    endpoint: ${env:BIND:-127.0.0.1}:${env:METRICS_PORT:-8889}
    # A dead dispatcher's gauges count until they expire. This is three exports.
    metric_expiration: 3m

service:
  telemetry:
    metrics: {level: none}
  pipelines:
    traces:
      receivers: [otlp]
      processors: [memory_limiter, batch]
      exporters: [otlp_http]
    metrics:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [prometheus]
