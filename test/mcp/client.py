"""Lends the official MCP client to the Go tests: a call on each line of input, and its result on a line of output."""

import json
import os
import sys

import anyio
from mcp import Client, StdioServerParameters


def say(value):
    print(json.dumps(value), flush=True)


async def main(mode, *command):
    async def on_message(message):
        # The client passes over a line that is not the protocol's, and tells of it only here.
        if isinstance(message, Exception):
            say({"isError": True, "content": [{"text": f"not the protocol: {message}"}]})

    server = StdioServerParameters(command=command[0], args=list(command[1:]), env=dict(os.environ))
    async with Client(server, mode=mode, message_handler=on_message) as client:
        say((await client.list_tools()).model_dump(by_alias=True, mode="json"))
        while line := await anyio.to_thread.run_sync(sys.stdin.readline):
            call = json.loads(line)
            result = await client.call_tool(call["tool"], call["arguments"])
            say(result.model_dump(by_alias=True, mode="json"))


anyio.run(main, *sys.argv[1:])
