"""Has a document summarised, and prints each verdict on the way."""

import sys
from pathlib import Path

import agentloop

with agentloop.Client() as client:
    loop = client.submit(Path(__file__).with_name("summary.yaml"), "Summarise", inputs={"document": Path(sys.argv[1])})
    for event in client.watch(loop):
        if event.type in ("stage_failed", "stage_passed"):
            print(f"cycle {event.cycle}: {event.type}")
    loop = client.get(loop)
    if loop.status != "completed":
        sys.exit(f"{loop.status}: {loop.escalation}")
    print(client.read_file(loop, "summary.md").decode(), end="")
