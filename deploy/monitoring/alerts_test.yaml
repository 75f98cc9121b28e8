# promtool test rules alerts_test.yaml
# Each alert is shown silent before its time, and then firing for one of its series alone.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: one replica of a service is enough
    interval: 1m
    input_series:
      - {series: 'agentloop_ready{agentloop_service="gateway"}', values: 1x20}
      - {series: 'agentloop_ready{agentloop_service="memory"}', values: 1x20}
      - {series: 'agentloop_ready{agentloop_service="dispatcher"}', values: 1x20}
      - {series: 'agentloop_ready{agentloop_service="verifier"}', values: 1x20}
      - {series: 'agentloop_ready{agentloop_service="compressor"}', values: 1x20}
      - {series: 'agentloop_ready{agentloop_service="memory", instance="gone"}', values: 1 stale}
      - {series: 'agentloop_ready{agentloop_service="planner"}', values: 1x5 stale}
    alert_rule_test:
      - {alertname: AgentloopServiceMissing, eval_time: 10m}
      - alertname: AgentloopServiceMissing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, agentloop_service: planner}
            exp_annotations:
              summary: No planner of agentloop is reporting.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopservicemissing
  - name: a draining worker is unready on purpose
    interval: 1m
    input_series:
      - {series: 'agentloop_ready{agentloop_service="gateway", instance="one"}', values: 1 0x10 1x5}
      - {series: 'agentloop_ready{agentloop_service="gateway", instance="two"}', values: 1x20}
      - {series: 'agentloop_ready{agentloop_service="worker", instance="three"}', values: 0x20}
    alert_rule_test:
      - {alertname: AgentloopNotReady, eval_time: 5m}
      - {alertname: AgentloopNotReady, eval_time: 13m}
      - alertname: AgentloopNotReady
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, agentloop_service: gateway, instance: one}
            exp_annotations:
              summary: The gateway at one is not ready.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopnotready
  - name: waits are not added up over dispatchers
    interval: 1m
    input_series:
      - {series: 'agentloop_service_oldest_wait_seconds{agentloop_namespace="a", agentloop_service="planner", instance="one"}', values: 0+60x20}
      - {series: 'agentloop_service_oldest_wait_seconds{agentloop_namespace="a", agentloop_service="planner", instance="two"}', values: 0+60x20}
      - {series: 'agentloop_service_oldest_wait_seconds{agentloop_namespace="a", agentloop_service="memory", instance="one"}', values: 100x20}
      - {series: 'agentloop_service_oldest_wait_seconds{agentloop_namespace="a", agentloop_service="memory", instance="two"}', values: 100x20}
    alert_rule_test:
      - {alertname: AgentloopServiceStalled, eval_time: 7m}
      - alertname: AgentloopServiceStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, agentloop_namespace: a, agentloop_service: planner}
            exp_annotations:
              summary: A step of a has waited 10m 0s for the planner.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopservicestalled
  - name: one dispatcher that can read is enough
    interval: 1m
    input_series:
      - {series: 'agentloop_surveyed{instance="one"}', values: 0x40}
      - {series: 'agentloop_surveyed{instance="two"}', values: 1x15 0x25}
    alert_rule_test:
      - {alertname: AgentloopGaugesMissing, eval_time: 20m}
      - alertname: AgentloopGaugesMissing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No dispatcher can read the backlogs, so the alerts on them are blind.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopgaugesmissing
  - name: an idle pool needs no worker
    interval: 1m
    input_series:
      - {series: 'agentloop_pool_backlog{agentloop_namespace="a", pool="gpu", instance="one"}', values: 3x20}
      - {series: 'agentloop_pool_backlog{agentloop_namespace="a", pool="gpu", instance="two"}', values: 3x20}
      - {series: 'agentloop_pool_workers{agentloop_namespace="a", pool="gpu"}', values: 0x14 1x5}
      - {series: 'agentloop_pool_backlog{agentloop_namespace="a", pool="idle"}', values: 0x20}
      - {series: 'agentloop_pool_workers{agentloop_namespace="a", pool="idle"}', values: 0x20}
      - {series: 'agentloop_pool_backlog{agentloop_namespace="b", pool="gpu"}', values: 9x20}
      - {series: 'agentloop_pool_workers{agentloop_namespace="b", pool="gpu"}', values: 1x20}
    alert_rule_test:
      - {alertname: AgentloopPoolHasNoWorker, eval_time: 9m}
      - {alertname: AgentloopPoolHasNoWorker, eval_time: 16m}
      - alertname: AgentloopPoolHasNoWorker
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, agentloop_namespace: a, pool: gpu}
            exp_annotations:
              summary: Pool gpu of a has no worker, and a backlog of 3.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentlooppoolhasnoworker
  - name: a pool with no worker has its own alert
    interval: 1m
    input_series:
      - {series: 'agentloop_pool_oldest_wait_seconds{agentloop_namespace="a", pool="gpu"}', values: 0+60x30}
      - {series: 'agentloop_pool_workers{agentloop_namespace="a", pool="gpu"}', values: 2x30}
      - {series: 'agentloop_pool_oldest_wait_seconds{agentloop_namespace="a", pool="empty"}', values: 0+60x30}
      - {series: 'agentloop_pool_workers{agentloop_namespace="a", pool="empty"}', values: 0x30}
    alert_rule_test:
      - {alertname: AgentloopPoolIsBehind, eval_time: 20m}
      - alertname: AgentloopPoolIsBehind
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, agentloop_namespace: a, pool: gpu}
            exp_annotations:
              summary: A task has waited 25m 0s in pool gpu of a.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentlooppoolisbehind
  - name: a pool that is held is not behind
    interval: 1m
    input_series:
      - {series: 'agentloop_pool_oldest_wait_seconds{agentloop_namespace="a", pool="gpu"}', values: 0+60x30}
      - {series: 'agentloop_pool_workers{agentloop_namespace="a", pool="gpu"}', values: 2x30}
      - {series: 'agentloop_pool_backlog{agentloop_namespace="a", pool="gpu"}', values: 3x30}
      - {series: 'agentloop_pool_held{agentloop_namespace="a", pool="gpu"}', values: 1x30}
      - {series: 'agentloop_pool_backlog{agentloop_namespace="a", pool="idle"}', values: 0x30}
      - {series: 'agentloop_pool_held{agentloop_namespace="a", pool="idle"}', values: 1x30}
    alert_rule_test:
      - {alertname: AgentloopPoolIsBehind, eval_time: 25m}
      - {alertname: AgentloopPoolIsHeld, eval_time: 10m}
      - alertname: AgentloopPoolIsHeld
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: info, agentloop_namespace: a, pool: gpu}
            exp_annotations:
              summary: A pause or a monthly cap holds back pool gpu of a.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentlooppoolisheld
  - name: one process that refuses its config is enough
    interval: 1m
    input_series:
      - {series: 'agentloop_config_refused{instance="one"}', values: 0x20}
      - {series: 'agentloop_config_refused{instance="two"}', values: 0x5 1x15}
    alert_rule_test:
      - {alertname: AgentloopConfigRefused, eval_time: 8m}
      - alertname: AgentloopConfigRefused
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: agentloop has refused its config, and a process that restarts will not come up.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopconfigrefused
  - name: replicas add up, and a rolling restart is no fault
    interval: 1m
    input_series:
      - {series: 'agentloop_redeliveries_total{agentloop_namespace="a", reason="worker_lost", instance="one"}', values: 0+0.5x30}
      - {series: 'agentloop_redeliveries_total{agentloop_namespace="a", reason="worker_lost", instance="two"}', values: 0+0.5x30}
      - {series: 'agentloop_redeliveries_total{agentloop_namespace="a", reason="handed_back"}', values: 0+9x30}
      - {series: 'agentloop_redeliveries_total{agentloop_namespace="b", reason="fault"}', values: 500x10 0x20}
    alert_rule_test:
      - {alertname: AgentloopManyRedeliveries, eval_time: 10m}
      - alertname: AgentloopManyRedeliveries
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, agentloop_namespace: a, reason: worker_lost}
            exp_annotations:
              summary: Steps of a keep being put back (worker_lost).
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopmanyredeliveries
  - name: other escalations are for the team
    interval: 1m
    input_series:
      - {series: 'agentloop_escalations_open{agentloop_namespace="a", reason="infrastructure", instance="one"}', values: 2x10 0x5}
      - {series: 'agentloop_escalations_open{agentloop_namespace="a", reason="infrastructure", instance="two"}', values: 2x10 0x5}
      - {series: 'agentloop_escalations_open{agentloop_namespace="b", reason="approval"}', values: 7x15}
    alert_rule_test:
      - {alertname: AgentloopInfrastructureEscalation, eval_time: 4m}
      - {alertname: AgentloopInfrastructureEscalation, eval_time: 12m}
      - alertname: AgentloopInfrastructureEscalation
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, agentloop_namespace: a}
            exp_annotations:
              summary: Faults of the infrastructure have stopped 2 of the loops of a.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopinfrastructureescalation
  - name: a person has a day
    interval: 1m
    input_series:
      - {series: 'agentloop_escalations_oldest_wait_seconds{agentloop_namespace="a", reason="approval"}', values: 86400+60x60}
      - {series: 'agentloop_escalations_oldest_wait_seconds{agentloop_namespace="a", reason="infrastructure"}', values: 90000x60}
      - {series: 'agentloop_escalations_oldest_wait_seconds{agentloop_namespace="a", reason="budget"}', values: 0+60x60}
    alert_rule_test:
      - {alertname: AgentloopEscalationUnanswered, eval_time: 10m}
      - alertname: AgentloopEscalationUnanswered
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: info, agentloop_namespace: a, reason: approval}
            exp_annotations:
              summary: A loop of a has waited 1d 1h 0m 0s for a person (approval).
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopescalationunanswered
  - name: a short cool-down is usual
    interval: 1m
    input_series:
      - {series: 'agentloop_provider_pauses_total{agentloop_namespace="a", model="openai/big"}', values: 0+1x40}
      - {series: 'agentloop_provider_pauses_total{agentloop_namespace="a", model="openai/small"}', values: 0+5x5 25x35}
    alert_rule_test:
      - {alertname: AgentloopProviderThrottled, eval_time: 25m}
      - alertname: AgentloopProviderThrottled
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, agentloop_namespace: a, model: openai/big}
            exp_annotations:
              summary: Tasks of a keep waiting for openai/big.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopproviderthrottled
  - name: a rate that was always low, or rests on few loops, has not fallen
    interval: 5m
    input_series:
      - {series: 'agentloop_first_cycles_total{agentloop_namespace="a", pipeline="bugfix", result="passed"}', values: 0+9x144 1297+1x48}
      - {series: 'agentloop_first_cycles_total{agentloop_namespace="a", pipeline="bugfix", result="failed"}', values: 0+1x144 153+9x48}
      - {series: 'agentloop_first_cycles_total{agentloop_namespace="a", pipeline="hard", result="passed"}', values: 0+1x193}
      - {series: 'agentloop_first_cycles_total{agentloop_namespace="a", pipeline="hard", result="failed"}', values: 0+9x193}
      - {series: 'agentloop_first_cycles_total{agentloop_namespace="a", pipeline="rare", result="passed"}', values: 0+1x144 144x48}
      - {series: 'agentloop_first_cycles_total{agentloop_namespace="a", pipeline="rare", result="failed"}', values: 0x144 0+0.1x48}
    alert_rule_test:
      - {alertname: AgentloopPassRateFell, eval_time: 12h}
      - alertname: AgentloopPassRateFell
        eval_time: 16h
        exp_alerts:
          - exp_labels: {severity: warning, agentloop_namespace: a, pipeline: bugfix}
            exp_annotations:
              summary: Only 10% of the bugfix loops of a pass first time, under half the usual.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentlooppassratefell
  - name: spend that gives results is fine
    interval: 1m
    input_series:
      - {series: 'agentloop_cost_usd_total{agentloop_namespace="a", pipeline="auto"}', values: 0+0.25x180}
      - {series: 'agentloop_cost_usd_total{agentloop_namespace="a", pipeline="bugfix"}', values: 0+0.25x180}
      - {series: 'agentloop_loops_verified_total{agentloop_namespace="a", pipeline="bugfix"}', values: 0+1x180}
      - {series: 'agentloop_loops_verified_total{agentloop_namespace="a", pipeline="auto"}', values: 4x180}
    alert_rule_test:
      - {alertname: AgentloopSpendWithoutResults, eval_time: 1h}
      - alertname: AgentloopSpendWithoutResults
        eval_time: 3h
        exp_alerts:
          - exp_labels: {severity: warning, agentloop_namespace: a, pipeline: auto}
            exp_annotations:
              summary: The auto loops of a spent 30 dollars in two hours, and none was verified.
              runbook_url: https://github.com/agentloop-dev/agentloop/blob/main/docs/runbook.md#agentloopspendwithoutresults
