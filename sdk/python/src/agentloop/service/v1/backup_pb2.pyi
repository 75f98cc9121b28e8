from agentloop.events.v1 import artifact_pb2 as _artifact_pb2
from agentloop.events.v1 import event_pb2 as _event_pb2
from agentloop.events.v1 import memory_pb2 as _memory_pb2
from agentloop.service.v1 import outcomes_pb2 as _outcomes_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Record(_message.Message):
    __slots__ = ("loop", "expired", "ledger", "part")
    LOOP_FIELD_NUMBER: _ClassVar[int]
    EXPIRED_FIELD_NUMBER: _ClassVar[int]
    LEDGER_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    loop: LoopHistory
    expired: ExpiredUses
    ledger: _outcomes_pb2.LedgerEntry
    part: LoopHistory
    def __init__(self, loop: _Optional[_Union[LoopHistory, _Mapping]] = ..., expired: _Optional[_Union[ExpiredUses, _Mapping]] = ..., ledger: _Optional[_Union[_outcomes_pb2.LedgerEntry, _Mapping]] = ..., part: _Optional[_Union[LoopHistory, _Mapping]] = ...) -> None: ...

class LoopHistory(_message.Message):
    __slots__ = ("id", "events", "spilled")
    ID_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    SPILLED_FIELD_NUMBER: _ClassVar[int]
    id: str
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    spilled: _artifact_pb2.Blob
    def __init__(self, id: _Optional[str] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., spilled: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ...) -> None: ...

class ExpiredUses(_message.Message):
    __slots__ = ("origin", "uses")
    class UsesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _memory_pb2.CaseUse
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_memory_pb2.CaseUse, _Mapping]] = ...) -> None: ...
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    origin: str
    uses: _containers.MessageMap[str, _memory_pb2.CaseUse]
    def __init__(self, origin: _Optional[str] = ..., uses: _Optional[_Mapping[str, _memory_pb2.CaseUse]] = ...) -> None: ...

class ExportRequest(_message.Message):
    __slots__ = ("namespace",)
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    def __init__(self, namespace: _Optional[str] = ...) -> None: ...

class ExportResponse(_message.Message):
    __slots__ = ("record",)
    RECORD_FIELD_NUMBER: _ClassVar[int]
    record: Record
    def __init__(self, record: _Optional[_Union[Record, _Mapping]] = ...) -> None: ...

class ImportRequest(_message.Message):
    __slots__ = ("namespace", "records", "by")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    records: _containers.RepeatedCompositeFieldContainer[Record]
    by: str
    def __init__(self, namespace: _Optional[str] = ..., records: _Optional[_Iterable[_Union[Record, _Mapping]]] = ..., by: _Optional[str] = ...) -> None: ...

class ImportResponse(_message.Message):
    __slots__ = ("loops",)
    LOOPS_FIELD_NUMBER: _ClassVar[int]
    loops: _containers.RepeatedCompositeFieldContainer[ImportedLoop]
    def __init__(self, loops: _Optional[_Iterable[_Union[ImportedLoop, _Mapping]]] = ...) -> None: ...

class ImportedLoop(_message.Message):
    __slots__ = ("id", "added", "status", "refusal")
    ID_FIELD_NUMBER: _ClassVar[int]
    ADDED_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    id: str
    added: bool
    status: _event_pb2.Status
    refusal: str
    def __init__(self, id: _Optional[str] = ..., added: bool = ..., status: _Optional[_Union[_event_pb2.Status, str]] = ..., refusal: _Optional[str] = ...) -> None: ...
