"""The Python side of the SDKs' conformance test. It is called as main.go is, after `sync` or `async`."""

import asyncio
import contextlib
import inspect
import json
import os
import signal
import sys
from collections import defaultdict
from pathlib import Path

from opentelemetry import context, propagate, trace

import agentloop
from agentloop import Lesson, Result


def boxed(task, name):
    return Path(os.environ["BOX"], f"{task.loop_id}.{name}")


def note(task, name, line):
    with boxed(task, name).open("a") as file:
        print(line, file=file)


def out(task, content):
    task.add_usage(input_tokens=7)
    return Result({"out": content})


def act(task):
    note(task, "started", task.idempotency_key)
    if task.stage != "hold":
        return finish(task, {path: task.read_file(path) for path in task.files[-20:]})
    while not boxed(task, "go").exists():
        if task.cancelled.wait(0.02):
            note(task, "stopped", "stopped")
            return out(task, "stopped")
    return out(task, "held")


async def act_async(task):
    note(task, "started", task.idempotency_key)
    if task.stage != "hold":
        return finish(task, {path: await task.read_file_async(path) for path in task.files[-20:]})
    try:
        while not boxed(task, "go").exists():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    except asyncio.CancelledError:
        note(task, "stopped", "stopped")
        task.add_usage(input_tokens=7)
        raise
    return out(task, "held")


def finish(task, files):
    if task.stage == "fail":
        return fail(task)
    if task.stage == "double":
        return out(task, files[task.inputs["data"]] * 2)
    if task.stage == "scatter":
        return Result({"out": '["a", {"鍵": 2}]'} | {f"parts/{i}": f"{i:4000}" for i in range(800)})
    if task.stage == "ask" and "account 12" not in task.feedback:
        return Result(blocked="which account?")
    texts = {path: content.decode().strip() for path, content in files.items()}
    told = {name: getattr(task, name) for name in ("role", "goal", "prompt", "feedback", "inputs", "item", "index")}
    cases = [f"{case.type} {texts.get(case.path)}" for case in task.cases]
    trace_id = f"{trace.get_current_span().get_span_context().trace_id:032x}"
    return out(task, json.dumps(told | {"files": texts, "cases": cases, "trace": trace_id}))


def fail(task):
    first = not boxed(task, "feedback").exists()
    note(task, "feedback", task.feedback)
    if task.cycle == 2:
        sys.exit("oh dear")
    task.add_usage(input_tokens=7)
    if first:
        raise agentloop.TryAgain("the database is down")
    if task.cycle == 1:
        raise ValueError("no luck \udcff")
    if task.cycle == 3:
        return Result({"out": "at last", "out/../stray": ""})
    return Result({"out": "at last"}, lessons=[Lesson("negative", "Luck is no plan", dont="count on it")])


async def serve_until_sigterm(pool, drain):
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await agentloop.serve_async(act_async, pool, drain=drain)


async def result_of(returned):
    return await returned if inspect.isawaitable(returned) else returned


async def each_of(items):
    if inspect.isasyncgen(items):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item


async def do(client, seen, call):
    id = call["ID"]
    match call["Op"]:
        case "submit":
            context.attach(propagate.extract({"traceparent": call["Traceparent"]}))
            inputs = (call["Inputs"] or {}) | {name: Path(path) for name, path in (call["Files"] or {}).items()}
            pipeline = call["Pipeline"] or call["Text"]
            loop = client.submit(pipeline, call["Goal"], inputs=inputs, labels=call["Labels"] or {}, id=id)
        case "wait":
            loop = seen[id] = await result_of(client.wait(id, call["Timeout"]))
        case "watch":
            async for event in each_of(client.watch(id, call["After"] or 0)):
                print(json.dumps({"event": event.type, "seq": event.seq}), flush=True)
            return {}
        case "list":
            return {"ids": [loop.id async for loop in each_of(client.list(labels=call["Labels"], page_size=2))]}
        case "read":
            return {"text": (await result_of(client.read_file(id, call["Path"]))).decode()}
        case "download":
            await result_of(client.download(id, call["Path"], stage=call["Stage"]))
            return {}
        case "cancel":
            loop = client.cancel(id)
        case "resume":
            loop = client.resume(seen[id], feedback=call["Reason"])
        case "approve":
            loop = client.approve(seen[id], stage=call["Stage"], by="tester")
        case "reject":
            loop = client.reject(seen[id], reason=call["Reason"], by="tester")
        case _:
            loop = client.get(id)
    loop = await result_of(loop)
    view = {name: getattr(loop, name) for name in ("id", "status", "cycle", "seq")}
    detail = loop.escalation and loop.escalation.detail
    return view | {"detail": detail, "trace": loop.trace_id, "tokens": loop.raw.usage.input_tokens}


async def answer_all(client):
    seen = {}
    for line in sys.stdin:
        try:
            answer = await asyncio.create_task(do(client, seen, defaultdict(str, json.loads(line))))
        except agentloop.Error as error:
            answer = {"code": error.code, "message": str(error)}
        except FileNotFoundError:
            answer = {"code": "NO_FILE"}
        except TimeoutError:
            answer = {"code": "TIMEOUT"}
        print(json.dumps(answer), flush=True)


match sys.argv[1:]:
    case [style, "client"]:
        asyncio.run(answer_all(agentloop.Client() if style == "sync" else agentloop.AsyncClient()))
    case ["sync", "worker", pool, drain]:
        agentloop.serve(act, pool, drain=float(drain))
    case ["async", "worker", pool, drain]:
        asyncio.run(serve_until_sigterm(pool, float(drain)))
