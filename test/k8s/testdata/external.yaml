services: {replicas: 1}
adminToken: {existingSecret: admin}
tls: {existingSecret: services}
namespaces:
  default: {allow: {commands: true}, workerToken: {existingSecret: workers}}
nats:
  external: {urls: ["tls://stores:4222"], replicas: 1, auth: password, authSecret: login, caSecret: stores, clientCertSecret: stores}
redis:
  external: {url: "rediss://stores:6379", passwordSecret: login, caSecret: stores}
