from agentloop.events.v1 import evidence_pb2 as _evidence_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Guard(_message.Message):
    __slots__ = ("pattern", "case", "proposed")
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    CASE_FIELD_NUMBER: _ClassVar[int]
    PROPOSED_FIELD_NUMBER: _ClassVar[int]
    pattern: str
    case: _evidence_pb2.Case
    proposed: bool
    def __init__(self, pattern: _Optional[str] = ..., case: _Optional[_Union[_evidence_pb2.Case, _Mapping]] = ..., proposed: bool = ...) -> None: ...

class CaseUse(_message.Message):
    __slots__ = ("seen", "stages", "passed", "recurred", "version", "usual", "given", "withheld")
    SEEN_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    PASSED_FIELD_NUMBER: _ClassVar[int]
    RECURRED_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    USUAL_FIELD_NUMBER: _ClassVar[int]
    GIVEN_FIELD_NUMBER: _ClassVar[int]
    WITHHELD_FIELD_NUMBER: _ClassVar[int]
    seen: int
    stages: int
    passed: int
    recurred: int
    version: str
    usual: Loops
    given: Loops
    withheld: Loops
    def __init__(self, seen: _Optional[int] = ..., stages: _Optional[int] = ..., passed: _Optional[int] = ..., recurred: _Optional[int] = ..., version: _Optional[str] = ..., usual: _Optional[_Union[Loops, _Mapping]] = ..., given: _Optional[_Union[Loops, _Mapping]] = ..., withheld: _Optional[_Union[Loops, _Mapping]] = ...) -> None: ...

class Loops(_message.Message):
    __slots__ = ("total", "clean")
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    CLEAN_FIELD_NUMBER: _ClassVar[int]
    total: int
    clean: int
    def __init__(self, total: _Optional[int] = ..., clean: _Optional[int] = ...) -> None: ...

class ResponseRate(_message.Message):
    __slots__ = ("domain", "harvest", "angle", "metric", "loops", "yes", "unwanted", "too_few", "case_file")
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    HARVEST_FIELD_NUMBER: _ClassVar[int]
    ANGLE_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    LOOPS_FIELD_NUMBER: _ClassVar[int]
    YES_FIELD_NUMBER: _ClassVar[int]
    UNWANTED_FIELD_NUMBER: _ClassVar[int]
    TOO_FEW_FIELD_NUMBER: _ClassVar[int]
    CASE_FILE_FIELD_NUMBER: _ClassVar[int]
    domain: str
    harvest: str
    angle: str
    metric: str
    loops: int
    yes: int
    unwanted: bool
    too_few: bool
    case_file: str
    def __init__(self, domain: _Optional[str] = ..., harvest: _Optional[str] = ..., angle: _Optional[str] = ..., metric: _Optional[str] = ..., loops: _Optional[int] = ..., yes: _Optional[int] = ..., unwanted: bool = ..., too_few: bool = ..., case_file: _Optional[str] = ...) -> None: ...
