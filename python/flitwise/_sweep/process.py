"""A process that runs tasks, one at a time, so that one which crashes takes no other with it.

`multiprocessing` would either fork a parent that has threads, or run the user's script again.
"""

import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe
from typing import NamedTuple, TypeVar, cast

from flitwise._errors import ConfigError, UnwritableError
from flitwise._files.scratch import scratch_in
from flitwise._native import Monitor
from flitwise._simulate import simulate
from flitwise._store import files_of
from flitwise._sweep.desk import Desk
from flitwise._sweep.table import Outline
from flitwise._sweep.task import Digests, Task, build

T = TypeVar("T")

_START = (
    f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as m; m.serve(int(sys.argv[1]))"
)
_REPORT_SECONDS = 0.25


class Ending(NamedTuple):
    """What became of a task: the outline of its stored result, or its error."""

    key: str
    outcome: Outline | str


class Process:
    """The parent's end. The process dies with its parent, whose pipe is its standard input."""

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        self.fraction = 0.0
        self._key = ""
        self._desk: Desk | None = None
        # It inherits this mask: Ctrl-C reaches the whole group, but is the parent's to handle.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with theirs:
                command = [sys.executable, "-c", _START, str(theirs.fileno()), *map(str, sys.path)]
                self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, pass_fds=[theirs.fileno()]
                )
        except OSError as error:
            problem = f"cannot start another process: {error.strerror}"
            raise ConfigError(None, "--cores", problem, "use fewer cores") from None
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def start(self, task: Task, desk: Desk, threads: int) -> None:
        self._key, self.fraction = task.key, 0.0
        # `receive` tells of a process that has died.
        with suppress(ConnectionError):
            self.connection.send((task, threads, None if desk is self._desk else desk))
        self._desk = desk

    def receive(self) -> Ending | None:
        """Waits for word of the task. Raises `ConfigError` if no other would fare better."""
        try:
            message = self.connection.recv()
        except (EOFError, OSError):
            return Ending(self._key, _cause_of_death(self._process.wait()))
        if isinstance(message, ConfigError):
            raise message
        if isinstance(message, Ending):
            return message
        self.fraction = message
        return None

    def call(self, function: Callable[[], T]) -> T | None:
        """What `function` returns there, or None if the process dies."""
        with suppress(EOFError, OSError):
            self.connection.send(function)
            return cast("T", self.connection.recv())
        return None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def was_killed(self) -> bool:
        return self._process.returncode == -signal.SIGKILL

    def end(self) -> None:
        with self._process, self.connection:
            self._process.kill()


class Idle:
    """Processes that are kept between tasks, since starting one takes longer than a small task."""

    def __init__(self) -> None:
        self._processes: list[Process] = []

    def keep(self, process: Process) -> None:
        self._processes.append(process)

    def take(self) -> Process:
        """Or a new one. One that was killed while it waited must cost no task a try."""
        with suppress(IndexError):
            while not (process := self._processes.pop()).is_alive:
                process.end()
            return process
        return Process()

    def end(self) -> None:
        while self._processes:
            self._processes.pop().end()


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"its process ended with status {status}"
    hint = ", as when memory runs out" if -status in (signal.SIGKILL, signal.SIGABRT) else ""
    return f"its process died of signal {-status} ({signal.strsignal(-status)}){hint}"


def serve(descriptor: int) -> None:
    """The child's end."""
    _Child(Connection(descriptor)).serve()


class _Child:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._sending = threading.Lock()
        self._monitor: Monitor | None = None
        self._digests = Digests()

    def serve(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()
        with suppress(EOFError, ConnectionError):
            while True:
                order = self._connection.recv()
                if callable(order):
                    self._connection.send(order())
                    continue
                task, threads, new_desk = order
                self._desk: Desk = new_desk or self._desk
                outcome: Ending | ConfigError
                try:
                    outcome = self._run(task, self._desk, threads)
                except ConfigError as error:
                    outcome = error
                with self._sending:
                    self._monitor = None
                    self._connection.send(outcome)

    def _watch(self) -> None:
        with suppress(ConnectionError):
            while not select.select([sys.stdin], [], [], _REPORT_SECONDS)[0]:
                with self._sending:
                    if self._monitor is not None:
                        self._connection.send(self._monitor.progress()["fraction"])
        os._exit(0)

    def _run(self, task: Task, desk: Desk, threads: int) -> Ending:
        if task.build != build():
            problem = (
                f"the engine on {os.uname().nodename} is build {build()}, "
                f"and the sweep's is {task.build}"
            )
            fix = "install the same wheels on every machine, and restart Python after installing"
            raise ConfigError(None, "", problem, fix)
        self._monitor = monitor = Monitor()
        try:
            plan = task.load(threads, self._digests)
            result = simulate(plan, monitor, partial(scratch_in, desk.scratch))
        except UnwritableError:
            raise
        except ConfigError as error:
            return Ending(task.key, str(error))
        except Exception as error:
            return Ending(task.key, f"{type(error).__name__}: {error}")
        # Where and on how many threads it ran is no part of the config.
        result._config_toml = task.toml
        warnings = result.summary["warnings"]
        warnings[:0] = [warning for warning in task.warnings if warning not in warnings]
        outline = Outline.of(result.summary)
        # Indenting the summary would add a percent to the time of a small point.
        desk.store(task.key, files_of(result, indent=None), outline)
        return Ending(task.key, outline)
