"""Running tasks on Dask's workers. Inputs and results travel through Dask, not a shared disk."""

from __future__ import annotations

import hashlib
import logging
import os
import queue
import time
import warnings
from collections import OrderedDict
from collections.abc import Iterable
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from typing import Any

from flitwise._errors import ConfigError
from flitwise._sweep import remote
from flitwise._sweep.desk import Desk
from flitwise._sweep.process import Ending
from flitwise._sweep.task import Input, Task, changed, unreadable
from flitwise._worker import Worker

_CONNECT_SECONDS = 5
# Enough for any cluster to see that it should grow, and few enough to submit in a moment.
_MOST_SUBMITTED = 2000


class _LostError(Exception):
    """A worker died before it handed a result over, and another is making it again."""


class ClusterPool:
    """A `Pool` on a Dask client, or on a cluster or scheduler's address to which it connects."""

    def __init__(self, cluster: object) -> None:
        try:
            import distributed
        except ImportError:
            fix = "pip install 'dask[distributed]' dask-jobqueue; or in a clone, '.[cluster]'"
            raise ConfigError(None, "--cluster", "Dask is not installed", fix) from None
        self._owns_client = not isinstance(cluster, distributed.Client)
        self._client: Any = _connect(cluster) if self._owns_client else cluster
        # Keeps these tasks apart from those of other sweeps on the same scheduler.
        self._token = os.urandom(4).hex()
        self._waiting: OrderedDict[str, Task] = OrderedDict()
        self._futures: dict[str, Any] = {}
        self._submitted = 0
        self._inputs: dict[str, Any] = {}
        self._done: queue.SimpleQueue[str] = queue.SimpleQueue()
        # Dask would call back at once for these, and not when they have been made again.
        self._lost: set[str] = set()
        self._check_connection()

    def submit(self, tasks: Iterable[Task], desk: Desk) -> None:
        self._desk = desk
        self._waiting.update((task.key, task) for task in tasks)
        if self._waiting and not self._client.nthreads():
            logging.getLogger("flitwise").warning(
                "The cluster has no workers yet. Waiting for them."
            )

    def cancel(self, key: str) -> None:
        self._waiting.pop(key, None)
        self._lost.discard(key)
        if future := self._futures.pop(key, None):
            future.release()

    def fractions(self) -> dict[str, float]:
        return {}

    def wait(self, seconds: float) -> list[Ending]:
        self._check_connection()
        while self._waiting and len(self._futures) < _MOST_SUBMITTED:
            _, task = self._waiting.popitem(last=False)
            try:
                self._send(task)
            except ConfigError as error:
                return [Ending(task.key, str(error))]
        for key in [key for key in self._lost if self._futures[key].done()]:
            self._lost.remove(key)
            self._done.put(key)
        try:
            key = self._done.get(timeout=seconds)
        except queue.Empty:
            return []
        return self._collect(key) if key in self._futures else []

    def close(self) -> None:
        for key in list(self._futures):
            self.cancel(key)
        self._inputs.clear()
        if self._owns_client:
            self._client.close()

    def _send(self, task: Task) -> None:
        inputs = [self._upload(file) for file in task.inputs]
        self._submitted += 1
        name = f"flitwise-{self._token}{task.key}"
        self._futures[task.key] = self._client.submit(
            remote.run, remote.Parcel(task), *inputs, key=name, priority=-self._submitted, retries=2
        )
        self._futures[task.key].add_done_callback(lambda _future: self._done.put(task.key))

    def _upload(self, file: Input) -> Any:
        """Sends a file once, as a task: scattered data would be lost with a worker."""
        if file.digest not in self._inputs:
            try:
                content = Path(file.path).read_bytes()
            except OSError as error:
                raise unreadable(file.key, Path(file.path), error) from None
            if hashlib.sha256(content).hexdigest() != file.digest:
                raise changed(file)
            name = f"input-{self._token}{file.digest}"
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._inputs[file.digest] = self._client.submit(bytes, content, key=name)
        return self._inputs[file.digest]

    def _collect(self, key: str) -> list[Ending]:
        from distributed import KilledWorker

        try:
            outcome = self._fetch(self._futures[key])
        except _LostError:
            self._lost.add(key)
            return []
        except remote.ProcessDiedError as error:
            outcome = str(error)
        except KilledWorker:
            outcome = "every worker that ran it died, as when memory or a job's time runs out"
        except CancelledError:
            self._check_connection()
            problem = "the scheduler has dropped the points, as it does when it is restarted"
            fix = "run the sweep again; finished points are kept in --out"
            raise ConfigError(None, "--cluster", problem, fix) from None
        except ConfigError:
            raise
        except Exception as error:
            self._check_connection()
            fix = "install the same Flitwise and Dask on the scheduler and on every worker"
            problem = f"the cluster cannot run a point: {error!r}"
            raise ConfigError(None, "--cluster", problem, fix) from None
        self.cancel(key)
        if isinstance(outcome, str):
            return [Ending(key, outcome)]
        self._desk.store(key, outcome.files, outcome.outline)
        return [Ending(key, outcome.outline)]

    def _fetch(self, future: Any) -> remote.Stored | str:
        """Takes as long as the transfer does, which for large records no time-out could foresee."""

        def give_up_if_lost() -> None:
            self._check_connection()
            if not future.done():
                raise _LostError

        give_up_if_lost()
        outcome: remote.Stored | str = Worker(future.result).wait(give_up_if_lost)
        return outcome

    def _check_connection(self) -> None:
        if self._client.status != "running":
            fix = "start the cluster, and run the sweep again; finished points are kept in --out"
            raise ConfigError(None, "--cluster", "the connection to the scheduler has ended", fix)


def _connect(cluster: object) -> Any:
    import distributed

    fix = "give a running scheduler's address, such as tcp://head:8786; or a Dask client"
    target = cluster.strip() if isinstance(cluster, str) else cluster
    address = target if isinstance(target, str) else getattr(target, "scheduler_address", "")
    # Without an address, Dask would start a cluster of its own.
    if not address:
        raise ConfigError(None, "--cluster", f"{cluster!r} is not a cluster", fix)
    deadline = time.monotonic() + _CONNECT_SECONDS + 1

    def give_up_in_time() -> None:
        # Dask would wait for ever on a port that accepts a connection and says nothing.
        if time.monotonic() > deadline:
            raise OSError("it does not answer")

    connect = partial(distributed.Client, target, timeout=_CONNECT_SECONDS, set_as_default=False)
    try:
        return Worker(connect).wait(give_up_in_time)
    except Exception as error:
        # What goes wrong depends on what listens there, and Dask has no one type for it.
        problem = f"cannot reach a Dask scheduler at {address} ({error})"
        raise ConfigError(None, "--cluster", problem, fix) from None
