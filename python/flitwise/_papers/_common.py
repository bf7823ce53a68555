"""What several studies use."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from flitwise import Result, Sweep
from flitwise._plot.chart import Series, Style
from flitwise._plot.tables import Array


def measured(start: int, end: int, unit: str) -> dict[str, Any]:
    """Settings that measure between two times, and do not run on for a verdict."""
    times = {"warmup": start, "measure": end - start, "limit": end}
    return {f"run.{key}": f"{time} {unit}" for key, time in times.items()}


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
