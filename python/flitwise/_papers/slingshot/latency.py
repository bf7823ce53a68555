"""Figures 2, 4 and 5: latency in a quiet network."""

from collections.abc import Mapping, Sequence

import numpy as np

from flitwise._papers.slingshot.scenes import (
    Job,
    System,
    fitted,
    predicted,
    size_axis,
    sized,
    skeleton,
    times_of,
)
from flitwise._plot.chart import Axis, Chart, Panel, Series, Style
from flitwise._plot.draw import draw
from flitwise.study import AtLeast, AtMost, Claim, Estimate, Study

_STACKS = ("verbs", "libfabric", "mpi", "udp", "tcp")
_DISTANCES = ("Same switch", "Different switches", "Different groups")
_LARGE = 16 << 10

Curves = dict[str, list[float]]


def run(study: Study) -> None:
    system = System.slingshot(study, "shandy")
    sizes = sized(study, [8, 128, 1 << 10, _LARGE, 128 << 10, 1 << 20, 4 << 20], [8, _LARGE])
    # Nodes that are one, two and three switches from node 0.
    peers = sized(study, (1, 16, 200), (1, 8, 40))
    _switch(study, system)
    places = {name: {"placement": [0, peer]} for name, peer in zip(_DISTANCES, peers, strict=True)}
    _distance(study, sizes, _one_way(study, system, "figure-4", sizes, places))
    stacks = {stack: {"stack": stack} for stack in _STACKS}
    _software(study, sizes, _one_way(study, system, "figure-5", sizes, stacks))


def _switch(study: Study, system: System) -> None:
    group = {"kind": "by_group", "groups": [0]}
    light = {"kind": "synthetic", "load": 0.02, "message": "8 B", "placement": group}
    window = {"warmup": "2 us", "measure": "4 us", "records": True}
    runs = system.sweep(study, "figure-2", {"group": {"jobs.main": light, "run": window}})
    rows = runs["group"].packets.to_pandas()
    times = rows.arrived_ns - rows.injected_ns
    added = (times[rows.hops == 2] - times[rows.hops == 1].median()).to_numpy()

    counts, edges = np.histogram(added, np.arange(279, 422, 2))
    x, shares = (edges[:-1] + 1).tolist(), (counts / len(added)).tolist()
    bars = Series("columns", "", Style.nth(0), x, shares, thickness=2)
    notes = ["The paper's spread is wider: the model's ports and hosts are all alike."]
    axis = Axis("Latency that a second switch adds (ns)", "linear", limits=(280, 420))
    figure = draw(Chart(axis, [Panel(Axis("Share of packets"), [bars])], notes))
    study.figure("figure-2", figure, f"{fitted(2)}: a switch's latency, with its cable")
    claims: list[tuple[str, float | AtLeast | AtMost, float]] = [
        ("Mean switch latency, ns", 350, added.mean()),
        ("Its 1st percentile", AtLeast(300), np.percentile(added, 1)),
        ("Its 99th percentile", AtMost(400), np.percentile(added, 99)),
    ]
    for what, paper, ours in claims:
        study.claim(Claim(fitted(2), what, paper, Estimate(float(ours)), any_size=True))


def _one_way(
    study: Study, system: System, name: str, sizes: Sequence[int], curves: Mapping[str, Job]
) -> Curves:
    """Half a ping-pong's round trip, in µs."""
    cases = {
        f"{curve}, {size} B": {
            "jobs.main": skeleton("ping_pong", message=f"{size} B") | {"iterations": 9} | own
        }
        for curve, own in curves.items()
        for size in sizes
    }
    runs = system.sweep(study, name, cases)
    return {
        curve: [float(np.median(times_of(runs[f"{curve}, {it} B"], "main"))) / 2e3 for it in sizes]
        for curve in curves
    }


def _panel(axis: Axis, sizes: Sequence[int], curves: Curves) -> Panel:
    rows = enumerate(curves.items())
    return Panel(axis, [Series("curve", name, Style.nth(nth), sizes, y) for nth, (name, y) in rows])


def _distance(study: Study, sizes: Sequence[int], times: Curves) -> None:
    rates = {
        name: [size * 8e-3 / time for size, time in zip(sizes, row, strict=True)]
        for name, row in times.items()
    }
    panels = [
        _panel(Axis("Latency (µs)", "log"), sizes, times),
        _panel(Axis("Bandwidth (Gb/s)"), sizes, rates),
    ]
    caption = f"{fitted(4)}: a ping-pong across one, two and three switches"
    study.figure("figure-4", draw(Chart(size_axis(sizes), panels)), caption)
    near, _, far = times.values()
    ratios = dict(zip(sizes, np.divide(far, near).tolist(), strict=True))
    large = max(ratio for size, ratio in ratios.items() if size >= _LARGE)
    what = "Latency between groups / on one switch"
    study.claim(Claim(fitted(4), f"{what}, 8 B", 1.4, Estimate(ratios[8]), any_size=True))
    study.claim(
        Claim(fitted(4), f"{what}, from 16 KiB", AtMost(1.1), Estimate(large), any_size=True)
    )


def _software(study: Study, sizes: Sequence[int], times: Curves) -> None:
    panel = _panel(Axis("Half a round trip (µs)", "log"), sizes, times)
    notes = ["The costs of all layers but MPI are estimates."]
    caption = f"{predicted(5)}: latency by software layer, on one switch"
    study.figure("figure-5", draw(Chart(size_axis(sizes), [panel], notes)), caption)
