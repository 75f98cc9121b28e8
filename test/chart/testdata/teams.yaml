nats: {replicas: 3}
tls: {extraNames: [loops.example.com, 192.0.2.1]}
serviceMonitor: {enabled: true}
networkPolicy: {monitoringNamespace: loops}
worker:
  env: [{name: EVERYWHERE, value: yes please}, {name: LEVEL, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
namespaces:
  default: null
  "007":
    worker: {replicas: 0}
  team-a:
    tokens:
      - {name: "法務: review #1", role: approver, groups: [legal], sha256: "1234567890123456789012345678901234567890123456789012345678901e34"}
    allow: {commands: true, model_urls: false, variables: [DATABASE_URL]}
    agents:
      default: {model: anthropic/claude-sonnet-5-5, max_tokens: 1000000}
      notes: {template: {notes.md: "{{.goal}}\n---\n$(HOME)\n"}}
    environment: {setup: go mod download, network: true}
    prices: {anthropic/claude-sonnet-5-5: {input: 3, output: 15, cache_read: 0.3}}
    budget: {tokens: 50000000, cost_usd: 0.5, duration: 1h}
    limits: {submissions_per_minute: 600, tokens_per_minute: {anthropic: 4000000}}
    worker:
      envFrom: [{secretRef: {name: team-a-keys}}]
      autoscaling: {kind: hpa}
    pools:
      laptops: {worker: {enabled: false}}
      gpu:
        concurrency: 2
        worker:
          image: registry.example.com/cuda:1
          concurrency: 1
          drainSeconds: 2000000
          env: [{name: LEVEL, value: pool}]
          envFrom: [{secretRef: {name: gpu-keys}}]
          resources: {limits: {nvidia.com/gpu: 1}}
          autoscaling: {kind: keda}
