"""A connection to a server, and calls that outlast its outages."""

import json
import logging
import math
import os
import queue
import time
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

import grpc

from agentloop._address import Address, Token
from agentloop._errors import Error, is_outage, retry_after, translated
from agentloop._scope import Scope, Stopped

Request = TypeVar("Request")
Response = TypeVar("Response")

log = logging.getLogger("agentloop")

PAUSE = 0.1
_FIRST_ANSWER = 10.0
# Longer than the longest back-off.
_RECONNECT_WAIT = 1.5
_OPTIONS = {
    "grpc.max_receive_message_length": 256 << 20,
    "grpc.service_config": json.dumps({"loadBalancingConfig": [{"round_robin": {}}]}),
    "grpc.service_config_disable_resolution": 1,
    "grpc.use_local_subchannel_pool": 1,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1_000,
    "grpc.dns_min_time_between_resolutions_ms": 1_000,
    # Pings find a server that is frozen or cut off. It allows none more often.
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 5_000,
    "grpc.http2.ping_timeout_ms": 5_000,
    "grpc.http2.max_pings_without_data": 0,
}


class Link:
    def __init__(
        self,
        server: str | None,
        namespace: str | None,
        token: str | os.PathLike[str] | None,
        ca: str | os.PathLike[str] | None,
        patience: float = math.inf,
    ) -> None:
        address = Address(server, ca)
        self.server = address.target
        self.namespace = namespace or os.environ.get("AGENTLOOP_NAMESPACE") or "default"
        self.patience = patience
        self._token = Token(token)
        target = f"dns:///{address.target}"
        options = [*_OPTIONS.items(), ("grpc.enable_http_proxy", int(not address.loopback))]
        if address.secure:
            self.channel = grpc.secure_channel(target, grpc.ssl_channel_credentials(address.authority), options)
        else:
            self.channel = grpc.insecure_channel(target, options)

    def headers(self, **more: str) -> tuple[tuple[str, str], ...]:
        if token := self._token.current():
            more["authorization"] = f"Bearer {token}"
        return tuple(more.items())

    def greet(self, scope: Scope) -> None:
        """Says why a server cannot be reached, where `call` would wait for it."""
        if not self.reconnect(scope) and (error := self._check(scope, _FIRST_ANSWER, wait=False)):
            raise self.unreachable(error)

    def reconnect(self, scope: Scope) -> bool:
        """Waits briefly for a connection. Unless a call waits for one, gRPC's core takes a step only every 5 s."""
        return self._check(scope, _RECONNECT_WAIT, wait=True) is None

    def _check(self, scope: Scope, timeout: float, wait: bool) -> grpc.RpcError | None:
        check: Any = self.channel.unary_unary("/grpc.health.v1.Health/Check")
        try:
            finish(scope, check.future(b"", timeout=timeout, wait_for_ready=wait))
        except grpc.RpcError as error:
            # A proxy may pass on only the API's own methods, and its refusal is an answer too.
            if is_outage(error) or error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                return error
        return None

    def unreachable(self, error: grpc.RpcError) -> Error:
        cause = (error.details() or "").rpartition("last error: ")[2]
        remedy = "check that `agentloop serve` runs there; if it speaks TLS, give ca= or put https:// in front"
        if "WRONG_VERSION_NUMBER" in cause:
            remedy = "it speaks plain text, which http:// in front of the address allows"
        elif "verif" in cause.lower():
            remedy = "give the server's authority as ca=, and call it by a name that its certificate has"
        return Error("UNAVAILABLE", f"the server {self.server} cannot be reached ({cause}); {remedy}")

    def call(
        self, scope: Scope, method: "grpc.UnaryUnaryMultiCallable[Request, Response]", request: Request, **headers: str
    ) -> Response:
        return self.repeat(scope, lambda: method.future(request, metadata=self.headers(**headers)))

    def repeat(self, scope: Scope, start: "Callable[[], grpc.Future[Response]]") -> Response:
        retries = _Retries(self, scope)
        while True:
            scope.sleep(0)
            try:
                return finish(scope, start())
            except grpc.RpcError as error:
                retries.wait_out(error)

    def stream(
        self, scope: Scope, method: "grpc.UnaryStreamMultiCallable[Request, Response]", request: Callable[[], Request]
    ) -> Generator[Response, None, None]:
        """Yields a stream's messages. Whenever it breaks, `request` says where to go on."""
        retries = _Retries(self, scope)
        while True:
            scope.sleep(0)
            messages = method(request(), metadata=self.headers())
            try:
                with scope.on_end(messages.cancel):
                    for message in messages:
                        retries = _Retries(self, scope)
                        yield message
                return
            except grpc.RpcError as error:
                retries.wait_out(error)
            finally:
                messages.cancel()

    def hedge(
        self,
        scope: Scope,
        method: "grpc.UnaryUnaryMultiCallable[Request, Response]",
        request: Request,
        waits: Iterable[float],
        passing: Callable[[grpc.RpcError], bool],
    ) -> tuple[Response, float]:
        """Returns the first answer to a call that is safe to repeat, and when that call was made.

        A frozen replica never answers. So after each of `waits`, or an error that is `passing`,
        another call goes out, which may reach another replica.
        """
        asked: dict[grpc.Future[Response], float] = {}
        done: queue.SimpleQueue[grpc.Future[Response] | None] = queue.SimpleQueue()
        try:
            with scope.on_end(lambda: done.put(None)):
                for wait in waits:
                    scope.sleep(0)
                    now = time.monotonic()
                    call = method.future(request, metadata=self.headers(), wait_for_ready=True)
                    asked[call] = now
                    call.add_done_callback(done.put)
                    try:
                        if first := done.get(timeout=wait):
                            return first.result(), asked[first]
                    except queue.Empty:
                        continue
                    except grpc.RpcError as error:
                        if not passing(error):
                            raise translated(error) from None
                        scope.sleep(PAUSE)
            raise Stopped
        finally:
            for made in asked:
                made.cancel()


def finish(scope: Scope, call: "grpc.Future[Response]") -> Response:
    try:
        with scope.on_end(call.cancel):
            return call.result()
    except grpc.FutureCancelledError:
        raise Stopped from None
    finally:
        call.cancel()


class _Retries:
    """The failures in a row of one call."""

    def __init__(self, link: Link, scope: Scope) -> None:
        self._link, self._scope = link, scope
        self._give_up: float | None = None

    def wait_out(self, error: grpc.RpcError) -> None:
        """Pauses if the call is worth repeating, and otherwise raises."""
        if self._scope.ended.is_set():
            raise Stopped from None
        wait = PAUSE if is_outage(error) else retry_after(error)
        if wait is not None and self._give_up is None:
            self._give_up = time.monotonic() + self._link.patience
            log.info("waiting for the server %s: %s", self._link.server, error.details())
        if wait is None or self._give_up is None or time.monotonic() + wait > self._give_up:
            raise translated(error) from None
        self._scope.sleep(wait)
        if is_outage(error):
            self._link.reconnect(self._scope)
