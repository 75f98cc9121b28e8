"""A namespace's store of blobs."""

import hashlib
import io
import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from agentloop._errors import Error
from agentloop._link import Link
from agentloop._scope import Scope
from agentloop.events.v1.artifact_pb2 import Blob
from agentloop.service.v1.artifact_pb2 import GetRequest, PutRequest
from agentloop.service.v1.artifact_pb2_grpc import ArtifactServiceStub

_INLINE_LIMIT = 4 << 10
_CHUNK = 256 << 10


class Artifacts:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._store = ArtifactServiceStub(link.channel)

    def put(self, scope: Scope, content: bytes) -> Blob:
        """Stores content, unless it is small enough to ride in its blob."""
        if len(content) > _INLINE_LIMIT:
            return self.upload(scope, content)
        return Blob(sha256=hashlib.sha256(content).hexdigest(), size=len(content), inline=content)

    def upload(self, scope: Scope, source: bytes | os.PathLike[str]) -> Blob:
        """Stores bytes of any size, or a file, which it never holds whole."""
        digest, size = hashlib.sha256(), 0
        for chunk in _chunks(source):
            digest.update(chunk)
            size += len(chunk)
        blob = Blob(sha256=digest.hexdigest(), size=size)

        def requests() -> Iterator[PutRequest]:
            yield PutRequest(namespace=self._link.namespace, blob=blob)
            # If the file has gone meanwhile, the server says that the hash is wrong. gRPC would only say UNKNOWN.
            with suppress(OSError):
                yield from (PutRequest(chunk=chunk) for chunk in _chunks(source))

        self._link.repeat(scope, lambda: self._store.Put.future(requests(), metadata=self._link.headers()))
        return blob

    def get(self, scope: Scope, blob: Blob) -> bytes:
        content = io.BytesIO()
        self.copy(scope, blob, content.write)
        return content.getvalue()

    def copy(self, scope: Scope, blob: Blob, write: Callable[[bytes], object]) -> None:
        """Writes a blob's bytes, and then checks their hash. A broken download goes on where it stopped."""
        digest, offset = hashlib.sha256(), 0

        def rest() -> GetRequest:
            return GetRequest(namespace=self._link.namespace, sha256=blob.sha256, offset=offset)

        if len(blob.inline) == blob.size:
            digest.update(blob.inline)
            write(blob.inline)
        else:
            with closing(self._link.stream(scope, self._store.Get, rest)) as pieces:
                for piece in pieces:
                    digest.update(chunk := piece.chunk)
                    write(chunk)
                    offset += len(chunk)
        if digest.hexdigest() != blob.sha256:
            raise Error("DATA_LOSS", f"the artifact {blob.sha256[:12]} does not match its hash")


def _chunks(source: bytes | os.PathLike[str]) -> Iterator[bytes]:
    file: IO[bytes]
    with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk
