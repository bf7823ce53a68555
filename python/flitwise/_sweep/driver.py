"""Runs the points that a folder lacks."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Protocol

from flitwise._display.numbers import format_size
from flitwise._display.progress import progress_bar
from flitwise._errors import ConfigError
from flitwise._sweep import table
from flitwise._sweep.design import Design, parse_shard
from flitwise._sweep.desk import Desk
from flitwise._sweep.folder import CSV, PARQUET, Folder
from flitwise._sweep.local import LocalPool
from flitwise._sweep.machine import Limits, Machine
from flitwise._sweep.process import Ending
from flitwise._sweep.results import Sweep
from flitwise._sweep.task import Task
from flitwise._text.values import label

_POLL_SECONDS = 0.1


class Pool(Protocol):
    """Somewhere to run tasks."""

    def submit(self, tasks: Iterable[Task], desk: Desk) -> None:
        """They start in this order, and their results go to `desk`."""

    def cancel(self, key: str) -> None:
        """The task will have no ending."""

    def fractions(self) -> dict[str, float]:
        """How far running tasks have come, as far as is known."""

    def wait(self, seconds: float) -> list[Ending]:
        """Keeps the work going, until there is news or the time is up."""

    def close(self) -> None:
        """Stops whatever is still running."""


class Driver:
    """Where and how a sweep runs. Making one refuses options that make no sense."""

    def __init__(self, out: Path | None, machine: Machine, shard: str | None = None) -> None:
        cluster, cores, memory = machine
        if shard is not None:
            parse_shard(shard)
            if out is None:
                raise ConfigError(None, "--shard", "shards need a folder to fill", "add --out DIR")
        if cluster is not None and (cores is not None or memory is not None):
            problem = "--cores and --memory are limits of this machine"
            raise ConfigError(None, "--cluster", problem, "set the limits on the workers")
        self.limits = Limits.of(cores, memory)
        self._memory_is_given = memory is not None
        self._out = None if out is None else Folder(out)
        if self._out is not None:
            self._out.refuse_if_taken()
        self._shard = shard
        self._cluster = cluster

    def own_tasks(self, design: Design) -> list[Task]:
        """Those of this shard."""
        for values, task in zip(design.manifest.points, design.tasks, strict=True):
            if self._memory_is_given and task.memory_bytes > self.limits.memory_bytes:
                problem = f"the point {label(values)} needs about {format_size(task.memory_bytes)}"
                raise ConfigError(None, "--memory", problem, "allow more, or leave the point out")
        return design.share(self._shard)

    def preview(self, design: Design) -> tuple[Sweep, list[Task]]:
        """The sweep as it stands, and the tasks that are left. Writes nothing."""
        folder = self._out or Folder.temporary()
        backlog = _Backlog(design, self.own_tasks(design), folder)
        return Sweep(folder, design.manifest), list(backlog.tasks.values())

    def run(self, design: Design, stop: threading.Event) -> Sweep:
        """Runs until every point has ended, or `stop` is set.

        A `KeyboardInterrupt` gains the attribute `result`: the sweep as far as it has come.
        """
        tasks = self.own_tasks(design)
        folder = self._out or Folder.temporary()
        ran: set[str] = set()

        def conclude() -> Sweep:
            if self._out is None:
                return Sweep(folder, design.manifest, ran)
            # The last of several shards to get here sees the points of them all.
            with desk.exclusively():
                sweep = Sweep(folder, design.manifest, ran)
                csv = table.to_csv(sweep.variables, sweep._rows)
                desk.describe(design.manifest, {PARQUET: table.to_parquet(sweep.table), CSV: csv})
            return sweep

        with ExitStack() as stack:
            pool = stack.enter_context(closing(self._pool()))
            # Before the folder is touched, since it may hold a point of a newer format.
            backlog = _Backlog(design, tasks, folder)
            desk = stack.enter_context(Desk.open(folder.path, design.manifest))
            try:
                with ThreadPoolExecutor() as background, closing(pool):
                    # While the points run, and not after them, when the other cores would wait.
                    if self._out is not None:
                        background.submit(table.import_libraries)
                    _work_off(backlog, pool, desk, ran.add, stop)
            except KeyboardInterrupt as interrupt:
                vars(interrupt)["result"] = conclude()
                raise
            return conclude()

    def _pool(self) -> Pool:
        if self._cluster is None:
            return LocalPool(self.limits)
        from flitwise._sweep.cluster import ClusterPool

        return ClusterPool(self._cluster)


class _Backlog:
    """The tasks that have no result yet, and are not known to be past saturation."""

    def __init__(self, design: Design, tasks: Sequence[Task], folder: Folder) -> None:
        keys = design.manifest.keys
        curves = [[keys[index] for index in curve] for curve in design.manifest.curves]
        self._places = {key: (curve, at) for curve in curves for at, key in enumerate(curve)}
        self.folder = folder
        self.tasks = {task.key: task for task in tasks if not folder.is_whole(task.key)}
        for key in self._places:
            if key not in self.tasks and folder.is_whole(key):
                self.drop_beyond(key)

    def drop_beyond(self, key: str) -> list[Task]:
        """Drops and returns the tasks with a higher load, if this one is saturated."""
        if key not in self._places or self.folder.known[key].status != "saturated":
            return []
        curve, at = self._places[key]
        return [self.tasks.pop(higher) for higher in curve[at + 1 :] if higher in self.tasks]


def _work_off(
    backlog: _Backlog, pool: Pool, desk: Desk, note: Callable[[str], None], stop: threading.Event
) -> None:
    desk.reset(backlog.tasks)
    pool.submit(backlog.tasks.values(), desk)
    total, done = sum(task.cost for task in backlog.tasks.values()), 0.0
    ended = failed = 0
    with progress_bar() as show:
        while backlog.tasks and not stop.is_set():
            for key, outcome in pool.wait(_POLL_SECONDS):
                # A signal for the whole group may be what ended it.
                if key not in backlog.tasks or (isinstance(outcome, str) and stop.is_set()):
                    continue
                done += backlog.tasks.pop(key).cost
                ended += 1
                note(key)
                if isinstance(outcome, str):
                    failed += 1
                    desk.record_failure(key, outcome)
                    continue
                backlog.folder.known[key] = outcome
                for task in backlog.drop_beyond(key):
                    total -= task.cost
                    pool.cancel(task.key)
            begun = sum(backlog.tasks[key].cost * part for key, part in pool.fractions().items())
            text = f"{ended:,} of {ended + len(backlog.tasks):,} points"
            show(f"{text}, {failed:,} failed" if failed else text, (done + begun) / total)
