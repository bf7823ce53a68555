"""One simulation to be run, and the key under which its result is cached."""

import hashlib
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from flitwise import _native, _plugin
from flitwise._config import functions
from flitwise._config.load import parse_toml
from flitwise._errors import ConfigError
from flitwise._native import Plan

_RUN_THREADS = re.compile(r"^(\[run\]\n(?:\w.*\n)*?)threads = \d+\n", re.MULTILINE)
_KEY_DIGITS = 20


class Input(NamedTuple):
    """A file that a config names at the dotted `key`, or another of the same trace."""

    key: str
    path: str
    digest: str
    # Where it is on a machine that has been sent it.
    copy: str | None = None


class Task(NamedTuple):
    """A checked config, with all that is needed to schedule it and to run it elsewhere."""

    key: str
    toml: str
    inputs: tuple[Input, ...]
    build: str
    # Among them are the reader's, which the resolved config would not raise again.
    warnings: tuple[str, ...]
    memory_bytes: int
    # The most that are of use, or exactly as many as the config asks for.
    threads: int
    threads_are_fixed: bool
    # Roughly proportional to the time that it takes.
    cost: float

    @staticmethod
    def of(plan: Plan, digests: "Digests") -> "Task":
        toml, findings = plan.to_toml(), plan.findings()
        if functions.LOCAL in toml:
            for key, table in _tables_with("function", parse_toml(toml), []):
                if table["function"].startswith(functions.LOCAL):
                    raise functions.only_here(key)
        plan.check_runnable()
        identity, threads_are_fixed = _RUN_THREADS.subn(r"\1", toml)
        inputs: list[Input] = []
        # Parsing costs more than all the rest, and most configs name no file.
        if "path = " in toml:
            config = parse_toml(identity)
            for key, table in _tables_with("path", config, []):
                path = Path(table["path"])
                inputs.append(Input(key, table["path"], digests.of(key, path)))
                # Not its folder, so that a study can move without being run again.
                table["path"] = [path.name, inputs[-1].digest]
            further = [(f"jobs.{job}.path", path) for job, path in plan.further_files()]
            inputs += (Input(key, str(path), digests.of(key, path)) for key, path in further)
            identity = json.dumps([config, [file.digest for file in inputs]])
        length_ns = (findings["warmup_ns"] or 0) + (findings["measure_ns"] or 0)
        # The memory grows with the size of the network, and with its load.
        size = max(findings["memory_bytes"] - _fixed_bytes(), 1)
        return Task(
            key=hashlib.sha256((build() + identity).encode()).hexdigest()[:_KEY_DIGITS],
            toml=toml,
            inputs=tuple(inputs),
            build=build(),
            warnings=tuple(findings["warnings"]),
            memory_bytes=findings["memory_bytes"],
            threads=findings["threads"],
            threads_are_fixed=bool(threads_are_fixed),
            cost=size * max(length_ns / findings["cycle_ns"], 1),
        )

    def load(self, threads: int, digests: "Digests") -> Plan:
        """Reads the config again, and refuses if an input is no longer what the key stands for."""
        overrides = [("run.threads", threads)]
        if not self.inputs:
            return Plan.from_toml("config", self.toml, overrides)
        config = parse_toml(self.toml)
        places = {file.path: file.copy or file.path for file in self.inputs}
        for _, table in _tables_with("path", config, []):
            table["path"] = places[table["path"]]
        plan = Plan.from_data(config, overrides)
        for file in self.inputs:
            if digests.of(file.key, Path(places[file.path])) != file.digest:
                raise changed(file)
        return plan


def _tables_with(key: str, data: object, at: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(data, dict) and isinstance(data.get(key), str):
        yield ".".join([*at, key]), data
    elif isinstance(data, dict | list):
        for name, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _tables_with(key, item, [*at, str(name)])


@cache
def _fixed_bytes() -> int:
    """What the engine expects a process to take, with next to no network in it."""
    network = {"topology": {"kind": "mesh", "shape": [2]}}
    config = {"network": network, "jobs": {"main": {"kind": "synthetic", "load": 0}}}
    return int(Plan.from_data(config, []).findings()["memory_bytes"])


@cache
def build() -> str:
    """Identifies the engine, with every model that is linked into it."""
    plugin = f"the plug-in `{_plugin.ACTIVE}`" if _plugin.ACTIVE else "no plug-in"
    return f"{_digest(Path(_native.__file__))[:_KEY_DIGITS]} with {plugin}"


class Digests:
    """The hashes of input files. A file is read again only if it has been touched."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, int, int, int], str] = {}

    def of(self, key: str, path: Path) -> str:
        try:
            status = path.stat()
            state = (str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if state not in self._known:
                self._known[state] = _digest(path)
        except OSError as error:
            raise unreadable(key, path, error) from None
        return self._known[state]


def unreadable(key: str, path: Path, error: OSError) -> ConfigError:
    fix = "keep input files in place until the sweep has ended"
    return ConfigError(str(path), key, f"cannot read this file: {error.strerror}", fix)


def changed(file: Input) -> ConfigError:
    problem = "this file has changed since the sweep began"
    return ConfigError(file.path, file.key, problem, "run the sweep again")


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
