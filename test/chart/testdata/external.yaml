adminToken: {existingSecret: admin}
tls: {existingSecret: services, publicSecret: public}
namespaces: {default: {workerToken: {existingSecret: workers}}}
worker: {autoscaling: {kind: keda}}
networkPolicy:
  workerInternet: false
  workerEgress: [{to: [{ipBlock: {cidr: 192.0.2.7/32}}]}]
nats:
  external:
    urls: ["tls://a.example.com:4222", "tls://b.example.com:4222"]
    auth: creds
    authSecret: nats-login
    caSecret: nats-ca
    clientCertSecret: nats-client
    monitoring: {endpoint: "nats.example.com:8222", account: LOOPS}
redis:
  external: {url: "rediss+sentinel://loops@a.example.com,b.example.com/main", passwordSecret: redis-login, caSecret: redis-ca}
