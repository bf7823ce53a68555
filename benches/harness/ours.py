"""Flitwise, timed through its command like any peer."""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.measure import BenchmarkError, Cost, Sample, measure

# Start-up must be under a tenth of a run. Well under, it does not blur the figure.
_RUN_TO_START_UP = 30


Summary = dict[str, Any]


def lasting(warmup_cycles: int, measured_cycles: int) -> list[str]:
    """The settings of a run that ends after its window."""
    cycles = {"warmup": warmup_cycles, "measure": measured_cycles}
    cycles["limit"] = warmup_cycles + measured_cycles
    return [f"run.{key}={count} cycles" for key, count in cycles.items()]


def lengthened(config: Path | str, period_cycles: int, *settings: str) -> Callable[[], Sample]:
    """A run that is long enough that start-up hardly counts."""

    def run_for(warmup: int, cycles: int) -> Sample:
        return run(config, 1, *settings, *lasting(warmup, cycles))

    start_up = min(run_for(0, 1).cost.cpu_seconds for _ in range(2))
    warmup = cycles = period_cycles
    while (ratio := run_for(warmup, cycles).cost.cpu_seconds / start_up) < _RUN_TO_START_UP:
        cycles = math.ceil(cycles * 1.5 * _RUN_TO_START_UP / ratio)
    return lambda: run_for(warmup, cycles)


def summarise(config: Path | str, threads: int | None, *settings: str) -> tuple[Cost, Summary]:
    """One run, with its default threads unless they are given."""
    cost, output = measure(command("run", config, threads, *settings))
    return cost, json.loads(output)


def command(verb: str, config: Path | str, threads: int | None, *settings: str) -> list[str]:
    options = [f"--set={setting}" for setting in settings]
    options += [f"--threads={threads}"] if threads else []
    return [sys.executable, "-m", "flitwise", verb, str(config), "--json", *options]


def run(config: Path | str, threads: int | None, *settings: str) -> Sample:
    """The same, which must stay below saturation."""
    cost, summary = summarise(config, threads, *settings)
    # Only a hotspot's aggressor is meant to saturate.
    if any(
        job["status"] != "completed" for name, job in summary["jobs"].items() if name != "aggressor"
    ):
        raise BenchmarkError(f"{config} ended as {summary['status']}")
    return Sample(cost, summary["engine"]["flit_hops"])
