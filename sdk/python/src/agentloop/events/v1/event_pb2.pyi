import datetime

from agentloop.events.v1 import artifact_pb2 as _artifact_pb2
from agentloop.events.v1 import evidence_pb2 as _evidence_pb2
from agentloop.events.v1 import memory_pb2 as _memory_pb2
from agentloop.events.v1 import pipeline_pb2 as _pipeline_pb2
from agentloop.events.v1 import question_pb2 as _question_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Phase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PHASE_UNSPECIFIED: _ClassVar[Phase]
    PHASE_LEARN: _ClassVar[Phase]
    PHASE_PLAN: _ClassVar[Phase]
    PHASE_EXECUTE: _ClassVar[Phase]
    PHASE_VERIFY: _ClassVar[Phase]
    PHASE_COMPRESS: _ClassVar[Phase]

class Status(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATUS_UNSPECIFIED: _ClassVar[Status]
    STATUS_RUNNING: _ClassVar[Status]
    STATUS_ESCALATED: _ClassVar[Status]
    STATUS_COMPLETED: _ClassVar[Status]
    STATUS_FAILED: _ClassVar[Status]
    STATUS_CANCELLED: _ClassVar[Status]

class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REASON_UNSPECIFIED: _ClassVar[Reason]
    REASON_RETRIES_EXHAUSTED: _ClassVar[Reason]
    REASON_BLOCKED: _ClassVar[Reason]
    REASON_BUDGET: _ClassVar[Reason]
    REASON_INFRASTRUCTURE: _ClassVar[Reason]
    REASON_APPROVAL: _ClassVar[Reason]
PHASE_UNSPECIFIED: Phase
PHASE_LEARN: Phase
PHASE_PLAN: Phase
PHASE_EXECUTE: Phase
PHASE_VERIFY: Phase
PHASE_COMPRESS: Phase
STATUS_UNSPECIFIED: Status
STATUS_RUNNING: Status
STATUS_ESCALATED: Status
STATUS_COMPLETED: Status
STATUS_FAILED: Status
STATUS_CANCELLED: Status
REASON_UNSPECIFIED: Reason
REASON_RETRIES_EXHAUSTED: Reason
REASON_BLOCKED: Reason
REASON_BUDGET: Reason
REASON_INFRASTRUCTURE: Reason
REASON_APPROVAL: Reason

class Entry(_message.Message):
    __slots__ = ("events", "spilled", "history", "tally")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    SPILLED_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    TALLY_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    spilled: _artifact_pb2.Blob
    history: _containers.RepeatedCompositeFieldContainer[Event]
    tally: Tally
    def __init__(self, events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., spilled: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ..., history: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., tally: _Optional[_Union[Tally, _Mapping]] = ...) -> None: ...

class Tally(_message.Message):
    __slots__ = ("position", "escalated_position", "uses", "restored")
    class UsesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _memory_pb2.CaseUse
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_memory_pb2.CaseUse, _Mapping]] = ...) -> None: ...
    POSITION_FIELD_NUMBER: _ClassVar[int]
    ESCALATED_POSITION_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    RESTORED_FIELD_NUMBER: _ClassVar[int]
    position: int
    escalated_position: int
    uses: _containers.MessageMap[str, _memory_pb2.CaseUse]
    restored: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, position: _Optional[int] = ..., escalated_position: _Optional[int] = ..., uses: _Optional[_Mapping[str, _memory_pb2.CaseUse]] = ..., restored: _Optional[_Iterable[str]] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("seq", "time", "began", "cycle", "phase", "stage", "step", "item", "submitted", "cycle_started", "learned", "planned", "stage_ready", "task_started", "work_delivered", "check_requested", "check_finished", "stage_passed", "stage_failed", "stage_approved", "cycle_ended", "compressed", "ended", "step_deferred", "step_due", "escalated", "resumed", "cancel_requested", "task_progressed", "task_paused", "task_halted", "question_asked", "question_answered", "approval_requested", "stage_rejected", "fanned_out", "restored", "reminded")
    SEQ_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    BEGAN_FIELD_NUMBER: _ClassVar[int]
    CYCLE_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    ITEM_FIELD_NUMBER: _ClassVar[int]
    SUBMITTED_FIELD_NUMBER: _ClassVar[int]
    CYCLE_STARTED_FIELD_NUMBER: _ClassVar[int]
    LEARNED_FIELD_NUMBER: _ClassVar[int]
    PLANNED_FIELD_NUMBER: _ClassVar[int]
    STAGE_READY_FIELD_NUMBER: _ClassVar[int]
    TASK_STARTED_FIELD_NUMBER: _ClassVar[int]
    WORK_DELIVERED_FIELD_NUMBER: _ClassVar[int]
    CHECK_REQUESTED_FIELD_NUMBER: _ClassVar[int]
    CHECK_FINISHED_FIELD_NUMBER: _ClassVar[int]
    STAGE_PASSED_FIELD_NUMBER: _ClassVar[int]
    STAGE_FAILED_FIELD_NUMBER: _ClassVar[int]
    STAGE_APPROVED_FIELD_NUMBER: _ClassVar[int]
    CYCLE_ENDED_FIELD_NUMBER: _ClassVar[int]
    COMPRESSED_FIELD_NUMBER: _ClassVar[int]
    ENDED_FIELD_NUMBER: _ClassVar[int]
    STEP_DEFERRED_FIELD_NUMBER: _ClassVar[int]
    STEP_DUE_FIELD_NUMBER: _ClassVar[int]
    ESCALATED_FIELD_NUMBER: _ClassVar[int]
    RESUMED_FIELD_NUMBER: _ClassVar[int]
    CANCEL_REQUESTED_FIELD_NUMBER: _ClassVar[int]
    TASK_PROGRESSED_FIELD_NUMBER: _ClassVar[int]
    TASK_PAUSED_FIELD_NUMBER: _ClassVar[int]
    TASK_HALTED_FIELD_NUMBER: _ClassVar[int]
    QUESTION_ASKED_FIELD_NUMBER: _ClassVar[int]
    QUESTION_ANSWERED_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_REQUESTED_FIELD_NUMBER: _ClassVar[int]
    STAGE_REJECTED_FIELD_NUMBER: _ClassVar[int]
    FANNED_OUT_FIELD_NUMBER: _ClassVar[int]
    RESTORED_FIELD_NUMBER: _ClassVar[int]
    REMINDED_FIELD_NUMBER: _ClassVar[int]
    seq: int
    time: _timestamp_pb2.Timestamp
    began: _timestamp_pb2.Timestamp
    cycle: int
    phase: Phase
    stage: str
    step: int
    item: int
    submitted: Submitted
    cycle_started: CycleStarted
    learned: Learned
    planned: Planned
    stage_ready: StageReady
    task_started: TaskStarted
    work_delivered: WorkDelivered
    check_requested: CheckRequested
    check_finished: CheckFinished
    stage_passed: StagePassed
    stage_failed: StageFailed
    stage_approved: StageApproved
    cycle_ended: CycleEnded
    compressed: Compressed
    ended: Ended
    step_deferred: StepDeferred
    step_due: StepDue
    escalated: Escalated
    resumed: Resumed
    cancel_requested: CancelRequested
    task_progressed: TaskProgressed
    task_paused: TaskPaused
    task_halted: TaskHalted
    question_asked: QuestionAsked
    question_answered: QuestionAnswered
    approval_requested: ApprovalRequested
    stage_rejected: StageRejected
    fanned_out: FannedOut
    restored: Restored
    reminded: Reminded
    def __init__(self, seq: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., began: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., cycle: _Optional[int] = ..., phase: _Optional[_Union[Phase, str]] = ..., stage: _Optional[str] = ..., step: _Optional[int] = ..., item: _Optional[int] = ..., submitted: _Optional[_Union[Submitted, _Mapping]] = ..., cycle_started: _Optional[_Union[CycleStarted, _Mapping]] = ..., learned: _Optional[_Union[Learned, _Mapping]] = ..., planned: _Optional[_Union[Planned, _Mapping]] = ..., stage_ready: _Optional[_Union[StageReady, _Mapping]] = ..., task_started: _Optional[_Union[TaskStarted, _Mapping]] = ..., work_delivered: _Optional[_Union[WorkDelivered, _Mapping]] = ..., check_requested: _Optional[_Union[CheckRequested, _Mapping]] = ..., check_finished: _Optional[_Union[CheckFinished, _Mapping]] = ..., stage_passed: _Optional[_Union[StagePassed, _Mapping]] = ..., stage_failed: _Optional[_Union[StageFailed, _Mapping]] = ..., stage_approved: _Optional[_Union[StageApproved, _Mapping]] = ..., cycle_ended: _Optional[_Union[CycleEnded, _Mapping]] = ..., compressed: _Optional[_Union[Compressed, _Mapping]] = ..., ended: _Optional[_Union[Ended, _Mapping]] = ..., step_deferred: _Optional[_Union[StepDeferred, _Mapping]] = ..., step_due: _Optional[_Union[StepDue, _Mapping]] = ..., escalated: _Optional[_Union[Escalated, _Mapping]] = ..., resumed: _Optional[_Union[Resumed, _Mapping]] = ..., cancel_requested: _Optional[_Union[CancelRequested, _Mapping]] = ..., task_progressed: _Optional[_Union[TaskProgressed, _Mapping]] = ..., task_paused: _Optional[_Union[TaskPaused, _Mapping]] = ..., task_halted: _Optional[_Union[TaskHalted, _Mapping]] = ..., question_asked: _Optional[_Union[QuestionAsked, _Mapping]] = ..., question_answered: _Optional[_Union[QuestionAnswered, _Mapping]] = ..., approval_requested: _Optional[_Union[ApprovalRequested, _Mapping]] = ..., stage_rejected: _Optional[_Union[StageRejected, _Mapping]] = ..., fanned_out: _Optional[_Union[FannedOut, _Mapping]] = ..., restored: _Optional[_Union[Restored, _Mapping]] = ..., reminded: _Optional[_Union[Reminded, _Mapping]] = ...) -> None: ...

