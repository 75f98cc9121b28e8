# Prometheus rules for agentloop. Each has an entry in docs/runbook.md.
# Every dispatcher reports the same gauges, hence max. Each process counts its own share, hence sum.
# `namespace` is Kubernetes's, if any, and keeps two installations apart.
groups:
  - name: agentloop
    rules:
      - alert: AgentloopServiceMissing
        expr: |-
          absent(agentloop_ready{agentloop_service="gateway"})
          or absent(agentloop_ready{agentloop_service="memory"})
          or absent(agentloop_ready{agentloop_service="planner"})
          or absent(agentloop_ready{agentloop_service="dispatcher"})
          or absent(agentloop_ready{agentloop_service="verifier"})
          or absent(agentloop_ready{agentloop_service="compressor"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No {{ $labels.agentloop_service }} of agentloop is reporting.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopservicemissing
      - alert: AgentloopNotReady
        expr: agentloop_ready{agentloop_service!="worker"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.agentloop_service }} at {{ $labels.instance }} is not ready.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopnotready
      - alert: AgentloopServiceStalled
        expr: max by (namespace, agentloop_namespace, agentloop_service) (agentloop_service_oldest_wait_seconds) > 120
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A step of {{ $labels.agentloop_namespace }} has waited {{ humanizeDuration $value }} for the {{ $labels.agentloop_service }}.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopservicestalled
      - alert: AgentloopGaugesMissing
        expr: max by (namespace) (agentloop_surveyed) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No dispatcher can read the backlogs, so the alerts on them are blind.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopgaugesmissing
      - alert: AgentloopPoolHasNoWorker
        expr: |-
          max by (namespace, agentloop_namespace, pool) (agentloop_pool_backlog) > 0
          and max by (namespace, agentloop_namespace, pool) (agentloop_pool_workers) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Pool {{ $labels.pool }} of {{ $labels.agentloop_namespace }} has no worker, and a backlog of {{ $value }}.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentlooppoolhasnoworker
      - alert: AgentloopPoolIsBehind
        expr: |-
          max by (namespace, agentloop_namespace, pool) (agentloop_pool_oldest_wait_seconds) > 900
          and max by (namespace, agentloop_namespace, pool) (agentloop_pool_workers) > 0
          unless max by (namespace, agentloop_namespace, pool) (agentloop_pool_held) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A task has waited {{ humanizeDuration $value }} in pool {{ $labels.pool }} of {{ $labels.agentloop_namespace }}.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentlooppoolisbehind
      - alert: AgentloopPoolIsHeld
        expr: |-
          max by (namespace, agentloop_namespace, pool) (agentloop_pool_backlog) > 0
          and max by (namespace, agentloop_namespace, pool) (agentloop_pool_held) > 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: A pause or a monthly cap holds back pool {{ $labels.pool }} of {{ $labels.agentloop_namespace }}.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentlooppoolisheld
      - alert: AgentloopConfigRefused
        expr: max by (namespace) (agentloop_config_refused) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: agentloop has refused its config, and a process that restarts will not come up.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopconfigrefused
      - alert: AgentloopManyRedeliveries
        expr: sum by (namespace, agentloop_namespace, reason) (increase(agentloop_redeliveries_total{reason!="handed_back"}[15m])) > 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Steps of {{ $labels.agentloop_namespace }} keep being put back ({{ $labels.reason }}).
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopmanyredeliveries
      - alert: AgentloopInfrastructureEscalation
        expr: max by (namespace, agentloop_namespace) (agentloop_escalations_open{reason="infrastructure"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Faults of the infrastructure have stopped {{ $value }} of the loops of {{ $labels.agentloop_namespace }}.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopinfrastructureescalation
      - alert: AgentloopEscalationUnanswered
        expr: max by (namespace, agentloop_namespace, reason) (agentloop_escalations_oldest_wait_seconds{reason!="infrastructure"}) > 86400
        for: 15m
        labels: {severity: info}
        annotations:
          summary: A loop of {{ $labels.agentloop_namespace }} has waited {{ humanizeDuration $value }} for a person ({{ $labels.reason }}).
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopescalationunanswered
      - alert: AgentloopProviderThrottled
        expr: sum by (namespace, agentloop_namespace, model) (increase(agentloop_provider_pauses_total[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Tasks of {{ $labels.agentloop_namespace }} keep waiting for {{ $labels.model }}.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopproviderthrottled
      - alert: AgentloopPassRateFell
        expr: |-
          1 - sum by (namespace, agentloop_namespace, pipeline) (increase(agentloop_first_cycles_total{result="failed"}[3h]))
            / (sum by (namespace, agentloop_namespace, pipeline) (increase(agentloop_first_cycles_total[3h])) >= 20)
          < 0.5 * sum by (namespace, agentloop_namespace, pipeline) (increase(agentloop_first_cycles_total{result="passed"}[3d]))
            / sum by (namespace, agentloop_namespace, pipeline) (increase(agentloop_first_cycles_total[3d]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Only {{ humanizePercentage $value }} of the {{ $labels.pipeline }} loops of {{ $labels.agentloop_namespace }} pass first time, under half the usual.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentlooppassratefell
      - alert: AgentloopSpendWithoutResults
        expr: |-
          sum by (namespace, agentloop_namespace, pipeline) (increase(agentloop_cost_usd_total[2h])) > 20
          unless sum by (namespace, agentloop_namespace, pipeline) (increase(agentloop_loops_verified_total[2h])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.pipeline }} loops of {{ $labels.agentloop_namespace }} spent {{ printf "%.0f" $value }} dollars in two hours, and none was verified.
          runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopspendwithoutresults
