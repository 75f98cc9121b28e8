nats: {replicas: 3}
tls: {extraNames: [10.200.0.1]}
serviceMonitor: {enabled: true}
namespaces:
  default:
    worker: {autoscaling: {kind: hpa}}
  team-a:
    allow: {commands: true}
    pools:
      default: {worker: {replicas: 2, concurrency: 8}}
      burst: {concurrency: 2, worker: {autoscaling: {kind: keda}}}
