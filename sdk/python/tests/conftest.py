"""These tests inject faults, so they use stand-ins. test/e2e runs the SDK against real servers."""

import os
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("AGENTLOOP_", "TRACEPARENT"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def listen():
    server = grpc.server(ThreadPoolExecutor(32))

    def start(add, servicer):
        add(servicer, server)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        return f"127.0.0.1:{port}"

    yield start
    server.stop(0).wait()
