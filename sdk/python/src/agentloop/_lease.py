"""Keeps one task's lease while it is done, and reports what came of it."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from agentloop._errors import Error, is_outage
from agentloop._link import Link, log
from agentloop._scope import Scope, Stopped, spawn
from agentloop.events.v1.evidence_pb2 import Usage
from agentloop.service.v1.dispatcher_pb2 import FAULT_KIND_HANDED_BACK, Fault, RenewRequest, ReportRequest, Task
from agentloop.service.v1.dispatcher_pb2_grpc import DispatcherServiceStub

Handler = Callable[[Scope, Task], ReportRequest]

SHUT_DOWN = "its worker was shut down"
# Spares a quick task any renewal, yet lets a cancel stop a slow one at once.
_FIRST_RENEWAL = 0.025


class Lease:
    def __init__(self, link: Link, dispatcher: DispatcherServiceStub, task: Task) -> None:
        self._link, self._dispatcher, self._task = link, dispatcher, task
        self._granted = time.monotonic()
        self._length = task.lease.ToTimedelta().total_seconds()

    def do(self, working: Scope, reporting: Scope, handle: Handler) -> None:
        """Does the task while `working` lasts, and speaks of it while `reporting` lasts."""
        with reporting.child() as held, held.child() as running, working.on_end(running.end):
            spawn(lambda: self._keep(held))
            report = handle(running, self._task)
            # What a stopped function left behind says nothing of its work.
            if running.ended.is_set():
                self._hand_back(held, SHUT_DOWN, _usage_in(report))
            else:
                self._report(held, report)

    def decline(self, reporting: Scope, why: str) -> None:
        """Hands back a task that was never begun. Nothing renews its lease, so it tries no longer than that."""
        with reporting.child(self._length) as held:
            self._hand_back(held, why)

    def _hand_back(self, scope: Scope, why: str, usage: Usage | None = None) -> None:
        self._report(scope, ReportRequest(fault=Fault(kind=FAULT_KIND_HANDED_BACK, cause=why, usage=usage)))

    def _keep(self, held: Scope) -> None:
        """Ends the scope when the task is withdrawn, or no renewal came in time and another worker may have it."""
        request, renewed = RenewRequest(token=self._task.token), self._granted
        try:
            held.sleep(_FIRST_RENEWAL)
            while True:
                waits = self._renewal_waits(renewed + self._length)
                answer, renewed = self._link.hedge(held, self._dispatcher.Renew, request, waits, lambda _: True)
                if answer.withdrawn:
                    return
        except Stopped:
            if not held.ended.is_set():
                log.warning("the lease on stage %s of %s ran out", self._task.stage, self._task.loop_id)
        finally:
            held.end()

    def _renewal_waits(self, expiry: float) -> Iterator[float]:
        # A dispatcher answers after a quarter of a lease.
        wait = self._length / 4 + self._length / 16
        while (left := expiry - time.monotonic()) > 0:
            yield min(wait, left)
            wait = self._length / 32

    def _report(self, scope: Scope, report: ReportRequest) -> None:
        """It may fail: then the lease runs out, and the task comes again."""
        try:
            self._send(scope, report)
        except Error as error:
            log.warning("the result of stage %s of %s was refused: %s", self._task.stage, self._task.loop_id, error)
            # Otherwise the loop would blame a silent worker.
            if error.code in {"INTERNAL", "RESOURCE_EXHAUSTED", "INVALID_ARGUMENT"}:
                fault = Fault(cause=f"its result could not be sent: {error.message}", usage=_usage_in(report))
                with suppress(Error):
                    self._send(scope, ReportRequest(fault=fault))

    def _send(self, scope: Scope, report: ReportRequest) -> None:
        report.token = self._task.token
        with suppress(Stopped):
            self._link.hedge(scope, self._dispatcher.Report, report, self._report_waits(), is_outage)

    def _report_waits(self) -> Iterator[float]:
        wait = self._length / 8
        while True:
            yield wait
            wait = min(2 * wait, 4 * self._length)


def _usage_in(report: ReportRequest) -> Usage | None:
    result = report.work if report.HasField("work") else report.fault
    return result.usage if result.HasField("usage") else None
