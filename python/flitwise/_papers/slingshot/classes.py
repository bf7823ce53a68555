"""Figures 13 and 14: two jobs on a tapered Malbec, in one traffic class and in two."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from flitwise import Result
from flitwise._papers._common import Course
from flitwise._papers.slingshot.scenes import (
    Job,
    System,
    collective,
    fitted,
    load_between,
    predicted,
    shuffled,
    sized,
    skeleton,
    times_of,
)
from flitwise._plot.chart import Axis, Chart, Panel, Series
from flitwise._plot.draw import draw
from flitwise.study import AtLeast, Claim, Estimate, Margin, Study

_CLASSES = {"tc1": {"min_bandwidth": 0.8}, "tc2": {"min_bandwidth": 0.1}}
_CASES = {"One class": "tc1", "Two classes": "tc2"}
_POINTS = Margin(2, "shares are in percent, and read off a noisy plot")
_NIC_GBPS = 100


def run(study: Study) -> None:
    # The paper does not say where its 128 nodes are. As in Figure 10 C, two groups have half each.
    half, second = sized(study, (64, 128), (32, 32))
    nodes = [*range(half), *range(second, second + half)]
    per_node = sized(study, 16, 4)
    _all_reduce(study, nodes, per_node)
    _bisections(study, nodes, per_node)


def _runs(study: Study, name: str, first: Job, second: Job) -> dict[str, Result]:
    """The second job is in the first one's class, or in the other."""
    network = {"topology": {"taper": 0.25}, "traffic_classes": _CLASSES}
    jobs = {"first": first | {"traffic_class": "tc1"}, "second": second}
    cases: dict[str, dict[str, Any]] = {
        case: {"network": network, "jobs": jobs, "jobs.second.traffic_class": own}
        for case, own in _CASES.items()
    }
    return System.slingshot(study, "malbec").sweep(study, name, cases)


def _all_reduce(study: Study, nodes: list[int], per_node: int) -> None:
    onset, iterations = sized(study, (400e3, 140), (80e3, 24))
    noise = collective("all_to_all", 256 << 10) | {"placement": shuffled(nodes[1::2], per_node)}
    victim = collective("all_reduce", 8) | {"placement": np.repeat(nodes[::2], per_node)}
    noise |= {"start": f"{onset} ns", "until": "second"}
    runs = _runs(study, "figure-13", noise, victim | {"iterations": iterations})
    lines = []
    for nth, (case, paper) in enumerate(zip(_CASES, (2.85, 1.15), strict=True)):
        ends, times = (times_of(runs[case], "second", key) for key in ("finish_ns", "max_ns"))
        # The ranks begin in step, and the slowest one's time grows until they have drifted apart.
        impacts = times / times[(onset / 2 < ends) & (ends < onset)].mean()
        lines.append(Course(ends / 1e6, impacts).line(case, nth))
        settled = Estimate(float(impacts[ends > 1.5 * onset].mean()))
        study.claim(
            Claim(predicted(13), f"Impact on the all-reduce, {case.lower()}", paper, settled)
        )
    figure = draw(Chart(Axis("Time (ms)"), [Panel(Axis("Congestion impact"), lines)]))
    caption = f"{predicted(13)}: an 8 B all-reduce, as a 256 KiB all-to-all sets in"
    study.figure("figure-13", figure, caption)


def _bisections(study: Study, nodes: list[int], per_node: int) -> None:
    onset, iterations = sized(study, (900e3, 10), (150e3, 12))
    first, second = (
        skeleton("bisection") | {"placement": np.repeat(own, per_node), "iterations": iterations}
        for own in (nodes[::2], nodes[1::2])
    )
    runs = _runs(study, "figure-14", first, second | {"start": f"{onset} ns"})
    panels = []
    for case, paper in zip(_CASES, (50, 80), strict=True):
        result = runs[case]
        lines = [_bandwidth(result, job, nth) for nth, job in enumerate(("first", "second"))]
        panels.append(Panel(Axis(f"{case} (Gb/s per node)"), lines))
        # While all ranks of both are at work.
        end = min(result.ranks["finish_ns"].to_pylist())
        shared = [load_between(result, job, 1.25 * onset, end) for job in ("first", "second")]
        share = Estimate(100 * shared[0] / sum(shared))
        study.claim(
            Claim(predicted(14), f"First job's share, {case.lower()}", paper, share, _POINTS)
        )
    alone = Estimate(load_between(result, "first", 0.25 * onset, onset) / sum(shared))
    study.claim(Claim(fitted(14), "A lone job / both together", AtLeast(0.98), alone))
    caption = f"{predicted(14)}: two bisection tests, with minimums of 80% and 10%"
    study.figure("figure-14", draw(Chart(Axis("Time (ms)"), panels)), caption)


def _bandwidth(result: Result, job: str, nth: int) -> Series:
    rows = result.series.filter(pc.field("job") == job)
    rates = rows["accepted"].to_numpy() * _NIC_GBPS
    return Course(rows["end_ns"].to_numpy() / 1e6, rates).line(f"{job.capitalize()} job", nth)
