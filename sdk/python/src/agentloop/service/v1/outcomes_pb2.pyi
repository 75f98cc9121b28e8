import datetime

from agentloop.events.v1 import memory_pb2 as _memory_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RecordOutcomesRequest(_message.Message):
    __slots__ = ("namespace", "metric", "outcomes", "input", "unwanted", "more", "language", "dry_run")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    UNWANTED_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    metric: str
    outcomes: _containers.RepeatedCompositeFieldContainer[LateOutcome]
    input: str
    unwanted: bool
    more: bool
    language: str
    dry_run: bool
    def __init__(self, namespace: _Optional[str] = ..., metric: _Optional[str] = ..., outcomes: _Optional[_Iterable[_Union[LateOutcome, _Mapping]]] = ..., input: _Optional[str] = ..., unwanted: bool = ..., more: bool = ..., language: _Optional[str] = ..., dry_run: bool = ...) -> None: ...

class LateOutcome(_message.Message):
    __slots__ = ("key", "yes")
    KEY_FIELD_NUMBER: _ClassVar[int]
    YES_FIELD_NUMBER: _ClassVar[int]
    key: str
    yes: bool
    def __init__(self, key: _Optional[str] = ..., yes: bool = ...) -> None: ...

class RecordOutcomesResponse(_message.Message):
    __slots__ = ("input", "unmatched", "rates", "matches")
    class MatchesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    INPUT_FIELD_NUMBER: _ClassVar[int]
    UNMATCHED_FIELD_NUMBER: _ClassVar[int]
    RATES_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    input: str
    unmatched: _containers.RepeatedScalarFieldContainer[int]
    rates: _containers.RepeatedCompositeFieldContainer[_memory_pb2.ResponseRate]
    matches: _containers.ScalarMap[str, int]
    def __init__(self, input: _Optional[str] = ..., unmatched: _Optional[_Iterable[int]] = ..., rates: _Optional[_Iterable[_Union[_memory_pb2.ResponseRate, _Mapping]]] = ..., matches: _Optional[_Mapping[str, int]] = ...) -> None: ...

class Harvest(_message.Message):
    __slots__ = ("loop_id", "time", "number", "domain", "trigger", "keys", "texts")
    class KeysEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class TextsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    LOOP_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    TRIGGER_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    loop_id: str
    time: _timestamp_pb2.Timestamp
    number: int
    domain: str
    trigger: str
    keys: _containers.ScalarMap[str, int]
    texts: _containers.ScalarMap[str, str]
    def __init__(self, loop_id: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., number: _Optional[int] = ..., domain: _Optional[str] = ..., trigger: _Optional[str] = ..., keys: _Optional[_Mapping[str, int]] = ..., texts: _Optional[_Mapping[str, str]] = ...) -> None: ...

class LedgerEntry(_message.Message):
    __slots__ = ("harvests", "outcomes", "metric", "rates", "restored")
    class OutcomesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: bool
        def __init__(self, key: _Optional[int] = ..., value: bool = ...) -> None: ...
    HARVESTS_FIELD_NUMBER: _ClassVar[int]
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    RATES_FIELD_NUMBER: _ClassVar[int]
    RESTORED_FIELD_NUMBER: _ClassVar[int]
    harvests: _containers.RepeatedCompositeFieldContainer[Harvest]
    outcomes: _containers.ScalarMap[int, bool]
    metric: str
    rates: _containers.RepeatedCompositeFieldContainer[_memory_pb2.ResponseRate]
    restored: bool
    def __init__(self, harvests: _Optional[_Iterable[_Union[Harvest, _Mapping]]] = ..., outcomes: _Optional[_Mapping[int, bool]] = ..., metric: _Optional[str] = ..., rates: _Optional[_Iterable[_Union[_memory_pb2.ResponseRate, _Mapping]]] = ..., restored: bool = ...) -> None: ...
