adminToken: {existingSecret: admin}
tls: {existingSecret: services}
namespaces: {default: {workerToken: {existingSecret: workers}}}
nats: {existingSecret: nats-login}
redis: {existingSecret: redis-login}
