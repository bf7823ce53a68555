"""What a paper says, beside what was measured."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from flitwise._errors import ConfigError
from flitwise._plot.selection import Selection, results_of
from flitwise._results import metrics
from flitwise._results.result import Result
from flitwise._sweep import Sweep


@dataclass(frozen=True)
class Tolerance:
    """How far from a paper's value ours may be, as a share of that value, and why."""

    share: float
    reason: str


@dataclass(frozen=True)
class Margin:
    """How far from a paper's value ours may be, in the unit of that value, and why."""

    amount: float
    reason: str


# Fixed before any comparison. A claim that falls outside it differs.
DEFAULT_TOLERANCE = Tolerance(
    0.05,
    "papers round to one or two digits, and leave open details of arbitration and buffering "
    "that each move a result by a few percent",
)


@dataclass(frozen=True)
class AtLeast:
    """In place of a paper's value: ours must be this or more, with no tolerance."""

    bound: float


@dataclass(frozen=True)
class AtMost:
    """In place of a paper's value: ours must be this or less, with no tolerance."""

    bound: float


class Estimate(metrics.Estimate):
    """A `value` and `ci95`, the half-width of its interval. Either is `None` if it is not known."""

    @staticmethod
    def of(
        runs: Result | Sweep,
        figure: str,
        where: Mapping[str, Any] | None = None,
        job: str | None = None,
    ) -> Estimate:
        """A number of the summary, named as for `plot`: `accepted`, `mean`, `packet.p99`.

        `where` picks one value of each variable. Seeds are averaged.
        """
        chosen = Selection.of(runs).narrowed(where, job)
        if chosen.varying:
            problem = f"`{chosen.varying[0]}` has several values here"
            raise ConfigError(None, figure, problem, "pick one, with `where`")
        if len(chosen.jobs) > 1:
            raise ConfigError(None, figure, "there are several jobs", "pick one, with `job`")
        results = results_of(chosen.runs)
        found = metrics.Metric.named(figure, results).estimate(results, chosen.jobs[0])
        return Estimate(found.value, found.ci95)

    def __sub__(self, other: Estimate | float) -> Estimate:
        """A difference, with the interval that it has if the two errors are independent."""
        taken = _as_estimate(other)
        if self.value is None or taken.value is None:
            return Estimate(None)
        difference = self.value - taken.value
        if self.ci95 is None or taken.ci95 is None:
            return Estimate(difference)
        return Estimate(difference, math.hypot(self.ci95, taken.ci95))

    def __truediv__(self, other: Estimate | float) -> Estimate:
        """A ratio, with the interval that it has if the two errors are small and independent."""
        divisor = _as_estimate(other)
        if self.value is None or not divisor.value:
            return Estimate(None)
        ratio = self.value / divisor.value
        if self.ci95 is None or divisor.ci95 is None:
            return Estimate(ratio)
        return Estimate(ratio, math.hypot(self.ci95, ratio * divisor.ci95) / abs(divisor.value))


def _as_estimate(number: Estimate | float) -> Estimate:
    return number if isinstance(number, Estimate) else Estimate(number, 0)


@dataclass(frozen=True)
class Claim:
    """One number of a paper, and ours.

    Attributes:
        where: The figure or section that gives it.
        what: What the number is, with its unit.
        paper: Its value, or a bound on it.
        any_size: Whether a quick run can judge it too.
    """

    where: str
    what: str
    paper: float | AtLeast | AtMost
    ours: Estimate
    tolerance: Tolerance | Margin = DEFAULT_TOLERANCE
    any_size: bool = False

    def __post_init__(self) -> None:
        if self._is_bound and self.tolerance != DEFAULT_TOLERANCE:
            raise ValueError("a bound takes no tolerance")

    @property
    def _is_bound(self) -> bool:
        return isinstance(self.paper, AtLeast | AtMost)

    def _judged(self, quick: bool) -> dict[str, Any]:
        """The claim as plain data. A wide interval does not help it to match."""
        ours, ci95 = finite(self.ours.value), finite(self.ours.ci95)
        share = margin = None
        match self.paper:
            case AtLeast(paper):
                relation, holds = "at least", ours is not None and ours >= paper
            case AtMost(paper):
                relation, holds = "at most", ours is not None and ours <= paper
            case paper:
                if isinstance(self.tolerance, Margin):
                    room = margin = self.tolerance.amount
                else:
                    share = self.tolerance.share
                    room = share * abs(paper)
                relation, holds = "about", ours is not None and abs(ours - paper) <= room
        verdict = "matches" if holds else "differs"
        return {
            "where": self.where,
            "what": self.what,
            "relation": relation,
            "paper": float(paper),
            "ours": ours,
            "ci95": ci95,
            "tolerance": share,
            "margin": margin,
            "verdict": None if quick and not self.any_size else verdict,
        }


def finite(number: float | None) -> float | None:
    return float(number) if number is not None and math.isfinite(number) else None