class Submitted(_message.Message):
    __slots__ = ("pipeline", "goal", "inputs", "labels", "project", "language", "snapshot", "pool", "traceparent", "trace", "fingerprint", "max_redeliveries", "planner", "distiller", "by_pool", "by", "allowance", "shared", "repository")
    class InputsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _artifact_pb2.Input
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_artifact_pb2.Input, _Mapping]] = ...) -> None: ...
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    PROJECT_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    TRACEPARENT_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    MAX_REDELIVERIES_FIELD_NUMBER: _ClassVar[int]
    PLANNER_FIELD_NUMBER: _ClassVar[int]
    DISTILLER_FIELD_NUMBER: _ClassVar[int]
    BY_POOL_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    ALLOWANCE_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    REPOSITORY_FIELD_NUMBER: _ClassVar[int]
    pipeline: _pipeline_pb2.Pipeline
    goal: str
    inputs: _containers.MessageMap[str, _artifact_pb2.Input]
    labels: _containers.ScalarMap[str, str]
    project: str
    language: str
    snapshot: _artifact_pb2.Snapshot
    pool: str
    traceparent: str
    trace: Trace
    fingerprint: str
    max_redeliveries: int
    planner: _pipeline_pb2.Agent
    distiller: _pipeline_pb2.Agent
    by_pool: bool
    by: str
    allowance: Allowance
    shared: str
    repository: Repository
    def __init__(self, pipeline: _Optional[_Union[_pipeline_pb2.Pipeline, _Mapping]] = ..., goal: _Optional[str] = ..., inputs: _Optional[_Mapping[str, _artifact_pb2.Input]] = ..., labels: _Optional[_Mapping[str, str]] = ..., project: _Optional[str] = ..., language: _Optional[str] = ..., snapshot: _Optional[_Union[_artifact_pb2.Snapshot, _Mapping]] = ..., pool: _Optional[str] = ..., traceparent: _Optional[str] = ..., trace: _Optional[_Union[Trace, _Mapping]] = ..., fingerprint: _Optional[str] = ..., max_redeliveries: _Optional[int] = ..., planner: _Optional[_Union[_pipeline_pb2.Agent, _Mapping]] = ..., distiller: _Optional[_Union[_pipeline_pb2.Agent, _Mapping]] = ..., by_pool: bool = ..., by: _Optional[str] = ..., allowance: _Optional[_Union[Allowance, _Mapping]] = ..., shared: _Optional[str] = ..., repository: _Optional[_Union[Repository, _Mapping]] = ...) -> None: ...

