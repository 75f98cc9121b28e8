"""What the SDK raises, and how it reads gRPC's errors."""

from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2


class Error(Exception):
    """The server refused a call, or could not be reached. `code` names gRPC's status, such as "NOT_FOUND"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


class TryAgain(Exception):
    """Raise it when the infrastructure failed, not the work. The task comes again, and no retry is spent."""


def translated(error: grpc.RpcError) -> Error:
    message = error.details() or "no reason was given"
    if error.code() == grpc.StatusCode.UNAUTHENTICATED:
        message += "; the SDK takes it from token=, AGENTLOOP_TOKEN or AGENTLOOP_TOKEN_FILE"
    return Error(error.code().name, message)


def is_outage(error: grpc.RpcError) -> bool:
    # gRPC's core has no code of its own for some connections that close under a call.
    cut = error.code() == grpc.StatusCode.UNKNOWN and "Stream removed" in (error.details() or "")
    return cut or error.code() == grpc.StatusCode.UNAVAILABLE


def is_refusal(error: grpc.RpcError) -> bool:
    """Whether asking again is of no use to a worker."""
    return error.code().name in {
        "UNAUTHENTICATED",
        "PERMISSION_DENIED",
        "NOT_FOUND",
        "INVALID_ARGUMENT",
        "UNIMPLEMENTED",
    }


def retry_after(error: grpc.RpcError) -> float | None:
    """The seconds that a busy server asks its caller to wait."""
    if error.code() != grpc.StatusCode.RESOURCE_EXHAUSTED:
        return None
    trailers: Any = error.trailing_metadata()
    status = status_pb2.Status.FromString(dict(trailers or ()).get("grpc-status-details-bin", b""))
    retry = error_details_pb2.RetryInfo()
    if any(detail.Unpack(retry) for detail in status.details):
        return float(retry.retry_delay.ToTimedelta().total_seconds())
    return None
