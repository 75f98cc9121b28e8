import datetime

from agentloop.events.v1 import artifact_pb2 as _artifact_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CaseType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CASE_TYPE_UNSPECIFIED: _ClassVar[CaseType]
    CASE_TYPE_POSITIVE: _ClassVar[CaseType]
    CASE_TYPE_NEGATIVE: _ClassVar[CaseType]
CASE_TYPE_UNSPECIFIED: CaseType
CASE_TYPE_POSITIVE: CaseType
CASE_TYPE_NEGATIVE: CaseType

class Work(_message.Message):
    __slots__ = ("files", "merged", "failure", "conflicting_stage", "summary", "blocked", "usage", "lessons", "log", "secrets")
    FILES_FIELD_NUMBER: _ClassVar[int]
    MERGED_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    CONFLICTING_STAGE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    LESSONS_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    SECRETS_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[_artifact_pb2.FileChange]
    merged: _containers.RepeatedCompositeFieldContainer[_artifact_pb2.FileChange]
    failure: str
    conflicting_stage: str
    summary: str
    blocked: str
    usage: Usage
    lessons: _containers.RepeatedCompositeFieldContainer[Lesson]
    log: _artifact_pb2.Blob
    secrets: _containers.RepeatedCompositeFieldContainer[_artifact_pb2.Span]
    def __init__(self, files: _Optional[_Iterable[_Union[_artifact_pb2.FileChange, _Mapping]]] = ..., merged: _Optional[_Iterable[_Union[_artifact_pb2.FileChange, _Mapping]]] = ..., failure: _Optional[str] = ..., conflicting_stage: _Optional[str] = ..., summary: _Optional[str] = ..., blocked: _Optional[str] = ..., usage: _Optional[_Union[Usage, _Mapping]] = ..., lessons: _Optional[_Iterable[_Union[Lesson, _Mapping]]] = ..., log: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ..., secrets: _Optional[_Iterable[_Union[_artifact_pb2.Span, _Mapping]]] = ...) -> None: ...

class Usage(_message.Message):
    __slots__ = ("input_tokens", "output_tokens", "cost_usd", "cache_read_tokens", "cache_write_tokens", "unpriced_tokens")
    INPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    COST_USD_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    UNPRICED_TOKENS_FIELD_NUMBER: _ClassVar[int]
    input_tokens: int
    output_tokens: int
    cost_usd: float
    cache_read_tokens: int
    cache_write_tokens: int
    unpriced_tokens: int
    def __init__(self, input_tokens: _Optional[int] = ..., output_tokens: _Optional[int] = ..., cost_usd: _Optional[float] = ..., cache_read_tokens: _Optional[int] = ..., cache_write_tokens: _Optional[int] = ..., unpriced_tokens: _Optional[int] = ...) -> None: ...

class Check(_message.Message):
    __slots__ = ("key", "gate", "on_stage", "run", "timeout", "env", "plant", "collect", "keep_stdout", "purpose", "bare", "pool")
    class EnvEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class PlantEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    KEY_FIELD_NUMBER: _ClassVar[int]
    GATE_FIELD_NUMBER: _ClassVar[int]
    ON_STAGE_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    ENV_FIELD_NUMBER: _ClassVar[int]
    PLANT_FIELD_NUMBER: _ClassVar[int]
    COLLECT_FIELD_NUMBER: _ClassVar[int]
    KEEP_STDOUT_FIELD_NUMBER: _ClassVar[int]
    PURPOSE_FIELD_NUMBER: _ClassVar[int]
    BARE_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    key: str
    gate: str
    on_stage: str
    run: str
    timeout: _duration_pb2.Duration
    env: _containers.ScalarMap[str, str]
    plant: _containers.ScalarMap[str, bytes]
    collect: _containers.RepeatedScalarFieldContainer[str]
    keep_stdout: bool
    purpose: str
    bare: bool
    pool: str
    def __init__(self, key: _Optional[str] = ..., gate: _Optional[str] = ..., on_stage: _Optional[str] = ..., run: _Optional[str] = ..., timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., env: _Optional[_Mapping[str, str]] = ..., plant: _Optional[_Mapping[str, bytes]] = ..., collect: _Optional[_Iterable[str]] = ..., keep_stdout: bool = ..., purpose: _Optional[str] = ..., bare: bool = ..., pool: _Optional[str] = ...) -> None: ...

