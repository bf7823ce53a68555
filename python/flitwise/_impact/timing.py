"""A victim's iterations in one run, and whether there are enough."""

import math
from statistics import NormalDist, fmean, median
from typing import NamedTuple

import pyarrow.compute as pc

from flitwise._results.result import Result

VICTIM = "victim"
PRECISION = 0.05
# With fewer, even the extremes do not enclose the median with 95% confidence.
FEWEST = 6
# A result keeps the times of no more.
MOST = 65_536
_Z = NormalDist().inv_cdf(0.975)


class Timing(NamedTuple):
    """The time of each iteration on its slowest rank, in ns and in rising order."""

    times: list[float]

    @staticmethod
    def of(result: Result) -> "Timing":
        """Empty unless the victim has finished."""
        if result.summary["jobs"][VICTIM]["finish_time_ns"] is None:
            return Timing([])
        rows = result.iterations.filter(pc.field("job") == VICTIM)
        return Timing(sorted(rows["max_ns"].to_pylist()))

    @property
    def mean(self) -> float | None:
        return fmean(self.times) if self.times else None

    @property
    def uncertainty(self) -> float:
        """How far the median's 95% interval reaches from it, as a share of it.

        The interval is between two of the times, whatever their distribution (Le Boudec).
        """
        count, middle = len(self.times), median(self.times)
        outside = max(math.floor((count - _Z * math.sqrt(count)) / 2) - 1, 0)
        reach = max(middle - self.times[outside], self.times[-1 - outside] - middle)
        return reach / middle if middle else 0

    @property
    def is_precise(self) -> bool:
        return bool(self.times) and self.uncertainty <= PRECISION

    def next_length(self, most: int) -> int:
        """The iterations for the next run. They are its own, if there should be none."""
        if self.is_precise:
            return len(self.times)
        doublings = math.ceil(2 * math.log2(self.uncertainty / PRECISION))
        return min(len(self.times) << min(doublings, 2), most)
