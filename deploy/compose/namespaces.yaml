# See docs/access.md. The running services take up a change to this file.
namespaces:
  default:
    tokens:
      - {name: admin, role: admin, token_file: /etc/agentloop/services/client/token}
      - {name: workers, role: worker, token_file: /etc/agentloop/services/worker.token}
    allow: {commands: true}
