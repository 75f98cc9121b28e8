"""Submit agentloop loops with `Client`, and turn a function into a subagent with `serve`."""

from agentloop._async_client import AsyncClient
from agentloop._client import Client
from agentloop._errors import Error, TryAgain
from agentloop._loops import Escalation, Event, Loop, Stage
from agentloop._serve import serve, serve_async
from agentloop._task import Case, Lesson, Result, Task

__all__ = [
    "AsyncClient",
    "Case",
    "Client",
    "Error",
    "Escalation",
    "Event",
    "Lesson",
    "Loop",
    "Result",
    "Stage",
    "Task",
    "TryAgain",
    "serve",
    "serve_async",
]
