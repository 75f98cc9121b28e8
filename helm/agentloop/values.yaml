# docs/kubernetes.md explains these. Each existingSecret replaces a Secret that the chart would generate.

# No image is published: build both from deploy/Dockerfile, and push them.
image:
  repository: ""
  # The workers' base, which also runs `helm test`. Empty means the repository above with "-worker" added.
  workerRepository: ""
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# agentloop's namespaces, one for each team. `default: null` removes the first.
namespaces:
  default: {}
  # team-a:
  #   tokens: [{name: ci, role: submitter, sha256: HEX}]   # as `agentloop token` prints them
  #   allow: {commands: true}                              # and any other key of docs/access.md
  #   secrets: {github-hook: {secretName: team-a, key: hook}}
  #   worker: {envFrom: [{secretRef: {name: team-a-keys}}]}
  #   workerToken: {existingSecret: ""}                    # key: token
  #   pools:                                               # `default` always exists
  #     gpu: {concurrency: 2, worker: {image: registry.example.com/cuda-worker:1}}

# Shared with every namespace, by NAME@VERSION. Each is a `builtin` or a `text`.
pipelines: {}

# Those whose JWTs a namespace's `members` may name.
issuers: {}
  # company: {url: https://login.example.com, audience: CLIENT_ID}   # and caSecret, with the key ca.crt
  # cluster: {url: https://kubernetes.default.svc.cluster.local, audience: agentloop, thisCluster: true}

# An admin of every namespace.
adminToken:
  existingSecret: "" # key: token

# How long a finished loop is kept, like 30d. Empty keeps it for ever.
retention: ""

# An OpenAI-compatible endpoint that helps to rank cases. Only the memory service calls it. No model means none.
embeddings:
  model: ""
  # Empty means OpenAI's own.
  baseURL: ""
  keySecret: "" # key: api-key

# For gateway, memory, planner, dispatcher, verifier and compressor alike.
services:
  replicas: 2
  resources:
    requests: {cpu: 50m, memory: 128Mi}

gateway:
  serviceType: ClusterIP

# For every pool. A namespace's `worker` is laid over this, and a pool's over that.
worker:
  # False leaves a pool to workers that run elsewhere.
  enabled: true
  # Whole, with its tag. Empty means the workers' base.
  image: ""
  replicas: 1
  # Tasks that one pod runs at once.
  concurrency: 4
  # How long running tasks may go on once a pod is told to stop. Then they are handed back.
  drainSeconds: 600
  env: []
  envFrom: []
  resources:
    requests: {cpu: 250m, memory: 512Mi}
  autoscaling:
    # none, keda (on the pool's backlog) or hpa (on CPU).
    kind: none
    # An HPA keeps at least one.
    minReplicas: 0
    maxReplicas: 10
    # How long demand must stay low before pods go.
    cooldownSeconds: 300
    cpuPercent: 75

tls:
  existingSecret: "" # keys: tls.crt, tls.key, ca.crt
  # Further DNS names and addresses of the gateway, for the generated certificate.
  extraNames: []
  # A second certificate for outside clients, chosen by the name that they ask for. Keys: tls.crt, tls.key.
  publicSecret: ""

nats:
  # The bundled NATS, used unless external.urls is set. Its size, 1 or 3, is fixed once installed.
  replicas: 1
  image: nats:2.15.3
  storage: {size: 10Gi, className: ""}
  existingSecret: "" # key: password, of letters and digits
  resources:
    requests: {cpu: 100m, memory: 256Mi}
  external:
    urls: []
    # Copies of each stream: 3 on a NATS cluster, 1 on a single server.
    replicas: 3
    # none, password (keys: username, password), token (key: token) or creds (key: nats.creds).
    auth: none
    authSecret: ""
    caSecret: "" # key: ca.crt
    clientCertSecret: "" # keys: tls.crt, tls.key
    # Where KEDA reads backlogs: HOST:PORT of the monitoring port, and agentloop's account.
    monitoring: {endpoint: "", https: false, account: $G}

redis:
  # The bundled Redis, used unless external.url is set.
  image: redis:8.0
  existingSecret: "" # key: password
  resources:
    requests: {cpu: 50m, memory: 64Mi}
  external:
    url: ""
    passwordSecret: "" # key: password
    caSecret: "" # key: ca.crt

networkPolicy:
  enabled: true
  # Workers reach DNS, the gateway and, if this is true, public addresses.
  workerInternet: true
  # Further egress rules for workers, such as one to a model server of your own.
  workerEgress: []
  # The Kubernetes namespaces that KEDA and Prometheus run in.
  kedaNamespace: keda
  monitoringNamespace: monitoring

# For the Prometheus operator: what to scrape, and the alerts.
serviceMonitor:
  enabled: false
prometheusRule:
  enabled: false
# A ConfigMap labelled for Grafana's sidecar.
dashboard:
  enabled: false

otel:
  # Where spans go by OTLP, such as http://jaeger.monitoring:4318. Empty means nowhere.
  endpoint: ""
  # http/protobuf or grpc.
  protocol: http/protobuf
  # Push metrics too. Scraping them as well would count everything twice.
  metrics: false
  # Further OTEL_ variables, for the services and the workers.
  env: []
  # A collector between the pods and the endpoint. It shows pushed metrics on port 8889.
  collector:
    enabled: false
    image: otel/opentelemetry-collector-contrib:0.165.0
    resources:
      requests: {cpu: 50m, memory: 128Mi}

clusterDomain: cluster.local

# Patches for any object, by KIND/NAME. NAME lacks the release's prefix, and * matches anything.
# Maps are merged, as are lists whose items have names; other values are replaced.
overrides: {}
  # Deployment/worker-*:
  #   spec: {template: {spec: {nodeSelector: {workload: agents}}}}
