"""Flitwise, timed through its command like any peer."""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path

from measure import BenchmarkError, Sample, measure

# Start-up must be under a tenth of a run. Well under, it does not blur the figure.
_RUN_TO_START_UP = 30


def lengthened(config: Path | str, period_cycles: int, *settings: str) -> Callable[[], Sample]:
    """A run that is long enough that start-up hardly counts."""

    def run_for(warmup: int, cycles: int) -> Sample:
        times = {"warmup": warmup, "measure": cycles, "limit": warmup + cycles}
        phases = [f"run.{key}={time} cycles" for key, time in times.items()]
        return run(str(config), 1, *settings, *phases)

    start_up = min(run_for(0, 1).cost.cpu_seconds for _ in range(2))
    warmup = cycles = period_cycles
    while (ratio := run_for(warmup, cycles).cost.cpu_seconds / start_up) < _RUN_TO_START_UP:
        cycles = math.ceil(cycles * 1.5 * _RUN_TO_START_UP / ratio)
    return lambda: run_for(warmup, cycles)


def run(config: str, threads: int, *settings: str) -> Sample:
    command = [sys.executable, "-m", "flitwise", "run", config, "--json", f"--threads={threads}"]
    cost, output = measure([*command, *(f"--set={setting}" for setting in settings)])
    summary = json.loads(output)
    # Only a hotspot's aggressor is meant to saturate.
    if any(
        job["status"] != "completed" for name, job in summary["jobs"].items() if name != "aggressor"
    ):
        raise BenchmarkError(f"{config} ended as {summary['status']}")
    return Sample(cost, summary["engine"]["flit_hops"])
