import datetime

from agentloop.events.v1 import artifact_pb2 as _artifact_pb2
from agentloop.events.v1 import event_pb2 as _event_pb2
from agentloop.events.v1 import evidence_pb2 as _evidence_pb2
from agentloop.events.v1 import pipeline_pb2 as _pipeline_pb2
from agentloop.service.v1 import dispatcher_pb2 as _dispatcher_pb2
from agentloop.service.v1 import memory_pb2 as _memory_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StageStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STAGE_STATUS_UNSPECIFIED: _ClassVar[StageStatus]
    STAGE_STATUS_PENDING: _ClassVar[StageStatus]
    STAGE_STATUS_IN_PROGRESS: _ClassVar[StageStatus]
    STAGE_STATUS_COMPLETED: _ClassVar[StageStatus]
    STAGE_STATUS_FAILED: _ClassVar[StageStatus]
    STAGE_STATUS_SKIPPED: _ClassVar[StageStatus]
STAGE_STATUS_UNSPECIFIED: StageStatus
STAGE_STATUS_PENDING: StageStatus
STAGE_STATUS_IN_PROGRESS: StageStatus
STAGE_STATUS_COMPLETED: StageStatus
STAGE_STATUS_FAILED: StageStatus
STAGE_STATUS_SKIPPED: StageStatus

class Loop(_message.Message):
    __slots__ = ("id", "project", "pipeline", "goal", "labels", "status", "phase", "cycle", "trace_id", "created_at", "updated_at", "completed_at", "escalation", "waiting", "interrupted", "current_stage", "stages", "artifacts", "cases", "usage", "positive_patterns_harvested", "negative_patterns_avoided", "workspace", "seq", "draft", "namespace", "shared", "repository")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    PROJECT_FIELD_NUMBER: _ClassVar[int]
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    CYCLE_FIELD_NUMBER: _ClassVar[int]
    TRACE_ID_FIELD_NUMBER: _ClassVar[int]
    CREATED_AT_FIELD_NUMBER: _ClassVar[int]
    UPDATED_AT_FIELD_NUMBER: _ClassVar[int]
    COMPLETED_AT_FIELD_NUMBER: _ClassVar[int]
    ESCALATION_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    INTERRUPTED_FIELD_NUMBER: _ClassVar[int]
    CURRENT_STAGE_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    ARTIFACTS_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    POSITIVE_PATTERNS_HARVESTED_FIELD_NUMBER: _ClassVar[int]
    NEGATIVE_PATTERNS_AVOIDED_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    SEQ_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    REPOSITORY_FIELD_NUMBER: _ClassVar[int]
    id: str
    project: str
    pipeline: str
    goal: str
    labels: _containers.ScalarMap[str, str]
    status: _event_pb2.Status
    phase: _event_pb2.Phase
    cycle: int
    trace_id: str
    created_at: _timestamp_pb2.Timestamp
    updated_at: _timestamp_pb2.Timestamp
    completed_at: _timestamp_pb2.Timestamp
    escalation: _event_pb2.Escalated
    waiting: Waiting
    interrupted: bool
    current_stage: str
    stages: _containers.RepeatedCompositeFieldContainer[StageState]
    artifacts: _containers.RepeatedScalarFieldContainer[str]
    cases: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.SavedCase]
    usage: _evidence_pb2.Usage
    positive_patterns_harvested: int
    negative_patterns_avoided: int
    workspace: _pipeline_pb2.Workspace
    seq: int
    draft: str
    namespace: str
    shared: str
    repository: _event_pb2.Repository
    def __init__(self, id: _Optional[str] = ..., project: _Optional[str] = ..., pipeline: _Optional[str] = ..., goal: _Optional[str] = ..., labels: _Optional[_Mapping[str, str]] = ..., status: _Optional[_Union[_event_pb2.Status, str]] = ..., phase: _Optional[_Union[_event_pb2.Phase, str]] = ..., cycle: _Optional[int] = ..., trace_id: _Optional[str] = ..., created_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., updated_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., completed_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., escalation: _Optional[_Union[_event_pb2.Escalated, _Mapping]] = ..., waiting: _Optional[_Union[Waiting, _Mapping]] = ..., interrupted: bool = ..., current_stage: _Optional[str] = ..., stages: _Optional[_Iterable[_Union[StageState, _Mapping]]] = ..., artifacts: _Optional[_Iterable[str]] = ..., cases: _Optional[_Iterable[_Union[_evidence_pb2.SavedCase, _Mapping]]] = ..., usage: _Optional[_Union[_evidence_pb2.Usage, _Mapping]] = ..., positive_patterns_harvested: _Optional[int] = ..., negative_patterns_avoided: _Optional[int] = ..., workspace: _Optional[_Union[_pipeline_pb2.Workspace, str]] = ..., seq: _Optional[int] = ..., draft: _Optional[str] = ..., namespace: _Optional[str] = ..., shared: _Optional[str] = ..., repository: _Optional[_Union[_event_pb2.Repository, _Mapping]] = ...) -> None: ...

