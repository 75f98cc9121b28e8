import datetime

from agentloop.events.v1 import artifact_pb2 as _artifact_pb2
from agentloop.events.v1 import evidence_pb2 as _evidence_pb2
from agentloop.events.v1 import pipeline_pb2 as _pipeline_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Question(_message.Message):
    __slots__ = ("key", "name", "purpose", "agent", "role", "prompt", "cases", "output", "in_project", "optional", "timeout", "pool")
    KEY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PURPOSE_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    IN_PROJECT_FIELD_NUMBER: _ClassVar[int]
    OPTIONAL_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    key: str
    name: str
    purpose: str
    agent: _pipeline_pb2.Agent
    role: str
    prompt: str
    cases: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Case]
    output: str
    in_project: bool
    optional: bool
    timeout: _duration_pb2.Duration
    pool: str
    def __init__(self, key: _Optional[str] = ..., name: _Optional[str] = ..., purpose: _Optional[str] = ..., agent: _Optional[_Union[_pipeline_pb2.Agent, _Mapping]] = ..., role: _Optional[str] = ..., prompt: _Optional[str] = ..., cases: _Optional[_Iterable[_Union[_evidence_pb2.Case, _Mapping]]] = ..., output: _Optional[str] = ..., in_project: bool = ..., optional: bool = ..., timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., pool: _Optional[str] = ...) -> None: ...

class Draft(_message.Message):
    __slots__ = ("pipeline", "inputs", "source", "archetype")
    class InputsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _artifact_pb2.Input
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_artifact_pb2.Input, _Mapping]] = ...) -> None: ...
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    ARCHETYPE_FIELD_NUMBER: _ClassVar[int]
    pipeline: _pipeline_pb2.Pipeline
    inputs: _containers.MessageMap[str, _artifact_pb2.Input]
    source: str
    archetype: str
    def __init__(self, pipeline: _Optional[_Union[_pipeline_pb2.Pipeline, _Mapping]] = ..., inputs: _Optional[_Mapping[str, _artifact_pb2.Input]] = ..., source: _Optional[str] = ..., archetype: _Optional[str] = ...) -> None: ...
