"""Turns the arguments of `submit` into the API's request."""

import os
import secrets
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from google.protobuf import json_format
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from agentloop.service.v1.gateway_pb2 import SubmitRequest

Input = str | bytes | os.PathLike[str]


def check_texts(goal: str, id: str | None, labels: Mapping[str, str]) -> None:
    """protobuf's own error would not say which."""
    named = {"the goal": goal, "the id": "" if id is None else id}
    for name, value in (named | {f"the label {key!r}": value for key, value in labels.items()}).items():
        if not isinstance(value, str):
            raise TypeError(f"{name} is of type {type(value).__name__}; give a str")


def request_for(pipeline: str | os.PathLike[str], extra: Mapping[str, Any] | None) -> SubmitRequest:
    try:
        request = json_format.ParseDict(dict(extra or {}), SubmitRequest())
    except json_format.ParseError as error:
        raise ValueError(f"extra is not a submission of the HTTP API: {error}") from None
    if not isinstance(pipeline, str):
        request.pipeline_source, request.pipeline_file = Path(pipeline).read_bytes(), Path(pipeline).name
    elif "\n" not in pipeline and pipeline.lower().endswith((".yaml", ".yml")):
        raise ValueError(f"a string is a pipeline's name or its text; for a file, give Path({pipeline!r})")
    elif "\n" in pipeline or ":" in pipeline:
        request.pipeline_text = pipeline
    else:
        request.pipeline = pipeline
    return request


def new_id() -> str:
    return time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(6)


def add_inputs(request: SubmitRequest, inputs: Mapping[str, Input]) -> dict[str, bytes | Path]:
    """Puts the texts in the request, and returns what is to be uploaded, by its key in `files`."""
    uploads: dict[str, bytes | Path] = {}
    for name, value in inputs.items():
        if isinstance(value, str):
            request.inputs[name].text = value
        elif isinstance(value, bytes):
            uploads[name] = value
        elif not isinstance(value, os.PathLike):
            kind = type(value).__name__
            raise TypeError(f"the input {name!r} is of type {kind}; give a str, bytes or a Path, or use json.dumps")
        elif (path := Path(value)).is_dir():
            files = {f"{name}/{file.relative_to(path).as_posix()}": file for file in _files_in(path)}
            if not files:
                raise ValueError(f"the folder {path}, of the input {name!r}, has no files")
            uploads.update(files)
        elif path.is_file():
            uploads[name] = path
        else:
            raise FileNotFoundError(f"{path}, of the input {name!r}, is no file or folder; give text as a str")
    return uploads


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name in {".git", ".agentloop"}:
            continue
        # To follow a link could send what lies outside the folder.
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            raise ValueError(f"{path} is a link or a special file, which cannot be sent; put a copy in its place")
        yield from _files_in(path) if path.is_dir() else [path]


def trace_headers() -> dict[str, str]:
    """Of OpenTelemetry's current span, or else of TRACEPARENT."""
    propagator = TraceContextTextMapPropagator()
    headers: dict[str, str] = {}
    propagator.inject(headers)
    if not headers:
        propagator.inject(headers, propagator.extract({"traceparent": os.environ.get("TRACEPARENT", "")}))
    return headers