class Repository(_message.Message):
    __slots__ = ("url", "ref", "commit")
    URL_FIELD_NUMBER: _ClassVar[int]
    REF_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    url: str
    ref: str
    commit: str
    def __init__(self, url: _Optional[str] = ..., ref: _Optional[str] = ..., commit: _Optional[str] = ...) -> None: ...

class Trace(_message.Message):
    __slots__ = ("parent_span_id",)
    PARENT_SPAN_ID_FIELD_NUMBER: _ClassVar[int]
    parent_span_id: str
    def __init__(self, parent_span_id: _Optional[str] = ...) -> None: ...

class Allowance(_message.Message):
    __slots__ = ("namespace", "commands", "pools")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    POOLS_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    commands: bool
    pools: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, namespace: _Optional[str] = ..., commands: bool = ..., pools: _Optional[_Iterable[str]] = ...) -> None: ...

class CycleStarted(_message.Message):
    __slots__ = ("retry",)
    RETRY_FIELD_NUMBER: _ClassVar[int]
    retry: bool
    def __init__(self, retry: bool = ...) -> None: ...

class Learned(_message.Message):
    __slots__ = ("cases", "warnings", "rates")
    CASES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    RATES_FIELD_NUMBER: _ClassVar[int]
    cases: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Case]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    rates: _containers.RepeatedCompositeFieldContainer[_memory_pb2.ResponseRate]
    def __init__(self, cases: _Optional[_Iterable[_Union[_evidence_pb2.Case, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ..., rates: _Optional[_Iterable[_Union[_memory_pb2.ResponseRate, _Mapping]]] = ...) -> None: ...

class Planned(_message.Message):
    __slots__ = ("stages", "cases", "draft", "pivot", "bans", "guards")
    STAGES_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    PIVOT_FIELD_NUMBER: _ClassVar[int]
    BANS_FIELD_NUMBER: _ClassVar[int]
    GUARDS_FIELD_NUMBER: _ClassVar[int]
    stages: _containers.RepeatedCompositeFieldContainer[StagePlan]
    cases: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Case]
    draft: _question_pb2.Draft
    pivot: str
    bans: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Ban]
    guards: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Guard]
    def __init__(self, stages: _Optional[_Iterable[_Union[StagePlan, _Mapping]]] = ..., cases: _Optional[_Iterable[_Union[_evidence_pb2.Case, _Mapping]]] = ..., draft: _Optional[_Union[_question_pb2.Draft, _Mapping]] = ..., pivot: _Optional[str] = ..., bans: _Optional[_Iterable[_Union[_evidence_pb2.Ban, _Mapping]]] = ..., guards: _Optional[_Iterable[_Union[_memory_pb2.Guard, _Mapping]]] = ...) -> None: ...

