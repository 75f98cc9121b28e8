"""Submits loops, follows them and fetches their work."""

import builtins
import copy
import errno
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from google.protobuf import json_format

from agentloop import _download, _submission
from agentloop._artifacts import Artifacts
from agentloop._link import PAUSE, Link
from agentloop._loops import Event, Loop, Reason, Status, event_of, judged, loop_of
from agentloop._scope import Scope, Stopped
from agentloop.events.v1.artifact_pb2 import Content
from agentloop.events.v1.event_pb2 import STATUS_RUNNING
from agentloop.events.v1.pipeline_pb2 import Budget
from agentloop.service.v1 import gateway_pb2 as api
from agentloop.service.v1.gateway_pb2_grpc import GatewayServiceStub

# Less than the minute after which proxies tend to hang up.
_LONG_POLL = timedelta(seconds=30)


class Client:
    """Calls one namespace of a server. Threads may share it.

    What is left out comes from AGENTLOOP_SERVER, _NAMESPACE, _TOKEN or _TOKEN_FILE, and _CA. `token` is the token
    itself, or the Path of its file. The first call soon fails if the server cannot be reached. After that,
    a call waits up to `patience` seconds for a server that is away or busy.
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
        self._link = Link(server, namespace, token, ca, patience)
        self._namespace = self._link.namespace
        self._stub = GatewayServiceStub(self._link.channel)
        self._artifacts = Artifacts(self._link)
        self._greeted = threading.Event()
        self._scope = Scope()

    def close(self) -> None:
        """Hangs up. Loops go on without their client."""
        self._link.channel.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(
        self,
        pipeline: str | os.PathLike[str],
        goal: str = "",
        *,
        inputs: Mapping[str, str | bytes | os.PathLike[str]] | None = None,
        labels: Mapping[str, str] | None = None,
        id: str | None = None,
        extra: Mapping[str, Any] | None = None,
    ) -> Loop:
        """Starts a loop in the current trace, and returns without waiting for it.

        `pipeline` is a name, YAML text or a Path. An input is text, a file's bytes, or the Path of a file or folder.
        Under one `id`, the same pipeline, goal and inputs are one loop. `extra` sets any other field of the HTTP API.
        """
        _submission.check_texts(goal, id, labels or {})
        request = _submission.request_for(pipeline, extra)
        # With an ID, a call whose answer was lost starts no second loop.
        id = id or request.id or _submission.new_id()
        request.MergeFrom(api.SubmitRequest(namespace=self._namespace, id=id, goal=goal, labels=labels))
        uploads = _submission.add_inputs(request, inputs or {})
        submit = self._gateway.Submit
        for key, source in uploads.items():
            request.files[key] = self._artifacts.upload(self._scope, source).sha256
        return loop_of(self._link.call(self._scope, submit, request, **_submission.trace_headers()).loop)

    def get(self, loop: Loop | str) -> Loop:
        request = api.GetLoopRequest(namespace=self._namespace, id=_id(loop))
        return loop_of(self._link.call(self._scope, self._gateway.GetLoop, request).loop)

    def wait(self, loop: Loop | str, timeout: float | None = None) -> Loop:
        """Returns the loop once it has ended or needs a person, or raises TimeoutError. A failed loop is no error."""
        request = api.GetLoopRequest(namespace=self._namespace, id=_id(loop), wait=_LONG_POLL)
        with self._scope.child(timeout) as in_time:
            try:
                while True:
                    found = self._link.call(in_time, self._within(in_time)._gateway.GetLoop, request).loop
                    if found.status != STATUS_RUNNING:
                        return loop_of(found)
            except Stopped:
                raise TimeoutError(f"gave up on loop {request.id!r} after {timeout} s; it goes on") from None

    def watch(self, loop: Loop | str, after: int = 0) -> Iterator[Event]:
        """Yields each event after that seq, once and in order, until the loop has ended or needs a person."""

        def rest() -> api.WatchLoopRequest:
            return api.WatchLoopRequest(namespace=self._namespace, id=_id(loop), after_seq=after, until_settled=True)

        while True:
            with closing(self._link.stream(self._scope, self._gateway.WatchLoop, rest)) as messages:
                for news in messages:
                    for event in news.events:
                        after = event.seq
                        yield event_of(event)
                    if news.HasField("loop") and news.loop.status != STATUS_RUNNING:
                        return
            self._scope.sleep(PAUSE)

    def list(
        self,
        *,
        status: Status | None = None,
        reason: Reason | None = None,
        pipeline: str | None = None,
        labels: Mapping[str, str] | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        page_size: int = 100,
    ) -> Iterator[Loop]:
        """Yields the loops that match: newest first, and without their stages. It fetches pages as they are needed."""
        request = api.ListLoopsRequest(
            namespace=self._namespace,
            statuses=_enum("status", status, Status),
            reasons=_enum("reason", reason, Reason),
            pipeline=pipeline,
            labels=labels,
            # protobuf would read a time with no zone as UTC.
            since=since and since.astimezone(),
            until=until and until.astimezone(),
            page_size=page_size,
        )
        while True:
            page = self._link.call(self._scope, self._gateway.ListLoops, request)
            yield from map(loop_of, page.loops)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def files(self, loop: Loop | str, *, stage: str | None = None) -> dict[str, int]:
        """The sizes, by path, of a completed loop's verified files and notes.

        With a `stage`, here and in `read_file` and `download`, it is that stage's work: verified, waiting or refused.
        """
        return {path: content.blob.size for path, content in self._contents(loop, stage).items()}

    def read_file(self, loop: Loop | str, path: str, *, stage: str | None = None) -> bytes:
        """One of `files`, with its hash checked."""
        content = self._contents(loop, stage).get(path)
        if content is None:
            raise FileNotFoundError(errno.ENOENT, f"loop {_id(loop)!r} has no such file", path)
        return self._artifacts.get(self._scope, content.blob)

    def download(
        self, loop: Loop | str, folder: str | os.PathLike[str], *, stage: str | None = None
    ) -> builtins.list[Path]:
        """Streams all `files` into a folder, with their hashes checked. A link becomes a file that holds its target."""
        contents = self._contents(loop, stage).items()
        return [_download.save(self._scope, self._artifacts, content, Path(folder), path) for path, content in contents]

    def cancel(self, loop: Loop | str) -> Loop:
        """Stops a loop's agents. The loop ends a moment later, once its lessons are written."""
        request = api.CancelRequest(namespace=self._namespace, id=_id(loop))
        return loop_of(self._link.call(self._scope, self._gateway.Cancel, request).loop)

    def resume(self, seen: Loop, *, feedback: str = "", budget: Mapping[str, Any] | None = None) -> Loop:
        """Gives an escalated loop fresh retries. If it has escalated again since it was seen, it stays so."""
        request = api.ResumeRequest(namespace=self._namespace, id=_seen(seen).id, seen_seq=seen.seq, feedback=feedback)
        try:
            if budget:
                request.budget.CopyFrom(json_format.ParseDict(dict(budget), Budget()))
        except json_format.ParseError as error:
            raise ValueError(f'a budget may have tokens, cost_usd, and a duration like "600s": {error}') from None
        return loop_of(self._link.call(self._scope, self._gateway.Resume, request).loop)

    def approve(
        self, seen: Loop, *, stage: str | None = None, reason: str = "", by: str = "", override: bool = False
    ) -> Loop:
        """Accepts the work that waited when the loop was seen, and fails if that has changed since.

        `stage` is needed if several wait, `override` if the gates refused the work, and `by` if there is no token.
        """
        work = judged(_seen(seen), stage).raw
        request = api.ApproveRequest(
            namespace=self._namespace,
            id=seen.id,
            stage=work.id,
            digest=work.digest,
            reason=reason,
            by=by,
            override=override,
        )
        return loop_of(self._link.call(self._scope, self._gateway.Approve, request).loop)

    def reject(self, seen: Loop, *, stage: str | None = None, reason: str = "", by: str = "") -> Loop:
        """Has that work done again, which spends a retry. The next attempt is told the reason."""
        work = judged(_seen(seen), stage).raw
        request = api.RejectRequest(
            namespace=self._namespace,
            id=seen.id,
            seen_seq=seen.seq,
            stage=work.id,
            digest=work.digest,
            reason=reason,
            by=by,
        )
        return loop_of(self._link.call(self._scope, self._gateway.Reject, request).loop)

    @property
    def _gateway(self) -> GatewayServiceStub:
        if not self._greeted.is_set():
            self._link.greet(self._scope)
            self._greeted.set()
        return self._stub

    def _within(self, scope: Scope) -> "Client":
        """The same client, but for calls that end with the scope."""
        bound = copy.copy(self)
        bound._scope = scope
        return bound

    def _contents(self, loop: Loop | str, stage: str | None) -> dict[str, Content]:
        request = api.GetFilesRequest(namespace=self._namespace, id=_id(loop), stage=stage)
        contents: dict[str, Content] = {}
        while True:
            page = self._link.call(self._scope, self._gateway.GetFiles, request)
            contents.update((each.path, each.after) for each in (*page.files, *page.notes) if each.HasField("after"))
            if not page.next_page_token:
                return contents
            request.page_token = page.next_page_token


def _id(loop: Loop | str) -> str:
    return loop if isinstance(loop, str) else loop.id


def _seen(loop: Loop) -> Loop:
    if not isinstance(loop, Loop):
        raise TypeError("give the Loop that `get` or `wait` returned, so that the call is bound to what you saw")
    return loop


def _enum(name: str, word: str | None, words: Any) -> list[str]:
    if word is not None and word not in words.__args__:
        raise ValueError(f"{word!r} is no {name}; use one of {', '.join(words.__args__)}")
    return [f"{name}_{word}".upper()] if word else []
