"""The networks that every simulator runs: uniform traffic, below saturation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Grid:
    """`side` routers along each dimension, one node on each, under dimension-order routing."""

    side: int
    dimensions: int
    wraps: bool

    @property
    def nodes(self) -> int:
        return int(self.side**self.dimensions)


@dataclass(frozen=True)
class Dragonfly:
    """The largest with a = 2p = 2h, under minimal routing. Links take 1, 10 and 100 cycles."""

    p: int

    @property
    def nodes(self) -> int:
        return 2 * self.p**2 * (2 * self.p**2 + 1)


@dataclass(frozen=True)
class Workload:
    topology: Grid | Dragonfly
    vcs: int
    vc_flits: int
    packet_flits: int
    load: float
    period_cycles: int
    """BookSim warms up for one period and measures for another."""


WORKLOADS = {
    "w1": Workload(Grid(16, 2, wraps=False), 4, 8, packet_flits=1, load=0.15, period_cycles=1000),
    "w2": Workload(Grid(8, 3, wraps=True), 4, 32, packet_flits=8, load=0.3, period_cycles=500),
    "w3": Workload(Dragonfly(4), 2, 256, packet_flits=8, load=0.4, period_cycles=500),
    "w4": Workload(Dragonfly(5), 2, 256, packet_flits=24, load=0.4, period_cycles=240),
    "mesh32": Workload(Grid(32, 2, wraps=False), 4, 32, 8, load=0.08, period_cycles=500),
}