class StagePlan(_message.Message):
    __slots__ = ("id", "cases", "feedback", "prompt", "redo", "redo_all", "on_trial", "withheld")
    ID_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    FEEDBACK_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    REDO_FIELD_NUMBER: _ClassVar[int]
    REDO_ALL_FIELD_NUMBER: _ClassVar[int]
    ON_TRIAL_FIELD_NUMBER: _ClassVar[int]
    WITHHELD_FIELD_NUMBER: _ClassVar[int]
    id: str
    cases: _containers.RepeatedScalarFieldContainer[str]
    feedback: str
    prompt: str
    redo: _containers.RepeatedScalarFieldContainer[int]
    redo_all: bool
    on_trial: _containers.RepeatedScalarFieldContainer[str]
    withheld: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., cases: _Optional[_Iterable[str]] = ..., feedback: _Optional[str] = ..., prompt: _Optional[str] = ..., redo: _Optional[_Iterable[int]] = ..., redo_all: bool = ..., on_trial: _Optional[_Iterable[str]] = ..., withheld: _Optional[_Iterable[str]] = ...) -> None: ...

class QuestionAsked(_message.Message):
    __slots__ = ("question",)
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    question: _question_pb2.Question
    def __init__(self, question: _Optional[_Union[_question_pb2.Question, _Mapping]] = ...) -> None: ...

class QuestionAnswered(_message.Message):
    __slots__ = ("attempt", "work")
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    WORK_FIELD_NUMBER: _ClassVar[int]
    attempt: int
    work: _evidence_pb2.Work
    def __init__(self, attempt: _Optional[int] = ..., work: _Optional[_Union[_evidence_pb2.Work, _Mapping]] = ...) -> None: ...