class Waiting(_message.Message):
    __slots__ = ("since",)
    FOR_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    since: _timestamp_pb2.Timestamp
    def __init__(self, since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., **kwargs) -> None: ...

class StageState(_message.Message):
    __slots__ = ("id", "role", "status", "needs", "files", "cases", "pass_criteria", "attempts", "evidence", "digest", "approval", "summary", "awaits_approval", "items")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    NEEDS_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    PASS_CRITERIA_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    AWAITS_APPROVAL_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    id: str
    role: str
    status: StageStatus
    needs: _containers.RepeatedScalarFieldContainer[str]
    files: _containers.RepeatedScalarFieldContainer[str]
    cases: _containers.RepeatedScalarFieldContainer[str]
    pass_criteria: _containers.RepeatedScalarFieldContainer[str]
    attempts: int
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Verdict]
    digest: str
    approval: _event_pb2.StageApproved
    summary: str
    awaits_approval: bool
    items: ItemCounts
    def __init__(self, id: _Optional[str] = ..., role: _Optional[str] = ..., status: _Optional[_Union[StageStatus, str]] = ..., needs: _Optional[_Iterable[str]] = ..., files: _Optional[_Iterable[str]] = ..., cases: _Optional[_Iterable[str]] = ..., pass_criteria: _Optional[_Iterable[str]] = ..., attempts: _Optional[int] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Verdict, _Mapping]]] = ..., digest: _Optional[str] = ..., approval: _Optional[_Union[_event_pb2.StageApproved, _Mapping]] = ..., summary: _Optional[str] = ..., awaits_approval: bool = ..., items: _Optional[_Union[ItemCounts, _Mapping]] = ...) -> None: ...

class ItemCounts(_message.Message):
    __slots__ = ("total", "completed", "failed")
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    COMPLETED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    total: int
    completed: int
    failed: int
    def __init__(self, total: _Optional[int] = ..., completed: _Optional[int] = ..., failed: _Optional[int] = ...) -> None: ...

class GetCallerRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetCallerResponse(_message.Message):
    __slots__ = ("grants",)
    GRANTS_FIELD_NUMBER: _ClassVar[int]
    grants: _containers.RepeatedCompositeFieldContainer[Grant]
    def __init__(self, grants: _Optional[_Iterable[_Union[Grant, _Mapping]]] = ...) -> None: ...

class Grant(_message.Message):
    __slots__ = ("namespace", "name", "roles", "groups")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    name: str
    roles: _containers.RepeatedScalarFieldContainer[str]
    groups: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, namespace: _Optional[str] = ..., name: _Optional[str] = ..., roles: _Optional[_Iterable[str]] = ..., groups: _Optional[_Iterable[str]] = ...) -> None: ...

