"""Turns a leased task into a report, by way of a function."""

import asyncio
import os
import traceback
from collections.abc import Mapping, Sequence

from agentloop._artifacts import Artifacts
from agentloop._errors import Error, TryAgain
from agentloop._invoke import Function, invoke
from agentloop._link import log
from agentloop._scope import Scope, Stopped
from agentloop._task import Lesson, Result, Task, given_files, task_of, usage_of
from agentloop.events.v1 import evidence_pb2
from agentloop.events.v1.artifact_pb2 import FILE_KIND_REGULAR, Content, FileChange
from agentloop.events.v1.evidence_pb2 import Work
from agentloop.service.v1 import dispatcher_pb2
from agentloop.service.v1.dispatcher_pb2 import FAULT_KIND_PERMANENT, Fault, ReportRequest


def attempt(
    function: Function,
    events: asyncio.AbstractEventLoop,
    artifacts: Artifacts,
    scope: Scope,
    leased: dispatcher_pb2.Task,
) -> ReportRequest:
    if not leased.agent.agent.HasField("worker"):
        cause = "it was sent to a pool that an SDK's function serves; give it a pool that `agentloop worker` serves"
        return ReportRequest(fault=Fault(kind=FAULT_KIND_PERMANENT, cause=cause))
    usage = None
    try:
        given = given_files(scope, artifacts, leased)
        timeout = leased.timeout.ToTimedelta().total_seconds()
        with scope.child(timeout) as in_time:
            task = task_of(in_time, artifacts, leased, given)
            try:
                work, files = _run(in_time, function, task, events, timeout)
            finally:
                usage = usage_of(task)
        for path, content in sorted(files.items()):
            after, before = Content(blob=artifacts.put(scope, content), kind=FILE_KIND_REGULAR), given.get(path)
            if before is None or before.blob.sha256 != after.blob.sha256:
                work.files.append(FileChange(path=path, before=before, after=after))
    except (Error, Stopped, TryAgain) as error:
        return ReportRequest(fault=Fault(cause=text(str(error)) or "the agent asked to try again", usage=usage))
    work.MergeFrom(Work(merged=leased.agent.merged, usage=usage))
    return ReportRequest(work=work)


def _run(
    in_time: Scope, function: Function, task: Task, events: asyncio.AbstractEventLoop, timeout: float
) -> tuple[Work, dict[str, bytes]]:
    try:
        returned = invoke(in_time, function, task, events)
        if not in_time.ended.is_set():
            return _handed_on(returned, task.outputs)
    except BaseException as error:
        if not in_time.ended.is_set():
            if isinstance(error, TryAgain):
                raise
            failure = _described(error)
            log.warning("in stage %s of %s, %s", task.stage, task.loop_id, failure)
            return Work(failure=failure), {}
    # If the task was withdrawn or handed back instead, only its usage is read.
    return Work(failure=f"the agent timed out after {timeout:g}s; do less, or raise the stage's timeout"), {}


def _described(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    machinery = (os.path.dirname(__file__) + os.sep, os.path.join("concurrent", "futures"))
    own = [frame for frame in frames if not any(part in frame.filename for part in machinery)]
    lines = traceback.format_exception_only(error) + traceback.format_list(own)
    return text("the agent failed: " + "".join(lines).rstrip())


def _handed_on(result: object, outputs: Sequence[str]) -> tuple[Work, dict[str, bytes]]:
    if not isinstance(result, Result) or not isinstance(result.files, Mapping):
        found = f"a Result of {type(result.files).__name__}" if isinstance(result, Result) else type(result).__name__
        raise TypeError(f"it returned {found}; return agentloop.Result({{path: text or bytes}})")
    work = Work(summary=text(result.summary), blocked=text(result.blocked), lessons=map(_lesson, result.lessons))
    files: dict[str, bytes] = {}
    for path, content in result.files.items():
        if not _is_among(path, outputs):
            raise ValueError(f"it returned the file {path!r}, which is not among the stage's outputs {list(outputs)}")
        if not isinstance(content, str | bytes | bytearray):
            raise TypeError(f"it returned the file {path!r} as {type(content).__name__}; give text or bytes")
        files[path] = content.encode() if isinstance(content, str) else bytes(content)
    return work, files


def _is_among(path: object, outputs: Sequence[str]) -> bool:
    if not isinstance(path, str) or path != text(path) or {"", ".", ".."} & set(path.split("/")):
        return False
    return any(path == output or path.startswith(output + "/") for output in outputs)


def _lesson(lesson: Lesson) -> evidence_pb2.Lesson:
    def texts(one_or_more: str | Sequence[str]) -> list[str]:
        return [text(each) for each in ([one_or_more] if isinstance(one_or_more, str) else one_or_more)]

    return evidence_pb2.Lesson(
        type=f"CASE_TYPE_{lesson.type.upper()}",
        title=text(lesson.title),
        trigger=text(lesson.trigger),
        pattern=text(lesson.pattern),
        do=texts(lesson.do),
        dont=texts(lesson.dont),
        artifact=text(lesson.artifact),
        artifact_language=text(lesson.artifact_language),
    )


def text(raw: str) -> str:
    """Makes any string fit protobuf, which refuses half of a surrogate pair."""
    return str(raw or "").encode(errors="replace").decode()
