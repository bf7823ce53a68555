"""Running tasks within this machine's cores and memory."""

from collections import OrderedDict
from collections.abc import Iterable
from multiprocessing import connection
from typing import NamedTuple

from flitwise._sweep.desk import Desk
from flitwise._sweep.machine import Limits
from flitwise._sweep.process import Ending, Idle, Process
from flitwise._sweep.task import Task

# A process can hold on to memory that it has freed, which nothing here would count.
_WORTH_A_NEW_PROCESS_BYTES = 100_000_000


class Grant(NamedTuple):
    """What a running task holds."""

    threads: int
    memory_bytes: int


def grant(task: Task, waiting: int, limits: Limits, held: Iterable[Grant]) -> Grant | None:
    """What the first of `waiting` tasks gets, or None if it has to wait.

    Tasks side by side use cores better than threads do, so only spare cores become threads.
    """
    held = list(held)
    cores = limits.cores - sum(other.threads for other in held)
    memory = limits.memory_bytes - sum(other.memory_bytes for other in held)
    needed = task.memory_bytes
    if held and (needed > memory or cores < (task.threads if task.threads_are_fixed else 1)):
        return None
    if task.threads_are_fixed:
        return Grant(task.threads, needed)
    abreast = max(1, min(waiting, cores, memory // needed))
    if not held:
        # Those that would be left over for a last, half-empty round go first, on all the cores.
        abreast = waiting % abreast or abreast
    return Grant(min(task.threads, cores // abreast), needed)


class _Running(NamedTuple):
    task: Task
    grant: Grant
    process: Process


class LocalPool:
    """A `Pool` of processes."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._waiting: OrderedDict[str, Task] = OrderedDict()
        self._running: dict[str, _Running] = {}
        self._idle = Idle()

    def submit(self, tasks: Iterable[Task], desk: Desk) -> None:
        self._desk = desk
        self._waiting.update((task.key, task) for task in tasks)

    def cancel(self, key: str) -> None:
        self._waiting.pop(key, None)
        if running := self._running.pop(key, None):
            running.process.end()

    def fractions(self) -> dict[str, float]:
        return {key: running.process.fraction for key, running in self._running.items()}

    def wait(self, seconds: float) -> list[Ending]:
        self._start_what_fits()
        processes: dict[object, Process] = {it.connection: it for *_, it in self._running.values()}
        ready = connection.wait([it.connection for it in processes.values()], seconds)
        endings = [processes[each].receive() for each in ready]
        return [ending for ending in endings if ending and self._settle(ending)]

    def close(self) -> None:
        for key in list(self._running):
            self.cancel(key)
        self._idle.end()

    def _start_what_fits(self) -> None:
        while self._waiting:
            task = next(iter(self._waiting.values()))
            held = (running.grant for running in self._running.values())
            if (granted := grant(task, len(self._waiting), self._limits, held)) is None:
                return
            process = self._idle.take()
            self._running[task.key] = _Running(self._waiting.pop(task.key), granted, process)
            process.start(task, self._desk, granted.threads)

    def _settle(self, ending: Ending) -> bool:
        """Frees what a task held. Returns False if it gets another try."""
        task, _, process = self._running.pop(ending.key)
        if process.is_alive and task.memory_bytes < _WORTH_A_NEW_PROCESS_BYTES:
            self._idle.keep(process)
            return True
        killed = process.was_killed and isinstance(ending.outcome, str)
        process.end()
        # Others may have taken the memory that it lacked, so it gets all of it, once.
        if killed and task.memory_bytes < self._limits.memory_bytes:
            self._waiting[task.key] = task._replace(memory_bytes=self._limits.memory_bytes)
            return False
        return True