class StageReady(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class FannedOut(_message.Message):
    __slots__ = ("items", "failure", "blamed_stage")
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    BLAMED_STAGE_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedScalarFieldContainer[str]
    failure: str
    blamed_stage: str
    def __init__(self, items: _Optional[_Iterable[str]] = ..., failure: _Optional[str] = ..., blamed_stage: _Optional[str] = ...) -> None: ...

class TaskStarted(_message.Message):
    __slots__ = ("attempt", "worker", "deadline")
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    WORKER_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_FIELD_NUMBER: _ClassVar[int]
    attempt: int
    worker: str
    deadline: _timestamp_pb2.Timestamp
    def __init__(self, attempt: _Optional[int] = ..., worker: _Optional[str] = ..., deadline: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class TaskProgressed(_message.Message):
    __slots__ = ("attempt", "usage", "output")
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    attempt: int
    usage: _evidence_pb2.Usage
    output: _artifact_pb2.Blob
    def __init__(self, attempt: _Optional[int] = ..., usage: _Optional[_Union[_evidence_pb2.Usage, _Mapping]] = ..., output: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ...) -> None: ...

class TaskPaused(_message.Message):
    __slots__ = ("attempt", "until", "cause")
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    attempt: int
    until: _timestamp_pb2.Timestamp
    cause: str
    def __init__(self, attempt: _Optional[int] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., cause: _Optional[str] = ...) -> None: ...

class TaskHalted(_message.Message):
    __slots__ = ("attempt", "log", "usage")
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    attempt: int
    log: _artifact_pb2.Blob
    usage: _evidence_pb2.Usage
    def __init__(self, attempt: _Optional[int] = ..., log: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ..., usage: _Optional[_Union[_evidence_pb2.Usage, _Mapping]] = ...) -> None: ...

class WorkDelivered(_message.Message):
    __slots__ = ("attempt", "work")
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    WORK_FIELD_NUMBER: _ClassVar[int]
    attempt: int
    work: _evidence_pb2.Work
    def __init__(self, attempt: _Optional[int] = ..., work: _Optional[_Union[_evidence_pb2.Work, _Mapping]] = ...) -> None: ...

class CheckRequested(_message.Message):
    __slots__ = ("check",)
    CHECK_FIELD_NUMBER: _ClassVar[int]
    check: _evidence_pb2.Check
    def __init__(self, check: _Optional[_Union[_evidence_pb2.Check, _Mapping]] = ...) -> None: ...

class CheckFinished(_message.Message):
    __slots__ = ("attempt", "outcome")
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    attempt: int
    outcome: _evidence_pb2.Outcome
    def __init__(self, attempt: _Optional[int] = ..., outcome: _Optional[_Union[_evidence_pb2.Outcome, _Mapping]] = ...) -> None: ...

class StagePassed(_message.Message):
    __slots__ = ("digest", "verdicts")
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    VERDICTS_FIELD_NUMBER: _ClassVar[int]
    digest: str
    verdicts: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Verdict]
    def __init__(self, digest: _Optional[str] = ..., verdicts: _Optional[_Iterable[_Union[_evidence_pb2.Verdict, _Mapping]]] = ...) -> None: ...

class StageFailed(_message.Message):
    __slots__ = ("digest", "verdicts")
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    VERDICTS_FIELD_NUMBER: _ClassVar[int]
    digest: str
    verdicts: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Verdict]
    def __init__(self, digest: _Optional[str] = ..., verdicts: _Optional[_Iterable[_Union[_evidence_pb2.Verdict, _Mapping]]] = ...) -> None: ...

class ApprovalRequested(_message.Message):
    __slots__ = ("digest", "verdicts")
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    VERDICTS_FIELD_NUMBER: _ClassVar[int]
    digest: str
    verdicts: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Verdict]
    def __init__(self, digest: _Optional[str] = ..., verdicts: _Optional[_Iterable[_Union[_evidence_pb2.Verdict, _Mapping]]] = ...) -> None: ...

class StageRejected(_message.Message):
    __slots__ = ("digest", "by", "reason")
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    digest: str
    by: str
    reason: str
    def __init__(self, digest: _Optional[str] = ..., by: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class StageApproved(_message.Message):
    __slots__ = ("digest", "by", "reason", "override")
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OVERRIDE_FIELD_NUMBER: _ClassVar[int]
    digest: str
    by: str
    reason: str
    override: bool
    def __init__(self, digest: _Optional[str] = ..., by: _Optional[str] = ..., reason: _Optional[str] = ..., override: bool = ...) -> None: ...

class CycleEnded(_message.Message):
    __slots__ = ("ending",)
    ENDING_FIELD_NUMBER: _ClassVar[int]
    ending: Status
    def __init__(self, ending: _Optional[_Union[Status, str]] = ...) -> None: ...

class Compressed(_message.Message):
    __slots__ = ("cases",)
    CASES_FIELD_NUMBER: _ClassVar[int]
    cases: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.SavedCase]
    def __init__(self, cases: _Optional[_Iterable[_Union[_evidence_pb2.SavedCase, _Mapping]]] = ...) -> None: ...

