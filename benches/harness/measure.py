"""What a whole process costs."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

_LAUNCH = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launch.py"))]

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
    with tempfile.NamedTemporaryFile("r") as cost:
        done = subprocess.run(
            [*_LAUNCH, cost.name, *command], stdout=subprocess.PIPE, text=True, check=False
        )
        if done.returncode not in success or not (figures := cost.read()):
            raise BenchmarkError(
                f"{' '.join(command)} exited with {done.returncode}\n{done.stdout[-500:]}"
            )
    cpu_seconds, wall_seconds, peak_bytes = figures.split()
    return Cost(float(cpu_seconds), float(wall_seconds), int(peak_bytes)), done.stdout


def in_turns(runs: Mapping[str, Callable[[], T]], repeat: int) -> dict[str, list[T]]:
    """Repeats the runs in turns, so that a slow spell of the machine falls on all alike."""
    samples: dict[str, list[T]] = {name: [] for name in runs}
    for _ in range(repeat):
        for name, run in runs.items():
            samples[name].append(run())
    return samples


def run_main(main: Callable[[], None]) -> None:
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"error: {error}")


def add_repeat(parser: argparse.ArgumentParser) -> None:
    def count(text: str) -> int:
        if int(text) < 1:
            raise argparse.ArgumentTypeError("must be at least 1")
        return int(text)

    parser.add_argument("--repeat", type=count, default=3, metavar="N", help="take the best of N")


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def executable(path: str) -> Path:
    if (found := shutil.which(path)) is None:
        raise argparse.ArgumentTypeError(f"{path} is not an executable file")
    return Path(found).absolute()
