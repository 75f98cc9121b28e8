from agentloop.events.v1 import event_pb2 as _event_pb2
from agentloop.events.v1 import evidence_pb2 as _evidence_pb2
from agentloop.events.v1 import memory_pb2 as _memory_pb2
from agentloop.service.v1 import outcomes_pb2 as _outcomes_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CaseMark(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CASE_MARK_UNSPECIFIED: _ClassVar[CaseMark]
    CASE_MARK_PROMOTE: _ClassVar[CaseMark]
    CASE_MARK_RETIRE: _ClassVar[CaseMark]
    CASE_MARK_RESTORE: _ClassVar[CaseMark]

class Standing(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STANDING_UNSPECIFIED: _ClassVar[Standing]
    STANDING_TOO_FEW: _ClassVar[Standing]
    STANDING_SOUND: _ClassVar[Standing]
    STANDING_ON_TRIAL: _ClassVar[Standing]
    STANDING_HELPS: _ClassVar[Standing]
    STANDING_FLAGGED: _ClassVar[Standing]
CASE_MARK_UNSPECIFIED: CaseMark
CASE_MARK_PROMOTE: CaseMark
CASE_MARK_RETIRE: CaseMark
CASE_MARK_RESTORE: CaseMark
STANDING_UNSPECIFIED: Standing
STANDING_TOO_FEW: Standing
STANDING_SOUND: Standing
STANDING_ON_TRIAL: Standing
STANDING_HELPS: Standing
STANDING_FLAGGED: Standing

class CaseFile(_message.Message):
    __slots__ = ("file", "sha256", "earlier_sha256")
    FILE_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    EARLIER_SHA256_FIELD_NUMBER: _ClassVar[int]
    file: str
    sha256: str
    earlier_sha256: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, file: _Optional[str] = ..., sha256: _Optional[str] = ..., earlier_sha256: _Optional[_Iterable[str]] = ...) -> None: ...

class ListCaseFilesRequest(_message.Message):
    __slots__ = ("namespace", "page_size", "page_token")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    page_size: int
    page_token: str
    def __init__(self, namespace: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListCaseFilesResponse(_message.Message):
    __slots__ = ("files", "next_page_token", "max_case_bytes")
    FILES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    MAX_CASE_BYTES_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[CaseFile]
    next_page_token: str
    max_case_bytes: int
    def __init__(self, files: _Optional[_Iterable[_Union[CaseFile, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., max_case_bytes: _Optional[int] = ...) -> None: ...

class ReadCaseFileRequest(_message.Message):
    __slots__ = ("namespace", "file")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    file: str
    def __init__(self, namespace: _Optional[str] = ..., file: _Optional[str] = ...) -> None: ...

class ReadCaseFileResponse(_message.Message):
    __slots__ = ("file", "text")
    FILE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    file: CaseFile
    text: str
    def __init__(self, file: _Optional[_Union[CaseFile, _Mapping]] = ..., text: _Optional[str] = ...) -> None: ...

class WriteCaseFileRequest(_message.Message):
    __slots__ = ("namespace", "file", "text", "expected_sha256")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_SHA256_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    file: str
    text: str
    expected_sha256: str
    def __init__(self, namespace: _Optional[str] = ..., file: _Optional[str] = ..., text: _Optional[str] = ..., expected_sha256: _Optional[str] = ...) -> None: ...

class WriteCaseFileResponse(_message.Message):
    __slots__ = ("file",)
    FILE_FIELD_NUMBER: _ClassVar[int]
    file: CaseFile
    def __init__(self, file: _Optional[_Union[CaseFile, _Mapping]] = ...) -> None: ...

class DeleteCaseFileRequest(_message.Message):
    __slots__ = ("namespace", "file", "expected_sha256")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_SHA256_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    file: str
    expected_sha256: str
    def __init__(self, namespace: _Optional[str] = ..., file: _Optional[str] = ..., expected_sha256: _Optional[str] = ...) -> None: ...

class DeleteCaseFileResponse(_message.Message):
    __slots__ = ("file",)
    FILE_FIELD_NUMBER: _ClassVar[int]
    file: CaseFile
    def __init__(self, file: _Optional[_Union[CaseFile, _Mapping]] = ...) -> None: ...

class AddCaseRequest(_message.Message):
    __slots__ = ("namespace", "type", "text", "dry_run")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    type: _evidence_pb2.CaseType
    text: str
    dry_run: bool
    def __init__(self, namespace: _Optional[str] = ..., type: _Optional[_Union[_evidence_pb2.CaseType, str]] = ..., text: _Optional[str] = ..., dry_run: bool = ...) -> None: ...

class AddCaseResponse(_message.Message):
    __slots__ = ("file", "added")
    FILE_FIELD_NUMBER: _ClassVar[int]
    ADDED_FIELD_NUMBER: _ClassVar[int]
    file: str
    added: bool
    def __init__(self, file: _Optional[str] = ..., added: bool = ...) -> None: ...

class MarkCaseRequest(_message.Message):
    __slots__ = ("namespace", "file", "mark", "reason")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    MARK_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    file: str
    mark: CaseMark
    reason: str
    def __init__(self, namespace: _Optional[str] = ..., file: _Optional[str] = ..., mark: _Optional[_Union[CaseMark, str]] = ..., reason: _Optional[str] = ...) -> None: ...

class MarkCaseResponse(_message.Message):
    __slots__ = ("changed", "guards")
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    GUARDS_FIELD_NUMBER: _ClassVar[int]
    changed: bool
    guards: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, changed: bool = ..., guards: _Optional[_Iterable[str]] = ...) -> None: ...

class GetCaseStatsRequest(_message.Message):
    __slots__ = ("namespace", "file")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    file: str
    def __init__(self, namespace: _Optional[str] = ..., file: _Optional[str] = ...) -> None: ...

class GetCaseStatsResponse(_message.Message):
    __slots__ = ("cases", "rates")
    CASES_FIELD_NUMBER: _ClassVar[int]
    RATES_FIELD_NUMBER: _ClassVar[int]
    cases: _containers.RepeatedCompositeFieldContainer[CaseStats]
    rates: _containers.RepeatedCompositeFieldContainer[_memory_pb2.ResponseRate]
    def __init__(self, cases: _Optional[_Iterable[_Union[CaseStats, _Mapping]]] = ..., rates: _Optional[_Iterable[_Union[_memory_pb2.ResponseRate, _Mapping]]] = ...) -> None: ...

class CaseStats(_message.Message):
    __slots__ = ("case", "use", "standing", "pinned", "retired")
    CASE_FIELD_NUMBER: _ClassVar[int]
    USE_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    RETIRED_FIELD_NUMBER: _ClassVar[int]
    case: _evidence_pb2.Case
    use: _memory_pb2.CaseUse
    standing: Standing
    pinned: bool
    retired: bool
    def __init__(self, case: _Optional[_Union[_evidence_pb2.Case, _Mapping]] = ..., use: _Optional[_Union[_memory_pb2.CaseUse, _Mapping]] = ..., standing: _Optional[_Union[Standing, str]] = ..., pinned: bool = ..., retired: bool = ...) -> None: ...

class ListCaseReadersRequest(_message.Message):
    __slots__ = ("namespace", "file", "limit")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    file: str
    limit: int
    def __init__(self, namespace: _Optional[str] = ..., file: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class ListCaseReadersResponse(_message.Message):
    __slots__ = ("loops", "total")
    LOOPS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    loops: _containers.RepeatedCompositeFieldContainer[CaseReader]
    total: int
    def __init__(self, loops: _Optional[_Iterable[_Union[CaseReader, _Mapping]]] = ..., total: _Optional[int] = ...) -> None: ...

class CaseReader(_message.Message):
    __slots__ = ("loop_id", "status")
    LOOP_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    loop_id: str
    status: _event_pb2.Status
    def __init__(self, loop_id: _Optional[str] = ..., status: _Optional[_Union[_event_pb2.Status, str]] = ...) -> None: ...
