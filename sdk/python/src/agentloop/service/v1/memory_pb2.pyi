from agentloop.events.v1 import evidence_pb2 as _evidence_pb2
from agentloop.events.v1 import memory_pb2 as _memory_pb2
from agentloop.service.v1 import cases_pb2 as _cases_pb2
from agentloop.service.v1 import outcomes_pb2 as _outcomes_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Query(_message.Message):
    __slots__ = ("text", "context", "include", "found", "failure", "files")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_FIELD_NUMBER: _ClassVar[int]
    FOUND_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    text: str
    context: str
    include: _containers.RepeatedScalarFieldContainer[str]
    found: _containers.RepeatedScalarFieldContainer[str]
    failure: str
    files: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, text: _Optional[str] = ..., context: _Optional[str] = ..., include: _Optional[_Iterable[str]] = ..., found: _Optional[_Iterable[str]] = ..., failure: _Optional[str] = ..., files: _Optional[_Iterable[str]] = ...) -> None: ...

class Ranking(_message.Message):
    __slots__ = ("cases", "on_trial", "withheld")
    CASES_FIELD_NUMBER: _ClassVar[int]
    ON_TRIAL_FIELD_NUMBER: _ClassVar[int]
    WITHHELD_FIELD_NUMBER: _ClassVar[int]
    cases: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Case]
    on_trial: _containers.RepeatedScalarFieldContainer[str]
    withheld: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, cases: _Optional[_Iterable[_Union[_evidence_pb2.Case, _Mapping]]] = ..., on_trial: _Optional[_Iterable[str]] = ..., withheld: _Optional[_Iterable[str]] = ...) -> None: ...

class RankRequest(_message.Message):
    __slots__ = ("namespace", "queries", "limit")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    queries: _containers.RepeatedCompositeFieldContainer[Query]
    limit: int
    def __init__(self, namespace: _Optional[str] = ..., queries: _Optional[_Iterable[_Union[Query, _Mapping]]] = ..., limit: _Optional[int] = ...) -> None: ...