class Outcome(_message.Message):
    __slots__ = ("exit_code", "timed_out", "log", "stdout", "files", "failure", "secrets", "root")
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _artifact_pb2.Blob
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ...) -> None: ...
    EXIT_CODE_FIELD_NUMBER: _ClassVar[int]
    TIMED_OUT_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    STDOUT_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    SECRETS_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    exit_code: int
    timed_out: bool
    log: _artifact_pb2.Blob
    stdout: _artifact_pb2.Blob
    files: _containers.MessageMap[str, _artifact_pb2.Blob]
    failure: str
    secrets: _containers.RepeatedCompositeFieldContainer[_artifact_pb2.Span]
    root: str
    def __init__(self, exit_code: _Optional[int] = ..., timed_out: bool = ..., log: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ..., stdout: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ..., files: _Optional[_Mapping[str, _artifact_pb2.Blob]] = ..., failure: _Optional[str] = ..., secrets: _Optional[_Iterable[_Union[_artifact_pb2.Span, _Mapping]]] = ..., root: _Optional[str] = ...) -> None: ...

class Verdict(_message.Message):
    __slots__ = ("gate", "passed", "score", "findings", "details")
    GATE_FIELD_NUMBER: _ClassVar[int]
    PASSED_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    gate: str
    passed: bool
    score: float
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    details: _struct_pb2.Struct
    def __init__(self, gate: _Optional[str] = ..., passed: bool = ..., score: _Optional[float] = ..., findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ..., details: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("message", "path", "line")
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    message: str
    path: str
    line: int
    def __init__(self, message: _Optional[str] = ..., path: _Optional[str] = ..., line: _Optional[int] = ...) -> None: ...

class Lesson(_message.Message):
    __slots__ = ("type", "title", "trigger", "pattern", "do", "dont", "artifact", "artifact_language")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    TRIGGER_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    DO_FIELD_NUMBER: _ClassVar[int]
    DONT_FIELD_NUMBER: _ClassVar[int]
    ARTIFACT_FIELD_NUMBER: _ClassVar[int]
    ARTIFACT_LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    type: CaseType
    title: str
    trigger: str
    pattern: str
    do: _containers.RepeatedScalarFieldContainer[str]
    dont: _containers.RepeatedScalarFieldContainer[str]
    artifact: str
    artifact_language: str
    def __init__(self, type: _Optional[_Union[CaseType, str]] = ..., title: _Optional[str] = ..., trigger: _Optional[str] = ..., pattern: _Optional[str] = ..., do: _Optional[_Iterable[str]] = ..., dont: _Optional[_Iterable[str]] = ..., artifact: _Optional[str] = ..., artifact_language: _Optional[str] = ...) -> None: ...

class Case(_message.Message):
    __slots__ = ("file", "type", "title", "score", "text", "version")
    FILE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    file: str
    type: CaseType
    title: str
    score: float
    text: _artifact_pb2.Blob
    version: str
    def __init__(self, file: _Optional[str] = ..., type: _Optional[_Union[CaseType, str]] = ..., title: _Optional[str] = ..., score: _Optional[float] = ..., text: _Optional[_Union[_artifact_pb2.Blob, _Mapping]] = ..., version: _Optional[str] = ...) -> None: ...

class Ban(_message.Message):
    __slots__ = ("phrase", "file")
    PHRASE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    phrase: str
    file: str
    def __init__(self, phrase: _Optional[str] = ..., file: _Optional[str] = ...) -> None: ...

class SavedCase(_message.Message):
    __slots__ = ("file", "type", "title", "reinforced", "sha256", "failure", "amended", "generalised")
    FILE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    REINFORCED_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    AMENDED_FIELD_NUMBER: _ClassVar[int]
    GENERALISED_FIELD_NUMBER: _ClassVar[int]
    file: str
    type: CaseType
    title: str
    reinforced: bool
    sha256: str
    failure: int
    amended: bool
    generalised: bool
    def __init__(self, file: _Optional[str] = ..., type: _Optional[_Union[CaseType, str]] = ..., title: _Optional[str] = ..., reinforced: bool = ..., sha256: _Optional[str] = ..., failure: _Optional[int] = ..., amended: bool = ..., generalised: bool = ...) -> None: ...
