"""What the figures share: the network's size, and the hotspots."""

from functools import partial
from typing import Any, NamedTuple

from flitwise._papers._common import measured
from flitwise.study import Study

GROUP_ENDPOINTS = 55
_PAPER_GROUPS = 56
_PAPER_HOTSPOTS = 12
_QUICK_GROUPS = 4
_SMALL_GROUPS = 12


def groups(study: Study, *, in_paper: bool = True) -> int:
    """A figure that the paper does not have is drawn for a smaller network."""
    return _QUICK_GROUPS if study.quick else _PAPER_GROUPS if in_paper else _SMALL_GROUPS


window = partial(measured, unit="us")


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
