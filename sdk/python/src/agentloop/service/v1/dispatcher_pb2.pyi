import datetime

from agentloop.events.v1 import artifact_pb2 as _artifact_pb2
from agentloop.events.v1 import evidence_pb2 as _evidence_pb2
from agentloop.events.v1 import memory_pb2 as _memory_pb2
from agentloop.events.v1 import pipeline_pb2 as _pipeline_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FaultKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FAULT_KIND_UNSPECIFIED: _ClassVar[FaultKind]
    FAULT_KIND_PERMANENT: _ClassVar[FaultKind]
    FAULT_KIND_BUDGET: _ClassVar[FaultKind]
    FAULT_KIND_HANDED_BACK: _ClassVar[FaultKind]
    FAULT_KIND_LASTING: _ClassVar[FaultKind]
FAULT_KIND_UNSPECIFIED: FaultKind
FAULT_KIND_PERMANENT: FaultKind
FAULT_KIND_BUDGET: FaultKind
FAULT_KIND_HANDED_BACK: FaultKind
FAULT_KIND_LASTING: FaultKind

class JoinRequest(_message.Message):
    __slots__ = ("namespace", "pool", "worker")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    WORKER_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    pool: str
    worker: Worker
    def __init__(self, namespace: _Optional[str] = ..., pool: _Optional[str] = ..., worker: _Optional[_Union[Worker, _Mapping]] = ...) -> None: ...

class JoinResponse(_message.Message):
    __slots__ = ("lease",)
    LEASE_FIELD_NUMBER: _ClassVar[int]
    lease: _duration_pb2.Duration
    def __init__(self, lease: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Worker(_message.Message):
    __slots__ = ("name", "version", "concurrency", "running", "draining")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CONCURRENCY_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    DRAINING_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    concurrency: int
    running: int
    draining: bool
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., concurrency: _Optional[int] = ..., running: _Optional[int] = ..., draining: bool = ...) -> None: ...

class LeaveRequest(_message.Message):
    __slots__ = ("namespace", "pool", "worker")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    WORKER_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    pool: str
    worker: str
    def __init__(self, namespace: _Optional[str] = ..., pool: _Optional[str] = ..., worker: _Optional[str] = ...) -> None: ...

class LeaveResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class LeaseRequest(_message.Message):
    __slots__ = ("namespace", "pool", "worker", "holding", "max_tasks")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    WORKER_FIELD_NUMBER: _ClassVar[int]
    HOLDING_FIELD_NUMBER: _ClassVar[int]
    MAX_TASKS_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    pool: str
    worker: str
    holding: _containers.RepeatedScalarFieldContainer[str]
    max_tasks: int
    def __init__(self, namespace: _Optional[str] = ..., pool: _Optional[str] = ..., worker: _Optional[str] = ..., holding: _Optional[_Iterable[str]] = ..., max_tasks: _Optional[int] = ...) -> None: ...

class LeaseResponse(_message.Message):
    __slots__ = ("tasks",)
    TASKS_FIELD_NUMBER: _ClassVar[int]
    tasks: _containers.RepeatedCompositeFieldContainer[Task]
    def __init__(self, tasks: _Optional[_Iterable[_Union[Task, _Mapping]]] = ...) -> None: ...

class Task(_message.Message):
    __slots__ = ("id", "token", "lease", "traceparent", "traced", "loop_id", "stage", "role", "cycle", "goal", "inputs", "outputs", "notes", "feedback", "cases", "language", "response_rates", "idempotency_key", "snapshot", "hand_offs", "environment", "timeout", "max_redeliveries", "item", "index", "spilled_hand_offs", "agent", "check")
    class InputsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _artifact_pb2.Input
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_artifact_pb2.Input, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    TRACEPARENT_FIELD_NUMBER: _ClassVar[int]
    TRACED_FIELD_NUMBER: _ClassVar[int]
    LOOP_ID_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    CYCLE_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    FEEDBACK_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_RATES_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    HAND_OFFS_FIELD_NUMBER: _ClassVar[int]
    ENVIRONMENT_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    MAX_REDELIVERIES_FIELD_NUMBER: _ClassVar[int]
    ITEM_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    SPILLED_HAND_OFFS_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    id: str
    token: str
    lease: _duration_pb2.Duration
    traceparent: str
    traced: bool
    loop_id: str
    stage: str
    role: str
    cycle: int
    goal: str
    inputs: _containers.MessageMap[str, _artifact_pb2.Input]
    outputs: _containers.RepeatedScalarFieldContainer[str]
    notes: _containers.RepeatedScalarFieldContainer[str]
    feedback: str
    cases: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Case]
    language: str
    response_rates: _containers.RepeatedCompositeFieldContainer[_memory_pb2.ResponseRate]
    idempotency_key: str
    snapshot: _artifact_pb2.Snapshot
    hand_offs: _containers.RepeatedCompositeFieldContainer[HandOff]
    environment: _pipeline_pb2.Environment
    timeout: _duration_pb2.Duration
    max_redeliveries: int
    item: str
    index: int
    spilled_hand_offs: _artifact_pb2.Blob
    agent: AgentTask
    check: _evidence_pb2.Check
    def __init__(self, id: _Optional[str] = ..., token: _Optional[str] = ..., lease: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., traceparent: _Optional[str] = ..., traced: bool = ..., loop_id: _Optional[str] = ..., stage: _Optional[str] = ..., role: _Optional[str] = ..., cycle: _Optional[int] = ..., goal: _Optional[str] = ..., inputs: _Optional[_Mapping[str, _artifact_pb2.Input]] = ..., outputs: _Optional[_Iterable[str]] = ..., notes: _Optional[_Iterable[str]] = ..., feedback: _Optional[str] = ..., cases: _Optional[_Iterable[_Union[_evidence_pb2.Case, _Mapping]]] = ..., language: _Optional[str] = ..., response_rates: _Optional[_Iterable[_Union[_memory_pb2.ResponseRate, _Mapping]]] = ..., idempotency_key: _Optional[str] = ..., snapshot: _Optional[_Union[_artifact_pb2.Snapshot, _Mapping]] = ..., hand_offs: _Optional[_Iterable[_Union[HandOff, _Mapping]]] = ..., environment: _Optional[_Union[_pipeline_pb2.Environment, _Mapping]] = ..., timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., max_redeliveries: _Optional[int] = ..., item: _Optional[str] = ..., index: _Optional[int] = ..., spilled_hand_offs: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ..., agent: _Optional[_Union[AgentTask, _Mapping]] = ..., check: _Optional[_Union[_evidence_pb2.Check, _Mapping]] = ...) -> None: ...

