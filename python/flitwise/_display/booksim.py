"""A summary in the lines that BookSim prints, for scripts that read those."""

from collections.abc import Iterator, Mapping
from typing import Any

_NAN = float("nan")


def summary_lines(summary: Mapping[str, Any]) -> Iterator[str]:
    """Each job is a traffic class. Times are in cycles, and a figure without samples is `nan`."""
    cycle_ns = summary["network"]["cycle_ns"]
    yield "====== Overall Traffic Statistics ======"
    # `class10` comes after `class9`.
    names = sorted(summary["jobs"], key=lambda name: (len(name), name))
    for number, name in enumerate(names):
        yield f"====== Traffic class {number} ======"
        for label, value in _figures(summary["jobs"][name], cycle_ns):
            yield f"{label} = {value:g} (1 samples)"


def _figures(job: Mapping[str, Any], cycle_ns: float) -> Iterator[tuple[str, float]]:
    def spread(
        name: str, mean: float | None, extremes: Mapping[str, Any], unit: float
    ) -> Iterator[tuple[str, float]]:
        labels = (f"{name} average", "\tminimum", "\tmaximum")
        for label, value in zip(labels, (mean, extremes["min"], extremes["max"]), strict=True):
            yield label, _NAN if value is None else value / unit

    for of in ("packet", "network"):
        latency = job[f"{of}_latency_ns"]
        yield from spread(f"{of.title()} latency", latency["mean"], latency, cycle_ns)
    size = _packet_flits(job, cycle_ns)
    for counted, flits in (("packet", size), ("flit", 1.0)):
        for of in ("injected", "accepted"):
            yield from spread(f"{of.title()} {counted} rate", job[of], job["fairness"][of], flits)
    yield "Injected packet size average", size
    yield "Accepted packet size average", size
    yield "Hops average", job["switches_passed"] or _NAN


def _packet_flits(job: Mapping[str, Any], cycle_ns: float) -> float:
    """The mean, from a packet's payload and that of an accepted flit."""
    if not (job["packets"] and job["goodput_gbps"]):
        return _NAN
    flit_bytes = job["goodput_gbps"] / 8 * cycle_ns / job["accepted"]
    return float(job["bytes"] / job["packets"] / flit_bytes)
