"""Loops and their events, in the words that the CLI's JSON uses. Each keeps the API's whole message as `raw`."""

from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any, Literal

from agentloop._errors import Error
from agentloop.events.v1 import event_pb2
from agentloop.service.v1 import gateway_pb2

Status = Literal["running", "escalated", "completed", "failed", "cancelled"]
Reason = Literal["retries_exhausted", "blocked", "budget", "approval", "infrastructure"]


@dataclass(frozen=True)
class Escalation:
    """Why a loop needs a person."""

    reason: Reason
    detail: str


@dataclass(frozen=True)
class Stage:
    id: str
    status: Literal["pending", "in_progress", "completed", "failed", "skipped"]
    attempts: int
    summary: str
    awaits_approval: bool
    """Its work has passed every gate but a person's."""
    findings: tuple[str, ...]
    """Why its gates refused its last work."""
    raw: gateway_pb2.StageState = field(repr=False, compare=False)


@dataclass(frozen=True)
class Loop:
    """A loop as it stood when it was fetched."""

    id: str
    status: Status
    escalation: Escalation | None
    pipeline: str
    goal: str
    labels: dict[str, str]
    cycle: int
    stages: tuple[Stage, ...]
    """Empty in a list."""
    trace_id: str
    seq: int
    """That of its last event."""
    raw: gateway_pb2.Loop = field(repr=False, compare=False)


@dataclass(frozen=True)
class Event:
    seq: int
    """Counts from 1 within the loop."""
    time: datetime
    type: str
    """Such as "stage_passed", which is also the field of `raw` that holds its details."""
    phase: Literal["", "learn", "plan", "execute", "verify", "compress"]
    cycle: int
    stage: str
    raw: event_pb2.Event = field(repr=False, compare=False)


def _word(message: Any, name: str) -> Any:
    """An enum field's value, such as "in_progress". It is empty if unset, or newer than this SDK."""
    enum, number = message.DESCRIPTOR.fields_by_name[name].enum_type, getattr(message, name)
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    value = enum.values_by_number.get(number)
    return value.name.removeprefix(prefix).lower() if number and value else ""


def loop_of(raw: gateway_pb2.Loop) -> Loop:
    escalated = raw.HasField("escalation")
    return Loop(
        id=raw.id,
        status=_word(raw, "status"),
        escalation=Escalation(_word(raw.escalation, "reason"), raw.escalation.detail) if escalated else None,
        pipeline=raw.pipeline,
        goal=raw.goal,
        labels=dict(raw.labels),
        cycle=raw.cycle,
        stages=tuple(map(_stage_of, raw.stages)),
        trace_id=raw.trace_id,
        seq=raw.seq,
        raw=raw,
    )


def _stage_of(raw: gateway_pb2.StageState) -> Stage:
    findings = tuple(each.message for verdict in raw.evidence if not verdict.passed for each in verdict.findings)
    return Stage(raw.id, _word(raw, "status"), raw.attempts, raw.summary, raw.awaits_approval, findings, raw)


def event_of(raw: event_pb2.Event) -> Event:
    time = raw.time.ToDatetime(timezone.utc)
    return Event(raw.seq, time, raw.WhichOneof("kind") or "", _word(raw, "phase"), raw.cycle, raw.stage, raw)


def judged(seen: Loop, name: str | None) -> Stage:
    """The stage that is named, or else the only one that waits."""
    if not seen.stages:
        raise Error("FAILED_PRECONDITION", f"loop {seen.id!r} was given without its stages; use what `get` returns")
    if name:
        found = [stage for stage in seen.stages if stage.id == name]
    else:
        found = [each for each in seen.stages if each.awaits_approval or (seen.escalation and each.status == "failed")]
    if len(found) == 1:
        return found[0]
    if name:
        raise Error("NOT_FOUND", f"loop {seen.id!r} has no stage {name!r}")
    if found:
        names = ", ".join(stage.id for stage in found)
        raise Error("FAILED_PRECONDITION", f"several stages wait ({names}); name one with stage=")
    raise Error(
        "FAILED_PRECONDITION",
        f"no work of loop {seen.id!r} waited for a verdict when it was seen; use what `wait` returns",
    )
