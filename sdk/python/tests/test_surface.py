"""Whatever a program could use in a release stays."""

import dataclasses
import inspect
import os
from pathlib import Path

import agentloop

BASELINE = Path(__file__).with_name("surface.txt")


def parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        ways = ["by name"] if parameter.kind is parameter.KEYWORD_ONLY else ["by name", f"at {place}"]
        ways += [] if parameter.default is parameter.empty else ["optional"]
        if parameter.name != "self" and not parameter.name.startswith("_"):
            yield from (f"{name}({parameter.name}) {way}" for way in ways)


def surface():
    for name in agentloop.__all__:
        exported = getattr(agentloop, name)
        yield name
        if inspect.isfunction(exported) or name in ("Client", "AsyncClient", "Result", "Lesson"):
            yield from parameters(name, exported)
        fields = [field.name for field in dataclasses.fields(exported)] if dataclasses.is_dataclass(exported) else []
        for member in {*fields, *vars(exported)}:
            if not member.startswith("_"):
                yield f"{name}.{member}"
                if inspect.isfunction(getattr(exported, member, None)):
                    yield from parameters(f"{name}.{member}", getattr(exported, member))


def test_nothing_that_programs_rely_on_has_gone():
    now, promised = set(surface()), set(BASELINE.read_text().splitlines())
    assert promised - now == set()
    if os.environ.get("EXTEND_SURFACE"):
        BASELINE.write_text("".join(f"{line}\n" for line in sorted(now)))
    else:
        assert now - promised == set(), "run make baseline"