class SubmitRequest(_message.Message):
    __slots__ = ("namespace", "id", "pipeline_source", "pipeline_file", "goal", "inputs", "labels", "project", "language", "agents", "environment", "snapshot", "pool", "max_redeliveries", "prices", "budget", "planner", "distiller", "pipeline_text", "pipeline", "files", "wait", "repository")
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
    class AgentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _pipeline_pb2.Agent
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_pipeline_pb2.Agent, _Mapping]] = ...) -> None: ...
    class PricesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _pipeline_pb2.Price
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_pipeline_pb2.Price, _Mapping]] = ...) -> None: ...
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    PIPELINE_SOURCE_FIELD_NUMBER: _ClassVar[int]
    PIPELINE_FILE_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    PROJECT_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    ENVIRONMENT_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    MAX_REDELIVERIES_FIELD_NUMBER: _ClassVar[int]
    PRICES_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    PLANNER_FIELD_NUMBER: _ClassVar[int]
    DISTILLER_FIELD_NUMBER: _ClassVar[int]
    PIPELINE_TEXT_FIELD_NUMBER: _ClassVar[int]
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    WAIT_FIELD_NUMBER: _ClassVar[int]
    REPOSITORY_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    id: str
    pipeline_source: bytes
    pipeline_file: str
    goal: str
    inputs: _containers.MessageMap[str, _artifact_pb2.Input]
    labels: _containers.ScalarMap[str, str]
    project: str
    language: str
    agents: _containers.MessageMap[str, _pipeline_pb2.Agent]
    environment: _pipeline_pb2.Environment
    snapshot: _artifact_pb2.Snapshot
    pool: str
    max_redeliveries: int
    prices: _containers.MessageMap[str, _pipeline_pb2.Price]
    budget: _pipeline_pb2.Budget
    planner: str
    distiller: str
    pipeline_text: str
    pipeline: str
    files: _containers.ScalarMap[str, str]
    wait: _duration_pb2.Duration
    repository: _event_pb2.Repository
    def __init__(self, namespace: _Optional[str] = ..., id: _Optional[str] = ..., pipeline_source: _Optional[bytes] = ..., pipeline_file: _Optional[str] = ..., goal: _Optional[str] = ..., inputs: _Optional[_Mapping[str, _artifact_pb2.Input]] = ..., labels: _Optional[_Mapping[str, str]] = ..., project: _Optional[str] = ..., language: _Optional[str] = ..., agents: _Optional[_Mapping[str, _pipeline_pb2.Agent]] = ..., environment: _Optional[_Union[_pipeline_pb2.Environment, _Mapping]] = ..., snapshot: _Optional[_Union[_artifact_pb2.Snapshot, _Mapping]] = ..., pool: _Optional[str] = ..., max_redeliveries: _Optional[int] = ..., prices: _Optional[_Mapping[str, _pipeline_pb2.Price]] = ..., budget: _Optional[_Union[_pipeline_pb2.Budget, _Mapping]] = ..., planner: _Optional[str] = ..., distiller: _Optional[str] = ..., pipeline_text: _Optional[str] = ..., pipeline: _Optional[str] = ..., files: _Optional[_Mapping[str, str]] = ..., wait: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., repository: _Optional[_Union[_event_pb2.Repository, _Mapping]] = ...) -> None: ...

class SubmitResponse(_message.Message):
    __slots__ = ("loop",)
    LOOP_FIELD_NUMBER: _ClassVar[int]
    loop: Loop
    def __init__(self, loop: _Optional[_Union[Loop, _Mapping]] = ...) -> None: ...

