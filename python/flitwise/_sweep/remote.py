"""What a Dask worker does with a task."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from flitwise._errors import ConfigError, UnwritableError, writing_to
from flitwise._sweep.desk import Desk
from flitwise._sweep.process import Idle
from flitwise._sweep.table import Outline
from flitwise._sweep.task import Task

_idle = Idle()


class Parcel:
    """Hides a task from Dask, which would look through a tuple for futures and keys."""

    def __init__(self, task: Task) -> None:
        self.task = task


@dataclass
class Stored:
    """The contents of a result's folder."""

    files: dict[str, bytes]
    outline: Outline

    def __sizeof__(self) -> int:
        """By this Dask decides what to spill to disk."""
        return sum(map(len, self.files.values()))


class ProcessDiedError(Exception):
    """Dask tries again: a batch system that ends a job signals all of its processes."""


def run(parcel: Parcel, *contents: bytes) -> Stored | str:
    """Runs a task whose input files have these contents. Returns its result, or its error."""
    from distributed import get_worker

    parent = Path(get_worker().local_directory)
    try:
        with writing_to(parent):
            return _run_in(parent, parcel.task, contents)
    except UnwritableError as error:
        problem = f"a worker on {os.uname().nodename} cannot store a point ({error.problem})"
        fix = "give the workers a --local-directory on a disk with room"
        raise ConfigError(str(parent), "--cluster", problem, fix) from None


def _run_in(parent: Path, task: Task, contents: Sequence[bytes]) -> Stored | str:
    with tempfile.TemporaryDirectory(dir=parent) as name:
        desk = Desk(Path(name), Path(name))
        desk.point(task.key).parent.mkdir()
        copies, folders = [], dict[Path, str]()
        for file, content in zip(task.inputs, contents, strict=True):
            # Under its own name, which can say its format, and with its trace's other files.
            folder = folders.setdefault(Path(file.path).parent, f"inputs-{len(folders)}")
            copy = Path(name, folder, Path(file.path).name)
            copy.parent.mkdir(exist_ok=True)
            copy.write_bytes(content)
            copies.append(file._replace(copy=str(copy)))
        outcome = _simulate(task._replace(inputs=tuple(copies)), desk)
        if isinstance(outcome, str):
            return outcome
        files = {file.name: file.read_bytes() for file in desk.point(task.key).iterdir()}
        return Stored(files, outcome)


def _simulate(task: Task, desk: Desk) -> Outline | str:
    from distributed import Reschedule, get_worker

    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    process = _idle.take()
    ending = None
    try:
        # Dask runs as many tasks as a worker has threads.
        process.start(task, desk, task.threads if task.threads_are_fixed else 1)
        while (ending := process.receive()) is None:
            # Dask cannot stop a task that has begun; it only marks it.
            if state.state == "cancelled":
                raise Reschedule
        if isinstance(ending.outcome, str) and not process.is_alive:
            raise ProcessDiedError(ending.outcome)
        return ending.outcome
    finally:
        if ending and process.is_alive:
            _idle.keep(process)
        else:
            process.end()
