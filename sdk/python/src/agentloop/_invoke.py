"""Calls a user's function, plain or async, within its task's trace and time."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future

from opentelemetry import context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from agentloop._link import log
from agentloop._scope import Scope, Stopped, begin
from agentloop._task import Result, Task

Function = Callable[[Task], Result | Awaitable[Result]]

# Lets a function that was told to stop say what it used. It is less than the time that a shutdown leaves for reports.
_RETURN_WAIT = 1.0


def invoke(scope: Scope, function: Function, task: Task, events: asyncio.AbstractEventLoop) -> object:
    """Returns or raises what the function does. One that outlasts the scope is abandoned: nothing can stop a thread."""

    def call() -> object:
        # The thread has a context of its own, which a coroutine inherits.
        context.attach(TraceContextTextMapPropagator().extract({"traceparent": task.traceparent}))
        returned = function(task)
        return _await(scope, returned, events) if inspect.isawaitable(returned) else returned

    outcome, woken = begin(call), threading.Event()
    outcome.add_done_callback(lambda _: woken.set())
    with scope.on_end(woken.set):
        woken.wait()
    returned = threading.Event()
    outcome.add_done_callback(lambda _: returned.set())
    if not returned.wait(_RETURN_WAIT):
        log.warning("abandoned a function that ignores task.cancelled, in stage %s of %s", task.stage, task.loop_id)
        raise Stopped
    return outcome.result()


def _await(scope: Scope, awaitable: Awaitable[Result], events: asyncio.AbstractEventLoop) -> Result:
    outcome: Future[Result] = Future()

    async def run() -> None:
        running = asyncio.current_task()
        try:
            with scope.on_end(lambda: running and events.call_soon_threadsafe(running.cancel)):
                outcome.set_result(await awaitable)
        except BaseException as error:  # A SystemExit would otherwise stop the loop, and every other task.
            outcome.set_exception(error)

    asyncio.run_coroutine_threadsafe(run(), events)
    return outcome.result()