class GetLoopRequest(_message.Message):
    __slots__ = ("namespace", "id", "wait")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    WAIT_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    id: str
    wait: _duration_pb2.Duration
    def __init__(self, namespace: _Optional[str] = ..., id: _Optional[str] = ..., wait: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class GetLoopResponse(_message.Message):
    __slots__ = ("loop",)
    LOOP_FIELD_NUMBER: _ClassVar[int]
    loop: Loop
    def __init__(self, loop: _Optional[_Union[Loop, _Mapping]] = ...) -> None: ...

class ListLoopsRequest(_message.Message):
    __slots__ = ("namespace", "statuses", "reasons", "labels", "pipeline", "since", "until", "page_size", "page_token")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    STATUSES_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    statuses: _containers.RepeatedScalarFieldContainer[_event_pb2.Status]
    reasons: _containers.RepeatedScalarFieldContainer[_event_pb2.Reason]
    labels: _containers.ScalarMap[str, str]
    pipeline: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    def __init__(self, namespace: _Optional[str] = ..., statuses: _Optional[_Iterable[_Union[_event_pb2.Status, str]]] = ..., reasons: _Optional[_Iterable[_Union[_event_pb2.Reason, str]]] = ..., labels: _Optional[_Mapping[str, str]] = ..., pipeline: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListLoopsResponse(_message.Message):
    __slots__ = ("loops", "next_page_token")
    LOOPS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    loops: _containers.RepeatedCompositeFieldContainer[Loop]
    next_page_token: str
    def __init__(self, loops: _Optional[_Iterable[_Union[Loop, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class WatchLoopRequest(_message.Message):
    __slots__ = ("namespace", "id", "after_seq", "until_settled")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    AFTER_SEQ_FIELD_NUMBER: _ClassVar[int]
    UNTIL_SETTLED_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    id: str
    after_seq: int
    until_settled: bool
    def __init__(self, namespace: _Optional[str] = ..., id: _Optional[str] = ..., after_seq: _Optional[int] = ..., until_settled: bool = ...) -> None: ...

class WatchLoopResponse(_message.Message):
    __slots__ = ("events", "loop")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    LOOP_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    loop: Loop
    def __init__(self, events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., loop: _Optional[_Union[Loop, _Mapping]] = ...) -> None: ...

class WatchEventsRequest(_message.Message):
    __slots__ = ("namespace", "cursor", "phases", "types")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    PHASES_FIELD_NUMBER: _ClassVar[int]
    TYPES_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    cursor: str
    phases: _containers.RepeatedScalarFieldContainer[_event_pb2.Phase]
    types: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, namespace: _Optional[str] = ..., cursor: _Optional[str] = ..., phases: _Optional[_Iterable[_Union[_event_pb2.Phase, str]]] = ..., types: _Optional[_Iterable[str]] = ...) -> None: ...

class WatchEventsResponse(_message.Message):
    __slots__ = ("events", "cursor")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[LoopEvent]
    cursor: str
    def __init__(self, events: _Optional[_Iterable[_Union[LoopEvent, _Mapping]]] = ..., cursor: _Optional[str] = ...) -> None: ...

class LoopEvent(_message.Message):
    __slots__ = ("loop_id", "type", "event")
    LOOP_ID_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    loop_id: str
    type: str
    event: _event_pb2.Event
    def __init__(self, loop_id: _Optional[str] = ..., type: _Optional[str] = ..., event: _Optional[_Union[_event_pb2.Event, _Mapping]] = ...) -> None: ...

class GetFilesRequest(_message.Message):
    __slots__ = ("namespace", "id", "stage", "index", "page_token")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    id: str
    stage: str
    index: int
    page_token: str
    def __init__(self, namespace: _Optional[str] = ..., id: _Optional[str] = ..., stage: _Optional[str] = ..., index: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class GetFilesResponse(_message.Message):
    __slots__ = ("files", "notes", "next_page_token")
    FILES_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[_artifact_pb2.FileChange]
    notes: _containers.RepeatedCompositeFieldContainer[_artifact_pb2.FileChange]
    next_page_token: str
    def __init__(self, files: _Optional[_Iterable[_Union[_artifact_pb2.FileChange, _Mapping]]] = ..., notes: _Optional[_Iterable[_Union[_artifact_pb2.FileChange, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListItemsRequest(_message.Message):
    __slots__ = ("namespace", "id", "stage", "page_token")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    id: str
    stage: str
    page_token: str
    def __init__(self, namespace: _Optional[str] = ..., id: _Optional[str] = ..., stage: _Optional[str] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListItemsResponse(_message.Message):
    __slots__ = ("items", "next_page_token")
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[Item]
    next_page_token: str
    def __init__(self, items: _Optional[_Iterable[_Union[Item, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class Item(_message.Message):
    __slots__ = ("index", "item", "status", "attempts", "evidence", "summary")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    ITEM_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    index: int
    item: str
    status: StageStatus
    attempts: int
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Verdict]
    summary: str
    def __init__(self, index: _Optional[int] = ..., item: _Optional[str] = ..., status: _Optional[_Union[StageStatus, str]] = ..., attempts: _Optional[int] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Verdict, _Mapping]]] = ..., summary: _Optional[str] = ...) -> None: ...

class ResumeRequest(_message.Message):
    __slots__ = ("namespace", "id", "pool", "feedback", "budget", "by", "seen_seq", "agents", "environment", "prices")
    class AgentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _pipeline_pb2.Agent
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_pipeline_pb2.Agent, _Mapping]] = ...) -> None: ...
    class PricesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _pipeline_pb2.Price
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_pipeline_pb2.Price, _Mapping]] = ...) -> None: ...
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    FEEDBACK_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    SEEN_SEQ_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    ENVIRONMENT_FIELD_NUMBER: _ClassVar[int]
    PRICES_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    id: str
    pool: str
    feedback: str
    budget: _pipeline_pb2.Budget
    by: str
    seen_seq: int
    agents: _containers.MessageMap[str, _pipeline_pb2.Agent]
    environment: _pipeline_pb2.Environment
    prices: _containers.MessageMap[str, _pipeline_pb2.Price]
    def __init__(self, namespace: _Optional[str] = ..., id: _Optional[str] = ..., pool: _Optional[str] = ..., feedback: _Optional[str] = ..., budget: _Optional[_Union[_pipeline_pb2.Budget, _Mapping]] = ..., by: _Optional[str] = ..., seen_seq: _Optional[int] = ..., agents: _Optional[_Mapping[str, _pipeline_pb2.Agent]] = ..., environment: _Optional[_Union[_pipeline_pb2.Environment, _Mapping]] = ..., prices: _Optional[_Mapping[str, _pipeline_pb2.Price]] = ...) -> None: ...

class ResumeResponse(_message.Message):
    __slots__ = ("loop",)
    LOOP_FIELD_NUMBER: _ClassVar[int]
    loop: Loop
    def __init__(self, loop: _Optional[_Union[Loop, _Mapping]] = ...) -> None: ...

class ApproveRequest(_message.Message):
    __slots__ = ("namespace", "id", "stage", "digest", "override", "reason", "by", "pool")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    OVERRIDE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    id: str
    stage: str
    digest: str
    override: bool
    reason: str
    by: str
    pool: str
    def __init__(self, namespace: _Optional[str] = ..., id: _Optional[str] = ..., stage: _Optional[str] = ..., digest: _Optional[str] = ..., override: bool = ..., reason: _Optional[str] = ..., by: _Optional[str] = ..., pool: _Optional[str] = ...) -> None: ...

class ApproveResponse(_message.Message):
    __slots__ = ("loop",)
    LOOP_FIELD_NUMBER: _ClassVar[int]
    loop: Loop
    def __init__(self, loop: _Optional[_Union[Loop, _Mapping]] = ...) -> None: ...

class RejectRequest(_message.Message):
    __slots__ = ("namespace", "id", "stage", "digest", "reason", "by", "pool", "seen_seq")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    SEEN_SEQ_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    id: str
    stage: str
    digest: str
    reason: str
    by: str
    pool: str
    seen_seq: int
    def __init__(self, namespace: _Optional[str] = ..., id: _Optional[str] = ..., stage: _Optional[str] = ..., digest: _Optional[str] = ..., reason: _Optional[str] = ..., by: _Optional[str] = ..., pool: _Optional[str] = ..., seen_seq: _Optional[int] = ...) -> None: ...

class RejectResponse(_message.Message):
    __slots__ = ("loop",)
    LOOP_FIELD_NUMBER: _ClassVar[int]
    loop: Loop
    def __init__(self, loop: _Optional[_Union[Loop, _Mapping]] = ...) -> None: ...

class CancelRequest(_message.Message):
    __slots__ = ("namespace", "id", "by")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    id: str
    by: str
    def __init__(self, namespace: _Optional[str] = ..., id: _Optional[str] = ..., by: _Optional[str] = ...) -> None: ...

class CancelResponse(_message.Message):
    __slots__ = ("loop",)
    LOOP_FIELD_NUMBER: _ClassVar[int]
    loop: Loop
    def __init__(self, loop: _Optional[_Union[Loop, _Mapping]] = ...) -> None: ...

class ListCasesRequest(_message.Message):
    __slots__ = ("namespace",)
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    def __init__(self, namespace: _Optional[str] = ...) -> None: ...

class ListCasesResponse(_message.Message):
    __slots__ = ("cases", "warnings")
    CASES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    cases: _containers.RepeatedCompositeFieldContainer[_memory_pb2.CaseSummary]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, cases: _Optional[_Iterable[_Union[_memory_pb2.CaseSummary, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class SearchCasesRequest(_message.Message):
    __slots__ = ("namespace", "queries", "limit")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    queries: _containers.RepeatedScalarFieldContainer[str]
    limit: int
    def __init__(self, namespace: _Optional[str] = ..., queries: _Optional[_Iterable[str]] = ..., limit: _Optional[int] = ...) -> None: ...

class SearchCasesResponse(_message.Message):
    __slots__ = ("rankings", "warnings")
    RANKINGS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    rankings: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Ranking]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, rankings: _Optional[_Iterable[_Union[_memory_pb2.Ranking, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class ListPoolsRequest(_message.Message):
    __slots__ = ("namespace",)
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    def __init__(self, namespace: _Optional[str] = ...) -> None: ...

class ListPoolsResponse(_message.Message):
    __slots__ = ("pools",)
    POOLS_FIELD_NUMBER: _ClassVar[int]
    pools: _containers.RepeatedCompositeFieldContainer[Pool]
    def __init__(self, pools: _Optional[_Iterable[_Union[Pool, _Mapping]]] = ...) -> None: ...

class Pool(_message.Message):
    __slots__ = ("name", "concurrency", "running", "waiting", "workers", "held")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CONCURRENCY_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    WORKERS_FIELD_NUMBER: _ClassVar[int]
    HELD_FIELD_NUMBER: _ClassVar[int]
    name: str
    concurrency: int
    running: int
    waiting: int
    workers: _containers.RepeatedCompositeFieldContainer[_dispatcher_pb2.Worker]
    held: str
    def __init__(self, name: _Optional[str] = ..., concurrency: _Optional[int] = ..., running: _Optional[int] = ..., waiting: _Optional[int] = ..., workers: _Optional[_Iterable[_Union[_dispatcher_pb2.Worker, _Mapping]]] = ..., held: _Optional[str] = ...) -> None: ...
