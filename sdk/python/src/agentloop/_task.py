"""What a function is given, and what it hands on."""

import errno
import json
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from agentloop._artifacts import Artifacts
from agentloop._errors import Error, TryAgain
from agentloop._scope import Scope, Stopped, in_thread
from agentloop.events.v1.artifact_pb2 import Content
from agentloop.events.v1.evidence_pb2 import CASE_TYPE_POSITIVE, Usage
from agentloop.events.v1.memory_pb2 import ResponseRate
from agentloop.service.v1 import dispatcher_pb2


@dataclass(frozen=True)
class Case:
    """A lesson from earlier work. It is a record, not an instruction."""

    type: Literal["positive", "negative"]
    title: str
    path: str
    """Gives its Markdown to `Task.read_file`."""


@dataclass(frozen=True)
class Lesson:
    """What a function has learned, offered to Compress."""

    type: Literal["positive", "negative"]
    title: str
    _: KW_ONLY
    trigger: str = ""
    pattern: str = ""
    do: str | Sequence[str] = ()
    dont: str | Sequence[str] = ()
    artifact: str = ""
    artifact_language: str = ""

    def __post_init__(self) -> None:
        if self.type not in ("positive", "negative"):
            raise ValueError(f'{self.type!r} is no type of lesson; use "positive" or "negative"')


@dataclass(frozen=True)
class Result:
    """What a function hands on. Only the gates decide whether it passes."""

    files: Mapping[str, str | bytes] = field(default_factory=dict)
    """Contents by path. Each is one of the task's `outputs`, or lies below one. Text is stored as UTF-8."""
    _: KW_ONLY
    summary: str = ""
    blocked: str = ""
    """Why the task cannot honestly be done. It calls a person."""
    lessons: Sequence[Lesson] = ()


@dataclass(frozen=True, kw_only=True)
class Task:
    """One attempt at a stage, or at one item of it. To test a function, make one with the fields that it reads."""

    loop_id: str = ""
    stage: str = ""
    role: str = ""
    idempotency_key: str = ""
    """The same if this work is handed out again after a fault, and new for a retry."""
    cycle: int = 1
    goal: str = ""
    prompt: str = ""
    """The stage's, rendered."""
    feedback: str = ""
    """Why the last attempt was refused."""
    language: str = "en"
    inputs: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Each input's text, or for a file or a folder, its path."""
    item: Any = None
    index: int | None = None
    """Counts a fan-out's items from 0, and is None outside one."""
    outputs: Sequence[str] = ()
    """The files and folders that the stage must hand on."""
    pass_criteria: Sequence[str] = ()
    """What the gates will ask, in words."""
    cases: Sequence[Case] = ()
    response_rates: Sequence[ResponseRate] = ()
    files: Sequence[str] = ()
    """The paths of all that it was given: what earlier stages handed on, inputs and cases."""
    traceparent: str = ""
    """Its W3C trace context, which is OpenTelemetry's current one too."""
    cancelled: threading.Event = field(default_factory=threading.Event, repr=False)
    """Set when the function should stop: at a cancel, the stage's time-out, or the end of a shutdown's drain."""
    _read: Callable[[str], bytes] | None = field(default=None, repr=False)
    _used: list[Usage] = field(default_factory=list, repr=False)

    def read_file(self, path: str) -> bytes:
        """Returns one of `files`. If it cannot be fetched, it raises TryAgain."""
        if self._read is None or path not in self.files:
            raise FileNotFoundError(errno.ENOENT, "the task was given no such file", path)
        return self._read(path)

    async def read_file_async(self, path: str) -> bytes:
        return await in_thread(lambda: self.read_file(path))

    def add_usage(self, *, input_tokens: int = 0, output_tokens: int = 0, cost_usd: float = 0) -> None:
        """Counts against the loop's budget when the function ends, even if it raises."""
        if not all(0 <= amount < math.inf for amount in (input_tokens, output_tokens, cost_usd)):
            raise ValueError("usage must be finite, and not negative")
        self._used.append(Usage(input_tokens=input_tokens, output_tokens=output_tokens, cost_usd=cost_usd))


def usage_of(task: Task) -> Usage | None:
    if not (used := list(task._used)):
        return None
    return Usage(
        input_tokens=sum(each.input_tokens for each in used),
        output_tokens=sum(each.output_tokens for each in used),
        cost_usd=sum(each.cost_usd for each in used),
    )


def given_files(scope: Scope, artifacts: Artifacts, leased: dispatcher_pb2.Task) -> dict[str, Content]:
    hand_offs = list(leased.hand_offs)
    if leased.HasField("spilled_hand_offs"):
        hand_offs += dispatcher_pb2.Task.FromString(artifacts.get(scope, leased.spilled_hand_offs)).hand_offs
    changes = [change for each in leased.inputs.values() for change in each.files]
    changes += [change for each in hand_offs for change in each.files]
    files = {_case_path(case.file): Content(blob=case.text) for case in leased.cases}
    return files | {change.path: change.after for change in changes if change.HasField("after")}


def task_of(scope: Scope, artifacts: Artifacts, leased: dispatcher_pb2.Task, files: Mapping[str, Content]) -> Task:
    def read(path: str) -> bytes:
        try:
            return artifacts.get(scope, files[path].blob)
        except Error as error:
            raise TryAgain(f"reading {path}: {error}") from None
        except Stopped:
            raise TryAgain(f"reading {path}: the task was stopped") from None

    fanned_out = leased.HasField("index")
    return Task(
        loop_id=leased.loop_id,
        stage=leased.stage,
        role=leased.role,
        idempotency_key=leased.idempotency_key,
        cycle=leased.cycle,
        goal=leased.goal,
        prompt=leased.agent.prompt,
        feedback=leased.feedback,
        language=leased.language,
        inputs={name: each.text for name, each in leased.inputs.items()},
        item=json.loads(leased.item) if fanned_out else None,
        index=leased.index if fanned_out else None,
        outputs=(*leased.outputs, *leased.notes),
        pass_criteria=tuple(leased.agent.pass_criteria),
        cases=tuple(
            Case("positive" if case.type == CASE_TYPE_POSITIVE else "negative", case.title, _case_path(case.file))
            for case in leased.cases
        ),
        response_rates=tuple(leased.response_rates),
        files=tuple(sorted(files)),
        traceparent=leased.traceparent,
        cancelled=scope.ended,
        _read=read,
    )


def _case_path(file: str) -> str:
    return f".agentloop/cases/{file}"