class HandOff(_message.Message):
    __slots__ = ("stage", "files")
    STAGE_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    stage: str
    files: _containers.RepeatedCompositeFieldContainer[_artifact_pb2.FileChange]
    def __init__(self, stage: _Optional[str] = ..., files: _Optional[_Iterable[_Union[_artifact_pb2.FileChange, _Mapping]]] = ...) -> None: ...

class AgentTask(_message.Message):
    __slots__ = ("agent", "prompt", "pass_criteria", "question", "merged")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    PASS_CRITERIA_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    MERGED_FIELD_NUMBER: _ClassVar[int]
    agent: _pipeline_pb2.Agent
    prompt: str
    pass_criteria: _containers.RepeatedScalarFieldContainer[str]
    question: bool
    merged: _containers.RepeatedCompositeFieldContainer[_artifact_pb2.FileChange]
    def __init__(self, agent: _Optional[_Union[_pipeline_pb2.Agent, _Mapping]] = ..., prompt: _Optional[str] = ..., pass_criteria: _Optional[_Iterable[str]] = ..., question: bool = ..., merged: _Optional[_Iterable[_Union[_artifact_pb2.FileChange, _Mapping]]] = ...) -> None: ...

class RenewRequest(_message.Message):
    __slots__ = ("token",)
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    token: str
    def __init__(self, token: _Optional[str] = ...) -> None: ...

class RenewResponse(_message.Message):
    __slots__ = ("withdrawn",)
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    withdrawn: bool
    def __init__(self, withdrawn: bool = ...) -> None: ...

class ProgressRequest(_message.Message):
    __slots__ = ("token", "usage", "output", "offset")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    token: str
    usage: _evidence_pb2.Usage
    output: _artifact_pb2.Blob
    offset: int
    def __init__(self, token: _Optional[str] = ..., usage: _Optional[_Union[_evidence_pb2.Usage, _Mapping]] = ..., output: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ..., offset: _Optional[int] = ...) -> None: ...

class ProgressResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class PermitRequest(_message.Message):
    __slots__ = ("token", "provider", "cool_down", "cause")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    COOL_DOWN_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    token: str
    provider: str
    cool_down: _duration_pb2.Duration
    cause: str
    def __init__(self, token: _Optional[str] = ..., provider: _Optional[str] = ..., cool_down: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., cause: _Optional[str] = ...) -> None: ...

class PermitResponse(_message.Message):
    __slots__ = ("withdrawn", "spent", "wait")
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    SPENT_FIELD_NUMBER: _ClassVar[int]
    WAIT_FIELD_NUMBER: _ClassVar[int]
    withdrawn: bool
    spent: str
    wait: _duration_pb2.Duration
    def __init__(self, withdrawn: bool = ..., spent: _Optional[str] = ..., wait: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class ReportRequest(_message.Message):
    __slots__ = ("token", "work", "outcome", "fault")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    WORK_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    token: str
    work: _evidence_pb2.Work
    outcome: _evidence_pb2.Outcome
    fault: Fault
    def __init__(self, token: _Optional[str] = ..., work: _Optional[_Union[_evidence_pb2.Work, _Mapping]] = ..., outcome: _Optional[_Union[_evidence_pb2.Outcome, _Mapping]] = ..., fault: _Optional[_Union[Fault, _Mapping]] = ...) -> None: ...

class Fault(_message.Message):
    __slots__ = ("cause", "log", "usage", "kind")
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    cause: str
    log: _artifact_pb2.Blob
    usage: _evidence_pb2.Usage
    kind: FaultKind
    def __init__(self, cause: _Optional[str] = ..., log: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ..., usage: _Optional[_Union[_evidence_pb2.Usage, _Mapping]] = ..., kind: _Optional[_Union[FaultKind, str]] = ...) -> None: ...

class ReportResponse(_message.Message):
    __slots__ = ("counted",)
    COUNTED_FIELD_NUMBER: _ClassVar[int]
    counted: bool
    def __init__(self, counted: bool = ...) -> None: ...
