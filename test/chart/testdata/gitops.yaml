issuers:
  cluster: {url: https://kubernetes.default.svc.cluster.local, audience: agentloop, thisCluster: true}
  company: {url: https://login.example.com, audience: agentloop, caSecret: company-ca}
pipelines:
  bugfix@1: {builtin: bugfix, inputs: {test_command: make test}}
namespaces:
  shop:
    members: [{issuer: cluster, group: "system:serviceaccounts:shop-ci", role: submitter}]
    agents: {default: {model: anthropic/claude-sonnet-5-5}}
    secrets:
      hook: {secretName: shop, key: "1"}
      git: {secretName: shop, key: token}
      slack: {secretName: chat, key: token}
    pipelines:
      notes@1.0:
        text: |
          agents: {default: {template: {notes.md: "{{.goal}}"}}}
          stages: [{id: a, role: Writer, outputs: [notes.md], gates: [file: {path: notes.md}]}]
    repositories: [{url: "https://git.example.com/shop/*", secret: git}]
    triggers:
      issues: {github: {secret: hook}, pipeline: bugfix@1, goal: "{{.payload.issue.title}}", repo: "{{.payload.repository.clone_url}}"}
    notifications: {chat: {url_secret: slack, format: slack}}
    escalations: [{deadline: 4h, then: remind}]
    outages: {retry_for: 2h}
    limits: {monthly_cost_usd: 500, monthly_tokens: 5000000000}
