"""Where a summary keeps its numbers, and in which units."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

BLOCKED = ("deadlock", "stuck")
"""The statuses of a run that cannot go on."""


LATENCIES = ("network", "packet", "message", "transaction")
PERCENTILES = {"p50": 2, "p90": 10, "p99": 100, "p999": 10**3, "p9999": 10**4, "p99999": 10**5}
"""One sample in so many lies beyond each."""
STATISTICS = ("min", "mean", *PERCENTILES, "max")
UNITS = {"_ns": "ns", "_seconds": "s", "_gbps": "Gb/s", "bytes": "B"}
"""Of the numbers whose names end so."""

HEADLINES = {
    "offered": ("offered",),
    "injected": ("injected",),
    "accepted": ("accepted",),
    "accepted_ci95": ("ci95", "accepted"),
    "goodput_gbps": ("goodput_gbps",),
    **{
        f"{of}_latency_{statistic}_ns": (
            ("ci95", f"{of}_latency_ns") if statistic == "ci95" else (f"{of}_latency_ns", statistic)
        )
        for of in LATENCIES
        if of != "transaction"
        for statistic in ("mean", "ci95", "p50", "p99", "p999")
    },
    "switches_passed": ("switches_passed",),
    "minimal_share": ("minimal_share",),
    "finish_time_ns": ("finish_time_ns",),
}
"""A job's columns of numbers in a sweep's table, and where its summary has each."""


def value_at(data: Any, path: Iterable[str]) -> Any:
    """None if the path leads nowhere."""
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def number_at(data: Any, path: Iterable[str]) -> float | None:
    value = value_at(data, path)
    return value if isinstance(value, int | float) else None


def unit_suffix(path: Sequence[str]) -> str:
    """The key of `UNITS` that ends a name in the path, or nothing."""
    return next((suffix for suffix in UNITS if any(name.endswith(suffix) for name in path)), "")


def program_jobs(summary: Mapping[str, Any]) -> list[str]:
    return [name for name, job in summary["jobs"].items() if job.get("program")]
