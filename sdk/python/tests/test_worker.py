import asyncio
import collections
import contextlib
import queue
import threading
from datetime import timedelta

import pytest

import agentloop
from agentloop import Result, _member
from agentloop.service.v1 import dispatcher_pb2 as api
from agentloop.service.v1.dispatcher_pb2_grpc import DispatcherServiceServicer, add_DispatcherServiceServicer_to_server

LONG = 60


class Dispatcher(DispatcherServiceServicer):
    """Hands out the tasks that it is given. The calls that `frozen` names, by method and number, wait for `thaw`."""

    def __init__(self):
        self.tasks, self.reports, self.late = queue.Queue(), queue.Queue(), []
        self.frozen, self.calls = lambda method, number: False, collections.Counter()
        self.thaw, self.renewed = threading.Event(), threading.Event()

    def task(self, id, lease=LONG, timeout=LONG):
        times = {"lease": timedelta(seconds=lease), "timeout": timedelta(seconds=timeout)}
        return api.Task(id=id, token=id, outputs=["out"], agent={"agent": {"worker": {}}}, **times)

    def report(self):
        return self.reports.get(timeout=LONG)

    def froze(self, method):
        self.calls[method] += 1
        return self.frozen(method, self.calls[method]) and self.thaw.wait(2 * LONG)

    def Join(self, request, context):
        return api.JoinResponse(lease=timedelta(seconds=LONG))

    def Leave(self, request, context):
        return api.LeaveResponse()

    def Lease(self, request, context):
        if self.froze("Lease"):
            return api.LeaseResponse(tasks=self.late)
        with contextlib.suppress(queue.Empty):
            return api.LeaseResponse(tasks=[self.tasks.get(timeout=0.02)])
        return api.LeaseResponse()

    def Renew(self, request, context):
        self.froze("Renew")
        self.renewed.set()
        self.thaw.wait(0.05)
        return api.RenewResponse()

    def Report(self, request, context):
        if not self.froze("Report"):
            self.reports.put(request)
        return api.ReportResponse()


@pytest.fixture
def dispatcher(listen, monkeypatch):
    dispatcher = Dispatcher()
    monkeypatch.setenv("AGENTLOOP_SERVER", listen(add_DispatcherServiceServicer_to_server, dispatcher))
    yield dispatcher
    dispatcher.thaw.set()


def serving(function, until, **options):
    """Serves until a blocking call has returned, and returns what that did."""

    async def main():
        worker = asyncio.create_task(agentloop.serve_async(function, "sdk", drain=0, **options))
        try:
            return await asyncio.to_thread(until)
        finally:
            worker.cancel()
            with pytest.raises(asyncio.CancelledError):
                await worker

    return asyncio.run(main())


def test_a_frozen_replica_holds_up_no_renewal_or_report_though_the_event_loop_is_blocked(dispatcher):
    async def block(task):
        return Result(summary=str(dispatcher.renewed.wait(LONG)))

    dispatcher.frozen = lambda method, number: method != "Lease" and number == 1
    dispatcher.tasks.put(dispatcher.task("one", lease=4))
    assert serving(block, dispatcher.report).work.summary == "True"


def test_a_task_that_comes_late_is_handed_back_if_another_has_its_place(dispatcher, monkeypatch):
    def hold(task):
        dispatcher.thaw.set()
        task.cancelled.wait(LONG)

    monkeypatch.setattr(_member, "_OVERDUE_AFTER", 0.2)
    dispatcher.frozen = lambda method, number: (method, number) == ("Lease", 1)
    dispatcher.late = [dispatcher.task("late")]
    dispatcher.tasks.put(dispatcher.task("prompt"))
    reports = [serving(hold, dispatcher.report, concurrency=1), dispatcher.report()]
    assert [(each.token, each.fault.kind) for each in reports] == [
        ("late", api.FAULT_KIND_HANDED_BACK),
        ("prompt", api.FAULT_KIND_HANDED_BACK),
    ]
    assert reports[0].fault.cause == _member.NO_ROOM


def test_a_task_that_cannot_be_handed_back_does_not_hold_up_a_drain(dispatcher, monkeypatch):
    asked, stopping = threading.Event(), threading.Event()

    def lease_late(method, number):
        if method == "Lease":
            asked.set()
            stopping.wait(LONG)
        return method == "Report"

    async def main():
        worker = asyncio.create_task(agentloop.serve_async(lambda task: Result(), "sdk", drain=10 * LONG))
        await asyncio.to_thread(asked.wait, LONG)
        worker.cancel()
        await asyncio.sleep(0.2)
        stopping.set()
        stopped, _ = await asyncio.wait([worker], timeout=LONG / 2)
        return stopped

    monkeypatch.setattr(_member, "_HAND_BACK_WAIT", LONG)
    dispatcher.frozen = lease_late
    dispatcher.tasks.put(dispatcher.task("late", lease=0.5))
    assert asyncio.run(main())
    assert dispatcher.calls["Report"] > 0


def test_a_lease_that_runs_out_stops_the_function_and_reports_nothing(dispatcher):
    stopped = queue.Queue()
    dispatcher.frozen = lambda method, number: method == "Renew"
    dispatcher.tasks.put(dispatcher.task("one", lease=0.3))
    assert serving(lambda task: stopped.put(task.cancelled.wait(LONG)), stopped.get)
    assert dispatcher.reports.empty()


def test_a_function_that_will_not_stop_is_abandoned_and_paid_for(dispatcher):
    def deaf(task):
        task.add_usage(cost_usd=0.5)
        dispatcher.thaw.wait(2 * LONG)

    dispatcher.tasks.put(dispatcher.task("one", timeout=0.1))
    work = serving(deaf, dispatcher.report).work
    assert "timed out after 0.1s" in work.failure
    assert work.usage.cost_usd == 0.5


async def cancel_itself(task):
    raise asyncio.CancelledError


@pytest.mark.parametrize(
    ("function", "told"),
    [
        (lambda task: None, "it returned NoneType; return agentloop.Result"),
        (lambda task: Result("text"), "it returned a Result of str"),
        (lambda task: Result({"out": {"a": 1}}), "'out' as dict; give text or bytes"),
        (lambda task: Result({"outer": ""}), "'outer', which is not among"),
        (lambda task: Result({"out": "\udcff"}), "UnicodeEncodeError"),
        (lambda task: Result(lessons=[agentloop.Lesson("bad", "Title")]), "no type of lesson"),
        (lambda task: task.add_usage(cost_usd=float("nan")), "must be finite"),
        (lambda task: task.read_file("absent"), "no such file: 'absent'"),
        (lambda task: 1 / 0, "test_worker.py"),
        (lambda task: cancel_itself(task), "CancelledError"),
    ],
)
def test_a_functions_mistake_is_its_next_feedback(dispatcher, function, told):
    dispatcher.tasks.put(dispatcher.task("one"))
    failure = serving(function, dispatcher.report).work.failure
    assert told in failure
    assert "_invoke.py" not in failure