class RankResponse(_message.Message):
    __slots__ = ("rankings", "warnings")
    RANKINGS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    rankings: _containers.RepeatedCompositeFieldContainer[Ranking]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, rankings: _Optional[_Iterable[_Union[Ranking, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class SelectRequest(_message.Message):
    __slots__ = ("namespace", "queries", "domain", "loop_id", "every_guard")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    LOOP_ID_FIELD_NUMBER: _ClassVar[int]
    EVERY_GUARD_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    queries: _containers.RepeatedCompositeFieldContainer[Query]
    domain: str
    loop_id: str
    every_guard: bool
    def __init__(self, namespace: _Optional[str] = ..., queries: _Optional[_Iterable[_Union[Query, _Mapping]]] = ..., domain: _Optional[str] = ..., loop_id: _Optional[str] = ..., every_guard: bool = ...) -> None: ...

class SelectResponse(_message.Message):
    __slots__ = ("rankings", "cases", "guards")
    RANKINGS_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    GUARDS_FIELD_NUMBER: _ClassVar[int]
    rankings: _containers.RepeatedCompositeFieldContainer[Ranking]
    cases: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Case]
    guards: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Guard]
    def __init__(self, rankings: _Optional[_Iterable[_Union[Ranking, _Mapping]]] = ..., cases: _Optional[_Iterable[_Union[_evidence_pb2.Case, _Mapping]]] = ..., guards: _Optional[_Iterable[_Union[_memory_pb2.Guard, _Mapping]]] = ...) -> None: ...

class CatalogRequest(_message.Message):
    __slots__ = ("namespace",)
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    def __init__(self, namespace: _Optional[str] = ...) -> None: ...

class CatalogResponse(_message.Message):
    __slots__ = ("cases", "warnings")
    CASES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    cases: _containers.RepeatedCompositeFieldContainer[CaseSummary]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, cases: _Optional[_Iterable[_Union[CaseSummary, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class CaseSummary(_message.Message):
    __slots__ = ("file", "type", "title", "date", "domain", "trigger", "do", "dont", "seen", "banned", "pinned", "retired", "guards", "proposed_guards")
    FILE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    TRIGGER_FIELD_NUMBER: _ClassVar[int]
    DO_FIELD_NUMBER: _ClassVar[int]
    DONT_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    BANNED_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    RETIRED_FIELD_NUMBER: _ClassVar[int]
    GUARDS_FIELD_NUMBER: _ClassVar[int]
    PROPOSED_GUARDS_FIELD_NUMBER: _ClassVar[int]
    file: str
    type: _evidence_pb2.CaseType
    title: str
    date: str
    domain: str
    trigger: str
    do: _containers.RepeatedScalarFieldContainer[str]
    dont: _containers.RepeatedScalarFieldContainer[str]
    seen: int
    banned: _containers.RepeatedScalarFieldContainer[str]
    pinned: bool
    retired: bool
    guards: _containers.RepeatedScalarFieldContainer[str]
    proposed_guards: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, file: _Optional[str] = ..., type: _Optional[_Union[_evidence_pb2.CaseType, str]] = ..., title: _Optional[str] = ..., date: _Optional[str] = ..., domain: _Optional[str] = ..., trigger: _Optional[str] = ..., do: _Optional[_Iterable[str]] = ..., dont: _Optional[_Iterable[str]] = ..., seen: _Optional[int] = ..., banned: _Optional[_Iterable[str]] = ..., pinned: bool = ..., retired: bool = ..., guards: _Optional[_Iterable[str]] = ..., proposed_guards: _Optional[_Iterable[str]] = ...) -> None: ...

class SaveRequest(_message.Message):
    __slots__ = ("namespace", "lesson", "domain", "language", "loop_id", "evidence", "key", "amend_sha256", "proposed_guard")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    LESSON_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    LOOP_ID_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    AMEND_SHA256_FIELD_NUMBER: _ClassVar[int]
    PROPOSED_GUARD_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    lesson: _evidence_pb2.Lesson
    domain: str
    language: str
    loop_id: str
    evidence: str
    key: str
    amend_sha256: str
    proposed_guard: str
    def __init__(self, namespace: _Optional[str] = ..., lesson: _Optional[_Union[_evidence_pb2.Lesson, _Mapping]] = ..., domain: _Optional[str] = ..., language: _Optional[str] = ..., loop_id: _Optional[str] = ..., evidence: _Optional[str] = ..., key: _Optional[str] = ..., amend_sha256: _Optional[str] = ..., proposed_guard: _Optional[str] = ...) -> None: ...

class SaveResponse(_message.Message):
    __slots__ = ("case",)
    CASE_FIELD_NUMBER: _ClassVar[int]
    case: _evidence_pb2.SavedCase
    def __init__(self, case: _Optional[_Union[_evidence_pb2.SavedCase, _Mapping]] = ...) -> None: ...

class KeepHarvestsRequest(_message.Message):
    __slots__ = ("namespace", "harvests")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    HARVESTS_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    harvests: _containers.RepeatedCompositeFieldContainer[_outcomes_pb2.Harvest]
    def __init__(self, namespace: _Optional[str] = ..., harvests: _Optional[_Iterable[_Union[_outcomes_pb2.Harvest, _Mapping]]] = ...) -> None: ...

class KeepHarvestsResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ExportLedgerRequest(_message.Message):
    __slots__ = ("namespace",)
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    def __init__(self, namespace: _Optional[str] = ...) -> None: ...

class ExportLedgerResponse(_message.Message):
    __slots__ = ("entry",)
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    entry: _outcomes_pb2.LedgerEntry
    def __init__(self, entry: _Optional[_Union[_outcomes_pb2.LedgerEntry, _Mapping]] = ...) -> None: ...

class ImportLedgerRequest(_message.Message):
    __slots__ = ("namespace", "entry")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    entry: _outcomes_pb2.LedgerEntry
    def __init__(self, namespace: _Optional[str] = ..., entry: _Optional[_Union[_outcomes_pb2.LedgerEntry, _Mapping]] = ...) -> None: ...

class ImportLedgerResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
