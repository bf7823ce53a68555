"""The kinds of plot. Each turns a selection of runs into a `Chart` or a `Map`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from flitwise._plot.chart import Chart, Map
from flitwise._plot.kinds.compare import compare
from flitwise._plot.kinds.distribution import cdf, pdf, percentile
from flitwise._plot.kinds.hops import hops
from flitwise._plot.kinds.load import load_latency, throughput
from flitwise._plot.kinds.ranks import ranks
from flitwise._plot.kinds.scatter import scatter
from flitwise._plot.kinds.split import split
from flitwise._plot.kinds.stash import stash
from flitwise._plot.kinds.timeline import timeline
from flitwise._plot.kinds.topology import topology_map
from flitwise._plot.request import Request
from flitwise._plot.selection import Selection


class Kind(NamedTuple):
    title: str
    build: Callable[[Selection, Request], Chart | Map]
    options: Sequence[str] = ("y", "by", "job")

    def describe(self, selection: Selection, request: Request) -> Chart | Map:
        figure = self.build(selection, request)
        return replace(figure, notes=[*figure.notes, *selection.notes()])


KINDS = {
    "load-latency": Kind("Latency against load", load_latency, ("x", "y", "by", "job")),
    "throughput": Kind("Accepted against offered load", throughput, ("x", "y", "by", "job")),
    "compare": Kind("Comparison", compare, ("x", "y", "by", "job")),
    "split": Kind("Where the time goes", split, ("by", "job")),
    "percentile": Kind("Latency by percentile", percentile),
    "pdf": Kind("Density of latency", pdf),
    "cdf": Kind("Cumulative distribution of latency", cdf),
    "timeline": Kind("Latency and load over time", timeline),
    "stash": Kind("Stash occupancy over time", stash, ("by",)),
    "ranks": Kind("What the ranks do over time", ranks, ("by", "job")),
    "hops": Kind("Path lengths", hops, ("by", "job")),
    "map": Kind("Link load", topology_map, ()),
    "scatter": Kind("Latency of each packet", scatter),
}
