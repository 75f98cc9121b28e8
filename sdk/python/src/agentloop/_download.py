"""Writes a loop's files into a folder."""

import os
import secrets
from pathlib import Path

from agentloop._artifacts import Artifacts
from agentloop._scope import Scope
from agentloop.events.v1.artifact_pb2 import FILE_KIND_EXECUTABLE, Content


def save(scope: Scope, artifacts: Artifacts, content: Content, folder: Path, path: str) -> Path:
    """A file takes its name only once it is whole, and its hash is right."""
    target = folder / path
    if not target.parent.resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"{path!r} would lie outside {folder}; download into an empty folder")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".agentloop-{secrets.token_hex(6)}")
    mode = 0o777 if content.kind == FILE_KIND_EXECUTABLE else 0o666
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            artifacts.copy(scope, content.blob, file.write)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    return target
