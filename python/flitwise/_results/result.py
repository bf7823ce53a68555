"""The outcome of one simulation."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flitwise._config.load import parse_toml
from flitwise._errors import ConfigError
from flitwise._results.summary import program_jobs
from flitwise._results.views import Views

if TYPE_CHECKING:
    import pyarrow
    import pyarrow.parquet

TABLES = (
    "latencies",
    "hops",
    "series",
    "endpoints",
    "links",
    "switches",
    "stashes",
    "ranks",
    "iterations",
    "activity",
    "packets",
    "paths",
)
# The tables that are kept only on request, and the key that asks for each.
_OPT_IN = {"packets": "run.records", "paths": "run.paths"}
PROGRAM_TABLES = ("ranks", "iterations", "activity")
"""Those that only a run with a program has."""


def tables_asked_for(config_toml: str) -> list[str]:
    """Those that any run of this resolved config gives. Parsing it would slow a resumed sweep."""
    run = re.search(r"^\[run\]\n(?:\w.*\n)*", config_toml, re.MULTILINE)
    settings = run[0].splitlines() if run else []
    paths = "paths = true" in settings
    kept = {"packets": paths or "records = true" in settings, "paths": paths}
    return [name for name in TABLES if kept.get(name, name not in PROGRAM_TABLES)]


def _stamp(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


class Result(Views):
    """What one simulation measured. `run` and `open` make these.

    Attributes:
        summary: What `flitwise run --json` prints.
    """

    __module__ = "flitwise"

    def __init__(
        self,
        summary: dict[str, Any],
        config_toml: str,
        tables: Mapping[str, bytes | Path],
        stored_in: Path | None = None,
    ) -> None:
        self.summary = summary
        self._config_toml = config_toml
        self._stored_in = stored_in
        # Parquet, by the table's name.
        self._tables = dict(tables)
        # Files are read only when asked for, and by then may be another run's.
        self._stamps = {name: _stamp(it) for name, it in tables.items() if isinstance(it, Path)}

    @cached_property
    def config(self) -> dict[str, Any]:
        """The config with its overrides and defaults filled in. Running it repeats the result."""
        return parse_toml(self._config_toml)

    @property
    def latencies(self) -> pyarrow.Table:
        """Each job's histograms of latency."""
        return self._read("latencies")

    @property
    def hops(self) -> pyarrow.Table:
        """Each job's packets by the switches that they passed, minimal or not."""
        return self._read("hops")

    @property
    def series(self) -> pyarrow.Table:
        """Each job's loads and latencies over time."""
        return self._read("series")

    @property
    def endpoints(self) -> pyarrow.Table:
        """What each endpoint sent and received, by job."""
        return self._read("endpoints")

    @property
    def links(self) -> pyarrow.Table:
        """Each direction of each link: its load, its buffer and its stalls."""
        return self._read("links")

    @property
    def switches(self) -> pyarrow.Table:
        """Each switch: its place on a map, its queues and its stash."""
        return self._read("switches")

    @property
    def stashes(self) -> pyarrow.Table:
        """The occupancy of each switch's stash over time. Empty if there is no stash."""
        return self._read("stashes")

    @property
    def ranks(self) -> pyarrow.Table:
        """Each rank of each program: when it finished, and what it spent its time on."""
        return self._read("ranks")

    @property
    def iterations(self) -> pyarrow.Table:
        """Each iteration of each program: when it began and finished."""
        return self._read("iterations")

    @property
    def activity(self) -> pyarrow.Table:
        """What up to 64 ranks of each program spent their time on, stretch by stretch."""
        return self._read("activity")

    @property
    def packets(self) -> pyarrow.Table:
        """Every measured packet, with `run.records`. `query` filters them in little memory."""
        return self._read("packets")

    @property
    def paths(self) -> pyarrow.Table:
        """Every hop of every measured packet, with `run.paths`."""
        return self._read("paths")

    def _read(self, name: str) -> pyarrow.Table:
        with self._reading(name), self._open(name) as file:
            # An Arrow thread that lets go of Python's bytes as the interpreter exits aborts it.
            return file.read(use_threads=not isinstance(self._tables[name], bytes))

    def _open(self, name: str) -> pyarrow.parquet.ParquetFile:
        import pyarrow.parquet

        source = self._tables.get(name)
        if source is None:
            key = "" if name in tables_asked_for(self._config_toml) else _OPT_IN.get(name, "")
            fix = f"run it again with --set {key}=true" if key else "run its config.toml again"
            if name in PROGRAM_TABLES and not program_jobs(self.summary):
                fix = "run a program, such as a trace, a skeleton or a collective"
            folder = None if self._stored_in is None else str(self._stored_in)
            raise ConfigError(folder, key, f"this result has no table `{name}`", fix)
        if isinstance(source, bytes):
            return pyarrow.parquet.ParquetFile(pyarrow.BufferReader(source))
        with self._reading(name):
            if _stamp(source) != self._stamps[name]:
                problem = "this table has been replaced or changed since its result was read"
                raise ConfigError(str(source), "", problem, "open the folder again")
            return pyarrow.parquet.ParquetFile(source)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        """Turns Arrow's errors into a refusal that names the table's file."""
        import pyarrow

        try:
            yield
        except (OSError, pyarrow.ArrowException) as error:
            file = str(self._tables[name]) if name in self._stamps else None
            problem = f"this table is damaged or cannot be read ({error})"
            raise ConfigError(file, "", problem, "run its config.toml again") from None

    def __getstate__(self) -> dict[str, Any]:
        if self._stored_in is not None:
            return vars(self)
        # Temporary files do not last for a copy.
        files = self._tables.items()
        tables = {name: it if isinstance(it, bytes) else it.read_bytes() for name, it in files}
        return vars(Result(self.summary, self._config_toml, tables))

    def __repr__(self) -> str:
        parts = [f"{self.summary['status']}, {self.summary['network']['endpoints']:,} endpoints"]
        for name, job in self.summary["jobs"].items():
            accepted, latency = job["accepted"], job["network_latency_ns"]["mean"]
            if job.get("program") and job["finish_time_ns"] is not None:
                parts.append(f"{name!r} finished at {job['finish_time_ns']:,.0f} ns")
            elif accepted is None or latency is None:
                parts.append(f"{name!r} measured nothing")
            else:
                parts.append(f"{name!r} accepted {accepted:.3g} at {latency:,.1f} ns")
        return f"<Result: {'; '.join(parts)}>"

    def _repr_html_(self) -> str:
        from flitwise._display.section import to_html
        from flitwise._display.summary import describe_summary

        return to_html(describe_summary(self.summary))
