"""What a Dask worker does with a task."""

import queue
import tempfile
from dataclasses import dataclass
from pathlib import Path

from flitwise._sweep.folder import Desk
from flitwise._sweep.process import Process
from flitwise._sweep.table import Outline
from flitwise._sweep.task import Task

# Kept between tasks, since starting one takes longer than a small task does.
_idle: queue.SimpleQueue[Process] = queue.SimpleQueue()


class Parcel:
    """Hides a task from Dask, which would look through a tuple for futures and keys."""

    def __init__(self, task: Task) -> None:
        self.task = task


@dataclass
class Stored:
    """The contents of a result's folder."""

    files: dict[str, bytes]
    outline: Outline


class ProcessDiedError(Exception):
    """Dask tries again: a batch system that ends a job signals all of its processes."""


def run(parcel: Parcel, *contents: bytes) -> Stored | str:
    """Runs a task whose input files have these contents. Returns its result, or its error."""
    from distributed import get_worker

    task = parcel.task
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as name:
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
    try:
        process = _idle.get_nowait()
    except queue.Empty:
        process = Process()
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
            _idle.put(process)
        else:
            process.end()
