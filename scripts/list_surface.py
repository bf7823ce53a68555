"""Adds what is new in the public surface to tests/fixtures/surface.txt. It never removes a line."""

import argparse
import dataclasses
import inspect
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import flitwise
from flitwise import cli
from flitwise._config.catalogue import entries
from flitwise._plot.kinds import KINDS
from flitwise._results.result import TABLES

PINNED = Path(__file__).parents[1] / "tests/fixtures/surface.txt"

# Users get these from Flitwise, and make none themselves.
_RETURNED = {
    "Impact",
    "Point",
    "Rank",
    "Reproduction",
    "Request",
    "Result",
    "Search",
    "Study",
    "Sweep",
}
# In a summary, the keys of these tables are names that a config chooses.
_BY_NAME = {"jobs", "utilisation", "variables", "values", "statuses", "figures"}
_BY_NAME |= {
    "topology",
    "vcs",
    "vcs_needed",
    "reply_vcs",
    "safe_vcs",
    "programs",
    "throughput_bound",
}

_SMALL = {"network.topology.shape": [2, 2], "run": {"warmup": "100 ns", "measure": "1 us"}}
# Between them, they fill every table.
_WITH_ALL = _SMALL | {
    "network.endpoint.acks": True,
    "network.switch": {"kind": "tiled", "rows": 1, "columns": 1},
    "network.switch.stash": {"use": "retransmission", "share": {"endpoint": 0.5}},
    "jobs.sum": {"kind": "collective", "operation": "all_reduce", "size": "64 B"},
    "run.paths": True,
}


def surface() -> set[str]:
    return {*_python(), *_commands(), *_configs(), *_results()}


def pinned() -> set[str]:
    return set(PINNED.read_text("utf-8").splitlines())


def _python() -> Iterator[str]:
    for module in (flitwise, flitwise.config, flitwise.study):
        for name in module.__all__:
            value, path = getattr(module, name), f"python {module.__name__}.{name}"
            yield path
            if inspect.isfunction(value):
                yield from _parameters(path, value)
            elif inspect.isclass(value) and value.__module__.startswith("flitwise"):
                yield from _members(path, value)


def _members(path: str, owner: type) -> Iterator[str]:
    ours = [it for it in owner.__mro__ if it.__module__.startswith("flitwise")]
    names = {name for it in ours for name in (*vars(it), *inspect.get_annotations(it))}
    for it in ours:
        attributes = (inspect.getdoc(it) or "").partition("Attributes:\n")[2]
        names.update(re.findall(r"^    (\w+):", attributes, re.MULTILINE))
    for name in (name for name in names if not name.startswith("_")):
        yield f"{path}.{name}"
        if inspect.isfunction(member := getattr(owner, name, None)):
            yield from _parameters(f"{path}.{name}", member)
    # A typed table takes its attributes by name, and these have their lines.
    is_typed = dataclasses.is_dataclass(owner) and issubclass(owner, Mapping)
    if not (is_typed or owner.__name__ in _RETURNED or issubclass(owner, RuntimeError)):
        yield from _parameters(path, owner)


def _parameters(path: str, function: Any) -> Iterator[str]:
    """With its place, if it can be given by that. One that may be left out has a second line."""
    parameters = [it for it in inspect.signature(function).parameters.values() if it.name != "self"]
    for place, it in enumerate(parameters, 1):
        stars = "*" * (it.kind is it.VAR_POSITIONAL) + "**" * (it.kind is it.VAR_KEYWORD)
        yield f"{path}({stars}{it.name})" + f" at {place}" * (it.kind is it.POSITIONAL_OR_KEYWORD)
        if it.default is not it.empty:
            yield f"{path}({it.name}) is optional"


def _commands() -> Iterator[str]:
    yield from _options("command flitwise", cli._parser(None))
    for name in cli._COMMANDS:
        parser = cli._parser(name)
        (commands,) = (it for it in parser._actions if isinstance(it, argparse._SubParsersAction))
        yield from _options(f"command flitwise {name}", commands.choices[name])
    yield from (f"command flitwise plot KIND={kind}" for kind in KINDS)


def _options(path: str, parser: argparse.ArgumentParser) -> Iterator[str]:
    yield path
    for action in parser._actions:
        yield from (f"{path} {name}" for name in action.option_strings or [str(action.metavar)])


def _configs() -> Iterator[str]:
    for entry in entries():
        path = f"config {entry.family} {entry.kind}"
        yield path
        for setting in entry.settings:
            yield f"{path} {setting.key}"
            yield from (f"{path} {setting.key}={choice}" for choice in setting.choices)


def _results() -> Iterator[str]:
    result = flitwise.run("mesh", set=_WITH_ALL, threads=1)
    sweep = flitwise.sweep("mesh", seeds=1, set=_SMALL, cores=1)
    yield from _keys("summary run ", result.summary)
    yield from _keys("summary check ", flitwise.check("mesh", set=_WITH_ALL))
    yield from _keys("summary sweep ", sweep.summary)
    tables = {name: getattr(result, name) for name in TABLES}
    for name, table in (tables | {"sweep": sweep.table, "query": flitwise.query(result)}).items():
        yield from (f"table {name} {column}" for column in table.column_names)


def _keys(prefix: str, data: object, by_name: bool = False) -> Iterator[str]:
    if isinstance(data, list):
        for item in data:
            yield from _keys(f"{prefix[:-1]}[].", item)
    elif isinstance(data, dict):
        for key, value in data.items():
            yield (path := prefix + ("NAME" if by_name else key))
            yield from _keys(f"{path}.", value, key in _BY_NAME)


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | surface())), "utf-8")
