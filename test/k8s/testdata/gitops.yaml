tls: {extraNames: [10.200.0.1]}
services: {replicas: 1}
issuers:
  cluster: {url: "https://node", audience: agentloop, thisCluster: true}
pipelines:
  copy@1:
    text: |
      workspace: project
      agents: {default: {command: cp version.txt out.txt}}
      stages: [{id: copy, role: Copier, outputs: [out.txt], gates: [command: {run: cmp version.txt out.txt}]}]
namespaces:
  default: null
  shop:
    members: [{issuer: cluster, group: "system:serviceaccounts:gitops", role: submitter}]
    secrets:
      hook: {secretName: shop, key: hook}
      signing: {secretName: shop, key: signing}
    repositories: ["http://10.200.0.1:8080/git/*"]
    triggers:
      pushes: {github: {secret: hook}, pipeline: copy@1, repo: "{{.payload.url}}"}
    notifications:
      team: {url: "http://10.200.0.1:8080/notices", secret: signing}