class Ended(_message.Message):
    __slots__ = ("status", "uses", "consulted")
    class UsesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _memory_pb2.CaseUse
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_memory_pb2.CaseUse, _Mapping]] = ...) -> None: ...
    STATUS_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    CONSULTED_FIELD_NUMBER: _ClassVar[int]
    status: Status
    uses: _containers.MessageMap[str, _memory_pb2.CaseUse]
    consulted: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, status: _Optional[_Union[Status, str]] = ..., uses: _Optional[_Mapping[str, _memory_pb2.CaseUse]] = ..., consulted: _Optional[_Iterable[str]] = ...) -> None: ...

class StepDeferred(_message.Message):
    __slots__ = ("cause", "not_before", "log", "usage", "handed_back")
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    NOT_BEFORE_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    HANDED_BACK_FIELD_NUMBER: _ClassVar[int]
    cause: str
    not_before: _timestamp_pb2.Timestamp
    log: _artifact_pb2.Blob
    usage: _evidence_pb2.Usage
    handed_back: bool
    def __init__(self, cause: _Optional[str] = ..., not_before: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., log: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ..., usage: _Optional[_Union[_evidence_pb2.Usage, _Mapping]] = ..., handed_back: bool = ...) -> None: ...

class StepDue(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Escalated(_message.Message):
    __slots__ = ("reason", "detail", "uses", "outage")
    class UsesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _memory_pb2.CaseUse
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_memory_pb2.CaseUse, _Mapping]] = ...) -> None: ...
    REASON_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    OUTAGE_FIELD_NUMBER: _ClassVar[int]
    reason: Reason
    detail: str
    uses: _containers.MessageMap[str, _memory_pb2.CaseUse]
    outage: bool
    def __init__(self, reason: _Optional[_Union[Reason, str]] = ..., detail: _Optional[str] = ..., uses: _Optional[_Mapping[str, _memory_pb2.CaseUse]] = ..., outage: bool = ...) -> None: ...

class Reminded(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Resumed(_message.Message):
    __slots__ = ("pool", "feedback", "budget", "by", "settings", "probe")
    POOL_FIELD_NUMBER: _ClassVar[int]
    FEEDBACK_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    PROBE_FIELD_NUMBER: _ClassVar[int]
    pool: str
    feedback: str
    budget: _pipeline_pb2.Budget
    by: str
    settings: Settings
    probe: bool
    def __init__(self, pool: _Optional[str] = ..., feedback: _Optional[str] = ..., budget: _Optional[_Union[_pipeline_pb2.Budget, _Mapping]] = ..., by: _Optional[str] = ..., settings: _Optional[_Union[Settings, _Mapping]] = ..., probe: bool = ...) -> None: ...

class Settings(_message.Message):
    __slots__ = ("agents", "environment", "planner", "distiller")
    class AgentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _pipeline_pb2.Agent
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_pipeline_pb2.Agent, _Mapping]] = ...) -> None: ...
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    ENVIRONMENT_FIELD_NUMBER: _ClassVar[int]
    PLANNER_FIELD_NUMBER: _ClassVar[int]
    DISTILLER_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.MessageMap[str, _pipeline_pb2.Agent]
    environment: _pipeline_pb2.Environment
    planner: _pipeline_pb2.Agent
    distiller: _pipeline_pb2.Agent
    def __init__(self, agents: _Optional[_Mapping[str, _pipeline_pb2.Agent]] = ..., environment: _Optional[_Union[_pipeline_pb2.Environment, _Mapping]] = ..., planner: _Optional[_Union[_pipeline_pb2.Agent, _Mapping]] = ..., distiller: _Optional[_Union[_pipeline_pb2.Agent, _Mapping]] = ...) -> None: ...

class CancelRequested(_message.Message):
    __slots__ = ("by",)
    BY_FIELD_NUMBER: _ClassVar[int]
    by: str
    def __init__(self, by: _Optional[str] = ...) -> None: ...

class Restored(_message.Message):
    __slots__ = ("by", "pool", "by_pool", "allowance", "settings", "budget")
    BY_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    BY_POOL_FIELD_NUMBER: _ClassVar[int]
    ALLOWANCE_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    by: str
    pool: str
    by_pool: bool
    allowance: Allowance
    settings: Settings
    budget: _pipeline_pb2.Budget
    def __init__(self, by: _Optional[str] = ..., pool: _Optional[str] = ..., by_pool: bool = ..., allowance: _Optional[_Union[Allowance, _Mapping]] = ..., settings: _Optional[_Union[Settings, _Mapping]] = ..., budget: _Optional[_Union[_pipeline_pb2.Budget, _Mapping]] = ...) -> None: ...
