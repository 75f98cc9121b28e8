"""Cancellation for threads.

The SDK speaks to its server from threads, never from an event loop, so that a
coroutine which blocks its loop costs no task its lease.
"""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


class Stopped(Exception):
    """The scope of a call ended before the call did."""


class Scope:
    """A stretch of work that any thread may end."""

    def __init__(self) -> None:
        self.ended = threading.Event()
        self._lock = threading.RLock()
        self._callbacks: dict[object, Callable[[], object]] = {}

    def end(self) -> None:
        with self._lock:
            self.ended.set()
            callbacks, self._callbacks = self._callbacks, {}
        for callback in callbacks.values():
            callback()

    @contextmanager
    def on_end(self, callback: Callable[[], object]) -> Iterator[None]:
        """Calls back if the scope ends during the block, or has ended already."""
        key = object()
        with self._lock:
            self._callbacks[key] = callback
        try:
            if self.ended.is_set():
                self.end()
            yield
        finally:
            with self._lock:
                self._callbacks.pop(key, None)

    @contextmanager
    def child(self, timeout: float | None = None) -> Iterator["Scope"]:
        """A scope that ends with this one, with the block, or after `timeout` seconds."""
        child = Scope()
        if timeout is not None:
            spawn(lambda: child._end_after(timeout))
        try:
            with self.on_end(child.end):
                yield child
        finally:
            child.end()

    def _end_after(self, seconds: float) -> None:
        self.ended.wait(min(seconds, threading.TIMEOUT_MAX))
        self.end()

    def sleep(self, seconds: float) -> None:
        if self.ended.wait(seconds):
            raise Stopped


def spawn(work: Callable[[], object]) -> None:
    """Runs work with the caller's context variables, in a thread that cannot keep the process from exiting."""
    threading.Thread(target=contextvars.copy_context().run, args=(work,), name="agentloop", daemon=True).start()


def begin(work: Callable[[], T]) -> "Future[T]":
    """Like `spawn`, for work whose outcome matters."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    spawn(run)
    return outcome


async def in_thread(work: Callable[[], T]) -> T:
    """Unlike `asyncio.to_thread`, it has no pool that a few long waits could fill."""
    return await asyncio.wrap_future(begin(work))
