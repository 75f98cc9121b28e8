"""Serves the graph, unchanged, as the agent {worker: summariser}."""

from graph import graph

import agentloop


async def summarise(task: agentloop.Task) -> agentloop.Result:
    document = await task.read_file_async(task.inputs["document"])
    state = await graph.ainvoke({"document": document.decode(), "critique": task.feedback})
    return agentloop.Result({"summary.md": state["summary"]})


agentloop.serve(summarise, "summariser")
