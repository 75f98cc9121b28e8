# The whole cluster on one Docker host. See docs/cluster.md.
name: agentloop

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-settings: &settings
  AGENTLOOP_LISTEN: ":7420"
  AGENTLOOP_NATS: nats://nats:4222
  AGENTLOOP_REDIS: redis://redis:6379
  AGENTLOOP_MEMORY_ADDR: memory:7420
  AGENTLOOP_DISPATCHER_ADDR: dispatcher:7420
  AGENTLOOP_CONFIG: /etc/compose/namespaces.yaml
  AGENTLOOP_TLS_CERT: /etc/agentloop/services/tls.crt
  AGENTLOOP_TLS_KEY: /etc/agentloop/services/tls.key
  AGENTLOOP_TLS_CA: /etc/agentloop/services/ca.crt

x-service: &service
  <<: *confined
  read_only: true
  build: {context: .., dockerfile: deploy/Dockerfile, target: services}
  environment: *settings
  networks: [inside]
  volumes:
    - ./compose:/etc/compose:ro
    - services:/etc/agentloop/services:ro
  depends_on:
    setup: {condition: service_completed_successfully}
    nats: {condition: service_started}
    redis: {condition: service_started}
  stop_grace_period: 45s

services:
  setup:
    build: &worker-image {context: .., dockerfile: deploy/Dockerfile, target: worker}
    user: "0"
    entrypoint: [sh, /etc/compose/setup.sh, /etc/agentloop, "65532"]
    network_mode: none
    volumes:
      - ./compose:/etc/compose:ro
      - services:/etc/agentloop/services
      - worker:/etc/agentloop/worker

  nats:
    image: nats:2.15.3
    command: [--config, /etc/compose/nats.conf]
    restart: unless-stopped
    networks: [inside]
    volumes:
      - ./compose:/etc/compose:ro
      - loops:/data

  redis:
    image: redis:8.0
    command: [redis-server, --save, ""]
    restart: unless-stopped
    networks: [inside]

  gateway:
    <<: *service
    command: [serve, gateway]
    networks: [inside, outside]
    ports: ["127.0.0.1:7420:7420"]
  memory: {<<: *service, command: [serve, memory]}
  planner: {<<: *service, command: [serve, planner]}
  dispatcher: {<<: *service, command: [serve, dispatcher]}
  verifier: {<<: *service, command: [serve, verifier]}
  compressor: {<<: *service, command: [serve, compressor]}

  worker:
    <<: *confined
    build: *worker-image
    command: [worker]
    environment:
      AGENTLOOP_SERVER: gateway:7420
      AGENTLOOP_LISTEN: 127.0.0.1:7421
      AGENTLOOP_CA: /etc/agentloop/worker/ca.crt
      AGENTLOOP_TOKEN_FILE: /etc/agentloop/worker/token
      # These come from your shell, if it has them.
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
    networks: [outside]
    volumes:
      - worker:/etc/agentloop/worker:ro
    depends_on: [gateway]
    deploy: {replicas: 2}
    stop_grace_period: 30s

networks:
  # NATS and Redis ask for no password, so a worker must never join this one.
  inside: {internal: true}
  outside:

volumes:
  loops:
  services:
  worker:
