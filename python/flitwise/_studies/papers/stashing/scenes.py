"""What the figures share: the network's size, the hotspots, and curves over time."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from flitwise import Result, Sweep
from flitwise._plot.chart import Series, Style
from flitwise._plot.tables import Array
from flitwise.study import Study

GROUP_ENDPOINTS = 55
_PAPER_GROUPS = 56
_PAPER_HOTSPOTS = 12
_QUICK_GROUPS = 4
_SMALL_GROUPS = 12


def groups(study: Study, *, in_paper: bool = True) -> int:
    """A figure that the paper does not have is drawn for a smaller network."""
    return _QUICK_GROUPS if study.quick else _PAPER_GROUPS if in_paper else _SMALL_GROUPS


def window(start_us: int, end_us: int) -> dict[str, str]:
    """No verdict on saturation prolongs the run."""
    times = {"warmup": start_us, "measure": end_us - start_us, "limit": end_us}
    return {f"run.{key}": f"{time} us" for key, time in times.items()}


def hotspots(count_of_groups: int, onset_us: int) -> dict[str, Any]:
    """The settings of the example `hotspots` for any size, with no fewer hotspots per group."""
    count = -(-_PAPER_HOTSPOTS * count_of_groups // _PAPER_GROUPS)
    return {
        "network.topology.groups": count_of_groups,
        "jobs.aggressor.placement.ranks": 5 * count,
        "jobs.aggressor.start": f"{onset_us} us",
    }


class Transient(NamedTuple):
    """When the hotspots set in, when the paper's victim has recovered, and the end, in µs."""

    onset: int
    recovered: int
    end: int

    @staticmethod
    def of(study: Study) -> "Transient":
        return Transient(6, 26, 30) if study.quick else Transient(20, 60, 80)

    def settings(self, study: Study) -> dict[str, Any]:
        return hotspots(groups(study), self.onset) | window(self.onset - 4, self.end)


def result_of(runs: Sweep, variant: str) -> Result:
    (result,) = (point.result for point in runs.points if point.values["variant"] == variant)
    assert result is not None
    return result


class Course(NamedTuple):
    """Values over time, in µs."""

    times: Array
    values: Array

    @staticmethod
    def of(result: Result, job: str, column: str) -> "Course":
        """A column of a job's series, in each microsecond of the window."""
        span = result.summary["window"]
        inside = (pc.field("start_ns") >= span["start_ns"]) & (pc.field("end_ns") <= span["end_ns"])
        rows = result.series.filter(inside & (pc.field("job") == job))
        middles = (rows["start_ns"].to_numpy() + rows["end_ns"].to_numpy()) / 2
        microseconds, bins = np.unique(middles // 1000, return_inverse=True)
        means = np.bincount(bins, rows[column].to_numpy()) / np.bincount(bins)
        return Course(microseconds + 0.5, means)

    def mean(self, start: float, end: float) -> float:
        return float(np.mean(self.values[(start <= self.times) & (self.times < end)]))

    def line(self, label: str, nth: int) -> Series:
        style = replace(Style.nth(nth), marker=None)
        return Series("line", label, style, self.times.tolist(), self.values.tolist())
