"""Turns a function into a subagent."""

import asyncio
import math
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from agentloop._artifacts import Artifacts
from agentloop._attempt import attempt
from agentloop._invoke import Function
from agentloop._link import Link
from agentloop._member import Member
from agentloop._scope import begin, spawn


def serve(
    function: Function,
    pool: str,
    *,
    server: str | None = None,
    namespace: str | None = None,
    token: str | os.PathLike[str] | None = None,
    ca: str | os.PathLike[str] | None = None,
    concurrency: int = 16,
    drain: float = 25,
    version: str = "",
) -> None:
    """Serves a plain or async function as the agent `{worker: POOL}`, until SIGTERM or Ctrl-C.

    Running tasks then have `drain` seconds, or until a second signal, and the rest are handed back. It waits for a
    server that is away, and raises Error if one refuses it. The server's settings are as for `Client`.
    `version` is shown by `agentloop workers`.
    """
    _check(function, pool, concurrency, drain)
    link = Link(server, namespace, token, ca)
    with link.channel, _event_loop() as events:
        member = Member(link, pool, concurrency, drain, version, partial(attempt, function, events, Artifacts(link)))
        with _stopped_by_signals(member):
            member.run()


async def serve_async(
    function: Function,
    pool: str,
    *,
    server: str | None = None,
    namespace: str | None = None,
    token: str | os.PathLike[str] | None = None,
    ca: str | os.PathLike[str] | None = None,
    concurrency: int = 16,
    drain: float = 25,
    version: str = "",
) -> None:
    """Like `serve`, but an async function runs in the caller's event loop, and signals are the caller's to handle.

    When cancelled, it drains first. A second cancel cuts the drain short.
    """
    _check(function, pool, concurrency, drain)
    link = Link(server, namespace, token, ca)
    handle = partial(attempt, function, asyncio.get_running_loop(), Artifacts(link))
    member = Member(link, pool, concurrency, drain, version, handle)
    with link.channel:
        running, cancelled = asyncio.wrap_future(begin(member.run)), None
        while not running.done():
            try:
                await asyncio.wait([running])
            except asyncio.CancelledError as error:
                cancelled = error
                member.stop()
        running.result()
        if cancelled:
            raise cancelled


def _check(function: Function, pool: str, concurrency: int, drain: float) -> None:
    if not callable(function) or not isinstance(pool, str):
        raise TypeError('give the function and then the name of its pool, as in serve(summarise, "summaries")')
    if concurrency < 1:
        raise ValueError(f"concurrency is {concurrency}; give 1 or more")
    if not 0 <= drain < math.inf:
        raise ValueError(f"drain is {drain}; give 0 or more seconds")


@contextmanager
def _event_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """It has a thread of its own, so that a coroutine which blocks it cannot keep the worker from stopping."""
    events = asyncio.new_event_loop()

    def run() -> None:
        asyncio.set_event_loop(events)
        events.run_forever()
        events.close()

    spawn(run)
    try:
        yield events
    finally:
        with suppress(RuntimeError):  # A function has stopped it.
            events.call_soon_threadsafe(events.stop)


@contextmanager
def _stopped_by_signals(member: Member) -> Iterator[None]:
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda *_: member.stop()) for number in signals}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)
