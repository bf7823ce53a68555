"""The numbers of a summary: their names, their units, and their means over seeds."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from flitwise._errors import ConfigError
from flitwise._native import suggest
from flitwise._results.summary import (
    HEADLINES,
    LATENCIES,
    PERCENTILES,
    STATISTICS,
    UNITS,
    number_at,
    unit_suffix,
)

if TYPE_CHECKING:
    from flitwise._results.result import Result


LOAD_UNIT = "fraction of link rate"
TAIL_SAMPLES = 10
"""A percentile with fewer samples beyond it is mostly chance."""

# The columns of a sweep's table, as dotted paths.
_COLUMNS = {name: ".".join(path) for name, path in HEADLINES.items()}
_COLUMNS["wall_seconds"] = "engine.wall_seconds"
_LATENCY_COLUMN = re.compile(rf"(?:(\w+)_latency_)?({'|'.join(STATISTICS)})_ns")
# Student's t for 95%, by degrees of freedom from 1.
_STUDENT = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262)


@dataclass(frozen=True)
class Estimate:
    """A figure and the half-width of its 95% interval. Either is `None` if it is not known."""

    value: float | None
    ci95: float | None = None


@dataclass(frozen=True)
class Metric:
    """A path into a job's summary, or into the run's."""

    path: tuple[str, ...]
    per_job: bool = True

    @staticmethod
    def latency(of: str, statistic: str) -> Metric:
        return Metric((f"{of}_latency_ns", statistic))

    @staticmethod
    def named(name: str, results: Sequence[Result]) -> Metric:
        """Reads a dotted path or a column's name. `p99` is of network latency, `packet` a mean."""
        known = dict(item for result in results for item in _metrics(result.summary))
        folded = name.strip().lower().replace("p99.", "p99")
        if column := _LATENCY_COLUMN.fullmatch(folded):
            folded = f"{column[1] or 'network'}.{column[2]}"
        folded = _COLUMNS.get(folded, folded)
        of, _, statistic = folded.partition(".")
        if of in STATISTICS:
            of, statistic = "network", folded
        latency = f"{_latency_of(of)}_latency_ns.{statistic or 'mean'}"
        for spelling in (name, folded, latency):
            if spelling in known:
                return known[spelling]
        close = suggest(name, [key for key in known if not key.startswith("jobs.")])
        raise ConfigError(None, "--y", f"the summary has no number `{name}`", close)

    @property
    def is_latency(self) -> bool:
        return len(self.path) > 1 and self.path[-2].endswith("_latency_ns")

    @property
    def statistic(self) -> str:
        return self.path[-1].replace("p999", "p99.9")

    @property
    def label(self) -> str:
        path = self.path[2:] if self.path[0] == "jobs" else self.path
        if path in (("offered",), ("injected",), ("accepted",)):
            return f"{path[0].capitalize()} load ({LOAD_UNIT})"
        suffix = unit_suffix(path)
        unit = UNITS.get(suffix)
        words = [(part.removesuffix(suffix) or part).replace("_", " ").strip() for part in path]
        text = f"{self.statistic} {words[0]}" if self.is_latency else ", ".join(words)
        text = text if path[-1] in PERCENTILES else text[0].upper() + text[1:]
        return f"{text} ({unit})" if unit else text

    def estimate(self, results: Sequence[Result], job: str) -> Estimate:
        """The mean over seeds, with Student's interval; for one seed, the run's own interval."""
        root = ("jobs", job) if self.per_job else ()
        path = (*root, *self.path)
        found = [(value, r) for r in results if (value := number_at(r.summary, path)) is not None]
        if not found:
            return Estimate(None)
        if len(found) == 1:
            value, result = found[0]
            measure = path[2:-1] if path[-1] == "mean" else path[2:]
            return Estimate(value, number_at(result.summary, (*path[:2], "ci95", *measure)))
        values = [value for value, _ in found]
        error = stdev(values) / math.sqrt(len(values))
        return Estimate(fmean(values), _student(len(values) - 1) * error)


def latency_named(names: Sequence[str], allowed: Sequence[str] = LATENCIES) -> str:
    """Which latency `--y` asks for."""
    name = ",".join(names)
    of = _latency_of(name.lower())
    if of not in allowed:
        raise ConfigError(None, "--y", f"this plot cannot show `{name}`", suggest(of, allowed))
    return of


def latency_label(of: str) -> str:
    return f"{of.capitalize()} latency (ns)"


def _latency_of(name: str) -> str:
    bare = name.removesuffix("_ns").removesuffix("latency").rstrip("_- ")
    return bare or "network"


def _student(freedom: int) -> float:
    if freedom <= len(_STUDENT):
        return _STUDENT[freedom - 1]
    # The expansion around the normal quantile.
    return 1.96 + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3


def _metrics(summary: Mapping[str, Any]) -> Iterator[tuple[str, Metric]]:
    for path in _paths(summary, ()):
        yield ".".join(path), Metric(path, per_job=False)
        if path[0] == "jobs":
            yield ".".join(path[2:]), Metric(path[2:])


def _paths(data: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _paths(value, (*path, key))
    elif data is None or isinstance(data, int | float):
        yield path
