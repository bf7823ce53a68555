"""Conditions on a run's summary, such as `accepted>=0.85` or `p99<=2us`."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from flitwise._display.numbers import format_figure
from flitwise._errors import ConfigError
from flitwise._results.metrics import Metric
from flitwise._results.result import Result
from flitwise._results.summary import UNITS, number_at, unit_suffix
from flitwise._text.names import job_named_in
from flitwise._text.values import Quantity

_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "\u2265": operator.ge,
    "<=": operator.le,
    "\u2264": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
_TARGET = re.compile(rf"(.+)({'|'.join(_COMPARISONS)})([^=].*)")

UNSATURATED = "unsaturated"
"""The target that is the engine's verdict, and no figure."""


class Condition(NamedTuple):
    """A bound on one figure."""

    path: tuple[str, ...]
    comparison: str
    bound: float | None

    @property
    def figure(self) -> str:
        return ".".join(self.path)

    def measure(self, summary: Mapping[str, Any]) -> float | None:
        return number_at(summary, self.path)

    def is_met(self, summary: Mapping[str, Any]) -> bool:
        figure, compare = self.measure(summary), _COMPARISONS[self.comparison]
        return figure is not None and self.bound is not None and compare(figure, self.bound)

    def __str__(self) -> str:
        return f"{self.figure} {self.comparison} {format_figure(self.bound)}"


class Target:
    """A condition as the user wrote it. It may be on every job, and relative to another run."""

    def __init__(self, text: str, sample: Result) -> None:
        """`sample` is any run of the config, from which come the names of its figures."""
        self._text = text
        match = _TARGET.fullmatch(text.strip())
        if match is None:
            fix = f"write 'accepted>=0.85', 'p99<=2us', 'accepted>=95%' or {UNSATURATED}; "
            raise self._refusal("this is not a target", fix + "a shell needs the quotes")
        self._name, self._comparison, bound = (part.strip() for part in match.groups())
        self._is_relative = bound.endswith("%")
        self._number = self._read(bound.removesuffix("%"), self._paths(sample)[0])

    def conditions(self, top: Result) -> list[Condition]:
        """What it asks, given the run at the top of the range."""
        figures = {path: number_at(top.summary, path) for path in self._paths(top)}
        # A job to which a figure does not apply, such as a finish time, is not held to it.
        paths = [path for path, figure in figures.items() if figure is not None] or figures
        return [Condition(path, self._comparison, self._bound(figures[path])) for path in paths]

    def _bound(self, at_top: float | None) -> float | None:
        if not self._is_relative:
            return self._number
        return None if at_top is None else at_top * (self._number / 100)

    def _paths(self, sample: Result) -> list[tuple[str, ...]]:
        named, (name,) = job_named_in([self._name], sample.summary["jobs"])
        jobs = list(sample.summary["jobs"]) if named is None else [named]
        try:
            metric = Metric.named(name, [sample])
        except ConfigError as error:
            path = tuple(name.lower().split("."))
            per_job = _is_unmeasured(sample.summary["jobs"][jobs[0]], path)
            if not (per_job or _is_unmeasured(sample.summary, path)):
                raise self._refusal(error.problem, error.fix) from None
            metric = Metric(path, per_job)
        return [("jobs", job, *metric.path) for job in jobs] if metric.per_job else [metric.path]

    def _read(self, bound: str, path: tuple[str, ...]) -> float:
        quantity = Quantity.of(bound)
        if quantity is None:
            raise self._refusal(f"`{bound}` is not a number", "compare with one, such as 0.85")
        own = path[2:] if path[0] == "jobs" else path
        suffix = unit_suffix(own)
        unit = "" if self._is_relative else UNITS.get(suffix, "")
        # A name such as finish_time_ns already says what a bare number counts.
        if not quantity.unit and (not unit or suffix in self._name.lower()):
            return float(quantity.number)
        if (amount := quantity.to(unit)) is None:
            fix = f"give it in {unit}, or a multiple of that" if unit else "give a plain number"
            raise self._refusal(f"`{bound}` does not have the unit of {'.'.join(own)}", fix)
        return float(amount.number)

    def _refusal(self, problem: str, fix: str) -> ConfigError:
        return ConfigError(None, f"--target {self._text}", problem, fix)


def _is_unmeasured(table: Any, path: tuple[str, ...]) -> bool:
    """Whether `path` leads into a table that this run left empty, so its names are not known."""
    for name in path[:-1]:
        if not isinstance(table, dict) or name not in table:
            return False
        if (table := table[name]) in (None, {}):
            return True
    return False
