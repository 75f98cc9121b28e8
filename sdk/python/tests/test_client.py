import asyncio
import hashlib
import threading
import time
from datetime import timedelta
from pathlib import Path

import grpc
import pytest
from google.rpc import error_details_pb2, status_pb2

import agentloop
from agentloop.events.v1.artifact_pb2 import Blob, Content, FileChange
from agentloop.service.v1 import gateway_pb2 as api
from agentloop.service.v1.gateway_pb2_grpc import GatewayServiceServicer, add_GatewayServiceServicer_to_server


def busy(seconds):
    def refuse(context):
        status = status_pb2.Status(code=8, message="busy")
        status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay=timedelta(seconds=seconds)))
        context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
        context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "busy")

    return refuse


def fail(code):
    return lambda context: context.abort(grpc.StatusCode[code], "no")


class Gateway(GatewayServiceServicer):
    def __init__(self):
        self.faults, self.submitted, self.times, self.path = [], [], [], ""
        self.waiting, self.hung_up = threading.Event(), threading.Event()

    def Submit(self, request, context):
        self.submitted.append(request)
        self.times.append(time.monotonic())
        self.headers = dict(context.invocation_metadata())
        if self.faults:
            self.faults.pop(0)(context)
        return api.SubmitResponse(loop=api.Loop(id=request.id))

    def GetLoop(self, request, context):
        context.add_callback(self.hung_up.set)
        self.waiting.set()
        self.hung_up.wait(60)
        return api.GetLoopResponse()

    def GetFiles(self, request, context):
        blob = Blob(sha256=hashlib.sha256(b"a").hexdigest(), size=1, inline=b"a")
        return api.GetFilesResponse(files=[FileChange(path=self.path, after=Content(blob=blob))])


@pytest.fixture
def gateway(listen, monkeypatch):
    gateway = Gateway()
    monkeypatch.setenv("AGENTLOOP_SERVER", listen(add_GatewayServiceServicer_to_server, gateway))
    return gateway


@pytest.fixture
def client(gateway):
    with agentloop.Client() as client:
        yield client


def test_a_submission_waits_as_asked_and_keeps_its_id(gateway, client):
    gateway.faults = [busy(0.4), fail("UNAVAILABLE")]
    loop = client.submit("content")
    assert loop.id
    assert [request.id for request in gateway.submitted] == [loop.id] * 3
    assert gateway.times[1] - gateway.times[0] >= 0.4


@pytest.mark.parametrize("fault", [busy(601), fail("RESOURCE_EXHAUSTED")])
def test_a_wait_past_its_patience_or_of_no_length_is_an_error(gateway, client, fault):
    gateway.faults = [fault]
    with pytest.raises(agentloop.Error, match="RESOURCE_EXHAUSTED"):
        client.submit("content")


def test_patience_bounds_an_outage(gateway):
    gateway.faults = [fail("UNAVAILABLE")] * 100
    with agentloop.Client(patience=0.3) as client, pytest.raises(agentloop.Error, match="UNAVAILABLE"):
        client.submit("content")
    assert len(gateway.submitted) > 1


def test_extra_fields_and_the_environments_trace_join_a_request(gateway, client, monkeypatch):
    traceparent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
    monkeypatch.setenv("TRACEPARENT", traceparent)
    client.submit(
        "team/reply@3", inputs={"name": "hidden"}, extra={"pool": "gpu", "inputs": {"name": {"private": True}}}
    )
    (sent,) = gateway.submitted
    assert (sent.pipeline, sent.pool) == ("team/reply@3", "gpu")
    assert (sent.inputs["name"].text, sent.inputs["name"].private) == ("hidden", True)
    assert gateway.headers["traceparent"] == traceparent


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda client: client.submit("reply.yaml"), r"give Path\('reply.yaml'\)"),
        (lambda client: client.submit("content", inputs={"items": [1]}), "json.dumps"),
        (lambda client: client.submit("content", inputs={"doc": Path("absent")}), "absent, of the input 'doc'"),
        (lambda client: client.submit("content", inputs={"doc": Path("empty")}), "has no files"),
        (lambda client: client.submit("content", inputs={"doc": Path("linked")}), "is a link"),
        (lambda client: client.submit("content", extra={"budgit": {}}), "budgit"),
        (lambda client: next(client.list(status="done")), "use one of running, escalated"),
        (lambda client: client.submit("content", labels={"row": 7}), "the label 'row' is of type int"),
        (lambda client: client.submit("content", id=0), "the id is of type int"),
        (lambda client: client.approve("one"), "give the Loop"),
    ],
)
def test_a_mistake_is_named_before_anything_is_sent(gateway, client, tmp_path, monkeypatch, call, remedy):
    monkeypatch.chdir(tmp_path)
    for folder in ("empty/.git", "linked"):
        Path(folder).mkdir(parents=True)
    Path("empty/.git/config").touch()
    Path("linked/link").symlink_to("../empty")
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=remedy):
        call(client)
    assert not gateway.submitted


@pytest.mark.parametrize("path", ["../stray", "link/stray"])
def test_a_download_stays_in_its_folder(gateway, client, tmp_path, path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/link").symlink_to(tmp_path)
    gateway.path = path
    with pytest.raises(ValueError, match="outside"):
        client.download("one", tmp_path / "out")
    assert not (tmp_path / "stray").exists()


def test_cancelling_an_async_call_hangs_up(gateway):
    async def main():
        async with agentloop.AsyncClient() as client:
            waiting = asyncio.create_task(client.wait("one"))
            assert await asyncio.to_thread(gateway.waiting.wait, 60)
            waiting.cancel()
            assert await asyncio.to_thread(gateway.hung_up.wait, 30)
            assert waiting.cancelled()

    asyncio.run(main())
