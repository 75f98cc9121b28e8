name: fix-totals
description: Mend a wrong total.
domain: Engineering
workspace: PROJECT
inputs:
  report: {required: true, description: what went wrong}
  customer: {default: "", private: true}
max_retries: 2
on_exhausted: fail
budget: {tokens: 500000, cost_usd: 2.5, duration: 1h}
environment:
  setup: go mod download
  share: [testdata/large]
  cache: .cache/
  env: [DATABASE_URL]
  network: true
agents:
  default: {command: ./agent.sh, env: [API_TOKEN]}
  scribe:
    template: {./notes/log.md: "{{.inputs.report}}"}
stages:
  - id: reproduce
    role: QA Reproducer
    prompt: |
      Write a failing test for: {{.goal}}
      The café's report is {{.inputs.report}}
    gates:
      - command: {run: go test ./..., expect: fail}
  - id: 修正
    role: Fix Engineer
    agent: scribe
    outputs: ./cart.go
    notes: [cause.md]
    harvest: {root_cause: cause.md}
    protect: [docs/]
    only: ["*.go", "./{{.inputs.customer}}.md"]
    on_fail: reproduce
    pool: large
    timeout: 20m
    gates:
      - file:
          path: cause.md
          contains: [007, no, 1.10]
          min_words: 12
