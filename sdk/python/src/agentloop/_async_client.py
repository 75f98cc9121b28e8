"""The client, for asyncio."""

import functools
import os
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any, Concatenate, ParamSpec, TypeVar

from agentloop._client import Client
from agentloop._scope import Scope, in_thread

P = ParamSpec("P")
T = TypeVar("T")


def _awaited(
    method: Callable[Concatenate[Client, P], T],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    async def call(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with Scope().child() as scope:
            return await in_thread(lambda: method(self._client._within(scope), *args, **kwargs))

    return call


def _iterated(
    method: Callable[Concatenate[Client, P], Iterator[T]],
) -> Callable[Concatenate["AsyncClient", P], AsyncIterator[T]]:
    @functools.wraps(method)
    async def call(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        with Scope().child() as scope:
            items = method(self._client._within(scope), *args, **kwargs)
            while (item := await in_thread(lambda: next(items, None))) is not None:
                yield item

    return call


class AsyncClient:
    """`Client`, with methods to await, and `watch` and `list` for `async for`.

    Each call in flight has a thread. Cancelling a call ends it, and leaves its loop as it is.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        namespace: str | None = None,
        token: str | os.PathLike[str] | None = None,
        ca: str | os.PathLike[str] | None = None,
        patience: float = 600,
    ) -> None:
        self._client = Client(server, namespace=namespace, token=token, ca=ca, patience=patience)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    close = _awaited(Client.close)
    submit = _awaited(Client.submit)
    get = _awaited(Client.get)
    wait = _awaited(Client.wait)
    watch = _iterated(Client.watch)
    list = _iterated(Client.list)
    files = _awaited(Client.files)
    read_file = _awaited(Client.read_file)
    download = _awaited(Client.download)
    cancel = _awaited(Client.cancel)
    resume = _awaited(Client.resume)
    approve = _awaited(Client.approve)
    reject = _awaited(Client.reject)
