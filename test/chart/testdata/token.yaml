tls: {existingSecret: services}
nats:
  external: {urls: ["nats://nats.example.com:4222"], auth: token, authSecret: nats-login}
