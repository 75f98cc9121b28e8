"""A worker's place in its pool: it joins, takes tasks, drains and leaves."""

import queue
import sched
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import grpc

from agentloop._errors import Error, is_outage, is_refusal, translated
from agentloop._lease import SHUT_DOWN, Handler, Lease
from agentloop._link import PAUSE, Link, log
from agentloop._scope import Scope, spawn
from agentloop.service.v1 import dispatcher_pb2 as api
from agentloop.service.v1.dispatcher_pb2_grpc import DispatcherServiceStub

_TASKS_PER_CALL = 64
# A little longer than a dispatcher waits for a task.
_OVERDUE_AFTER = 2.5
_MOST_OVERDUE = 4
_JOIN_WAIT = 10.0
# How long stopped tasks have to be reported.
_HAND_BACK_WAIT = 3.0
_LEAVE_WAIT = 2.0
NO_ROOM = "it reached its worker late, when that had no room left"


class Member:
    """Only the thread that calls `run` touches its state. Others leave it work in the inbox."""

    def __init__(self, link: Link, pool: str, concurrency: int, drain: float, version: str, handle: Handler) -> None:
        self._link, self._pool, self._drain, self._handle = link, pool, drain, handle
        self._dispatcher = DispatcherServiceStub(link.channel)
        host = socket.gethostname().encode(errors="replace").decode()
        self._self = api.Worker(name=f"{host}-{secrets.token_hex(3)}", version=version, concurrency=concurrency)
        self._inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._timers = sched.scheduler()
        self._working, self._reporting = Scope(), Scope()
        self._holding: list[str] = []
        self._handing_back = 0
        # Every call for tasks that is out, and the one of them that is not overdue.
        self._asks: set[grpc.Future[api.LeaseResponse]] = set()
        self._ask: grpc.Future[api.LeaseResponse] | None = None
        self._joined = self._resting = False
        # The call that fails says why. Later ones wait for the server, which also drives the reconnection.
        self._cut_off = False
        self._refusal: Error | None = None

    def stop(self) -> None:
        """Starts the drain, or if called again cuts it short. It is safe in a signal handler."""
        self._inbox.put(self._wind_down)

    def run(self) -> None:
        """Returns once it has drained. It raises only if the server refuses the worker."""
        try:
            self._announce(again=True)
            while not self._drained():
                self._ask_for_tasks()
                with suppress(queue.Empty):
                    self._inbox.get(timeout=self._timers.run(blocking=False))()
        finally:
            self._reporting.end()
            self._leave()
        if self._refusal:
            raise self._refusal

    def _drained(self) -> bool:
        # A call in flight is left to answer, or a task that it was just given would be lost for a lease.
        busy = self._holding or self._handing_back or self._asks
        return self._reporting.ended.is_set() or (self._self.draining and not busy)

    def _later(self, seconds: float, work: Callable[[], object]) -> None:
        self._timers.enter(seconds, 0, self._inbox.put, (work,))

    def _announce(self, again: bool) -> None:
        self._self.running = len(self._holding)
        request = api.JoinRequest(namespace=self._link.namespace, pool=self._pool, worker=self._self)
        call = self._dispatcher.Join.future(
            request, metadata=self._link.headers(), timeout=_JOIN_WAIT, wait_for_ready=self._cut_off
        )
        call.add_done_callback(lambda _: self._inbox.put(partial(self._announced, call, again)))

    def _announced(self, call: "grpc.Future[api.JoinResponse]", again: bool) -> None:
        try:
            wait = call.result().lease.ToTimedelta().total_seconds() / 2
            if not self._joined:
                log.info("%s has joined the pool %s at %s", self._self.name, self._pool, self._link.server)
            self._joined, self._cut_off = True, False
        except grpc.RpcError as error:
            wait = self._failed(error)
        if again:
            self._later(wait, partial(self._announce, again))

    def _failed(self, error: grpc.RpcError) -> float:
        """Returns how long to leave the server alone."""
        if is_refusal(error):
            self._refusal = translated(error)
            self._wind_down()
            self._hand_all_back()
        elif is_outage(error) or error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
            if not self._cut_off:
                why = error.details() if self._joined else self._link.unreachable(error).message
                log.warning("the worker waits for its server: %s", why)
            self._cut_off = True
            return PAUSE
        else:
            log.warning("no task could be leased: %s", translated(error))
        return 1.0

    def _ask_for_tasks(self) -> None:
        room = self._self.concurrency - len(self._holding)
        if self._ask is not None or room <= 0 or not self._joined or self._resting or self._self.draining:
            return
        request = api.LeaseRequest(
            namespace=self._link.namespace,
            pool=self._pool,
            worker=self._self.name,
            holding=self._holding,
            max_tasks=min(room, _TASKS_PER_CALL),
        )
        call = self._dispatcher.Lease.future(request, metadata=self._link.headers(), wait_for_ready=self._cut_off)
        self._ask = call
        self._asks.add(call)
        call.add_done_callback(lambda _: self._inbox.put(partial(self._answered, call)))
        self._later(_OVERDUE_AFTER, partial(self._replace_if_overdue, call))

    def _replace_if_overdue(self, call: "grpc.Future[api.LeaseResponse]") -> None:
        """A frozen dispatcher never answers, and a slow one may yet bring tasks. So the call goes on, beside a new."""
        if self._ask is call and len(self._asks) <= _MOST_OVERDUE:
            self._ask = None

    def _answered(self, call: "grpc.Future[api.LeaseResponse]") -> None:
        self._asks.discard(call)
        if self._ask is call:
            self._ask = None
        try:
            tasks = call.result().tasks
        except grpc.RpcError as error:
            self._resting = True
            self._later(self._failed(error), self._wake)
            return
        self._cut_off = False
        for task in tasks:
            self._start(task)

    def _wake(self) -> None:
        self._resting = False

    def _start(self, task: api.Task) -> None:
        lease = Lease(self._link, self._dispatcher, task)
        if self._self.draining or len(self._holding) >= self._self.concurrency:
            self._handing_back += 1
            why = SHUT_DOWN if self._self.draining else NO_ROOM
            self._beside(partial(lease.decline, self._reporting, why), self._handed_back)
        else:
            self._holding.append(task.id)
            work = partial(lease.do, self._working, self._reporting, self._handle)
            self._beside(work, partial(self._holding.remove, task.id))

    def _handed_back(self) -> None:
        self._handing_back -= 1

    def _beside(self, work: Callable[[], None], then: Callable[[], None]) -> None:
        def run() -> None:
            try:
                work()
            except Exception:
                log.exception("a task was dropped, and comes again when its lease runs out")
            finally:
                self._inbox.put(then)

        spawn(run)

    def _wind_down(self) -> None:
        if self._self.draining:
            self._hand_all_back()
            return
        self._self.draining = True
        if self._holding:
            log.info("stopping; running tasks have %g s to finish", self._drain)
            self._announce(again=False)
        self._later(self._drain, self._hand_all_back)
        self._later(_HAND_BACK_WAIT, self._asks.clear)

    def _hand_all_back(self) -> None:
        self._working.end()
        self._later(_HAND_BACK_WAIT, self._reporting.end)

    def _leave(self) -> None:
        request = api.LeaveRequest(namespace=self._link.namespace, pool=self._pool, worker=self._self.name)
        # A silent worker drops off the list anyway.
        with suppress(grpc.RpcError):
            if self._joined:
                self._dispatcher.Leave(request, metadata=self._link.headers(), timeout=_LEAVE_WAIT)
