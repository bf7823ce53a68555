"""What a whole process costs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024

T = TypeVar("T")


class BenchmarkError(Exception):
    """A simulator failed, or its run cannot be compared."""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Sample:
    """One run: what it cost, and the work that it did."""

    cost: Cost
    flit_hops: float

    @property
    def ns_per_flit_hop(self) -> float:
        return self.cost.cpu_seconds * 1e9 / self.flit_hops


def measure(command: Sequence[str], success: Collection[int] = (0,)) -> tuple[Cost, str]:
    """Runs a command to its end. Returns its cost and its standard output."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode not in success:
        raise BenchmarkError(f"{' '.join(command)} exited with {process.returncode}\n{text[-500:]}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(cpu_seconds, wall_seconds, usage.ru_maxrss * _MAXRSS_BYTES), text


def in_turns(runs: Mapping[str, Callable[[], T]], repeat: int) -> dict[str, list[T]]:
    """Repeats the runs in turns, so that a slow spell of the machine falls on all alike."""
    samples: dict[str, list[T]] = {name: [] for name in runs}
    for _ in range(repeat):
        for name, run in runs.items():
            samples[name].append(run())
    return samples
